package kernels

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// FX describes the prediction of each trace of a patch from those on all sides of it, by
// a filter that is fitted to the patch at each frequency.
type FX struct {
	Size      [3]int  // of a patch
	Reach     [2]int  // of the filter, in inlines and crosslines
	Prewhiten float64 // the share of the power that is added at lag 0
	// Share says how much of a frequency, in cycles a sample, is replaced by its prediction.
	Share func(frequency float64) float64
}

// An FXFilter carries out an [FX]. It is safe for concurrent use.
type FXFilter struct {
	fx      FX
	turned  bool // a patch is one column of traces, which is taken for a row
	slabber slabber
	shares  []float32 // for each bin
	beside  [][2]int  // for each bin, those next below and above it
	lags    [][2]int  // of the taps after the middle one; those before are their conjugates
}

// NewFXFilter returns the filter for patches that fx describes.
func NewFXFilter(fx FX) *FXFilter {
	f := &FXFilter{fx: fx, turned: fx.Size[1] == 1 && fx.Reach[1] == 0, slabber: newSlabber(slabBins(fx.Size[2]))}
	if f.turned {
		f.fx.Size, f.fx.Reach = [3]int{1, fx.Size[0], fx.Size[2]}, [2]int{0, fx.Reach[0]}
	}
	bins := f.slabber.bins
	byRank := make([]int, bins)
	for bin, rank := range f.slabber.Bins {
		byRank[rank] = bin
	}
	for bin, rank := range f.slabber.Bins {
		f.beside = append(f.beside, [2]int{byRank[max(rank-1, 0)], byRank[min(rank+1, bins-1)]})
		f.shares = append(f.shares, float32(fx.Share(math.Abs(f.slabber.frequency(bin)))))
	}
	height, width := f.tapShape()
	for t := height*width/2 + 1; t < height*width; t++ {
		f.lags = append(f.lags, [2]int{t/width - height/2, t%width - width/2})
	}
	return f
}

func (f *FXFilter) tapShape() (height, width int) { return 2*f.fx.Reach[0] + 1, 2*f.fx.Reach[1] + 1 }

// pitch returns the traces in a row of the input.
func (f *FXFilter) pitch() int { return f.fx.Size[1] + 2*f.fx.Reach[1] }

// fxSpace is the working space for one patch.
type fxSpace struct {
	x            spectra // of the input, and then of the output
	correlations spectra // see [FXFilter.lag]
	taper, work  []float32
	across, ring []float32 // the taper along a row, and the last few tapered rows
	smoothed     []float32 // the correlations of one slab
	system, taps []float32
	row          []float32 // of the output
}

func (f *FXFilter) divide(space *elementSpace) (s fxSpace) {
	height, width := f.tapShape()
	size, slabs := f.fx.Size, f.slabber.slabs()
	s.x.traces, s.correlations.traces = (size[0]+height-1)*f.pitch()+overrun, f.lag(height, 1-width)
	s.x.data, s.correlations.data = space.take(slabs*s.x.traces), space.take(slabs*s.correlations.traces)
	s.taper, s.work = space.take(f.slabber.bins), space.take(f.slabber.bins)
	s.across, s.ring = space.take(size[1]), space.take(height*f.ringPitch())
	s.smoothed, s.system = space.take(s.correlations.traces), space.take(len(f.lags)*(2*len(f.lags)+1))
	s.taps, s.row = space.take(height*width), space.take(size[1]+overrun)
	return s
}

// Scratch returns the float32s of working space that Apply needs.
func (f *FXFilter) Scratch() int {
	var space elementSpace
	f.divide(&space)
	return space.used
}

// Apply fills the patch dst from src, which is larger by the reach on each side. Both
// are in C order. present says which traces of src are; the others must hold zeros.
// weights are those by which dst will be blended, on each axis, and are positive.
func (f *FXFilter) Apply(dst, src []float32, present []bool, weights [3][]float32, scratch []float32) {
	least, greatest := Extremes(src)
	if least == 0 && greatest == 0 {
		clear(dst)
		return
	}
	if f.turned {
		weights[0], weights[1] = weights[1], weights[0]
	}
	// The samples are scaled to about 1, so that their squares neither overflow nor vanish.
	_, exponent := math.Frexp(float64(max(-least, greatest)))
	gain := math.Ldexp(1, -min(max(exponent, -100), 100))

	s, samples := f.divide(&elementSpace{data: scratch}), f.fx.Size[2]
	planeOf := func(data []float32) Plane {
		return Plane{Data: data, Rows: len(data) / samples, Cols: samples, Stride: samples}
	}
	f.setTaper(s.taper, weights[2], func(root float64) float64 { return root * gain })
	f.slabber.forward(s.x, 0, planeOf(src), s.taper, s.work)
	f.correlate(&s, weights)
	if !slices.Contains(present, false) {
		present = nil
	}
	for n := range f.slabber.slabs() {
		f.fit(&s, n)
		f.predict(&s, s.x.slab(n), present)
	}
	// The blend brings the whole weight, of which the result has had the root already.
	f.setTaper(s.taper, weights[2], func(root float64) float64 { return 1 / (root * gain * float64(f.slabber.bins)) })
	f.slabber.inverse(planeOf(dst), s.x, s.taper, s.work)
}

// setTaper gives each sample a function of the root of its weight.
func (f *FXFilter) setTaper(taper, weights []float32, of func(root float64) float64) {
	clear(taper)
	for k, weight := range weights {
		spread(f.slabber.sample(taper, k)[:], float32(of(math.Sqrt(float64(weight)))))
	}
}

func spread(dst []float32, value float32) {
	for n := range dst {
		dst[n] = value
	}
}

// predict replaces a slab of the input by one of the output, a row at a time.
func (f *FXFilter) predict(s *fxSpace, slab []float32, present []bool) {
	height, width := f.tapShape()
	cols := f.fx.Size[1]
	for i := range f.fx.Size[0] {
		x := slab[i*f.pitch()*element:]
		clear(s.row)
		correlateAcross(s.row, cols, x, f.pitch(), s.taps, height, width)
		if present != nil {
			f.makeUp(s, x, present[i*f.pitch():])
		}
		copy(slab[i*cols*element:], s.row[:cols*element])
	}
}

// makeUp counts a tap twice where the trace opposite it is absent. An event is predicted
// as well from one side as from the other, so it keeps its amplitude up to an edge.
func (f *FXFilter) makeUp(s *fxSpace, x []float32, present []bool) {
	height, width := f.tapShape()
	pitch := f.pitch()
	middle := height/2*pitch + width/2
	for a := range height {
		for column, has := range present[a*pitch:][:pitch] {
			if has {
				continue
			}
			for j := max(column-width+1, 0); j <= min(column, f.fx.Size[1]-1); j++ {
				tap := height*width - 1 - (a*width + column - j)
				if opposite := 2*(middle+j) - (a*pitch + column); present[middle+j] && present[opposite] {
					simd.CorrelateOnes(s.row[j*element:], 1, x[opposite*element:], 0, s.taps[tap*element:], 1, 1)
				}
			}
		}
	}
}
