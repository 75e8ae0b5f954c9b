// Package external runs a user's own program on one chunk, through a pair of
// .npy files.
package external

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/seispipe/pipe/io/npy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/pipeline/internal/supervise"
	"github.com/seispipe/pipe/stages"
)

// A Runner runs the program of one stage.
type Runner struct {
	Program  *stages.Program
	Geometry volume.Geometry
	Scratch  string // the folder in which the files are made
	// Buffer is the bytes that the input and the output want to be lent.
	Buffer int
	// Probe gives the program a box with no halo, and leaves what it returns
	// unchecked: its input is not what the stages before it would make.
	Probe bool
}

// Run gives the program box with its halo, and hands box of what it returns to
// emit, batch planes at a time. If the program passes limit bytes it is stopped,
// nothing is handed over, and the error wraps [volume.ErrOverBudget].
func (r Runner) Run(ctx context.Context, alloc *volume.Allocator, limit int64, box volume.Box,
	input engine.Input, batch int, emit func(volume.Block, []byte) error,
) (usage supervise.Usage, err error) {
	stage := stages.Stage{Inputs: []volume.Geometry{r.Geometry}, Program: r.Program}
	given := box
	if !r.Probe {
		given = stage.Needs(box)
	}
	dir, err := os.MkdirTemp(r.Scratch, ".pipe-exec-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return usage, err
	}
	defer os.RemoveAll(dir)
	in, out := filepath.Join(dir, "input.npy"), filepath.Join(dir, "output.npy")
	present := newOutline(box)
	if err := r.give(ctx, alloc, in, given, input, present); err != nil {
		return usage, err
	}

	usage, err = supervise.Run(ctx, supervise.Command{
		Args: slices.Concat(r.Program.Command, []string{in, out}), Env: r.environment(given),
		Limit: limit, Timeout: r.Program.Timeout, Cleanup: []string{dir},
	})
	if errors.Is(err, supervise.ErrOutgrown) {
		return usage, outgrownError{err}
	} else if err != nil {
		return usage, err
	}
	err = r.take(ctx, alloc, out, given, present, batch, emit)
	if errors.As(err, new(faultError)) {
		err = fmt.Errorf("%s %w%s", r.Program.Command[0], err, usage.Stderr)
	}
	return usage, err
}

// An outgrownError makes a stopped program look like any refused allocation.
type outgrownError struct{ error }

func (outgrownError) Is(target error) bool { return target == volume.ErrOverBudget }

// A faultError is something wrong with what the program returned.
type faultError string

func (e faultError) Error() string { return string(e) }

func fault(format string, args ...any) error { return faultError(fmt.Sprintf(format, args...)) }

// environment tells the program where in the survey its input lies.
func (r Runner) environment(given volume.Box) []string {
	g, whole := r.Geometry.Select(volume.Selection{Origin: given.Min, Step: [3]int{1, 1, 1}}), r.Geometry.Shape()
	return []string{
		fmt.Sprintf("PIPE_FIRST_INLINE=%d", g.Inline.First),
		fmt.Sprintf("PIPE_INLINE_STEP=%d", g.Inline.Step),
		fmt.Sprintf("PIPE_FIRST_CROSSLINE=%d", g.Crossline.First),
		fmt.Sprintf("PIPE_CROSSLINE_STEP=%d", g.Crossline.Step),
		fmt.Sprintf("PIPE_FIRST_SAMPLE=%g", g.Samples.First),
		fmt.Sprintf("PIPE_SAMPLE_INTERVAL=%g", g.Samples.Interval),
		fmt.Sprintf("PIPE_SAMPLE_UNIT=%s", g.Samples.Unit),
		fmt.Sprintf("PIPE_ORIGIN=%d,%d,%d", given.Min[0], given.Min[1], given.Min[2]),
		fmt.Sprintf("PIPE_VOLUME_SHAPE=%d,%d,%d", whole[0], whole[1], whole[2]),
		fmt.Sprintf("PIPE_PROFILING=%t", r.Probe),
	}
}

// give writes a box of the input to a file, and notes which traces are present.
func (r Runner) give(ctx context.Context, alloc *volume.Allocator, path string, given volume.Box, input engine.Input, present outline) error {
	sink, err := npy.Format().Create(ctx, volume.Output{Path: path, Geometry: volume.Numbered(given.Shape())})
	if err != nil {
		return err
	}
	defer sink.Close()
	file, err := store.CreateFile(path, sink.Info().Bytes, true)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := sink.Begin(file); err != nil {
		return err
	}
	return r.slabs(ctx, alloc, given, input.Batch, sink.Info().Layout, func(slab volume.Block, buf []byte) error {
		if err := input.Read(slab, buf); err != nil {
			return err
		}
		present.note(slab)
		_, err := sink.Write(file, slab.From(given.Min), buf)
		return err
	})
}

// take reads the box of an outline from a file that should hold the given one.
func (r Runner) take(ctx context.Context, alloc *volume.Allocator, path string, given volume.Box, present outline,
	batch int, emit func(volume.Block, []byte) error,
) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fault("wrote no output; it must save a .npy file at its last argument")
	}
	source, err := npy.Format().Open(ctx, path, volume.ReadOptions{})
	if err != nil {
		return fault("wrote an output that cannot be read: %v", err)
	}
	defer source.Close()
	if shape := source.Info().Geometry.Shape(); shape != given.Shape() {
		return fault("returned shape %v for an input of shape %v; the two must be the same", shape, given.Shape())
	}
	return r.slabs(ctx, alloc, present.box, batch, source.Info().Layout, func(slab volume.Block, buf []byte) error {
		if err := source.Read(slab.From(given.Min), buf); err != nil {
			return err
		}
		for i := slab.Box().Min[0]; i < slab.Box().Max[0] && !r.Probe; i++ {
			if err := r.screen(slab, i, present); err != nil {
				return err
			}
		}
		return emit(slab, buf)
	})
}

// screen zeroes the absent traces of plane i, and checks that the rest are finite.
func (r Runner) screen(slab volume.Block, i int, present outline) error {
	box := slab.Box()
	for j := box.Min[1]; j < box.Max[1]; j++ {
		if !present.has(i, j) {
			slab.SetAbsent(i, j)
		} else if k := kernels.FirstNonFinite(slab.Trace(i, j)); k >= 0 {
			return fault("returned %v at %s", slab.Trace(i, j)[k], r.Geometry.Where(i, j, box.Min[2]+k))
		}
	}
	return nil
}

// slabs calls move on a box, batch planes at a time. The memory is held only
// meanwhile, so the program has the worker's whole share to itself.
func (r Runner) slabs(ctx context.Context, alloc *volume.Allocator, box volume.Box, batch int, file volume.Layout,
	move func(volume.Block, []byte) error,
) error {
	shape := box.Shape()
	shape[0] = min(max(batch, 1), shape[0])
	buffer, err := volume.NewBuffer(alloc, shape)
	if err != nil {
		return err
	}
	defer buffer.Release()
	buf, err := alloc.Bytes(max(r.Buffer, file.Buffer))
	if err != nil {
		return err
	}
	defer alloc.Free(buf)
	for slab := range box.Tiles(shape) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := move(buffer.Block(slab), buf); err != nil {
			return err
		}
	}
	return nil
}
