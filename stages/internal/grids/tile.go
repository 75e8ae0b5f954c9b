package grids

import (
	"cmp"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

const (
	// maxSpan and maxCells bound the input under a tile: its lines on each axis, and
	// its traces. The widest stencil fits.
	maxSpan, maxCells = 1 << 10, 1 << 16
	// tileHeap is more than a tile holds.
	tileHeap = 1 << 20
	// mapShare is the bilinear weight that the present cells of a map must carry.
	mapShare = 0.9
)

// A tile is the working state for one box of a result. A turned tile lies across
// the input, so it keeps just a run of crosslines for each inline under it.
type tile struct {
	*source
	box      volume.Box
	stencils []stencil // of the traces that lie on the input's grid
	weights  []float32 // that they share out
	taps     []float32 // of one row of one stencil

	inlines run
	rows    []row  // for each of inlines
	live    []bool // that they share out
	gaps    bool   // live holds a false
}

// A row is the part of one inline of the input that lies under a tile.
type row struct {
	run
	live []bool
}

// A stencil is the traces of the input that make up one of the result.
type stencil struct {
	i, j    int
	at      point
	lines   [2]run
	weights [2][]float32
}

func newTile(s *source) *tile {
	return &tile{source: s, stencils: make([]stencil, 0, s.shape.Traces()), taps: make([]float32, s.axes[1].widest())}
}

// visit calls f on a box, or on parts of it if the input under it is large or
// mostly not needed.
func (t *tile) visit(box volume.Box, f func(*tile) error) error {
	if t.box = box; t.locate() {
		if err := t.loadOutline(); err != nil {
			return err
		}
		return f(t)
	}
	half := box.Shape()
	half[longerAxis(half)] = (half[longerAxis(half)] + 1) / 2
	for part := range box.Tiles(half) {
		if err := t.visit(part, f); err != nil {
			return err
		}
	}
	return nil
}

// locate finds the rows under the tile, and reports whether they are worth reading at once.
func (t *tile) locate() bool {
	var spans [2]run
	t.stencils = t.stencils[:0]
	for i := t.box.Min[0]; i < t.box.Max[0]; i++ {
		for j := t.box.Min[1]; j < t.box.Max[1]; j++ {
			at, ok := t.settle(i, j)
			if !ok {
				continue
			}
			s := stencil{i: i, j: j, at: at}
			for n := range s.lines {
				s.lines[n] = t.axes[n].clip(t.axes[n].reach(at[n], t.half).union(t.axes[n].reach(at[n], linear)))
				spans[n] = spans[n].union(s.lines[n])
			}
			t.stencils = append(t.stencils, s)
		}
	}
	if max(spans[0].count, spans[1].count) > maxSpan {
		return false
	}
	t.inlines, t.rows = spans[0], slices.Grow(t.rows[:0], spans[0].count)[:spans[0].count]
	clear(t.rows)
	var cells, used int
	for n := range t.stencils {
		lines := t.stencils[n].lines
		used += lines[0].count * lines[1].count
		for i := lines[0].first; i < lines[0].end(); i++ {
			t.row(i).run = t.row(i).union(lines[1])
		}
	}
	for _, r := range t.rows {
		cells += r.count
	}
	if len(t.stencils) > 1 && (cells > maxCells || cells > used*t.window.waste) {
		return false
	}
	t.live = slices.Grow(t.live[:0], cells)[:cells]
	return true
}

func (t *tile) row(inline int) *row { return &t.rows[inline-t.inlines.first] }

// loadOutline asks the input which of the traces under the tile it has.
func (t *tile) loadOutline() error {
	spare := t.live
	for n := range spare {
		spare[n] = true
	}
	for n := range t.rows {
		r := &t.rows[n]
		if r.live, spare = spare[:r.count], spare[r.count:]; t.ragged && r.count > 0 {
			if err := t.input.Live(t.inlines.first+n, r.first, r.live); err != nil {
				return err
			}
		}
	}
	t.gaps = slices.Contains(t.live, false)
	return nil
}

// present reports whether the input has every trace on some lines.
func (t *tile) present(lines [2]run) bool {
	if t.axes[0].clip(lines[0]) != lines[0] || t.axes[1].clip(lines[1]) != lines[1] {
		return false
	}
	for i := lines[0].first; t.gaps && i < lines[0].end(); i++ {
		if r := t.row(i); slices.Contains(r.live[lines[1].first-r.first:][:lines[1].count], false) {
			return false
		}
	}
	return true
}

func (t *tile) reach(at point, half int) [2]run {
	return [2]run{t.axes[0].reach(at[0], half), t.axes[1].reach(at[1], half)}
}

// share returns the part of the bilinear weight that present traces carry, or 0
// if that is too little for the result to be present.
func (t *tile) share(at point) (share float32) {
	lines := t.reach(at, linear)
	if t.present(lines) {
		return 1
	}
	if t.from.Kind != volume.MapKind {
		return 0
	}
	var room [2][2]float32
	for i, u := range t.axes[0].appendWeights(room[0][:0], at[0], linear) {
		for j, v := range t.axes[1].appendWeights(room[1][:0], at[1], linear) {
			if t.present([2]run{{lines[0].first + i, 1}, {lines[1].first + j, 1}}) {
				share += u * v
			}
		}
	}
	if share < mapShare {
		return 0
	}
	return share
}

// fit drops the stencils of absent traces, gives each other the widest that finds
// all its traces present, and puts them in the order of their first inlines.
func (t *tile) fit() {
	kept := t.stencils[:0]
	t.weights = slices.Grow(t.weights[:0], len(t.stencils)*(t.axes[0].widest()+t.axes[1].widest()))
	for _, s := range t.stencils {
		share, half := t.share(s.at), t.half
		if share == 0 {
			continue
		}
		for half > linear && !t.present(t.reach(s.at, half)) {
			half--
		}
		for n, lines := range t.reach(s.at, half) {
			s.lines[n] = t.axes[n].clip(lines)
			start := len(t.weights) + s.lines[n].first - lines.first
			t.weights = t.axes[n].appendWeights(t.weights, s.at[n], half)
			s.weights[n] = t.weights[start:][:s.lines[n].count]
		}
		for n := 0; half == linear && n < len(s.weights[0]); n++ {
			s.weights[0][n] /= share
		}
		kept = append(kept, s)
	}
	t.stencils = kept
	slices.SortFunc(kept, func(a, b stencil) int {
		return cmp.Or(a.lines[0].first-b.lines[0].first, a.lines[1].first-b.lines[1].first)
	})
}
