package zarr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/seispipe/pipe/io/internal/carry"
	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
)

type source struct {
	path    string
	info    volume.Info
	samples view
	decode  func(dst []float32, src []byte)
	fill    float32
	outline outline
}

func open(ctx context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
	if info, err := s3.Stat(path); err != nil {
		return nil, flat.Unreadable(path, err)
	} else if !info.IsDir() {
		return nil, volume.BadData(path, "this is a file, but a Zarr store is a folder: unpack it if it is an archive")
	}
	s := &source{path: path}
	switch opened, err := s.open(ctx, &group{store: s3.DirFS(path), info: &s.info, missing: opts.Values().Text(missingOption)}, opts); {
	case err == nil:
		volume.Shed(opened)
		return opened, nil
	case errors.Is(err, volume.ErrOverBudget) || errors.Is(err, ctx.Err()):
		return nil, fmt.Errorf("%s: %w", path, err)
	default:
		return nil, flat.Faulty(path, err)
	}
}

// open returns s, or the gathers that the store holds instead.
func (s *source) open(ctx context.Context, g *group, opts volume.ReadOptions) (_ volume.Source, err error) {
	if err := g.findSamples(opts.Variable); err != nil {
		return nil, err
	}
	var recorded carry.Description
	if raw := (json.RawMessage{}); g.root.Attribute(carry.Key, &raw) {
		if recorded, err = carry.Parse(raw); err != nil {
			return nil, err
		}
	}
	if recorded.Geometry.Kind == volume.GatherKind && g.main.Name == samplesName && len(g.main.Shape) == 4 {
		return openGathers(ctx, s, g, recorded, opts)
	} else if recorded.Geometry.Kind == volume.GatherKind { // another program has made a volume of them
		recorded = carry.Description{Geometry: recorded.Geometry.Stacked()}
	}
	return s, s.describe(ctx, g, recorded, opts)
}

func (s *source) describe(ctx context.Context, g *group, recorded carry.Description, opts volume.ReadOptions) (err error) {
	if err := g.assignAxes(); err != nil {
		return err
	}
	if s.samples.Array, err = g.main.Open(g.axes...); err != nil {
		return err
	}
	if err := g.readGrid(s.samples.Shape, recorded.Geometry, opts); err != nil {
		return err
	}
	s.samples.placings = g.placings
	s.chooseDecoding(g)
	if s.outline, err = g.readOutline(ctx, s.samples, opts); err != nil {
		return err
	}
	g.info.Geometry.LengthUnit = recorded.Geometry.LengthUnit
	if g.whole(g.main) {
		s.samples.Missing = s.missingSamples
	}
	if err := g.readMap(&s.outline, recorded.Geometry); err != nil {
		return err
	}

	s.info.Layout, s.info.LiveTraces, s.info.Text = s.samples.Layout(), s.outline.live, recorded.Text
	s.info.Layout.CrosslineSorted = s.samples.Fastest == 0
	s.info.Resident = s.outline.bytes() + 4*int64(cap(g.placings[0])+cap(g.placings[1])+cap(g.placings[2]))
	s.info.Facts = append([]volume.Fact{
		{Name: "Zarr version", Value: strconv.Itoa(g.main.Version)},
		{Name: "variable", Value: strconv.Quote(g.main.Name)},
	}, s.samples.Facts()...)
	h, err := g.openHeaders(s.path, recorded)
	if h != nil && err == nil {
		s.info.Headers = h
		s.info.Resident += int64(len(h.file))
		s.info.Layout.Heap += int64(h.layout().Buffer) + h.layout().Heap
	}
	return err
}

// readGrid sets all of the geometry but the map. The coordinate arrays decide,
// since they stay true when another program edits a store that pipe wrote.
func (g *group) readGrid(shape volume.Shape, recorded volume.Geometry, opts volume.ReadOptions) error {
	grid := &g.info.Geometry
	*grid = volume.Numbered(shape)
	if err := grid.Check(); err != nil {
		return err
	}
	if err := g.readLines(0, &grid.Inline); err != nil {
		return err
	}
	if err := g.readLines(1, &grid.Crossline); err != nil {
		return err
	}
	if err := g.readSamples(&grid.Samples, recorded.Samples, opts); err != nil {
		return err
	}
	// The coordinates of a single line do not show its step.
	if recorded.Inline.Count == 1 && grid.Inline.Count == 1 {
		grid.Inline.Step = recorded.Inline.Step
	}
	if recorded.Crossline.Count == 1 && grid.Crossline.Count == 1 {
		grid.Crossline.Step = recorded.Crossline.Step
	}
	return options.Apply(g.info, opts)
}

func (s *source) chooseDecoding(g *group) {
	typ, packing := s.samples.Type, g.main.Packing()
	if fill := packing.Unpack(s.samples.Fill); !math.IsNaN(fill) {
		s.fill = float32(fill)
	}
	if s.decode = typ.Decode; packing.Plain() {
		return
	}
	g.infer("as the attributes say, a stored number is multiplied by %g, then %g is added, and %g stands for NaN",
		packing.Scale, packing.Offset, packing.Missing)
	s.decode = func(dst []float32, src []byte) {
		for n := range dst {
			dst[n] = float32(packing.Unpack(typ.Value(src[n*typ.Size:])))
		}
	}
}

func (s *source) Info() volume.Info { return s.info }

func (s *source) Read(dst volume.Block, buf []byte) error {
	box := dst.Box()
	if err := gather(s.samples, target[float32]{box, dst.Plane, s.decode, s.fill}, buf); err != nil {
		return flat.Faulty(s.path, err)
	}
	for i := box.Min[0]; i < box.Max[0]; i++ {
		s.outline.each(i, box.Min[1], box.Max[1], func(j int, live bool) {
			if live {
				dst.SetLive(i, j, true)
			} else {
				dst.SetAbsent(i, j)
			}
		})
	}
	return nil
}

func (s *source) Live(i, j int, dst []bool) error {
	s.outline.each(i, j, j+len(dst), func(at int, live bool) { dst[at-j] = live })
	return nil
}

func (s *source) Close() error { return nil }

// Shed implements [volume.Shedder].
func (s *source) Shed() {
	s.samples.Shed()
	if h, ok := s.info.Headers.(*headers); ok {
		h.traces.Shed()
		h.positions.Shed()
		h.buffers.Shed()
	}
}
