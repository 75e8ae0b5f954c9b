package zmap

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/internal/mapfile"
	"github.com/seispipe/pipe/io/volume"
)

const (
	snap        = 0.01 // of a bin, within which a node is at a trace
	leastWeight = 0.9  // that the present cells round a node must carry
)

// nodes are those of an upright grid over a map.
type nodes struct {
	nx, ny              int
	west, north, dx, dy float64
	// The index on the map of the north-west node, and what a column and a row add to it.
	start, column, row [2]float64
	resampled          bool
}

// nodesOf returns the map's own cells if its axes run east and north, and else squares
// of its smaller bin.
func nodesOf(out volume.Output) (nodes, error) {
	m, err := mapfile.Coordinates(out)
	if err != nil {
		return nodes{}, err
	}
	shape, bin := out.Geometry.Shape(), mapfile.Bin(m)
	steps, eastward := [2][2]float64{m.Inline, m.Crossline}, 0
	if math.Abs(m.Inline[0]) < math.Abs(m.Inline[1]) {
		eastward = 1
	}
	n := nodes{dx: bin, dy: bin}
	drift := max(math.Abs(steps[eastward][1])*float64(max(shape[eastward]-1, 1)), math.Abs(steps[1-eastward][0])*float64(max(shape[1-eastward]-1, 1)))
	if n.resampled = drift > snap*bin; !n.resampled {
		steps[eastward][1], steps[1-eastward][0] = 0, 0
		m.Inline, m.Crossline, n.dx, n.dy = steps[0], steps[1], math.Abs(steps[eastward][0]), math.Abs(steps[1-eastward][1])
	}

	west, east, south, north := math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for _, corner := range [][2]int{{0, 0}, {shape[0] - 1, 0}, {0, shape[1] - 1}, {shape[0] - 1, shape[1] - 1}} {
		x, y := m.At(corner[0], corner[1])
		west, east, south, north = min(west, x), max(east, x), min(south, y), max(north, y)
	}
	// The limits give the spacing, so each axis needs two nodes.
	nx, ny := max(math.Ceil((east-west)/n.dx-snap)+1, 2), max(math.Ceil((north-south)/n.dy-snap)+1, 2)
	if !(max(nx, ny) <= volume.MaxLines && nx*ny <= volume.MaxTraces) {
		return n, fmt.Errorf("%s: an upright grid over the map would have %.0f x %.0f nodes, which is too many; write .gri or .tif instead", out.Path, nx, ny)
	}
	index := func(x, y float64) [2]float64 {
		step, area := [2]float64{x, y}, mapfile.Cross(m.Inline, m.Crossline)
		return [2]float64{mapfile.Cross(step, m.Crossline) / area, mapfile.Cross(m.Inline, step) / area}
	}
	n.nx, n.ny, n.west, n.north = int(nx), int(ny), west, north
	n.start, n.column, n.row = index(west-m.Origin[0], north-m.Origin[1]), index(n.dx, 0), index(0, -n.dy)
	return n, nil
}

// index returns a node's place on one axis of the map.
func (n *nodes) index(axis, column, row int) float64 {
	return n.start[axis] + float64(column)*n.column[axis] + float64(row)*n.row[axis]
}

// reach returns the cells that a box of nodes may draw on.
func (n *nodes) reach(tile volume.Box) volume.Box {
	box := volume.Shape{0, 0, 1}.Box()
	for axis := range 2 {
		first := n.index(axis, tile.Min[0], tile.Min[1])
		across, down := float64(tile.Shape()[0]-1)*n.column[axis], float64(tile.Shape()[1]-1)*n.row[axis]
		box.Min[axis] = int(math.Floor(first+min(across, 0)+min(down, 0))) - 1
		box.Max[axis] = int(math.Floor(first+max(across, 0)+max(down, 0))) + 3
	}
	return box
}

// tile returns a square of nodes whose cells fit in a window, wherever it lies.
func (n *nodes) tile() volume.Shape {
	for side := int(math.Sqrt(mapfile.MaxCells)); ; side = side * 9 / 10 {
		tile := volume.Shape{side, side, 1}
		if side == 1 || n.reach(tile.Box()).Grow([3]int{1, 1, 0}).Shape().Traces() <= mapfile.MaxCells {
			return tile
		}
	}
}

// value returns that of a node whose cells are in the window, if it has one.
func (n *nodes) value(w *mapfile.Window, column, row int) (float32, bool) {
	a, b := n.index(0, column, row), n.index(1, column, row)
	if !n.resampled {
		return w.At(int(math.Round(a)), int(math.Round(b)))
	}
	top, left := math.Floor(a), math.Floor(b)
	var sum, weight float64
	for di, wi := range [2]float64{1 - (a - top), a - top} {
		for dj, wj := range [2]float64{1 - (b - left), b - left} {
			if v, present := w.At(int(top)+di, int(left)+dj); present {
				sum, weight = sum+wi*wj*float64(v), weight+wi*wj
			}
		}
	}
	return float32(sum / weight), weight >= leastWeight
}
