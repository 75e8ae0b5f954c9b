// Package target keeps what the passes of a plan make, from the first write to
// its publication, across interruptions and across the tasks of a cluster.
//
// A [Set] holds all the targets of a plan. Each kind of target is one file here,
// and one case in [Set.newTarget]: an output that is a file, a folder, staged or
// unsorted, an intermediate, a tally, and a tally that is published as a report. The
// sorted copy of an input is kept in the same way, though no pass makes it.
package target

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// A Target is one thing that a pass makes. Each has a folder and journals of its
// own, so what is done stays done when another budget divides the workflow differently.
type Target interface {
	fmt.Stringer
	// Intake says what the target takes from its pass.
	Intake() Intake
	// Missing returns the parts of a column that are yet to be done.
	Missing(column volume.Box) []volume.Box
	// NewFeed returns one worker's way in, with any memory that it needs from alloc.
	NewFeed(alloc *volume.Allocator) (Feed, error)

	progress() *ledger
	demand() demand
	// after returns the targets that must be complete before this one can start.
	after() []Target
	// hasData reports whether what the journals vouch for is still there.
	hasData() bool
	// unsound returns the writers whose journals can be read but not relied on, and why.
	unsound(ctx context.Context) (writers []string, why string, err error)
	// repair readies data that earlier runs left for [Target.audit], and reports
	// whether it can be used at all. No other process may be at work on it.
	repair(ctx context.Context) (usable bool, err error)
	// audit strikes what is damaged from the journals of some writers, which must
	// then be loaded again.
	audit(ctx context.Context, writers []string) error

	// open opens the target's data, having made it if no journal says that was done.
	open() error
	// start and stop surround the work of a pass, on an open target.
	start(pass planner.Pass, queue int64) error
	stop() error
	// save makes what this process has done durable, and then journals it.
	save() error
	close() error
}

// An output is a target that the user asked for.
type output interface {
	Target
	place() place
	// finish makes the data of a complete target whole and durable, in its home.
	// It returns the checksum of what was written, or an error if that is not there.
	finish(ctx context.Context) (*checksum.Sum, error)
	// replaces returns an error unless what is now at the output's path may go.
	replaces(existing fs.FileInfo) error
}

// A place says where an output goes, and which stage writes it.
type place struct {
	home home.Home
	node *workflows.Node
}

// An Intake says what a target takes from its pass.
type Intake struct {
	Nodes  []*workflows.Node // whose results it takes
	Layout volume.Layout
	// Final is set unless a later pass reads the samples back.
	Final bool
	// NonFinite is set if the target accepts NaN and Inf.
	NonFinite bool
}

// A Feed gives a target the samples that one worker computes.
type Feed interface {
	// Put takes a block of traces that are missing: the same box of each result of
	// the intake in turn. It may overwrite buf.
	Put(block volume.Block, buf []byte) error
	// Commit notes that the whole of some boxes has been put.
	Commit(boxes []volume.Box)
	Release()
}

// A demand is what a target asks of the machine, and of the tasks that share it.
type demand struct {
	// disk is the bytes that it will take in the end, and held those that it has.
	disk, held int64
	// pieces counts the files of pieceBytes each that it has yet to write, if it has many.
	pieces, pieceBytes int64
	temporary          bool // it is freed before the run ends
	files              int  // open at once
	// cuts says how well it takes being divided along each lateral axis.
	cuts [2]cut
}

// A cut says what it costs for tasks to share a target along one axis.
type cut int

const (
	free       cut = iota
	scattered      // the last job must copy the samples into place
	impossible     //
)
