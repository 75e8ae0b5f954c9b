package statistics

import (
	"github.com/seispipe/pipe/stages"
)

// The facts that [Describe] finds of each input, in order.
const (
	Least = iota
	Greatest
	Mean
	Deviation
	RMS
	Described // how many there are
)

// Describe returns a sweep that finds those facts of so many inputs, one after another.
func Describe(inputs int) stages.Sweep {
	part := func(t stages.Tally, input int) stages.Tally {
		return stages.Tally{Sums: t.Sums[input*momentsLength:][:momentsLength], Maxima: t.Maxima[2*input:][:2]}
	}
	return stages.Sweep{
		Sums: inputs * momentsLength, Maxima: 2 * inputs,
		AddAll: func(t stages.Tally, _, _ int, traces [][]float32, _ []float64, _ []float32) {
			for input, trace := range traces {
				addFinite(part(t, input), trace)
			}
		},
		Conclude: func(t stages.Tally, _ []float64) (facts []float64) {
			for input := range inputs {
				least, greatest := extremes(part(t, input).Maxima).values()
				mean, std, rms := moments(part(t, input).Sums).values()
				facts = append(facts, least, greatest, mean, std, rms)
			}
			return facts
		},
	}
}
