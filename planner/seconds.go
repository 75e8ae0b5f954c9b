package planner

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

const (
	// straggle is the share of a chunk by which the last worker tends to finish
	// after the others.
	straggle = 0.3
	// fewestPlanes is about the least that one worker takes over from another.
	fewestPlanes = 4
	// checkCost is the seconds that it takes to see that a voxel is finite.
	checkCost = 0.05e-9
	// columnCost is the seconds lost to cold caches at the start of a column.
	columnCost = 200e-6
	// mergeCost is the seconds to merge one byte of tallies at the end of a column.
	mergeCost = 0.2e-9
)

// seconds returns the time of the pass on so many processors, and that of one of
// its columns.
func (s *sizer) seconds(c choice, processors int) (pass, column float64) {
	// The chunks of one column of traces go to one worker.
	counts := s.counts(c.chunk)
	columns, busy := float64(s.columns(c.chunk)), float64(s.busy(c))
	parallel := min(busy, float64(processors))
	column, locked := s.columnSeconds(c, busy/parallel)
	if parallel == 1 {
		return columns * column, column
	}
	turns := max(math.Ceil(columns/busy)+straggle, columns/parallel)
	if !c.resident && counts[2] == 1 {
		// A worker that runs out of columns takes over the far end of another's, so
		// they all finish within the smallest part that is worth taking.
		finest := max(2*s.reach.halo[0], s.grain[0], c.batch, fewestPlanes)
		if 2*finest < c.chunk[0] {
			turns = (columns + busy*float64(finest)/float64(c.chunk[0])) / parallel
		}
	}
	// Through the page cache, a file takes one write at a time, so a worker waits as
	// often as it finds another writing.
	collisions := min((parallel-1)*locked/column, 1)
	return turns*column + columns*locked*(1-1/parallel)*collisions, column
}

// drainSeconds returns the time that the disks need for what the pass writes.
func (s *sizer) drainSeconds() (seconds float64) {
	for _, write := range s.sinks {
		seconds += write.Write.Drain * float64(s.extents*s.extent.Voxels())
	}
	return seconds
}

// ideal returns the time that the pass would take with no halo and no limit.
func (s *sizer) ideal() float64 {
	voxel := s.model.Time.voxel + s.model.Time.uncached/2 + s.sweeps
	for _, read := range s.sources {
		voxel += read.Read.Voxel
	}
	for _, write := range s.sinks {
		voxel += write.Write.Voxel
	}
	voxel /= float64(s.Workers)
	if len(s.sinks) > 0 {
		voxel += s.sinks[0].Write.Voxel * (1 - 1/float64(s.Workers))
	}
	return voxel * float64(s.extents*s.reach.span(s.extent).Voxels())
}

// A meanChunk is the average chunk of a pass. It is smaller than the one that was
// chosen, since the last on each axis is short and there is no halo at the faces.
type meanChunk struct {
	own  [3]float64 // its own lengths
	span [3]float64 // those of the input under it
	halo [3]float64 // on each side of that
}

func (s *sizer) meanChunk(counts volume.Shape) (m meanChunk) {
	span := s.reach.span(s.extent)
	for axis, count := range counts {
		n := float64(count)
		m.own[axis], m.span[axis] = float64(s.extent[axis])/n, float64(span[axis])/n
		m.halo[axis] = float64(s.reach.halo[axis]) * (n - 1) / n
	}
	return m
}

// read returns the lengths of the input that is read for the chunk.
func (m meanChunk) read() [3]float64 {
	return [3]float64{m.span[0] + 2*m.halo[0], m.span[1] + 2*m.halo[1], m.span[2] + 2*m.halo[2]}
}

// columnSeconds returns the mean time of a column, and the longest part of it that
// goes on writing one file, which no other worker can write meanwhile. A crowd of
// workers shares each processor, and so its caches.
func (s *sizer) columnSeconds(c choice, crowd float64) (seconds, locked float64) {
	counts := s.counts(c.chunk)
	mean := s.meanChunk(counts)
	seconds = s.executor.seconds(s, c, mean, crowd) + s.sweeps*product(mean.own)
	for _, read := range s.sources {
		seconds += s.move(read.Layout, read.Read, mean.read(), c, batchOf(read.Layout, c.batch)) + s.readWait(read, mean.read(), c)
	}
	queued := s.queues(c) > 0
	box, written := s.written(mean.own, c)
	if written != c {
		seconds += float64(len(s.sinks)) * product(box) * (s.Scratch.Write.Voxel + s.Scratch.Read.Voxel)
	}
	for _, write := range s.sinks {
		layout, batch := write.Layout, writeBatchOf(write.Layout, c.batch)
		if queued && s.queue(write, c) > 0 {
			seconds += s.move(layout, write.Direct, box, written, batch) + s.writeWait(write, box, written, s.queue(write, c))
			continue
		}
		seconds += s.writeWait(write, box, written, 0)
		oneFile := layout.Grain == volume.Shape{}
		layout.Grain = volume.Shape{} // a chunk holds whole storage chunks, so none is wasted
		writing := s.move(layout, write.Write, box, written, batch)
		if seconds += writing; oneFile {
			locked = max(locked, writing)
		}
	}
	return seconds*float64(counts[2]) + columnCost + mergeCost*float64(s.tallies), locked * float64(counts[2])
}

// written returns the box and the choice that the sinks see of a chunk. The engine's cubes
// are joined into whole traces, which is like writing fewer planes of those.
func (s *sizer) written(own [3]float64, c choice) ([3]float64, choice) {
	chunked := func(write Storage) bool { return write.Layout.Grain != volume.Shape{} }
	if s.executor.batched(c.resident) || slices.ContainsFunc(s.sinks, chunked) {
		return own, c
	}
	samples := float64(s.extent[2])
	c.chunk[2] = s.extent[2]
	return [3]float64{own[0] * own[2] / samples, own[1], samples}, c
}

// move returns the time to read or write a box, batch planes at a time.
func (s *sizer) move(l volume.Layout, cost Cost, box [3]float64, c choice, batch int) float64 {
	voxels, calls := s.moved(l, box, c, batch)
	if l.Grain == (volume.Shape{}) && c.chunk[2] < s.extent[2] {
		cost.Call = cost.Cut
	}
	return voxels*(cost.Voxel+checkCost) + calls*cost.Call
}

// moved returns the voxels that must be moved for a box, and the calls of the format.
func (s *sizer) moved(l volume.Layout, box [3]float64, c choice, batch int) (voxels, calls float64) {
	planes := min(float64(batch), box[0])
	if !s.executor.batched(c.resident) {
		planes = box[0]
	}
	calls = box[0]
	switch {
	case l.Grain != volume.Shape{}:
		// Every storage chunk that a batch touches is decoded whole.
		for axis, grain := range l.Grain {
			if s.reach.halo[axis] > 0 || c.chunk[axis]%grain != 0 {
				box[axis] = min(box[axis]+float64(grain-1), float64(ceilDiv(s.reach.input[axis], grain)*grain))
			}
		}
		box[0] *= max(float64(min(l.Grain[0], c.chunk[0]))/planes, 1)
	case c.chunk[2] < s.extent[2]:
		calls = box[0] * box[1]
	case l.CrosslineSorted:
		calls = box[1] * box[0] / planes
	}
	return product(box), calls
}

func product(v [3]float64) float64 { return v[0] * v[1] * v[2] }
