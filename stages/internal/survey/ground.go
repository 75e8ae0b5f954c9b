package survey

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
)

// A Ground relates the indices of a grid to map coordinates. A grid of one line has
// square bins, and one with no coordinates has bins of 1.
type Ground struct{ volume.Map }

// GroundOf returns that of g.
func GroundOf(g volume.Geometry) Ground {
	m := g.Map
	switch along, across := m.Crossline, m.Inline; {
	case cross(across, along) != 0:
	case along != [2]float64{} && (g.Inline.Count == 1 || across == [2]float64{}):
		m.Inline = [2]float64{along[1], -along[0]}
	case across != [2]float64{}:
		m.Crossline = [2]float64{-across[1], across[0]}
	default:
		m.Inline, m.Crossline = [2]float64{1, 0}, [2]float64{0, 1}
	}
	return Ground{m}
}

func cross(u, v [2]float64) float64 { return u[0]*v[1] - u[1]*v[0] }

// Index is the inverse of At.
func (g Ground) Index(x, y float64) (i, j float64) {
	d, area := [2]float64{x - g.Origin[0], y - g.Origin[1]}, cross(g.Inline, g.Crossline)
	return cross(d, g.Crossline) / area, cross(g.Inline, d) / area
}

// Offset returns how far east and north so many inlines and crosslines lead.
func (g Ground) Offset(i, j float64) (x, y float64) {
	return i*g.Inline[0] + j*g.Crossline[0], i*g.Inline[1] + j*g.Crossline[1]
}

// Spacing returns the distances between inlines and between crosslines, at right
// angles to them.
func (g Ground) Spacing() [2]float64 {
	area := math.Abs(cross(g.Inline, g.Crossline))
	return [2]float64{area / math.Hypot(g.Crossline[0], g.Crossline[1]), area / math.Hypot(g.Inline[0], g.Inline[1])}
}

// An Extent is the range of some pairs of numbers. The zero value holds none.
type Extent struct {
	Low, High [2]float64
	Count     int64
}

// Add widens e to hold a pair.
func (e *Extent) Add(a, b float64) {
	if e.Count++; e.Count == 1 {
		e.Low, e.High = [2]float64{a, b}, [2]float64{a, b}
	}
	e.Low[0], e.Low[1], e.High[0], e.High[1] = min(e.Low[0], a), min(e.Low[1], b), max(e.High[0], a), max(e.High[1], b)
}

// Named describes e, given what its two numbers are.
func (e Extent) Named(a, b string) string {
	round := func(v float64) float64 { return math.Round(v*100) / 100 }
	return fmt.Sprintf("%s %.10g to %.10g and %s %.10g to %.10g", a, round(e.Low[0]), round(e.High[0]), b, round(e.Low[1]), round(e.High[1]))
}

// Corners returns the extent of a grid in map coordinates.
func Corners(g volume.Geometry) (e Extent) {
	for _, i := range []int{0, g.Inline.Count - 1} {
		for _, j := range []int{0, g.Crossline.Count - 1} {
			e.Add(g.Map.At(i, j))
		}
	}
	return e
}
