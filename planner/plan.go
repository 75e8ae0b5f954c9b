package planner

import (
	"github.com/seispipe/pipe/io/volume"
)

const planVersion = 1

// A Plan says how a graph will run. It names stages by their index in the
// graph's nodes.
type Plan struct {
	Version          int     `json:"version"`
	Budget           int64   `json:"budget_bytes"`
	WorkerBudget     int64   `json:"worker_budget_bytes"`
	Workers          int     `json:"workers"` // the most that a pass uses
	Safety           float64 `json:"safety"`
	Chunking         string  `json:"chunking"`
	PredictedPeak    int64   `json:"predicted_peak_bytes"`
	PredictedSeconds float64 `json:"predicted_seconds"`
	OutputBytes      int64   `json:"output_bytes"`
	ScratchBytes     int64   `json:"scratch_bytes"` // the most at one time

	Stages []Stage `json:"stages"` // those that compute or sweep
	Passes []Pass  `json:"passes"` // in the order in which they run

	// Notes say where the plan departs from what was asked, and Warnings where
	// its predictions are in doubt.
	Notes    []string `json:"notes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Stage is what the planner found out about one stage.
type Stage struct {
	Node     int          `json:"node"`
	Operator string       `json:"operator"`
	Line     int          `json:"line"`
	Pass     int          `json:"pass"` // the first that runs it, counted from 1
	Halo     [3]int       `json:"halo"`
	Trace    bool         `json:"whole_trace"`
	Model    Model        `json:"model"`
	CubeEdge int          `json:"cube_edge"` // 0 if no cube fits
	Cube     volume.Shape `json:"cube"`
	Chunk    volume.Shape `json:"chunk"` // that of its pass
}

// A Pass is stages that run fused, with nothing written between them.
type Pass struct {
	Title   string     `json:"title"` // what it reads, runs and makes, for people
	Reads   []Read     `json:"reads"`
	Stages  []int      `json:"stages"`
	Targets []Target   `json:"targets"`
	Region  volume.Box `json:"region"` // the part of the targets' grid to compute
	// Boxes, if set, are disjoint, and nothing of Region outside them is computed.
	Boxes []volume.Box `json:"boxes,omitempty"`
	Halo  [3]int       `json:"halo"`

	Chunk volume.Shape `json:"chunk"`
	// Grain divides every chunk that does not end on a face of the region.
	Grain volume.Shape `json:"grain"`
	// Resident is set if a chunk's planes are all in memory, and not rolled.
	Resident     bool   `json:"resident"`
	Chunks       int64  `json:"chunks"`
	LimitedBy    string `json:"limited_by"`
	Workers      int    `json:"workers"`
	WorkerBudget int64  `json:"worker_budget_bytes"`
	// Needs is the least budget in which the pass could run just like this.
	Needs int64 `json:"needs_bytes"`

	Model   Model   `json:"model"`
	Memory  Memory  `json:"memory"`
	Traffic Traffic `json:"traffic,omitzero"`
	// Buffer is the bytes that formats are lent, if distant storage calls for more than they ask.
	Buffer           int     `json:"buffer_bytes,omitempty"`
	PredictedSeconds float64 `json:"predicted_seconds"`
	// Frees lists the intermediates that no later pass reads.
	Frees []int `json:"frees,omitempty"`
}

// A Read is a stored result that a pass starts from.
type Read struct {
	Node    int  `json:"node"`
	Spilled bool `json:"spilled,omitempty"` // from scratch, not from the node's source
	Batch   int  `json:"batch"`             // planes at a time, while rolling
	// Ahead is the bytes with which each worker reads distant storage ahead of need.
	Ahead int64 `json:"ahead_bytes,omitempty"`
}

// A Target is something that a pass makes.
type Target struct {
	Kind  TargetKind `json:"kind"`
	Node  int        `json:"node"`
	Sweep int        `json:"sweep,omitempty"` // which of the node's sweeps
	Batch int        `json:"batch"`           // planes at a time, while rolling
	// Queue is the bytes in which its writes wait for the disk, if they bypass the
	// page cache. They come out of the budgets of the busy workers, in equal parts.
	Queue int64 `json:"queue_bytes,omitempty"`
}

// A TargetKind says whether a target is an output, an intermediate or a tally.
type TargetKind string

// The kinds of target.
const (
	Write TargetKind = "write" // an output: the node's file
	Spill TargetKind = "spill" // an intermediate: the node's result, in scratch
	Sweep TargetKind = "sweep" // a tally of the node's input
)

// Memory itemises the predicted peak of a pass, in bytes.
type Memory struct {
	Process int64 `json:"process"` // the program itself
	Shared  int64 `json:"shared"`  // trace indexes, tables, facts and merged tallies
	Chunk   int64 `json:"chunk"`   // for each busy worker, by the model
	Buffers int64 `json:"buffers"` // for each busy worker: reading, writing and its tallies
	Busy    int   `json:"busy_workers"`
}

// Peak returns the sum of the items.
func (m Memory) Peak() int64 { return m.Process + m.Shared + int64(m.Busy)*(m.Chunk+m.Buffers) }
