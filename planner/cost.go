package planner

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

const (
	sampleBytes = 4
	tallyBytes  = 8
	// A worker has a thread and a stack, and on the heap a little for each read,
	// step and target. No probe sees these, since it counts what a slice adds.
	workerBytes, partBytes = 128 << 10, 2 << 10
	// sortedBatch is the planes moved at a time in a crossline-sorted file.
	sortedBatch = 64
	// straggle is the share of a chunk by which the last worker tends to finish
	// after the others.
	straggle = 0.3
	// fewestPlanes is about the least that one worker takes over from another. The
	// engine has the last word.
	fewestPlanes = 4
	// checkCost is the seconds that it takes to see that a voxel is finite.
	checkCost = 0.05e-9
	// batchCost is the seconds that a voxel loses if its batch outgrows the caches.
	batchCost = 1.5e-9
	// Each column starts with cold caches, and ends by merging each byte of its
	// tallies. These are their seconds.
	columnCost, mergeCost = 200e-6, 0.2e-9
)

// A sizer predicts the memory and time of one pass for any choice of chunk.
type sizer struct {
	*planning
	*draft
	model  Model
	extent volume.Shape // of the region
	// grain divides every chunk: it covers the storage chunks of the outputs,
	// and whatever a stage or a sweep needs whole.
	grain          volume.Shape
	reads, writes  []Storage
	tallies        int64   // bytes of one set
	sweeps         float64 // seconds for each voxel
	buffers        int64   // bytes that a worker needs for any read or write
	preferredBatch int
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
	s := &sizer{planning: p, draft: pass, model: model, extent: pass.region.Shape(), grain: volume.Shape{1, 1, 1}}
	for _, n := range pass.Reads {
		s.reads = append(s.reads, p.storage(n, pass.spilled[n]))
	}
	whole := pass.reach.Trace
	for _, g := range pass.goals {
		if g.kind == Sweep {
			sweep := g.node.Stage.Sweeps[g.sweep]
			s.tallies += tallyBytes * int64(sweep.Sums+sweep.Maxima)
			s.sweeps += p.stageModels[g.node].Time.sweep
			whole = true
			continue
		}
		storage := p.storage(g.node, g.kind == Spill)
		s.writes = append(s.writes, storage)
		for axis, count := range storage.Layout.Grain {
			s.grain[axis] = min(lcm(s.grain[axis], max(count, 1)), s.extent[axis])
		}
	}
	if whole {
		s.grain[2] = s.extent[2]
	}
	if pass.reach.Volume {
		s.grain = s.extent
	}
	var lent, heap int64
	for _, list := range [][]Storage{s.reads, s.writes} {
		for _, storage := range list {
			lent = max(lent, int64(storage.Layout.Buffer))
			heap += storage.Layout.Heap
			s.preferredBatch = max(s.preferredBatch, batchOf(storage.Layout, volume.MaxLines))
		}
	}
	parts := len(pass.Reads) + len(pass.goals)
	for _, n := range pass.Stages {
		parts += len(n.Stage.Steps)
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

// batchOf returns the planes to read at a time from a layout, given the most.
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
	voxels, area := s.reach.size(c.chunk, c.resident)
	planes := 0
	if !c.resident || s.reach.program {
		for _, read := range s.reads {
			planes += batchOf(read.Layout, c.batch) - 1
		}
		for _, write := range s.writes {
			planes += writeBatchOf(write.Layout, c.batch) - 1
		}
	}
	chunk, buffers = s.model.bytes(voxels, area), s.buffers+int64(float64(planes)*area*sampleBytes)
	if s.reach.program {
		// Planes are held on their way to and from its files, not while it runs.
		buffers = max(buffers+int64(area*sampleBytes)-chunk, 0)
	}
	return chunk, buffers
}

// workerBudget returns each worker's share of the budget.
func (s *sizer) workerBudget(workers int) int64 {
	share := (s.Budget - s.Reserve - s.shared()) / int64(workers)
	if s.WorkerBudget > 0 {
		return min(share, s.WorkerBudget)
	}
	return share
}

func (s *sizer) shared() int64 { return s.held + s.tallies }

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

// busy returns the workers that get a column.
func (s *sizer) busy(c choice) int { return int(min(int64(c.workers), s.counts(c.chunk).Traces())) }

// seconds returns the time of the pass on so many processors, and that of one of
// its columns.
func (s *sizer) seconds(c choice, processors int) (pass, column float64) {
	// The chunks of one column of traces go to one worker.
	counts := s.counts(c.chunk)
	columns, busy := float64(counts.Traces()), float64(s.busy(c))
	parallel := min(busy, float64(processors))
	column, locked := s.columnSeconds(c, busy/parallel)
	if parallel == 1 {
		return columns * column, column
	}
	rounds := max(math.Ceil(columns/busy)+straggle, columns/parallel)
	if !c.resident && counts[2] == 1 {
		// A worker that runs out of columns takes a part of another's, and starts its halo again.
		finest := max(2*s.reach.Halo[0], s.grain[0], c.batch, fewestPlanes)
		if 2*finest < c.chunk[0] {
			rounds = (columns + busy*float64(finest)/float64(c.chunk[0])) / parallel
		}
	}
	// Through the page cache, a file takes one write at a time, so a worker waits as
	// often as it finds another writing.
	collisions := min((parallel-1)*locked/column, 1)
	return rounds*column + columns*locked*(1-1/parallel)*collisions, column
}

// drainSeconds returns the time that the disks need for what the pass writes.
func (s *sizer) drainSeconds() (seconds float64) {
	for _, write := range s.writes {
		seconds += write.Write.Drain * float64(s.extent.Voxels())
	}
	return seconds
}

// ideal returns the time that the pass would take with no halo and no limit.
func (s *sizer) ideal() float64 {
	voxel := s.model.Time.voxel + s.model.Time.uncached/2 + s.sweeps
	for _, read := range s.reads {
		voxel += read.Read.Voxel
	}
	for _, write := range s.writes {
		voxel += write.Write.Voxel
	}
	voxel /= float64(s.Workers)
	if len(s.writes) > 0 {
		voxel += s.writes[0].Write.Voxel * (1 - 1/float64(s.Workers))
	}
	return voxel * float64(s.reach.span(s.extent).Voxels())
}

// columnSeconds returns the mean time of the chunks of one column of traces, and
// the longest that it spends writing any one file. A crowd of workers shares each
// processor, and so its caches.
func (s *sizer) columnSeconds(c choice, crowd float64) (seconds, locked float64) {
	// On average, since chunks are ragged and have no halo at the faces.
	var out, span, halo [3]float64
	counts, whole := s.counts(c.chunk), s.reach.span(s.extent)
	for axis := range 3 {
		n := float64(counts[axis])
		out[axis], span[axis] = float64(s.extent[axis])/n, float64(whole[axis])/n
		halo[axis] = float64(s.reach.Halo[axis]) * (n - 1) / n
	}
	in := [3]float64{span[0] + 2*halo[0], span[1] + 2*halo[1], span[2] + 2*halo[2]}

	if memory, buffers := s.memory(c); s.reach.program {
		files := s.Scratch.Read.Voxel + s.Scratch.Write.Voxel
		seconds = s.model.Time.seconds(product(in), memory) + 2*product(in)*files
	} else {
		// The first step computes nearly all of the halo, and the last none.
		seconds = (out[0] + halo[0]) * s.model.Time.seconds((span[1]+halo[1])*(span[2]+halo[2]), int64(crowd*float64(memory)))
		seconds += product(out) * batchCost * pressure(buffers-s.buffers)
	}
	seconds += s.sweeps * product(out)
	for _, read := range s.reads {
		seconds += s.move(read.Layout, read.Read, in, c, batchOf(read.Layout, c.batch))
	}
	queued := s.queues(c) > 0
	for _, write := range s.writes {
		layout, batch := write.Layout, writeBatchOf(write.Layout, c.batch)
		if queued && s.queue(write, c) > 0 {
			seconds += s.move(layout, write.Direct, out, c, batch)
			continue
		}
		layout.Grain = volume.Shape{} // a chunk is whole storage chunks
		writing := s.move(layout, write.Write, out, c, batch)
		if seconds += writing; write.Layout == layout {
			locked = max(locked, writing)
		}
	}
	return seconds*float64(counts[2]) + columnCost + mergeCost*float64(s.tallies), locked * float64(counts[2])
}

// move returns the time to read or write a box, batch planes at a time.
func (s *sizer) move(l volume.Layout, cost Cost, box [3]float64, c choice, batch int) float64 {
	planes := min(float64(batch), box[0])
	if c.resident && !s.reach.program {
		planes = box[0]
	}
	calls := box[0]
	switch {
	case l.Grain != volume.Shape{}:
		// Every storage chunk that a batch touches is decoded whole.
		for axis, grain := range l.Grain {
			if s.reach.Halo[axis] > 0 || c.chunk[axis]%grain != 0 {
				box[axis] = min(box[axis]+float64(grain-1), float64(ceilDiv(s.reach.input[axis], grain)*grain))
			}
		}
		box[0] *= max(float64(min(l.Grain[0], c.chunk[0]))/planes, 1)
	case c.chunk[2] < s.extent[2]:
		calls, cost.Call = box[0]*box[1], cost.Cut
	case l.CrosslineSorted:
		calls = box[1] * box[0] / planes
	}
	return product(box)*(cost.Voxel+checkCost) + calls*cost.Call
}

func product(v [3]float64) float64 { return v[0] * v[1] * v[2] }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func lcm(a, b int) int { return a / gcd(a, b) * b }
