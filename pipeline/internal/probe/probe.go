// Package probe measures stages on sample slices of their input, each slice in
// a process of its own, which reports the kernel's high-water mark of its
// resident size. Sampling from outside would miss short spikes.
package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/external"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// roleVariable is set in the environment of a probe process.
const roleVariable = "PIPE_PROBE"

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

	sample sample
}

// Declared implements [planner.Prober].
func (*Prober) Declared(s planner.Slice) int64 {
	schedule := compile(s, engine.Input{Read: sample{}.read}, nil)
	return schedule.Bytes(engine.Chunk{Shape: s.Chunk, Resident: s.Resident})
}

// Overhead implements [planner.Prober]. A program needs no probe of ours around it.
func (p *Prober) Overhead(s planner.Slice) int64 {
	if isProgram(s) {
		return p.Held
	}
	return p.Held + p.Idle
}

func isProgram(s planner.Slice) bool { return len(s.Stages) > 0 && s.Stages[0].Stage.Program != nil }

// Measure implements [planner.Prober].
func (p *Prober) Measure(ctx context.Context, s planner.Slice, limit int64) (planner.Measurement, error) {
	if err := p.sample.take(s.Reads[0], p.Room); err != nil {
		return planner.Measurement{}, err
	}
	measure := p.steps
	if isProgram(s) {
		measure = p.program
	}
	machine.Shed()
	r, err := measure(ctx, s, limit)
	p.Probes++
	p.Peak = max(p.Peak, machine.RSS()+r.Process)
	return r.Measurement, err
}

func (p *Prober) steps(ctx context.Context, s planner.Slice, limit int64) (r reply, err error) {
	header, err := json.Marshal(newRequest(s, limit, p.sample.shape))
	if err != nil {
		return r, err
	}
	self, err := machine.Executable()
	if err != nil {
		return r, err
	}

	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, self)
	cmd.Args[0] = os.Args[0]
	cmd.Env = append(os.Environ(), roleVariable+"=1", "GOMAXPROCS=2")
	cmd.Stdin = io.MultiReader(bytes.NewReader(header), bytes.NewReader(arrow.Float32Traits.CastToBytes(p.sample.data)))
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case err != nil:
		return r, fmt.Errorf("the probe failed (%w): %s", err, strings.TrimSpace(stderr.String()))
	}
	// An operator may have printed before the reply's line.
	if err := json.Unmarshal(out[bytes.LastIndexByte(out, '\n')+1:], &r); err != nil {
		return r, fmt.Errorf("reading the probe's reply: %w", err)
	}
	if r.Refused {
		return r, volume.ErrOverBudget
	}
	return r, nil
}

func (p *Prober) program(ctx context.Context, s planner.Slice, limit int64) (reply, error) {
	n := s.Stages[0]
	runner := external.Runner{Program: n.Stage.Program, Geometry: n.Stage.Geometry, Scratch: p.Scratch, Probe: true}
	usage, err := runner.Run(ctx, volume.NewAllocator(limit), limit, s.Chunk.Box(), engine.Input{Read: p.sample.read}, 1,
		func(volume.Block, []byte) error { return nil })
	return reply{Measurement: planner.Measurement{Peak: usage.Peak, Seconds: usage.Seconds}, Process: usage.Peak}, err
}

// compile returns the schedule of a slice whose reads all come from one input.
func compile(s planner.Slice, input engine.Input, facts map[*workflows.Node][]float64) *engine.Schedule {
	pass := engine.Pass{Inputs: map[*workflows.Node]engine.Input{}, Facts: facts}
	for _, n := range s.Reads {
		pass.Inputs[n] = input
	}
	for _, n := range s.Results {
		pass.Outputs = append(pass.Outputs, engine.Output{Node: n})
	}
	return engine.Compile(pass)
}
