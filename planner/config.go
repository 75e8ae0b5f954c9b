package planner

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/volume"
)

// Config is all that a plan depends on besides the graph and its models. Sizes
// are in bytes.
type Config struct {
	Budget       int64
	WorkerBudget int64   // an upper bound on each worker's share; 0 means none
	Workers      int     // at most
	CPUs         int     // workers past this many gain no time
	GPUs         int     // that programs may share out; 0 if there are none, or that is unknown
	Safety       float64 // the share of its budget that a chunk may be predicted to take
	Chunking     Chunking
	NoFuse       bool

	// Process is the resident size of the program without its workers, and
	// Reserve the part of the budget that is set aside for that.
	Process, Reserve int64
	// Volumes describes what each node reads or writes, by the node's index.
	Volumes map[int]Storage
	// Scratch describes any intermediate.
	Scratch Storage
}

func (c Config) check() error {
	if c.Workers < 1 || c.CPUs < 1 || !(c.Safety > 0 && c.Safety <= 1) {
		return fmt.Errorf("a plan needs a worker, a CPU and a safety above 0 and at most 1, not %d, %d and %g", c.Workers, c.CPUs, c.Safety)
	}
	return nil
}

// Storage describes a volume that is read or written.
type Storage struct {
	Layout      volume.Layout
	Bytes       int64 // on disk, if it is written
	Resident    int64 // held for as long as it is open
	Read, Write Cost
	// Queue, if set, returns the memory that workers need to write such chunks past
	// the page cache, batch planes at a time, or 0 if they cannot. Such writes cost
	// Direct in place of Write, and do not wait for each other.
	Queue  func(chunk volume.Shape, batch, workers int) int64
	Direct Cost
	// Latency is the seconds that each request waits, if the storage is distant. Its Queue
	// is then for writing behind, and Ahead the most that a worker can use to read ahead.
	Latency float64
	Ahead   int64
}

// A Cost is the measured time, in seconds, of moving samples to or from
// storage. What was not measured is zero.
type Cost struct {
	Voxel float64 `json:"voxel"`
	Call  float64 `json:"call"` // for each run of whole traces
	Cut   float64 `json:"cut"`  // for each part of a trace
	// Drain is the disk's own time for a voxel, which no number of workers shortens.
	Drain float64 `json:"drain,omitempty"`
}

// A Chunking says how chunks are chosen. The zero value is auto.
type Chunking struct {
	// Cubic runs each stage on its own cube, unfused.
	Cubic bool
	// Shape, if it is not zero, is obeyed or refused.
	Shape volume.Shape
}

// ParseChunking parses auto, cubic or IxJxK.
func ParseChunking(text string) (Chunking, error) {
	lower := strings.ToLower(text)
	if lower == "auto" || lower == "cubic" {
		return Chunking{Cubic: lower == "cubic"}, nil
	}
	var c Chunking
	parts := strings.Split(lower, "x")
	for axis := range 3 {
		if len(parts) == 3 {
			c.Shape[axis], _ = strconv.Atoi(parts[axis]) // a fault leaves 0
		}
		if c.Shape[axis] < 1 {
			return Chunking{}, fmt.Errorf("%q is not auto, cubic, or three positive counts such as 64x64x500", text)
		}
	}
	return c, nil
}

// String returns the text that [ParseChunking] parses.
func (c Chunking) String() string {
	switch {
	case c.Cubic:
		return "cubic"
	case c.fixed():
		return c.Shape.String()
	}
	return "auto"
}

func (c Chunking) fixed() bool { return c.Shape != volume.Shape{} }
