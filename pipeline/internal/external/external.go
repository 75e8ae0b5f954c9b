// Package external runs a user's own program on chunks or patches, through .npy files.
package external

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/supervise"
	"github.com/seispipe/pipe/stages"
)

// Config says how one worker runs the program of a stage.
type Config struct {
	Stage   *stages.Stage
	Scratch string // the folder in which the files are made
	// Alloc lends the memory for writing and reading them, and Buffer is the bytes of
	// it that the inputs and the outputs want.
	Alloc  *volume.Allocator
	Buffer int
	// Limit is the bytes past which the program is stopped. The error then wraps
	// [volume.ErrOverBudget].
	Limit int64
	GPUs  []string
	// Restarting, if set, is told why a persistent program starts again.
	Restarting func(cause error)
	// Probe gives the program a box with no halo, and leaves what it returns
	// unchecked: its input is not what the stages before it would make.
	Probe bool
}

// A Runner runs a program on one box at a time. It must be closed.
type Runner struct {
	Config
	dir     string // exists only while it is at work on a box
	process process
	labels  *labels // of the gathers that it has, if any
}

// New returns a runner, which starts nothing until it has work.
func New(c Config) (*Runner, error) {
	dir, err := filepath.Abs(filepath.Join(c.Scratch, ".pipe-exec-"+rand.Text()))
	if err != nil {
		return nil, err
	}
	return &Runner{Config: c, dir: dir, process: newProcess(c, dir)}, nil
}

// Close ends the program, if it is persistent.
func (r *Runner) Close() { r.process.stop() }

// Work is what goes into a run of the program, and what is wanted of it.
type Work struct {
	Box    volume.Box
	Inputs []engine.Input // one for each of the stage's
	// Outputs lists those of the program's that are wanted. Emit gets Batch planes of
	// each in turn, with its place in the list.
	Outputs []int
	Batch   int
	Emit    engine.Emit
}

// Chunk gives the program a box with its halo, and emits that box of what it returns.
func (r *Runner) Chunk(ctx context.Context, w Work) (supervise.Usage, error) {
	given := w.Box
	if !r.Probe {
		given = (&stages.Stage{Inputs: []volume.Geometry{lead(r.Stage)}, Program: r.Stage.Program}).Needs(w.Box)
	}
	return r.run(ctx, given, w, newOutline(w.Box))
}

// run gives the program a box of its inputs. A failure costs a persistent program
// only that box, once.
func (r *Runner) run(ctx context.Context, given volume.Box, w Work, present outline) (usage supervise.Usage, err error) {
	defer r.tidy()
	req := r.newRequest(given)
	for failed := false; ; failed = true {
		if err := r.giveAll(ctx, req, given, w.Inputs, present); err != nil {
			return usage, err
		}
		if usage, err = r.process.call(ctx, req); err == nil {
			break
		}
		if errors.Is(err, supervise.ErrOutgrown) {
			err = outgrownError{err}
		}
		switch {
		case ctx.Err() != nil || !r.Stage.Program.Persistent:
			return usage, err
		case failed:
			return usage, fmt.Errorf("on a second try, %w", err)
		case r.Restarting != nil:
			r.Restarting(err)
		}
	}
	err = r.takeAll(ctx, req, given, w, present)
	if errors.As(err, new(faultError)) {
		err = fmt.Errorf("%s %w%s", r.Stage.Program.Command[0], err, usage.Stderr+r.process.stop().Stderr)
	}
	return usage, err
}

// tidy removes the files of a box.
func (r *Runner) tidy() {
	if r.labels != nil {
		r.labels.file.Close()
		r.labels = nil
	}
	_ = os.RemoveAll(r.dir) // if it stays, it cannot be made again
}

// leading returns the input on whose samples a box is given: the first that is
// gathers, or else a volume, or else a map.
func leading(s *stages.Stage) int {
	for _, kind := range []volume.Kind{volume.GatherKind, volume.VolumeKind} {
		if n := slices.IndexFunc(s.Inputs, func(g volume.Geometry) bool { return g.Kind == kind }); n >= 0 {
			return n
		}
	}
	return 0
}

// lead returns the geometry of the leading input.
func lead(s *stages.Stage) volume.Geometry { return s.Inputs[leading(s)] }

// An outgrownError makes a stopped program look like any refused allocation.
type outgrownError struct{ error }

func (outgrownError) Is(target error) bool { return target == volume.ErrOverBudget }

// A faultError is something wrong with what the program returned.
type faultError string

func (e faultError) Error() string { return string(e) }

func fault(format string, args ...any) error { return faultError(fmt.Sprintf(format, args...)) }
