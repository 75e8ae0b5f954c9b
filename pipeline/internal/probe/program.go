package probe

import (
	"context"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/external"
	"github.com/seispipe/pipe/planner"
)

// program measures a user's program. That is a process of its own already, so
// it needs no probe of ours around it.
type program struct{ *Prober }

func (p program) overhead() int64 { return p.Held }

func (p program) measure(ctx context.Context, s planner.Slice, limit int64) (reply, error) {
	n := s.Stages[0]
	runner := external.Runner{Program: n.Stage.Program, Geometry: n.Stage.Geometry, Scratch: p.Scratch, Probe: true}
	usage, err := runner.Run(ctx, volume.NewAllocator(limit), limit, s.Chunk.Box(), p.sample.input(s.Reads[0].Stage.Geometry), 1,
		func(volume.Block, []byte) error { return nil })
	return reply{Measurement: planner.Measurement{Peak: usage.Peak, Seconds: usage.Seconds}, Process: usage.Peak}, err
}
