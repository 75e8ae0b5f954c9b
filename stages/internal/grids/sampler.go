package grids

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// A sampler reads an input between its traces.
type sampler struct {
	from, onto volume.Geometry
	place      placement
	axes       [2]axis
	// half is the half-width of a stencil that nothing is in the way of.
	half int
	// down is set if the result has another sample axis.
	down    *resampling
	headers volume.Headers // of the result, if they are more than its geometry says
}

// newSampler returns a linear sampler. The input's lattice and the smallest bin
// of the result are in one frame.
func newSampler(from, onto volume.Geometry, place placement, lattice affine, bin float64) *sampler {
	s := &sampler{from: from, onto: onto, place: place, half: linear}
	for n := range s.axes {
		s.axes[n] = axis{count: from.Shape()[n], snap: snapBins * min(bin, lattice.smallerBin()) / length(lattice.steps[n])}
	}
	return s
}

// use chooses the method, given the input's lines for each one of the result. A map
// is never read by sinc, which would ring at its faults.
func (s *sampler) use(method string, ratios point) {
	if method == "nearest" {
		s.half = nearest
	} else if method == "sinc" && s.from.Kind != volume.MapKind {
		s.half = sinc
		s.axes[0].tabulate(ratios[0])
		s.axes[1].tabulate(ratios[1])
	}
}

// settle returns where a trace of the result is read, and whether that is on the input's grid.
func (s *sampler) settle(i, j int) (point, bool) {
	at := s.place.at(i, j)
	u, onInlines := s.axes[0].settle(at[0])
	v, onCrosslines := s.axes[1].settle(at[1])
	return point{u, v}, onInlines && onCrosslines
}

// derive returns the derived stage that reads the first input.
func (s *sampler) derive() *stages.Derive {
	return &stages.Derive{Reads: []stages.Field{stages.Input}, Needs: s.needs, Open: s.open}
}

func (s *sampler) needs(_ int, box volume.Box) volume.Box {
	low, high := s.place.bounds(box)
	for n := range s.axes {
		lines := s.axes[n].needs(low[n], high[n])
		box.Min[n], box.Max[n] = lines.first, lines.end()
	}
	if s.down != nil {
		box.Min[2], box.Max[2] = 0, s.from.Samples.Count
	}
	return box
}

const (
	// A tile of so many traces reads little twice, and the sums that are under way
	// stay in a core's cache. Long traces make it smaller.
	tileInlines, tileCrosslines, tileBytes = 32, 64, 8 << 20
	// tileWeights bounds the weights of a tile's stencils.
	tileWeights = 1 << 16
	sampleBytes = 4
)

// tileShape returns the most that is computed at once.
func (s *sampler) tileShape() volume.Shape {
	whole := s.onto.Shape()
	shape := volume.Shape{min(tileInlines, whole[0]), min(tileCrosslines, whole[1]), whole[2]}
	most := min(tileBytes/sampleBytes/max(whole[2], s.from.Samples.Count), tileWeights/(s.axes[0].widest()+s.axes[1].widest()))
	for shape[0]*shape[1] > max(most, 1) {
		longer := longerAxis(shape)
		shape[longer] = (shape[longer] + 1) / 2
	}
	return shape
}

func longerAxis(shape volume.Shape) int {
	if shape[0] > shape[1] {
		return 0
	}
	return 1
}
