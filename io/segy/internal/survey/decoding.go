package survey

import (
	"math"
	"strconv"

	"github.com/seispipe/pipe/io/segy/internal/header"
)

// A clock is a way to read the time or depth of a trace's first sample.
type clock int

const (
	plainDelay  clock = iota // as revision 0 and Seismic Unix have it
	scaledDelay              // with the time scalar, if that is valid
	unixFirst                // f1
	clocks
)

func (c clock) read(h header.Header) float64 {
	if c == unixFirst {
		return decimal(h.Float(header.UnixFirst))
	}
	if scalar := h.Int(header.TimeScalar); c == scaledDelay && header.ValidTimeScalar(scalar) {
		return header.Scale(h.Int(header.Delay), scalar)
	}
	return float64(h.Int(header.Delay))
}

// decimal returns the number that was rounded to give a float32.
func decimal(v float64) float64 {
	if v == math.Trunc(v) {
		return v
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64) // it parses what it formats
	return v
}

// A Decoding says what each trace's own header does to its samples. It is zero
// if the samples can be read without their headers.
type Decoding struct {
	Weighted bool `json:"weighted,omitempty"`
	// Interval is set if traces start at different times, which Clock reads.
	Interval float64 `json:"interval,omitempty"`
	Earliest float64 `json:"earliest,omitempty"`
	Clock    clock   `json:"clock,omitempty"`
}

// Weight returns what a trace's samples are multiplied by.
func (d Decoding) Weight(h header.Header) float32 {
	if !d.Weighted {
		return 1
	}
	return float32(math.Ldexp(1, -h.Int(header.Weighting)))
}

// Shift returns the index, on the survey's axis, of a trace's first sample.
func (d Decoding) Shift(h header.Header) int {
	if d.Interval == 0 {
		return 0
	}
	return int(math.Round((d.Clock.read(h) - d.Earliest) / d.Interval))
}

// weighted reports whether the samples are integers that their headers scale.
func (r *reader) weighted(weights agreement) bool {
	const most = 64 // no integer has more bits
	switch {
	case !r.Type.Integer() || weights.least == 0 && weights.most == 0:
		return false
	case r.opts.Values().Text("weighting") == "ignore" || r.found.Words.overlap(header.Weighting):
		return false
	case max(weights.most, -weights.least) > most:
		r.found.Warn("bytes %v hold %g to %g, which cannot be weighting factors, and are ignored", header.Weighting, weights.least, weights.most)
		return false
	}
	r.found.Infer("each integer sample is multiplied by 2^-N, with N from %g to %g at bytes %v; set weighting: ignore for the stored numbers",
		weights.least, weights.most, header.Weighting)
	return true
}
