package horizon

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// ownGrid returns a grid that holds a file of picks: that of its lines, or else an
// upright one about as fine as the picks are.
func (r *reading) ownGrid(ctx context.Context, l layout) (*volume.Geometry, error) {
	var s spread
	_, err := r.eachRow(ctx, l, func(_ *table, v row) error {
		s.add(v)
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case s.lines.Count > 0:
		g := s.numbered()
		if float64(g.Inline.Count)*float64(g.Crossline.Count) > max(1<<24, 1000*float64(s.lines.Count)) {
			return nil, fmt.Errorf("its %d picks are spread too thinly over %s to make a grid; if those are not lines, say what they are with `columns`",
				s.lines.Count, s.lines.Named("inlines", "crosslines"))
		}
		return g, nil
	case s.coordinates.Count == 0:
		return nil, errors.New("every row is null")
	}
	g := s.upright()
	r.infer("it has no line numbers, so it is shown on an upright grid of %.6g, numbered from 1", g.Map.Inline[0])
	return g, nil
}

// A spread is where the picks of a file lie.
type spread struct {
	lines, coordinates survey.Extent
	first, last        row
	steps              [2]int
	strides            []float64 // from one pick to the next, for the first few
	// These are the normal equations of the coordinates against 1, inline and crossline.
	terms  [9]float64
	totals [6]float64
}

func (s *spread) add(v row) {
	if s.lines.Count+s.coordinates.Count == 0 {
		s.first, s.last = v, v
	}
	lined, located := !math.IsNaN(v[inline]+v[crossline]), !math.IsNaN(v[x]+v[y])
	if lined {
		s.lines.Add(math.Round(v[inline]), math.Round(v[crossline]))
		for axis := range 2 {
			for rest := int(math.Abs(math.Round(v[axis]) - math.Round(s.first[axis]))); rest != 0; {
				s.steps[axis], rest = rest, s.steps[axis]%rest
			}
		}
	}
	if located {
		s.coordinates.Add(v[x], v[y])
		if stride := math.Hypot(v[x]-s.last[x], v[y]-s.last[y]); stride > 0 && len(s.strides) < 10000 {
			s.strides = append(s.strides, stride)
		}
	}
	if s.last = v; lined && located {
		terms := [3]float64{1, v[inline] - s.first[inline], v[crossline] - s.first[crossline]}
		for n, term := range terms {
			for m, other := range terms {
				s.terms[3*n+m] += term * other
			}
			s.totals[2*n] += term * v[x]
			s.totals[2*n+1] += term * v[y]
		}
	}
}

func (s *spread) numbered() *volume.Geometry {
	var lines [2]volume.Lines
	for axis := range lines {
		step := max(s.steps[axis], 1)
		lines[axis] = volume.Lines{First: int(s.lines.Low[axis]), Step: step, Count: int(s.lines.High[axis]-s.lines.Low[axis])/step + 1}
		if diagonal := 4 * (axis + 1); s.terms[diagonal] == 0 { // a single line has no bin
			s.terms[diagonal] = 1
		}
	}
	g := &volume.Geometry{Inline: lines[0], Crossline: lines[1]}
	var fit mat.Dense
	if fit.Solve(mat.NewDense(3, 3, s.terms[:]), mat.NewDense(3, 2, s.totals[:])) != nil {
		return g // with no coordinates
	}
	for c := range 2 {
		g.Map.Origin[c] = fit.At(0, c) + fit.At(1, c)*(s.lines.Low[0]-s.first[inline]) + fit.At(2, c)*(s.lines.Low[1]-s.first[crossline])
		g.Map.Inline[c], g.Map.Crossline[c] = fit.At(1, c)*float64(lines[0].Step), fit.At(2, c)*float64(lines[1].Step)
	}
	return g
}

func (s *spread) upright() *volume.Geometry {
	e := s.coordinates
	width, height, count := e.High[0]-e.Low[0], e.High[1]-e.Low[1], float64(e.Count)
	bin := 1.0
	if slices.Sort(s.strides); len(s.strides) > 0 {
		// Picks in no order are far from the one before, and those of 2D lines far closer than the lines.
		even := max(math.Sqrt(width*height/count), max(width, height)/count)
		bin = max(even/4, min(s.strides[len(s.strides)/2], 2*even))
	}
	g := volume.Numbered(volume.Shape{int(width/bin+0.5) + 1, int(height/bin+0.5) + 1, 1})
	g.Map = volume.Map{Origin: e.Low, Inline: [2]float64{bin, 0}, Crossline: [2]float64{0, bin}}
	return &g
}
