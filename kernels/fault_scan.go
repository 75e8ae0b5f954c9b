package kernels

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// strikeStep is the degrees between the strikes that are tried.
const strikeStep = 15

// A Fan scans the strikes whose planes lean along one lateral axis. Those that lean along
// crosslines stay within an inline, so with a fan of their own they need no ring of planes.
type Fan struct {
	// Along takes the excess, and returns its mean along each strike.
	Along *Filter
	// Down takes those, and returns for each the greatest mean down a plane, and that plane's lean.
	Down *Filter
}

// strikes returns those of each fan, which together rise by strikeStep through half a turn.
// A line has only the one across it.
func (f FaultScan) strikes() [2][]float64 {
	switch {
	case f.Shape[0] == 1:
		return [2][]float64{1: {0}}
	case f.Shape[1] == 1:
		return [2][]float64{0: {90}}
	}
	return [2][]float64{{60, 75, 90, 105, 120}, {135, 150, 165, 180, 195, 210, 225}}
}

// leans returns how many are tried on each side of the vertical, and the step between them
// in traces a sample. A step moves a plane by at most 1.5 traces at one sigma down it.
func (f FaultScan) leans() (count int, step float64) {
	most := 1 / math.Tan(f.MinDip*math.Pi/180)
	count = max(int(math.Ceil(most*f.DownDip/1.5)), 1)
	return count, most / float64(count)
}

// Fans returns the one or two that together try every plane.
func (f FaultScan) Fans() (fans []Fan) {
	for axis, strikes := range f.strikes() {
		if len(strikes) > 0 {
			fans = append(fans, Fan{f.along(axis, strikes), f.down(axis, strikes)})
		}
	}
	return fans
}

// A tap weighs the sample at some offset.
type tap struct {
	offset [3]int
	weight float32
}

// slanted returns a Gaussian that steps along one axis, and drifts along another, between
// whose traces it is linear.
func slanted(sigma float64, steps, drifts int, drift float64) (taps []tap) {
	weights := bell(sigma)
	for n, weight := range weights {
		m := n - len(weights)/2
		place := math.Round(drift*float64(m)*16) / 16 // which spares taps of almost no weight
		for side := math.Floor(place); side < place+1; side++ {
			t := tap{weight: weight * float32(1-math.Abs(side-place))}
			t.offset[steps], t.offset[drifts] = m, int(side)
			taps = append(taps, t)
		}
	}
	return taps
}

func reachOfTaps(lists ...[]tap) (halo [3]int) {
	for _, t := range slices.Concat(lists...) {
		for axis, offset := range t.offset {
			halo[axis] = max(halo[axis], offset)
		}
	}
	return halo
}

// sumTaps fills dst, which is row j of an output, with the taps that lie within the lateral faces.
func (f *FaultScan) sumTaps(dst []float32, window []Plane, taps []tap, halo, at [3]int, j int) {
	// Coarse traces are so short that finding them can take as long as adding them, so this fills its own batches.
	var rows [batchRows][]float32
	var weights [batchRows]float32
	count := 0
	inline, crossline, inlines, crosslines := at[0], at[1]+j, uint(f.Shape[0]), uint(f.Shape[1])
	middle, row, sample := halo[0], j+halo[1], halo[2]
	for n := range taps {
		t := &taps[n]
		if uint(inline+t.offset[0]) >= inlines || uint(crossline+t.offset[1]) >= crosslines {
			continue
		}
		if count == batchRows {
			simd.CombineRows(dst, rows[:], weights[:])
			rows[0], weights[0], count = dst, 1, 1
		}
		p := &window[middle+t.offset[0]]
		start := (row+t.offset[1])*p.Stride + sample + t.offset[2]
		rows[count], weights[count] = p.Data[start:start+len(dst)], t.weight
		count++
	}
	if count == 0 {
		clear(dst)
		return
	}
	simd.CombineRows(dst, rows[:], weights[:count])
}

// along fills absent traces too, since a plane passes through a hole.
func (f FaultScan) along(axis int, strikes []float64) *Filter {
	var lines [][]tap
	for _, strike := range strikes {
		var u [2]float64
		u[1], u[0] = math.Sincos(strike * math.Pi / 180)
		sigma := f.Strike * math.Abs(u[1-axis]) * float64(f.across(1-axis))
		lines = append(lines, slanted(sigma, 1-axis, axis, u[axis]/u[1-axis]))
	}
	halo := reachOfTaps(lines...)
	return &Filter{halo: halo, trace: true, outputs: len(lines), apply: func(dst []Plane, src [][]Plane, _ Presence, at [3]int, _ []float32) {
		for j := range dst[0].Rows {
			for n, line := range lines {
				f.sumTaps(dst[n].Row(j), src[0], line, halo, at, j)
			}
		}
	}}
}

func (f FaultScan) down(axis int, strikes []float64) *Filter {
	side, step := f.leans()
	leans, stride := 2*side+1, wholeLines(f.CoarseSamples())
	var planes [][]tap
	for _, strike := range strikes {
		sin, cos := math.Sincos(strike * math.Pi / 180)
		normal := [2]float64{-sin, cos}
		for lean := -side; lean <= side; lean++ {
			planes = append(planes, slanted(f.DownDip/coarseness, 2, axis, coarseness*step*float64(lean)/normal[axis]))
		}
	}
	halo := reachOfTaps(planes...)
	apply := func(dst []Plane, src [][]Plane, present Presence, at [3]int, scratch []float32) {
		means := Plane{Data: scratch, Cols: dst[0].Cols, Stride: stride}
		for n := range strikes {
			for j := range dst[0].Rows {
				if !present.Has(halo[0], j+halo[1]) {
					continue
				}
				for l := range leans {
					f.sumTaps(means.Row(l), src[n], planes[n*leans+l], halo, at, j)
				}
				best, lean := dst[2*n].Row(j), dst[2*n+1].Row(j)
				fill(best, -math.MaxFloat32)
				clear(lean)
				for l := range leans {
					// At either end the one neighbour stands for both, which refines nothing.
					before, after := max(l-1, 1-l), min(l+1, 2*leans-3-l)
					simd.BestLag(lean, best, means.Row(before), means.Row(l), means.Row(after), float32(l-side))
				}
			}
		}
	}
	return &Filter{halo: halo, trace: true, outputs: 2 * len(strikes), scratch: fixed(leans * stride), apply: apply}
}

// Best takes the outputs of each fan in turn. It returns the mean excess on the best plane,
// and that plane's strike and dip. Where no plane has any excess they are 0, 0 and 90.
func (f FaultScan) Best() *Filter {
	fans := f.strikes()
	var strikes []float32
	for _, strike := range slices.Concat(fans[:]...) {
		strikes = append(strikes, float32(strike))
	}
	_, step := f.leans()
	apply := func(dst []Plane, src [][]Plane, present Presence, _ [3]int, _ []float32) {
		var means, leans [180/strikeStep + 2][]float32
		count := len(strikes)
		for j := range dst[0].Rows {
			if !present.Has(0, j) {
				continue
			}
			for n := range count {
				means[1+n], leans[n] = src[2*n][0].Row(j), src[2*n+1][0].Row(j)
			}
			means[0], means[count+1] = means[count], means[1] // strikes wrap round
			simd.BestPlane(dst[0].Row(j), dst[1].Row(j), dst[2].Row(j), means[:], leans[:], strikes, strikeStep, float32(step))
		}
	}
	return &Filter{trace: true, outputs: 3, apply: apply}
}
