package planner

import (
	"context"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// An executor is what runs the stages of a pass: the engine's [steps], a user's
// [program], or one that is [patched]. It holds all that the planner knows of the difference.
type executor interface {
	modeller
	chunker
	// fuses reports whether its stages may share a pass with others.
	fuses() bool
	// workers returns the most that may run at once.
	workers(c Config) int
}

// executorOf is the one place where an executor is chosen.
func executorOf(n *workflows.Node) executor {
	if patches := n.Stage.ProgramPatches(); patches != nil {
		return patched{program{n.Stage.Program}, patches}
	}
	if n.Stage.Program != nil {
		return program{n.Stage.Program}
	}
	return steps{}
}

// A modeller finds the [Model] of a group.
type modeller interface {
	// subject returns the group and the kind of chunk whose model serves for these.
	subject(g group, resident bool) (group, bool)
	// key spells out what the model depends on besides the stages' parameters.
	key(r reach) string
	// room says how much memory its probes want.
	room(p *Planner, g group) probeRoom
	// designs returns the designs to try in turn, until one gives a clear model.
	designs() []design
	// measure probes the slices of a design. The largest comes last.
	measure(ctx context.Context, p *Planner, g group, resident bool, d design) ([]Point, error)
	// fit returns the model of what was measured.
	fit(r reach, points []Point, resident bool) Model
	// estimate stands in for the model of a pass that has not been probed.
	estimate(p *planning, pass *draft, resident bool) Model
}

// probeRoom is the memory that the probes of a group want, in bytes.
type probeRoom struct {
	least int64 // the ProbeBudget that they need, or 0 if only running them can tell
	slack int64 // what one may hold besides its declared buffers
	ample int64 // the limit past which more room would not improve the model
}

// A chunker predicts what a chunk costs, and chooses one.
type chunker interface {
	// resident reports whether a chunk's planes are all in memory at once.
	resident(c Chunking) bool
	// batched reports whether a chunk is read and written a few planes at a time.
	batched(resident bool) bool
	// size returns the two terms of the memory model for a chunk: V, its resident
	// voxels with their halo, and f, the area of one of its planes.
	size(r reach, chunk volume.Shape, resident bool) (voxels, area float64)
	// buffers returns the bytes that a worker needs besides those of the model,
	// given the bytes of the model, of its own buffers and of one plane.
	buffers(s *sizer, c choice, model, own, plane int64) int64
	// seconds returns the time to compute a chunk, without reading or writing it.
	// Each processor is shared by a crowd of workers.
	seconds(s *sizer, c choice, mean meanChunk, crowd float64) float64
	// choose returns the chunk for --chunking auto, and whether any fits.
	choose(s *sizer, workers int) (choice, bool)
}
