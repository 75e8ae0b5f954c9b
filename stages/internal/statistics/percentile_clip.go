package statistics

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func percentileClip() stages.Operator {
	percent := stages.Between(0, 100)
	return stages.Operator{
		Name:    "percentile_clip",
		Family:  family,
		Summary: "Clip to two percentiles of the whole volume",
		Doc: "The percentiles are exact: among `N` sorted samples, the one at rank `(N-1)·percent/100`, " +
			"interpolated linearly as NumPy does.",
		Needs: "two sweeps of the volume",
		Grid:  stages.SameGrid,
		Takes: stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "low", Doc: "the lower percentile", Default: 1, Range: percent},
			{Name: "high", Doc: "the upper percentile", Default: 99, Range: percent},
			liveOnly(),
		},
		Check: func(a *stages.Args) error {
			if low, high := a.Float("low"), a.Float("high"); low >= high {
				return a.Errorf("low", "must be less than high, but they are %g and %g", low, high)
			}
			return nil
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			sweepThenMap(s, a, stages.Step{Run: func(c *stages.Call) error {
				kernels.Clip(c.Out[0], c.In[0][0], float32(c.Facts[limitsFact]), float32(c.Facts[limitsFact+1]))
				return nil
			}}, findBuckets(a.Float("low"), a.Float("high")), findPercentiles())
			return nil
		},
	}
}

// Each percentile lies between two samples. The first sweep counts samples by
// the top bits of their keys, which gives the bucket of each of the four; the
// second counts those buckets by the remaining bits. Both tallies take 1 MiB.
const (
	wanted     = 4
	fineBits   = 15
	bucketSize = 1 << fineBits
	buckets    = 1 << (32 - fineBits)
)

// The places of the facts.
const (
	bucketsFact = 0                    // the bucket of each wanted sample
	ranksFact   = bucketsFact + wanted // its rank within that bucket
	weightsFact = ranksFact + wanted   // how far each percentile lies towards its second sample
	limitsFact  = weightsFact + 2      // the percentiles
)

func findBuckets(percents ...float64) stages.Sweep {
	return stages.Sweep{
		Sums: buckets,
		Add: func(t stages.Tally, _, _ int, trace []float32, _ []float64) {
			counts := (*[buckets]int64)(t.Sums)
			for _, x := range trace {
				counts[math.Float32bits(x)>>fineBits]++ // Conclude sorts the buckets
			}
		},
		Conclude: func(t stages.Tally, _ []float64) []float64 {
			last := int64(-1)
			for _, count := range t.Sums {
				last += count
			}
			facts := make([]float64, limitsFact)
			if last < 0 {
				return facts
			}
			sorted := func(bucket uint32) int64 { return t.Sums[math.Float32bits(sample(bucket<<fineBits))>>fineBits] }
			for p, percent := range percents {
				rank, weight := math.Modf(float64(last) * (percent / 100))
				facts[weightsFact+p] = weight
				for side := range 2 {
					bucket, within := locate(sorted, buckets, min(int64(rank)+int64(side), last))
					facts[bucketsFact+2*p+side], facts[ranksFact+2*p+side] = float64(bucket), float64(within)
				}
			}
			return facts
		},
	}
}

func findPercentiles() stages.Sweep {
	return stages.Sweep{
		Sums: wanted * bucketSize,
		Add:  countWanted,
		Conclude: func(t stages.Tally, facts []float64) []float64 {
			if slices.Max(t.Sums) == 0 {
				return []float64{0, 0}
			}
			var x [wanted]float64
			for n, bucket := range facts[bucketsFact:][:wanted] {
				counts := t.Sums[n*bucketSize:]
				fine, _ := locate(func(fine uint32) int64 { return counts[fine] }, bucketSize, int64(facts[ranksFact+n]))
				x[n] = float64(sample(uint32(bucket)<<fineBits | fine))
			}
			return []float64{x[0] + facts[weightsFact]*(x[1]-x[0]), x[2] + facts[weightsFact+1]*(x[3]-x[2])}
		},
	}
}

func countWanted(t stages.Tally, _, _ int, trace []float32, facts []float64) {
	const run = 64 // samples; few runs hold any from the buckets
	for n := 0; n < wanted; n += 2 {
		first, second := uint32(facts[bucketsFact+n]), uint32(facts[bucketsFact+n+1])
		low, high := sample(first<<fineBits), sample(second<<fineBits|(bucketSize-1))
		if !kernels.AnyBetween(trace, low, high) {
			continue
		}
		for samples := range slices.Chunk(trace, run) {
			if kernels.AnyBetween(samples, low, high) {
				countFine(t.Sums[n*bucketSize:][:2*bucketSize], samples, first, second)
			}
		}
	}
}

// countFine counts the samples of two buckets, which may be the same one.
func countFine(counts []int64, samples []float32, first, second uint32) {
	for _, x := range samples {
		k := key(x)
		if k>>fineBits == first {
			counts[k%bucketSize]++
		}
		if k>>fineBits == second {
			counts[k%bucketSize+bucketSize]++
		}
	}
}

// locate returns the bin of a histogram that holds a rank, and the rank within it.
func locate(count func(bin uint32) int64, bins uint32, rank int64) (bin uint32, within int64) {
	for ; bin < bins-1 && rank >= count(bin); bin++ {
		rank -= count(bin)
	}
	return bin, rank
}
