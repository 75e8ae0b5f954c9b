// Package probe measures stages on sample slices of their input, each slice in
// a process of its own, which reports the kernel's high-water mark of its
// resident size. Sampling from outside would miss short spikes.
package probe

import (
	"context"

	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
)

// A Prober is a [planner.Prober] that runs this executable as the probe.
type Prober struct {
	// Held is the resident size of this process while a probe runs, and Idle that
	// of a probe before it starts its slice.
	Held, Idle int64
	// Room is the bytes that reading a sample may take.
	Room int64
	// Scratch is where a program's files go.
	Scratch string

	// Probes counts the slices measured, and Peak is the most that this process
	// and a probe held together.
	Probes int
	Peak   int64

	sample  sample
	running running
}

// An executor is what runs a slice: the engine's [steps], or a user's [program].
type executor interface {
	// overhead returns the bytes that are resident besides those of the slice.
	overhead() int64
	// measure runs a slice on the prober's sample, within limit bytes.
	measure(ctx context.Context, s planner.Slice, limit int64) (reply, error)
}

// executorOf is the one place where an executor is chosen.
func (p *Prober) executorOf(s planner.Slice) executor {
	if len(s.Stages) > 0 && s.Stages[0].Stage.Program != nil {
		return program{p}
	}
	return steps{p}
}

// Declared implements [planner.Prober].
func (*Prober) Declared(s planner.Slice) int64 {
	schedule := compile(s, nil, nil)
	return schedule.Bytes(engine.Chunk{Shape: s.Chunk, Resident: s.Resident})
}

// Overhead implements [planner.Prober].
func (p *Prober) Overhead(s planner.Slice) int64 { return p.executorOf(s).overhead() }

// Measure implements [planner.Prober].
func (p *Prober) Measure(ctx context.Context, s planner.Slice, limit int64) (planner.Measurement, error) {
	if err := p.sample.take(s.Reads[0], p.Room); err != nil {
		return planner.Measurement{}, err
	}
	machine.Shed()
	r, err := p.executorOf(s).measure(ctx, s, limit)
	p.Probes++
	p.Peak = max(p.Peak, machine.RSS()+r.Process)
	return r.Measurement, err
}
