package kernels

import (
	"github.com/seispipe/pipe/kernels/internal/fft"
	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A filter across traces works on each frequency by itself, so there a vector lane is
// a frequency. A slab holds a vector's worth of them: an element for each trace.
const element = fft.Element

// spectra are the slabs of some traces, one after another.
type spectra struct {
	data   []float32
	traces int
}

func (s spectra) slab(n int) []float32 { return s.data[n*s.traces*element:][:s.traces*element] }

// A slabber turns traces into slabs, and back.
type slabber struct {
	*fft.Halves
	bins int
}

// slabBins returns the frequencies that a slabber has for traces of so many samples.
func slabBins(samples int) int {
	bins := wholeLines((samples + 1) / 2)
	for !fft.Smooth(bins) {
		bins += lanes
	}
	return bins
}

func newSlabber(bins int) slabber { return slabber{fft.NewHalves(bins), bins} }

func (s slabber) slabs() int { return s.bins / lanes }

// frequency returns that of a bin, in cycles a sample. It is negative where the
// transform gives the conjugate.
func (s slabber) frequency(bin int) float64 {
	rank := s.Bins[bin]
	return (float64(rank) + 0.5) / float64(2*s.bins) * float64(rank%2*2-1)
}

// sample returns the place of sample k of a group of traces on its side.
func (s slabber) sample(side []float32, k int) *[lanes]float32 {
	if k >= s.bins {
		return (*[lanes]float32)(side[(k-s.bins)*element+lanes:])
	}
	return (*[lanes]float32)(side[k*element:])
}

// forward puts the spectra of src in dst, from trace first on. work has an element for
// each bin. So has taper, if there is one: a weight for each sample, as work holds them.
func (s slabber) forward(dst spectra, first int, src Plane, taper, work []float32) {
	for j := 0; j < src.Rows; j += lanes {
		traces, rows := min(lanes, src.Rows-j), src.Data[j*src.Stride:]
		for k := src.Cols; k < 2*s.bins; k++ {
			*s.sample(work, k) = [lanes]float32{}
		}
		simd.Transpose(work, element, rows, src.Stride, traces, min(src.Cols, s.bins))
		if src.Cols > s.bins {
			simd.Transpose(work[lanes:], element, rows[s.bins:], src.Stride, traces, src.Cols-s.bins)
		}
		if taper != nil {
			simd.Product(work, work, taper)
		}
		s.Forward(work)
		for n := range s.slabs() {
			to, from := dst.slab(n)[(first+j)*element:], work[n*lanes*element:]
			simd.Transpose(to, element, from, element, lanes, traces)
			simd.Transpose(to[lanes:], element, from[lanes:], element, lanes, traces)
		}
	}
}

// inverse fills dst from the first traces of src. It undoes forward, but for a factor
// of the number of bins.
func (s slabber) inverse(dst Plane, src spectra, taper, work []float32) {
	for j := 0; j < dst.Rows; j += lanes {
		traces, rows := min(lanes, dst.Rows-j), dst.Data[j*dst.Stride:]
		for n := range s.slabs() {
			to, from := work[n*lanes*element:], src.slab(n)[j*element:]
			simd.Transpose(to, element, from, element, traces, lanes)
			simd.Transpose(to[lanes:], element, from[lanes:], element, traces, lanes)
		}
		s.Inverse(work)
		if taper != nil {
			simd.Product(work, work, taper)
		}
		simd.Transpose(rows, dst.Stride, work, element, min(dst.Cols, s.bins), traces)
		if dst.Cols > s.bins {
			simd.Transpose(rows[s.bins:], dst.Stride, work[lanes:], element, dst.Cols-s.bins, traces)
		}
	}
}

// Sums across traces are made five at a time. So what they read and write needs
// overrun more elements, which may hold anything.
const overrun = 4

// correlateAcross is simd.CorrelateFives for count sums. It makes some four at a time if that spares an overrun.
func correlateAcross(dst []float32, count int, x []float32, stride int, taps []float32, rows, width int) {
	fives := (count + overrun) / 5
	if fours := 5*fives - count; 0 < fours && fours <= fives {
		fives -= fours
		simd.CorrelateFours(dst[5*fives*element:], fours, x[5*fives*element:], stride, taps, rows, width)
	}
	simd.CorrelateFives(dst, fives, x, stride, taps, rows, width)
}

// An elementSpace hands out working space. One that starts empty only counts it.
type elementSpace struct {
	data []float32
	used int
}

func (s *elementSpace) take(elements int) []float32 {
	from := s.used
	if s.used += elements * element; s.data == nil {
		return nil
	}
	return s.data[from:s.used]
}
