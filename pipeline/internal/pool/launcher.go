package pool

import (
	"fmt"
	"log/slog"
	"sync"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/external"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/workflows"
)

// programShare is the part of its room at which a program is stopped. The rest is
// for what the program gains between two looks at it.
const programShare = 0.95

// A launcher gives each worker of a pass a program of its own. The stages of the
// pass are its outputs.
type launcher struct {
	node     *workflows.Node
	splitter splitter
	scratch  string
	correct  func(program *workflows.Node, chunk volume.Shape, peak int64)
	log      *slog.Logger

	mu   sync.Mutex
	gpus []string // that no worker has yet
}

func (p *Pool) newLauncher(shared *pass) *launcher {
	return &launcher{node: shared.work.Stages[0], splitter: shared.splitter, scratch: p.Scratch, correct: p.Correct, log: p.Log, gpus: machine.GPUs()}
}

// launch readies a worker's program, which may take room bytes. Where says what the
// worker is computing.
func (l *launcher) launch(alloc *volume.Allocator, buffer int, room int64, where func() string) (*external.Runner, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := l.node
	wanted := n.Stage.Program.GPUs
	if wanted > len(l.gpus) {
		return nil, fmt.Errorf("%v: %s has `gpus: %d`, but this job has %d; ask the scheduler for them, or list them in CUDA_VISIBLE_DEVICES",
			n.Position, n.Spec.Operator, wanted, len(l.gpus))
	}
	gpus := l.gpus[:wanted]
	l.gpus = l.gpus[wanted:]
	return external.New(external.Config{
		Stage: n.Stage, Scratch: l.scratch, Alloc: alloc, Buffer: buffer, Limit: int64(programShare * float64(room)), GPUs: gpus,
		Restarting: func(cause error) {
			l.splitter.meter.Retries.Add(1)
			l.log.Warn(fmt.Sprintf("%v: restarting %s: %v", n.Position, where(), cause))
		},
	})
}

// besideBuffers returns the room of a program that runs while its worker holds buffers.
func (l *launcher) besideBuffers() int64 {
	return l.splitter.plan.WorkerBudget - l.splitter.plan.Memory.Buffers
}

// describe names a chunk or a patch.
func (l *launcher) describe(noun string, box volume.Box) string {
	return fmt.Sprintf("%s on %s %v, from %s", l.node.Spec.Operator, noun, box, l.node.Stage.Geometry.Where(box.Min[0], box.Min[1], box.Min[2]))
}
