package kernels

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/seispipe/pipe/kernels/internal/fft"
	"github.com/seispipe/pipe/kernels/internal/simd"
)

// RadonOptions describe a sparse parabolic Radon transform (Hampson 1986; Sacchi and
// Ulrych 1995). Moveouts count samples at the farthest offset.
type RadonOptions struct {
	Samples int
	// The model has Moveouts parabolas, Step apart from First.
	First, Step float64
	Moveouts    int
	// Those from RejectFrom up to RejectTo are the multiples.
	RejectFrom, RejectTo int
	Farthest             float64
	// High is the highest frequency that is modelled, in cycles a sample.
	High       float64
	Iterations int
}

// A Radon removes multiples from gathers that have been moved out.
//
// At one frequency the model gives the data by a matrix L. Each step needs
// Lᴴ(LLᴴ + μI)⁻¹, which is also (LᴴL + μI)⁻¹Lᴴ. That inverse is of a Toeplitz matrix, so
// two columns hold it whatever the fold; and a row of L is the powers of one number.
// So no matrix is ever stored, and all the work on 16 frequencies stays in the cache.
type Radon struct {
	RadonOptions
	transform *fft.Halves
	places    []int // in a transform, of each frequency that is modelled
}

const (
	radonDamping         = 0.3 // μ over the number of moveouts
	firstShare, endShare = 0.5, 0.02
	envelopeReach        = 3 * fft.Element // as simd.SevenSquares has it
)

// NewRadon returns the transform. It is safe for concurrent use.
func NewRadon(o RadonOptions) *Radon {
	longest := max(math.Abs(o.First), math.Abs(o.First+o.Step*float64(o.Moveouts-1)))
	n := fft.RealLength((o.Samples + int(math.Ceil(longest)) + 1) / 2)
	r := &Radon{RadonOptions: o, transform: fft.NewHalves(n), places: make([]int, min(max(int(o.High*float64(2*n)+0.5), 1), n))}
	for place, bin := range r.transform.Bins {
		if bin < len(r.places) {
			r.places[bin] = place * fft.Element
		}
	}
	return r
}

// bands returns how many groups of frequencies there are, with one in each lane.
func (r *Radon) bands() int { return wholeLines(len(r.places)) / lanes }

// groupSize returns the float32s of a group of traces on its side.
func (r *Radon) groupSize() int { return len(r.transform.Bins) * fft.Element }

// Scratch returns the float32s of working space for a gather of at most fold traces.
func (r *Radon) Scratch(fold int) int {
	traces, moveouts := wholeLines(fold), wholeLines(r.Moveouts)
	return (r.bands()*(3*traces+3*moveouts)+moveouts+lanes)*fft.Element + ((traces+moveouts)/lanes+2)*r.groupSize() +
		2*envelopeReach + toeplitzScratch(r.Moveouts)
}

// A radonWork is the state of one gather. Its spectra have a row for each band, which
// holds an element for each trace or moveout. In time a row is a group of those.
type radonWork struct {
	*Radon
	fold                 int
	phases, turns        Plane // each row of L is its phase times the powers of its turn
	inverses             Plane
	residual, guess      Plane // spectra
	data, model          Plane // in time
	padded, time, energy []float32
	tile, column, spare  []float32
}

func (r *Radon) start(fold int, scratch []float32) radonWork {
	plane := func(rows, cols int) Plane { return Plane{take(&scratch, rows*cols), rows, cols, cols} }
	traces, moveouts, size := wholeLines(fold), wholeLines(r.Moveouts), r.groupSize()
	spectra := func(count int) Plane { return plane(r.bands(), count*fft.Element) }
	w := radonWork{
		Radon: r, fold: fold, phases: spectra(traces), turns: spectra(traces), inverses: spectra(2 * r.Moveouts),
		residual: spectra(traces), guess: spectra(moveouts), data: plane(traces/lanes, size), model: plane(moveouts/lanes, size),
		padded: take(&scratch, size+2*envelopeReach), energy: take(&scratch, size),
		tile: take(&scratch, lanes*fft.Element), column: take(&scratch, r.Moveouts*fft.Element),
	}
	w.time, w.spare = w.padded[envelopeReach:][:size], scratch
	for _, p := range [...]Plane{w.phases, w.turns, w.residual, w.guess, w.data, w.model} {
		clear(p.Data)
	}
	return w
}

// Apply sets dst to the traces of src less their multiples. Samples that are zero stay so.
func (r *Radon) Apply(dst, src Plane, offsets, scratch []float32) {
	w, half := r.start(src.Rows, scratch), len(r.transform.Bins)
	w.prepare(offsets)
	early, late := min(half, src.Cols), src.Cols-half // a transform holds the two side by side
	for group := range w.data.Rows {
		traces, count := src.Data[group*lanes*src.Stride:], min(lanes, src.Rows-group*lanes)
		simd.Transpose(w.data.Row(group), fft.Element, traces, src.Stride, count, early)
		simd.Transpose(w.data.Row(group)[lanes:], fft.Element, traces[early:], src.Stride, count, late)
	}
	w.solve()
	for band := range r.bands() {
		clear(w.guess.Row(band)[:r.RejectFrom*fft.Element])
		clear(w.guess.Row(band)[r.RejectTo*fft.Element:])
	}
	w.predict()
	for group := range w.data.Rows {
		w.subtract(group)
		traces, count := dst.Data[group*lanes*dst.Stride:], min(lanes, dst.Rows-group*lanes)
		simd.Transpose(traces, dst.Stride, w.time, fft.Element, early, count)
		simd.Transpose(traces[early:], dst.Stride, w.time[lanes:], fft.Element, late, count)
	}
}

// prepare finds L and the inverse for some offsets.
func (w *radonWork) prepare(offsets []float32) {
	for n, offset := range offsets {
		share := float64(offset) / w.Farthest
		w.delay(w.phases, n, w.First*share*share)
		w.delay(w.turns, n, w.Step*share*share)
	}
	for band := range w.bands() {
		w.project(band, w.phases)
		for lane := range lanes {
			w.column[lane] += radonDamping * float32(w.Moveouts)
		}
		toeplitzInverse(w.inverses.Row(band)).invert(w.column, w.spare)
	}
}

// delay sets the spectrum of trace n to what delays by so many samples.
func (w *radonWork) delay(spectra Plane, n int, samples float64) {
	z := cmplx.Rect(1, math.Pi*samples/float64(2*len(w.transform.Bins)))
	step := z * z
	for bin := range w.places {
		at := bin/lanes*spectra.Stride + n*fft.Element + bin%lanes
		// Odd bins hold a spectrum, and even ones its conjugate.
		spectra.Data[at], spectra.Data[at+lanes] = float32(real(z)), float32(imag(z))*float32(1-2*(bin&1))
		z *= step
	}
}

// solve leaves the spectra of the sparse model in the guess.
func (w *radonWork) solve() {
	var loudest float32
	for pass := range w.Iterations {
		w.refine()
		for group := 0; pass == 0 && group < w.model.Rows; group++ {
			w.envelope(group)
			loudest = max(loudest, slices.Max(w.energy))
		}
		share, momentum := firstShare*math.Pow(endShare/firstShare, float64(pass)/float64(w.Iterations-1)), float32(0.5)
		if pass == w.Iterations-1 {
			share, momentum = endShare, 0
		}
		for group := range w.model.Rows {
			w.envelope(group)
			simd.ShrinkModel(w.time, w.model.Row(group), w.energy, float32(share*share)*loudest, momentum)
			w.toSpectra(w.guess, group)
		}
	}
}

// refine adds to the guess the damped least-squares model of what it leaves unexplained.
func (w *radonWork) refine() {
	w.predict()
	for group := range w.data.Rows {
		w.subtract(group)
		w.toSpectra(w.residual, group)
	}
	for band := range w.bands() {
		w.project(band, w.residual)
		toeplitzInverse(w.inverses.Row(band)).addSolution(w.guess.Row(band), w.column, w.spare)
	}
}

// predict sets the residual to L times the guess.
func (w *radonWork) predict() {
	for band := range w.bands() {
		for at := 0; at < w.fold*fft.Element; at += 4 * fft.Element {
			simd.Predict(w.residual.Row(band)[at:], w.guess.Row(band), w.phases.Row(band)[at:], w.turns.Row(band)[at:], w.Moveouts)
		}
	}
}

// project sets the column to Lᴴ times one band of some traces.
func (w *radonWork) project(band int, spectra Plane) {
	clear(w.column)
	for at := 0; at < w.fold*fft.Element; at += 4 * fft.Element {
		simd.Project(w.column, spectra.Row(band)[at:], w.phases.Row(band)[at:], w.turns.Row(band)[at:], w.Moveouts)
	}
}

// subtract puts in time a group of the data less the prediction, where it is live.
func (w *radonWork) subtract(group int) {
	w.toTime(w.residual, group)
	simd.LiveResidual(w.time, w.data.Row(group))
}

// envelope puts in time a group of the guess, and finds its energy over seven samples.
func (w *radonWork) envelope(group int) {
	w.toTime(w.guess, group)
	before, after := w.padded[:envelopeReach], w.padded[envelopeReach+len(w.time):]
	for at := 0; at < envelopeReach; at += fft.Element { // each half runs on into the other
		start, end := w.time[at:], w.time[len(w.time)-envelopeReach+at:]
		copy(before[at:][:lanes], end[lanes:])
		copy(before[at+lanes:][:lanes], end)
		copy(after[at:][:lanes], start[lanes:])
		copy(after[at+lanes:][:lanes], start)
	}
	simd.SevenSquares(w.energy, w.padded)
}

// toSpectra transforms the group that is in time, and turns it so that lanes are frequencies.
func (w *radonWork) toSpectra(spectra Plane, group int) {
	w.transform.Forward(w.time)
	for band := range w.bands() {
		places := w.places[band*lanes : min((band+1)*lanes, len(w.places))]
		clear(w.tile[len(places)*fft.Element:])
		for n, place := range places {
			copy(w.tile[n*fft.Element:][:fft.Element], w.time[place:])
		}
		simd.Mix(w.tile, w.tile, w.tile, 1/float32(len(w.transform.Bins)), 0)
		turnElements(spectra.Row(band)[group*len(w.tile):], w.tile)
	}
}

// toTime undoes toSpectra.
func (w *radonWork) toTime(spectra Plane, group int) {
	clear(w.time)
	for band := range w.bands() {
		turnElements(w.tile, spectra.Row(band)[group*len(w.tile):])
		for n, place := range w.places[band*lanes : min((band+1)*lanes, len(w.places))] {
			copy(w.time[place:][:fft.Element], w.tile[n*fft.Element:])
		}
	}
	w.transform.Inverse(w.time)
}

// turnElements transposes a square of complex numbers.
func turnElements(dst, src []float32) {
	simd.Transpose(dst, fft.Element, src, fft.Element, lanes, lanes)
	simd.Transpose(dst[lanes:], fft.Element, src[lanes:], fft.Element, lanes, lanes)
}
