package zarr

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/internal/carry"
	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/codec"
)

// A gatherSource is a store of gathers that pipe wrote. The slot of a trace is its index
// over [inline, crossline, fold].
type gatherSource struct {
	*source
	mask, offsets, ids, headers view
	buffers                     codec.Pool[[]byte] // for all but the samples
	bufferBytes                 int
}

func openGathers(ctx context.Context, base *source, g *group, d carry.Description, opts volume.ReadOptions) (*gatherSource, error) {
	s, geometry := &gatherSource{source: base}, d.Geometry
	if d.Encoding == nil {
		geometry.Gathers.Headers = volume.HeaderEncoding{}
	} else if *d.Encoding != geometry.Gathers.Headers {
		return nil, fmt.Errorf("its %q metadata is damaged: it describes the trace headers in two ways", carry.Key)
	}
	for _, a := range []struct {
		view  *view
		name  string
		typ   string
		depth int
	}{
		{&s.samples, samplesName, "float32", geometry.Samples.Count}, {&s.mask, maskName, "bool", 1}, {&s.offsets, offsetName, "float32", 1},
		{&s.ids, positionName, "int64", 1}, {&s.headers, traceHeaderName, "uint8", geometry.Gathers.Headers.TraceBytes},
	} {
		if a.depth == 0 {
			continue
		}
		node, err := g.sibling(a.name)
		if err == nil && node != nil {
			a.view.Array, err = node.OpenFolded()
		}
		if err != nil {
			return nil, err
		}
		if want := (volume.Shape{geometry.Inline.Count, geometry.Crossline.Count, geometry.Gathers.Fold * a.depth}); node == nil ||
			a.view.Shape != want || a.view.Type.Name() != a.typ || a.view.Fastest != 2 {
			return nil, fmt.Errorf("array %q is missing, or has not the shape and type that pipe gave it; gathers are read only as pipe wrote them", a.name)
		}
		if a.view != &s.samples {
			s.bufferBytes = max(s.bufferBytes, a.view.Layout().Buffer)
		}
		if g.whole(node) {
			a.view.Missing = s.missingSamples
		}
	}
	if s.bufferBytes > maxOpeningBuffer {
		return nil, fmt.Errorf("its arrays of offsets and headers have chunks that take over %d bytes to read: rewrite it with smaller ones", maxOpeningBuffer)
	}
	s.info.Geometry, s.info.Text = geometry, d.Text
	s.info.Listing = &volume.Listing{List: s.list, Text: d.Text, Regrouped: d.Regrouped}
	if err := cmp.Or(s.readOutline(ctx), s.readFileHeader(g, d), options.Apply(&s.info, opts)); err != nil {
		return nil, err
	}
	s.info.Layout = s.samples.Layout()
	s.info.Layout.Grain[2] = geometry.Shape()[2]
	s.info.Layout.Heap += int64(s.bufferBytes)
	s.info.LiveTraces, s.info.Resident = s.outline.live, s.outline.bytes()+int64(len(s.info.Listing.File))
	s.info.Facts = append([]volume.Fact{{Name: "Zarr version", Value: strconv.Itoa(g.main.Version)}}, s.samples.Facts()...)
	return s, nil
}

func (s *gatherSource) readOutline(ctx context.Context) error {
	g := s.info.Geometry
	if s.mask.Missing != nil {
		s.mask.Missing = func(volume.Box) error { return errMissing }
	}
	row, buf := make([]byte, g.Crossline.Count), s.mask.buffer()
	for i := range g.Inline.Count {
		clear(row)
		err := s.mask.Walk(traces(i, 0, len(row), g.Gathers.Fold), buf, func(at [3]int, _ int, marks []byte) {
			if count := len(marks) - bytes.Count(marks, []byte{0}); count > 0 {
				row[at[1]], s.info.FileTraces = 1, s.info.FileTraces+int64(count)
			}
		})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		s.outline.add(row)
	}
	return nil
}

func (s *gatherSource) readFileHeader(g *group, d carry.Description) error {
	if d.Encoding == nil {
		return nil
	}
	s.info.Listing.Headers = s.readHeaders
	node, err := g.sibling(fileHeaderName)
	if node == nil || err != nil {
		return cmp.Or(err, d.CheckHeaders(0))
	}
	v, err := g.openBeside(node)
	if err != nil {
		return err
	}
	if err := d.CheckHeaders(v.Shape[2]); err != nil || v.Type.Size != 1 {
		return cmp.Or(err, errors.New("the SEG-Y file header is not an array of bytes"))
	}
	s.info.Listing.File = make([]byte, v.Shape[2])
	return v.bytes(v.Shape.Box(), s.info.Listing.File, v.buffer())
}

// walk visits part of an array other than the samples. Missing chunks give no data.
func (s *gatherSource) walk(v view, box volume.Box, visit func(first int, data []byte)) error {
	buf := s.buffers.Get()
	defer s.buffers.Put(buf)
	if *buf == nil {
		*buf = make([]byte, s.bufferBytes)
	}
	if err := v.Walk(box, *buf, func(at [3]int, _ int, data []byte) { visit(at[2], data) }); err != nil {
		return flat.Faulty(s.path, err)
	}
	return nil
}

func (s *gatherSource) list(dst []volume.Entry, i, j int) ([]volume.Entry, error) {
	var live [1]bool
	if err := s.Live(i, j, live[:]); err != nil || !live[0] {
		return dst, err
	}
	g, had := s.info.Geometry, len(dst)
	fold := g.Gathers.Fold
	dst = slices.Grow(dst, fold)[:had+fold]
	all, box := dst[had:], traces(i, j, 1, fold)
	for n := range all {
		all[n] = volume.Entry{Slot: -1}
	}
	err := cmp.Or(
		s.walk(s.mask, box, func(first int, marks []byte) {
			for n, mark := range marks {
				if mark != 0 {
					all[first+n].Slot = (int64(i)*int64(g.Crossline.Count)+int64(j))*int64(fold) + int64(first+n)
				}
			}
		}),
		s.walk(s.offsets, box, func(first int, data []byte) {
			for n := range len(data) / arrow.Float32SizeBytes {
				all[first+n].Offset = float32(s.offsets.Type.Value(data[n*arrow.Float32SizeBytes:]))
			}
		}),
		s.walk(s.ids, box, func(first int, data []byte) {
			for n := range len(data) / arrow.Int64SizeBytes {
				all[first+n].ID = max(position(s.ids.Type.Value(data[n*arrow.Int64SizeBytes:])), 0)
			}
		}))
	return dst[:had+len(slices.DeleteFunc(all, func(e volume.Entry) bool { return e.Slot < 0 }))], err
}

func (s *gatherSource) readHeaders(dst []byte, entries []volume.Entry) error {
	size := s.info.Geometry.Gathers.Headers.TraceBytes
	clear(dst[:len(entries)*size])
	return s.eachRun(entries, size, func(n int, box volume.Box) error {
		return s.walk(s.headers, box, func(first int, data []byte) { copy(dst[n*size+first-box.Min[2]:], data) })
	})
}

// eachRun visits the runs of entries whose slots follow each other in one gather: the
// number of the first, and their box in an array of depth elements a trace.
func (s *gatherSource) eachRun(entries []volume.Entry, depth int, visit func(n int, box volume.Box) error) error {
	fold, width := int64(s.info.Geometry.Gathers.Fold), int64(s.info.Geometry.Crossline.Count)
	for n := 0; n < len(entries); {
		slot, count := entries[n].Slot, 1
		for n+count < len(entries) && entries[n+count].Slot == slot+int64(count) && (slot+int64(count))%fold != 0 {
			count++
		}
		box := traces(int(slot/fold/width), int(slot/fold%width), 1, (int(slot%fold)+count)*depth)
		box.Min[2] = int(slot%fold) * depth
		if err := visit(n, box); err != nil {
			return err
		}
		n += count
	}
	return nil
}

// Read takes the samples of a whole box at once, since a chunk may hold several gathers.
func (s *gatherSource) Read(dst volume.Block, buf []byte) (err error) {
	g, box := s.info.Geometry, dst.Box()
	samples := g.Samples.Count
	box.Max[2] = g.Gathers.Fold * samples
	err = s.samples.Walk(box, buf, func(at [3]int, count int, data []byte) {
		gather := g.Gather(dst.Trace(at[0], at[1]))
		for k, end := at[2], at[2]+count; k < end; {
			part := gather.Trace(k / samples)[k%samples:]
			if part = part[:min(len(part), end-k)]; data == nil {
				clear(part)
			} else {
				s.samples.Type.Decode(part, data[(k-at[2])*arrow.Float32SizeBytes:])
			}
			k += len(part)
		}
	})
	if err != nil {
		return flat.Faulty(s.path, err)
	}
	var entries []volume.Entry
	var headers []byte
	size := g.Gathers.Headers.TraceBytes
	for cell := range box.Tiles(volume.Shape{1, 1, box.Max[2]}) {
		i, j := cell.Min[0], cell.Min[1]
		if entries, err = s.list(entries[:0], i, j); err == nil && size > 0 {
			headers = slices.Grow(headers[:0], len(entries)*size)[:len(entries)*size]
			err = s.readHeaders(headers, entries)
		}
		if err != nil {
			return err
		}
		gather := g.Gather(dst.Trace(i, j))
		gather.SetFold(len(entries))
		dst.SetLive(i, j, len(entries) > 0)
		for n, e := range entries {
			gather.Label(n, e.ID, e.Offset)
			copy(gather.Header(n), headers[n*size:])
			if from := int(e.Slot % int64(g.Gathers.Fold)); from != n { // the user has masked an earlier trace
				copy(gather.Trace(n), gather.Trace(from))
			}
		}
	}
	return nil
}

// Shed implements [volume.Shedder].
func (s *gatherSource) Shed() {
	s.samples.Shed()
	s.buffers.Shed()
}
