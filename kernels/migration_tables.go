package kernels

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"github.com/seispipe/pipe/kernels/internal/fft"
)

// migrationTables holds what is the same for every trace, with the arguments of simd.Diffraction.
type migrationTables struct {
	rings []ring
	sincs [][]float32 // a table for each eight taps
	times []float32   // in samples, and 0 where there is no output

	steepest, gain, alias, perBin float32
	roots                         int
}

// A ring is the traces at about one distance from an output. They share a curve,
// whatever the velocity, so they are added up first and interpolated once.
type ring struct {
	radius, taper float32
	places        [][2]int32 // inlines to either side, and the row of the window
}

func (s *summation) newTables() *migrationTables {
	sides := s.Spacing[:]
	if s.Shape[0] == 1 {
		sides = sides[1:]
	} else if s.Shape[1] == 1 {
		sides = sides[:1]
	}
	bin := slices.Max(sides)
	t := &migrationTables{
		rings: s.newRings(slices.Min(sides) / 2), times: make([]float32, s.width),
		steepest: float32(1 / math.Sin(s.MaxDip*math.Pi/180)), alias: float32(bin / 1.15), perBin: float32(1 / bin),
		gain: float32(s.Spacing[0] * s.Spacing[1]),
	}
	if s.line() {
		t.gain, t.roots = float32(bin), 1
	}
	for k := range s.Shape[2] {
		t.times[k] = float32(max(s.First/s.Interval+float64(k), 0))
	}
	for first := 0; first < s.taps; first += 8 {
		t.sincs = append(t.sincs, antiAliasing(first, s.taps))
	}
	return t
}

// newRings sorts the aperture into rings of some width, each at the mean distance of its traces.
func (s *summation) newRings(width float64) []ring {
	type tally struct {
		ring
		traces, distance float64
	}
	var tallies []tally
	for a := range s.reach[0] + 1 {
		for b := -s.reach[1]; b <= s.reach[1]; b++ {
			distance := math.Hypot(float64(a)*s.Spacing[0], float64(b)*s.Spacing[1])
			if distance >= s.Aperture {
				continue
			}
			n, traces := int(distance/width+0.5), float64(min(a, 1)+1)
			tallies = append(tallies, make([]tally, max(n+1-len(tallies), 0))...)
			t := &tallies[n]
			t.places, t.traces, t.distance = append(t.places, [2]int32{int32(a), int32(b + s.reach[1])}), t.traces+traces, t.distance+traces*distance
		}
	}
	var rings []ring
	for _, t := range tallies {
		if t.traces > 0 {
			left := min(5*(1-t.distance/t.traces/s.Aperture), 1)
			t.radius, t.taper = float32(t.distance/t.traces), float32(left*left*(3-2*left))
			rings = append(rings, t.ring)
		}
	}
	return rings
}

// antiAliasing returns eight of the taps of Kaiser sincs, laid out as simd.Diffraction
// counts them: by how far they cut below Nyquist, and then by the fraction of a sample.
func antiAliasing(first, taps int) []float32 {
	const ratios, fractions, beta = 33, 32, 4
	table := make([]float32, 0, ratios*fractions*8)
	for level := range uint32(ratios) {
		ratio := float64(math.Float32frombits(math.Float32bits(1) + level<<20))
		for n := range fractions * 8 {
			d := float64(first+n%8-taps/2+1) - float64(n/8)/fractions
			sinc, along := 1/ratio, 2*d/float64(taps)
			if d != 0 {
				sinc = math.Sin(math.Pi*d/ratio) / (math.Pi * d)
			}
			table = append(table, float32(sinc*besselI0(beta*beta*(1-along*along))/besselI0(beta*beta)))
		}
	}
	return table
}

// NewRho returns the filter that undoes what the sum of a migration does to a wavelet:
// minus the derivative by the sample, or on a line its square root. It fades out over the
// last fifth of the band, or the ends of a trace would ring.
func NewRho(m Migration) *Filter {
	n, order := m.Shape[2], complex(1, 0)
	if m.line() {
		order = 0.5
	}
	return linearConvolution(n, func(set func(int, float64), work []complex128) {
		padded := 1 << bits.Len(uint(2*n-1))
		clear(work[:padded])
		for bin := 1; bin < padded/2; bin++ {
			f := float64(bin) / float64(padded)
			fade := math.Sin(math.Pi / 2 * min(5-10*f, 1))
			work[bin] = cmplx.Pow(complex(0, -2*math.Pi*f), order) * complex(2*fade*fade/float64(padded), 0)
		}
		fft.Evaluate(work[:padded], func(lag int, tap complex128) {
			if lag < n {
				set(lag, real(tap))
			} else if padded-lag < n {
				set(lag-padded, real(tap))
			}
		})
	})
}

// NewGapFill returns its input, with each absent trace the mean of the pairs of present
// ones that it lies right between, or else zero. So holes close, and outlines stay.
func NewGapFill(shape [3]int) *Filter {
	size := [3]int{min(2*shape[0]-1, 3), min(2*shape[1]-1, 3), 1}
	return windowFilter(size, nil, func(dst Plane, window []Plane, present Presence, _ []float32) {
		var sum rowSum
		h0, h1 := size[0]/2, size[1]/2
		for j := range dst.Rows {
			if present.Has(h0, j+h1) {
				copy(dst.Row(j), window[h0].Row(j+h1))
				continue
			}
			between := make([][]float32, 0, 8)
			for n := range size[0] * size[1] / 2 {
				if a, b := n/size[1], n%size[1]; present.Has(a, j+b) && present.Has(2*h0-a, j+2*h1-b) {
					between = append(between, window[a].Row(j+b), window[2*h0-a].Row(j+2*h1-b))
				}
			}
			sum.begin(dst.Row(j))
			for _, trace := range between {
				sum.add(trace, 1/float32(len(between)))
			}
			sum.end()
		}
	})
}
