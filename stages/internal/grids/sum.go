package grids

import (
	"sort"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
)

// A window is how the input under a tile is read: a band of inlines at a time, in
// pieces of its traces if they do not fit.
type window struct {
	bytes   int
	inlines int // in a band
	samples int // that a piece is best a multiple of
	// waste is how many traces may be read for each that is used, before it is
	// cheaper to read twice.
	waste int
}

func newWindow(input volume.Layout) window {
	switch {
	case input.Grain != volume.Shape{}:
		return window{bytes: 4 << 20, inlines: input.Grain[0], samples: input.Grain[2], waste: maxCells}
	case input.CrosslineSorted:
		return window{bytes: 2 << 20, inlines: 16, samples: volume.MaxSamples, waste: 4}
	}
	return window{bytes: 1 << 20, inlines: 1, samples: volume.MaxSamples, waste: 4}
}

// piece returns the most of a band that is read at once.
func (w window) piece(band volume.Shape) volume.Shape {
	// A sample of each trace is set aside for its mark.
	room := w.bytes / sampleBytes / band[1]
	inlines := min(max(room/(volume.Stride(min(w.samples, band[2]))+1), 1), band[0])
	line := volume.Stride(1)
	samples := (room/inlines - 1) / line * line
	if samples < band[2] && samples > w.samples {
		samples -= samples % w.samples
	}
	return volume.Shape{inlines, band[1], samples}
}

// compute fills the tile's box of the result. The input is read once, an inline at
// a time, and each is added to the traces that it has a part in. So a trace is the
// same sum in the same order in any tile, and a wide stencil needs no more memory.
func (t *tile) compute(dst volume.Block, buf []byte) error {
	sums, scratch, buf := dst, buf[:t.downBytes()], buf[t.downBytes():]
	if t.down != nil {
		whole := dst.Box()
		whole.Min[2], whole.Max[2] = 0, t.from.Samples.Count
		sums, scratch = volume.BlockIn(scratch[:t.sumBytes()], whole), scratch[t.sumBytes():]
	}
	// Until an input is computed, it may claim traces that it turns out to lack.
	for misled := true; misled; {
		t.fit()
		var err error
		if misled, err = t.sum(sums, buf); err != nil {
			return err
		}
	}
	box := dst.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			dst.SetLive(i, j, false)
		}
	}
	for n := range t.stencils {
		i, j := t.stencils[n].i, t.stencils[n].j
		if dst.SetLive(i, j, true); t.down != nil {
			t.down.apply(dst.Trace(i, j), box.Min[2], sums.Trace(i, j), arrow.Float32Traits.CastFromBytes(scratch))
		}
	}
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			if !dst.Live(i, j) {
				dst.SetAbsent(i, j)
			}
		}
	}
	return nil
}

// sumBytes is the room for a tile's traces while they are on the input's sample axis.
func (s *source) sumBytes() int {
	return int(volume.BufferBytes(volume.Shape{s.shape[0], s.shape[1], s.from.Samples.Count}))
}

// downBytes is the room that a change of sample axis takes.
func (s *source) downBytes() int {
	if s.down == nil {
		return 0
	}
	return s.sumBytes() + sampleBytes*volume.Stride(s.down.scratch())
}

// sum sets the trace of each stencil, and reports whether the outline was wrong.
func (t *tile) sum(dst volume.Block, buf []byte) (misled bool, err error) {
	for first := t.inlines.first; first < t.inlines.end() && len(t.stencils) > 0; {
		// Bands end on multiples, as storage chunks do.
		end := min((first/t.window.inlines+1)*t.window.inlines, t.inlines.end())
		var crosslines run
		for ; crosslines.count == 0 && first < end; first++ {
			crosslines = t.row(first).run
		}
		band := dst.Box()
		for band.Min[0] = first - 1; first < end; first++ {
			crosslines = crosslines.union(t.row(first).run)
		}
		if band.Max[0], band.Min[1], band.Max[1] = end, crosslines.first, crosslines.end(); band.Empty() {
			continue
		}
		for piece := range band.Tiles(t.window.piece(band.Shape())) {
			src := volume.BlockIn(buf[:t.window.bytes], piece)
			if err := t.input.Read(src, buf[t.window.bytes:]); err != nil {
				return false, err
			}
			for i := piece.Min[0]; i < piece.Max[0]; i++ {
				misled = t.correct(src, i) || misled
				t.add(dst, src, i)
			}
		}
	}
	return misled, nil
}

// correct notes the traces of an inline that were not there after all, and reports
// whether there were any.
func (t *tile) correct(src volume.Block, inline int) (found bool) {
	r := t.row(inline)
	for n, live := range r.live {
		if live && !src.Live(inline, r.first+n) {
			r.live[n], t.gaps, found = false, true, true
		}
	}
	return found
}

// add adds an inline of the input to the traces whose stencils hold it.
func (t *tile) add(dst, src volume.Block, inline int) {
	piece := src.Box()
	data, stride := src.Plane(inline)
	from, samples := piece.Min[2]-dst.Box().Min[2], piece.Shape()[2]
	earliest := inline - t.axes[0].widest()
	n := sort.Search(len(t.stencils), func(n int) bool { return t.stencils[n].lines[0].first > earliest })
	for ; n < len(t.stencils) && t.stencils[n].lines[0].first <= inline; n++ {
		s := &t.stencils[n]
		place := inline - s.lines[0].first
		if place >= s.lines[0].count {
			continue
		}
		taps, weight := t.taps[:s.lines[1].count], s.weights[0][place]
		for n, across := range s.weights[1] {
			taps[n] = weight * across
		}
		traces := kernels.Plane{Data: data[(s.lines[1].first-piece.Min[1])*stride:], Rows: len(taps), Cols: samples, Stride: stride}
		if sum := dst.Trace(s.i, s.j)[from:][:samples]; place == 0 {
			kernels.Mix(sum, traces, taps)
		} else {
			kernels.AddMix(sum, traces, taps)
		}
	}
}
