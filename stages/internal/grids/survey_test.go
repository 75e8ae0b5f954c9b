package grids

import (
	"math"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// grid returns a grid about a centre, turned anticlockwise.
func grid(centre point, degrees float64, bins point, shape volume.Shape) volume.Geometry {
	g := volume.Numbered(shape)
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	g.Map = volume.Map{Inline: point{bins[0] * cos, bins[0] * sin}, Crossline: point{-bins[1] * sin, bins[1] * cos}}
	x, y := g.Map.At(shape[0]-1, shape[1]-1)
	g.Map.Origin = point{centre[0] - x/2, centre[1] - y/2}
	return g
}

// A survey is a source whose samples are a function of easting, northing and time.
type survey struct {
	geometry volume.Geometry
	layout   volume.Layout
	value    func(x, y, t float64) float64
	absent   func(i, j int) bool
	// boastful has Live claim every trace, as a result that is yet to be computed may.
	boastful bool
	read     volume.Box
	traces   int
}

func plane(x, y, t float64) float64 { return 1900 + 0.4*x - 0.3*y + 0.9*t }

func (s *survey) has(i, j int) bool { return s.absent == nil || !s.absent(i, j) }
func (s *survey) Info() volume.Info { return volume.Info{Geometry: s.geometry, Layout: s.layout} }
func (*survey) Close() error        { return nil }

func (s *survey) Live(i, j int, dst []bool) error {
	for n := range dst {
		dst[n] = s.boastful || s.has(i, j+n)
	}
	return nil
}

func (s *survey) Read(dst volume.Block, _ []byte) error {
	s.read = s.read.Union(dst.Box())
	for trace := range dst.Box().Tiles(volume.Shape{1, 1, volume.MaxSamples}) {
		i, j := trace.Min[0], trace.Min[1]
		x, y := s.geometry.Map.At(i, j)
		for k := range dst.Trace(i, j) {
			dst.Trace(i, j)[k] = float32(s.value(x, y, s.geometry.Samples.At(trace.Min[2]+k)))
		}
		if dst.SetLive(i, j, true); !s.has(i, j) {
			dst.SetAbsent(i, j)
		}
		s.traces++
	}
	return nil
}

// result reads a derived stage in chunks. It holds each to what the stage says that it needs.
func result(t *testing.T, s *stages.Stage, input *survey, chunk volume.Shape) volume.Block {
	t.Helper()
	src, err := s.Derive.Open([]volume.Source{input})
	if err != nil {
		t.Fatal(err)
	}
	whole := s.Geometry.Shape()
	dst := volume.BlockIn(make([]byte, volume.BufferBytes(whole)), whole.Box())
	buf := make([]byte, src.Info().Layout.Buffer)
	for box := range whole.Box().Tiles(chunk) {
		input.read = volume.Box{}
		if err := src.Read(dst.Slice(box), buf); err != nil {
			t.Fatal(err)
		}
		needs := s.Derive.Needs(0, box).Intersect(input.geometry.Shape().Box())
		if !input.read.Empty() && input.read.Intersect(needs) != input.read {
			t.Fatalf("%v read %v, but needs %v", box, input.read, needs)
		}
	}
	live := make([]bool, whole[1])
	for i := range whole[0] {
		if err := src.Live(i, 0, live); err != nil {
			t.Fatal(err)
		}
		for j, claimed := range live {
			if claimed != dst.Live(i, j) && (!claimed || !input.boastful) {
				t.Fatalf("Live says %v of trace (%d, %d), and Read does not", claimed, i, j)
			}
		}
	}
	return dst
}

// each calls f with the indices and the position of every trace of a grid.
func each(g volume.Geometry, f func(i, j int, x, y float64)) {
	for n := range int(g.Shape().Traces()) {
		i, j := n/g.Crossline.Count, n%g.Crossline.Count
		x, y := g.Map.At(i, j)
		f(i, j, x, y)
	}
}
