package planner

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

const (
	sampleBytes = 4
	// A worker has a thread and a stack, and on the heap a little for each read,
	// step and target. No probe sees these, since it counts only what a slice adds.
	workerBytes, partBytes = 128 << 10, 2 << 10
	// sortedBatch is the planes moved at a time in a crossline-sorted file.
	sortedBatch = 64
)

// A sizer predicts the memory and time of one pass for any choice of chunk.
type sizer struct {
	*planning
	*draft
	model   Model
	extent  volume.Shape // of the region, or of its largest box
	extents int64        // how many of that shape the region comes to
	// grain divides every chunk. It holds whole storage chunks of each output, and
	// all of any axis that a stage or a sweep needs whole.
	grain          volume.Shape
	sources, sinks []Storage // of its reads, and of the targets that are written
	tallies        int64     // bytes of one of each of its tallies
	tables         int64     // bytes that its probes shared, past those of its stages' own models
	sweeps         float64   // seconds that its sweeps take for each voxel
	buffers        int64     // bytes that a worker needs whatever its chunk
	preferredBatch int
	distant        bool // some of its storage is
}

// A choice is one way to run a pass.
type choice struct {
	chunk    volume.Shape
	resident bool
	batch    int // the most planes to move at a time, where that is optional
	workers  int
	seconds  float64
	limit    string // what kept the chunk from being larger
}

func (p *planning) sizer(pass *draft, model Model) *sizer {
	s := &sizer{planning: p, draft: pass, model: model, extent: pass.region.extent(), grain: volume.Shape{1, 1, 1}}
	s.extents = (pass.region.traces()-1)/s.extent.Traces() + 1
	for _, n := range pass.reads {
		s.sources = append(s.sources, p.storage(n, pass.spilled[n]))
	}
	whole := pass.reach.whole
	for _, t := range pass.targets {
		d := t.demand(p)
		s.tallies, s.sweeps, whole[2] = s.tallies+d.bytes, s.sweeps+d.seconds, whole[2] || d.wholeTraces
		if d.storage != nil {
			s.sinks = append(s.sinks, *d.storage)
			for axis, count := range d.storage.Layout.Grain {
				s.grain[axis] = min(lcm(s.grain[axis], max(count, 1)), s.extent[axis])
			}
		}
	}
	for axis, count := range s.extent {
		if whole[axis] {
			s.grain[axis] = count
		}
	}
	// Sources and sinks take turns with one buffer, but each has its own heap.
	var lent, heap int64
	for _, list := range [][]Storage{s.sources, s.sinks} {
		for _, storage := range list {
			lent = max(lent, int64(storage.Layout.Buffer))
			heap, s.distant = heap+storage.Layout.Heap, s.distant || storage.Latency > 0
			s.preferredBatch = max(s.preferredBatch, batchOf(storage.Layout, volume.MaxLines))
		}
	}
	parts := len(pass.reads) + len(pass.targets)
	s.tables = model.Shared
	for _, n := range pass.stages {
		parts, s.tables = parts+len(n.Stage.Steps), max(s.tables-p.stageModels[n].Shared, 0)
	}
	s.buffers = lent + heap + s.tallies + workerBytes + partBytes*int64(parts)
	return s
}

func (p *planning) storage(n *workflows.Node, spilled bool) Storage {
	if spilled {
		return p.Scratch
	}
	return p.Volumes[n.Index]
}

// chunked reports whether a node reads or writes a volume in storage chunks.
func (p *planning) chunked(n *workflows.Node) bool {
	return p.Volumes[n.Index].Layout.Grain != volume.Shape{}
}

// batchOf returns the planes to read at a time from a layout, up to most.
func batchOf(l volume.Layout, most int) int {
	if l.CrosslineSorted {
		return min(sortedBatch, most)
	}
	return min(max(l.Grain[0], 1), most)
}

// writeBatchOf is batchOf for writing, where a storage chunk cannot be split.
func writeBatchOf(l volume.Layout, most int) int { return max(batchOf(l, most), l.Grain[0]) }

// memory returns a worker's bytes: those that the model predicts, and those of
// its buffers.
func (s *sizer) memory(c choice) (chunk, buffers int64) {
	voxels, area := s.executor.size(s.reach, c.chunk, c.resident)
	planes := 0 // that batches add to the one plane in the model
	if s.executor.batched(c.resident) {
		for _, read := range s.sources {
			planes += batchOf(read.Layout, c.batch) - 1
		}
		for _, write := range s.sinks {
			planes += writeBatchOf(write.Layout, c.batch) - 1
		}
	}
	chunk = s.model.bytes(voxels, area)
	plane := int64(area * sampleBytes)
	return chunk, s.executor.buffers(s, c, chunk, s.buffers+int64(planes)*plane, plane)
}

// workerBudget returns each worker's share of the budget.
func (s *sizer) workerBudget(workers int) int64 {
	share := (s.Budget - s.Reserve - s.shared()) / int64(workers)
	if s.WorkerBudget > 0 {
		return min(share, s.WorkerBudget)
	}
	return share
}

func (s *sizer) shared() int64 { return s.held + s.tables + s.tallies + s.model.Facts }

// needs returns the worker budget in which a choice fits.
func (s *sizer) needs(c choice) int64 {
	chunk, buffers := s.memory(c)
	return int64(float64(chunk)/s.Safety) + buffers
}

func (s *sizer) fits(c choice) bool { return s.needs(c) <= s.workerBudget(c.workers) }

// counts returns the number of chunks along each axis.
func (s *sizer) counts(chunk volume.Shape) (counts volume.Shape) {
	for axis := range 3 {
		counts[axis] = ceilDiv(s.extent[axis], chunk[axis])
	}
	return counts
}

// columns returns the number of columns in the pass.
func (s *sizer) columns(chunk volume.Shape) int64 { return s.extents * s.counts(chunk).Traces() }

// busy returns the workers that get a column.
func (s *sizer) busy(c choice) int { return int(min(int64(c.workers), s.columns(c.chunk))) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func lcm(a, b int) int { return a / gcd(a, b) * b }
