package pool

import (
	"context"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
)

// An executor is one way to compute the stages of a pass. Each is a file here, and
// a case in [Pool.executorOf].
type executor interface {
	// newRunner readies one worker to compute a pass, with memory from alloc.
	newRunner(pass engine.Pass, alloc *volume.Allocator, emit engine.Emit) (runner, error)
}

// A runner computes for one worker.
type runner interface {
	// run computes a part of a column, and hands each plane of each target to emit.
	// It returns what it did, which is less if other workers took some over.
	run(ctx context.Context, box volume.Box) (done volume.Box, err error)
	// computing returns the box that it is at work on.
	computing() volume.Box
	// outsidePeak returns the most memory that it has held in other processes.
	outsidePeak() int64
	release()
}

// executorOf is the one place that tells the executors apart. The planner leaves a
// program alone in its pass.
func (p *Pool) executorOf(shared *pass) executor {
	inEngine := steps{shared, p.Scratch}
	switch stages := shared.work.Stages; {
	case len(stages) == 0 || stages[0].Stage.Program == nil:
		return inEngine
	case stages[0].Stage.ProgramPatches() != nil:
		return patched{p.newLauncher(shared), inEngine}
	}
	return &program{launcher: p.newLauncher(shared), piece: shared.Chunk}
}

// fits reports whether a box is no larger than a chunk on any axis.
func fits(box volume.Box, chunk volume.Shape) bool {
	shape := box.Shape()
	return shape[0] <= chunk[0] && shape[1] <= chunk[1] && shape[2] <= chunk[2]
}
