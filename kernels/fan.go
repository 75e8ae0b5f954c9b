package kernels

import (
	"math"
	"math/cmplx"
	"sync"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A SlopeFan is a range of slopes to take out of a row of traces.
type SlopeFan struct {
	From, To float64 // in samples a trace
	Size     int     // the traces that the filter spans, which is odd
	// Fills is how many times absent traces are filled with what lies in the fan, so that
	// noise which is cut off does not ring. With more than one, a row must be filtered whole.
	Fills int
}

// A FanFilter removes a [SlopeFan], by a convolution across traces at each frequency. It is
// safe for concurrent use.
type FanFilter struct {
	fan  SlopeFan
	bins int

	once    sync.Once // so that a filter that is only planned costs nothing
	slabber slabber
	taps    spectra
}

// NewFanFilter returns the filter for traces of so many samples.
func NewFanFilter(samples int, fan SlopeFan) *FanFilter {
	// The filter reaches this far along a trace, which must not wrap round.
	reach := max(math.Abs(fan.From), math.Abs(fan.To)) * float64(fan.Size/2)
	return &FanFilter{fan: fan, bins: slabBins(samples + int(math.Ceil(min(reach, float64(2*samples)))))}
}

// Halo returns the traces that f needs on each side.
func (f *FanFilter) Halo() int { return f.fan.Size - 1 }

// Scratch returns the float32s of working space that Apply needs for so many traces of output.
func (f *FanFilter) Scratch(traces int) int {
	var space elementSpace
	f.divide(&space, traces)
	return space.used
}

func (f *FanFilter) divide(space *elementSpace, traces int) (x spectra, sums, work []float32) {
	x.traces = traces + 2*f.Halo() + overrun
	x.data = space.take(f.bins / lanes * x.traces)
	return x, space.take(x.traces), space.take(f.bins)
}

func (f *FanFilter) design() {
	const beta = 3 // of the Kaiser window
	size, half := f.fan.Size, f.fan.Size/2
	f.slabber = newSlabber(f.bins)
	f.taps = spectra{make([]float32, f.slabber.slabs()*size*element), size}
	for t := range size {
		m := float64(t - half)
		window := besselI0(beta*beta*(1-m*m/float64(half*half))) / besselI0(beta*beta)
		for bin := range f.bins {
			low, high := f.fan.wavenumbers(f.slabber.frequency(bin))
			sinc := high - low
			if m != 0 {
				sinc = math.Sin(math.Pi*(high-low)*m) / (math.Pi * m)
			}
			tap, at := cmplx.Rect(window*sinc, -math.Pi*(low+high)*m), f.taps.slab(bin / lanes)[t*element+bin%lanes:]
			at[0], at[lanes] = float32(real(tap)), float32(imag(tap))
		}
	}
}

// wavenumbers returns the edges of the fan at a frequency, in cycles a trace. They move
// out, since the window blurs them. What is aliased is left: it would wrap onto flat events.
func (f SlopeFan) wavenumbers(frequency float64) (low, high float64) {
	edge := func(k, side float64) float64 {
		return min(max(k+side*min(1/float64(f.Size), math.Abs(k)/4), -0.5), 0.5)
	}
	a, b := frequency*f.From, frequency*f.To
	return edge(min(a, b), -1), edge(max(a, b), 1)
}

// Apply fills dst with the traces of src from first on, less what lies in the fan. Those
// beyond src are absent, and so is trace j if present is not nil and present[j] is false.
// Absent traces must hold zeros, and may be given anything.
func (f *FanFilter) Apply(dst, src Plane, first int, present []bool, scratch []float32) {
	f.once.Do(f.design)
	has := func(j int) bool { return j >= 0 && j < src.Rows && (present == nil || present[j]) }
	from, to := span(first, first+dst.Rows, has)
	if from == to {
		return
	}
	dst = dst.rows(from-first, to-first)
	x, sums, work := f.divide(&elementSpace{data: scratch}, dst.Rows)
	origin, half := from-f.Halo(), f.fan.Size/2
	low, high := span(origin, to+f.Halo(), has)
	f.slabber.forward(x, low-origin, src.rows(low, high), nil, work)

	for n := range f.slabber.slabs() {
		slab, taps := x.slab(n), f.taps.slab(n)
		clear(slab[:(low-origin)*element])
		clear(slab[(high-origin)*element:])
		noise := func(from, to int) {
			clear(sums[(from-origin)*element : (to-origin)*element])
			correlateAcross(sums[(from-origin)*element:], to-from, slab[(from-origin-half)*element:], 0, taps, 1, f.fan.Size)
		}
		fill := func(from, to int) {
			copy(slab[(from-origin)*element:], sums[(from-origin)*element:(to-origin)*element])
		}
		for range f.fan.Fills {
			eachGap(from-half, to+half, has, noise)
			eachGap(from-half, to+half, has, fill)
		}
		noise(from, to)
		copy(slab, sums[(from-origin)*element:(to-origin)*element])
	}

	f.slabber.inverse(dst, x, nil, work)
	for j := range dst.Rows {
		simd.Mix(dst.Row(j), src.Row(from+j), dst.Row(j), 1, -1/float32(f.bins))
	}
}

// span narrows a range to its first and last present traces.
func span(from, to int, has func(int) bool) (int, int) {
	for from < to && !has(from) {
		from++
	}
	for from < to && !has(to-1) {
		to--
	}
	return from, to
}

// eachGap visits each run of absent traces in a range, in order.
func eachGap(from, to int, has func(int) bool, visit func(from, to int)) {
	for j := from; j < to; j++ {
		start := j
		for j < to && !has(j) {
			j++
		}
		if j > start {
			visit(start, j)
		}
	}
}

// rows returns the traces of p from one up to another, of which there is at least one.
func (p Plane) rows(from, to int) Plane {
	return Plane{Data: p.Data[from*p.Stride:], Rows: to - from, Cols: p.Cols, Stride: p.Stride}
}
