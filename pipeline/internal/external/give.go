package external

import (
	"context"
	"io"
	"os"

	"github.com/seispipe/pipe/io/npy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// An array is the box of a result that one file holds.
type array struct {
	path     string
	geometry volume.Geometry // of the whole result
	box      volume.Box
}

// arrayOf returns the array of a result that lies under a given box. Unless its
// traces are like those of the input, they are whole.
func (r *Runner) arrayOf(path string, g volume.Geometry, given volume.Box) array {
	if input := lead(r.Stage); g.Kind != volume.VolumeKind || g.Kind != input.Kind || g.Samples.Count != input.Samples.Count {
		given.Min[2], given.Max[2] = 0, g.Shape()[2]
	}
	return array{path, g, given}
}

// giveAll writes a box of each input into an empty folder, and notes which traces
// they all have.
func (r *Runner) giveAll(ctx context.Context, req request, given volume.Box, inputs []engine.Input, present outline) error {
	r.tidy()
	err := os.Mkdir(r.dir, 0o700)
	if err == nil && req.Offsets != "" {
		r.labels, err = newLabels(r.dir, lead(r.Stage), given)
	}
	if err != nil {
		return err
	}
	for n, input := range inputs {
		a := r.arrayOf(req.Inputs[n], r.Stage.Inputs[n], given)
		if r.labels != nil && n == leading(r.Stage) {
			input = r.labels.keeping(input)
		}
		if err := r.give(ctx, a, input, present.note); err != nil {
			return err
		}
	}
	if r.labels != nil {
		return r.giveOffsets(ctx, req.Offsets)
	}
	return nil
}

// give writes an array, and shows each slab of it to note.
func (r *Runner) give(ctx context.Context, a array, input engine.Input, note func(volume.Block)) error {
	g, shape := a.geometry, a.box.Shape()
	if g.Inline.Count, g.Crossline.Count = shape[0], shape[1]; g.Kind == volume.VolumeKind {
		g.Samples.Count = shape[2]
	}
	sink, err := npy.Format().Create(ctx, volume.Output{Path: a.path, Geometry: g})
	if err != nil {
		return err
	}
	defer sink.Close()
	out, err := create(a.path, sink.Info().Bytes)
	if err != nil {
		return err
	}
	defer out.Close()
	if err := sink.Begin(out); err != nil {
		return err
	}
	return r.slabs(ctx, []volume.Box{a.box}, input.Batch, sink.Info().Layout, func(slabs []volume.Block, buf []byte) error {
		if err := input.Read(slabs[0], buf); err != nil {
			return err
		}
		note(slabs[0])
		_, err := sink.Write(out, slabs[0].From(a.box.Min), buf)
		return err
	})
}

type file interface {
	volume.Store
	io.Closer
}

func create(path string, size int64) (file, error) {
	if size > store.MostUnflushed {
		return store.CreateFile(path, size, true)
	}
	f, err := os.Create(path)
	return store.Unflushed{File: f}, err
}

// slabs calls move on some boxes of the same inlines, batch planes at a time. The
// memory is held only meanwhile, so a program that does not persist has the worker's
// whole share to itself.
func (r *Runner) slabs(ctx context.Context, boxes []volume.Box, batch int, layout volume.Layout, move func([]volume.Block, []byte) error) error {
	first, end := boxes[0].Min[0], boxes[0].Max[0]
	batch = min(max(batch, 1), end-first)
	var buffers []*volume.Buffer
	defer func() {
		for _, buffer := range buffers {
			buffer.Release()
		}
	}()
	for _, box := range boxes {
		buffer, err := volume.NewBuffer(r.Alloc, volume.Shape{batch, box.Shape()[1], box.Shape()[2]})
		if err != nil {
			return err
		}
		buffers = append(buffers, buffer)
	}
	buf, err := r.Alloc.Bytes(max(r.Buffer, layout.Buffer))
	if err != nil {
		return err
	}
	defer r.Alloc.Free(buf)
	slabs := make([]volume.Block, len(boxes))
	for i := first; i < end; i += batch {
		if err := ctx.Err(); err != nil {
			return err
		}
		for n, box := range boxes {
			box.Min[0], box.Max[0] = i, min(i+batch, end)
			slabs[n] = buffers[n].Block(box)
		}
		if err := move(slabs, buf); err != nil {
			return err
		}
	}
	return nil
}
