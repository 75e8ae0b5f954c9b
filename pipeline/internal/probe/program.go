package probe

import (
	"context"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/external"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
)

// program measures a user's program. That is a process of its own already, so
// it needs no probe of ours around it.
type program struct{ *Prober }

func (p program) overhead() int64 { return p.Held }

func (p program) measure(ctx context.Context, s planner.Slice, limit int64) (r reply, err error) {
	n := s.Stages[0]
	if err := p.running.ready(p.Scratch, s, limit); err != nil {
		return r, err
	}
	w := external.Work{Box: s.Chunk.Box(), Outputs: []int{0}, Emit: func(int, volume.Block, []byte) error { return nil }}
	for _, input := range n.Inputs {
		own := p.sample
		if err := own.take(input, p.Room); err != nil {
			return r, err
		}
		w.Inputs = append(w.Inputs, own.input(input.Stage.Geometry))
	}
	usage, err := p.running.runner.Chunk(ctx, w)
	return reply{Measurement: planner.Measurement{Peak: usage.Peak, Seconds: usage.Seconds}, Process: usage.Peak}, err
}

// running is the program that is being measured. If it is persistent, one process
// serves a whole series of slices.
type running struct {
	runner  *external.Runner
	largest int64 // of the slices that it has had, in voxels
}

// ready makes sure of a runner for a slice. The peak of a process never falls, so
// one that has had a far larger slice will not do.
func (r *running) ready(scratch string, s planner.Slice, limit int64) (err error) {
	stage, voxels := s.Stages[0].Stage, s.Chunk.Voxels()
	if r.runner == nil || r.runner.Stage != stage || 4*voxels < r.largest {
		r.close()
		gpus := machine.GPUs() // a login node may have none
		r.runner, err = external.New(external.Config{
			Stage: stage, Scratch: scratch, Alloc: volume.NewAllocator(limit), Limit: limit,
			GPUs: gpus[:min(stage.Program.GPUs, len(gpus))], Probe: true,
		})
	}
	r.largest = max(r.largest, voxels)
	return err
}

func (r *running) close() {
	if r.runner != nil {
		r.runner.Close()
	}
	*r = running{}
}

// Close ends a series of slices, and with it any program that has stayed for them.
func (p *Prober) Close() error {
	p.running.close()
	return nil
}
