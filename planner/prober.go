package planner

import (
	"context"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// A Prober runs slices. If it is also an [io.Closer], it is closed after each series of
// slices of a program, and may keep the program's process until then.
type Prober interface {
	// Declared returns the bytes of the buffers that a slice of steps asks for.
	// It sizes the probes and guides fusion; what they measure sizes the chunks.
	Declared(s Slice) int64
	// Overhead returns the bytes that are resident, besides the slice's own,
	// while it is measured. They do not depend on its chunk.
	Overhead(s Slice) int64
	// Measure runs a slice in a process of its own. If that would pass limit
	// bytes, the error wraps [volume.ErrOverBudget].
	Measure(ctx context.Context, s Slice, limit int64) (Measurement, error)
}

// A Slice is one stage, or those of a pass, on one chunk. A user's program is
// always the only stage.
type Slice struct {
	Reads   []*workflows.Node // whose results come from outside the slice
	Stages  []*workflows.Node // each after those that it reads
	Results []*workflows.Node // whose results leave the slice

	// Chunk is the shape of the results. For a program, it is that of all that the
	// program is given.
	Chunk    volume.Shape
	Resident bool
	// Thin is set if memory depends on how few inlines the reads have, so that a
	// probe must not make up more.
	Thin bool
}

// A Measurement is what one probe saw.
type Measurement struct {
	// Peak is the resident bytes that the slice added to an idle process.
	Peak int64 `json:"peak_bytes"`
	// Shared is what the first use of the stages added, such as tables.
	Shared int64 `json:"shared_bytes,omitempty"`
	// Facts is the bytes of what the stages' sweeps found.
	Facts int64 `json:"facts_bytes,omitempty"`
	// Seconds is the time of one plane, or of the whole slice for a program.
	Seconds float64 `json:"seconds"`
	// SweepSeconds is the time of one voxel in one sweep.
	SweepSeconds float64 `json:"sweep_seconds,omitempty"`
}
