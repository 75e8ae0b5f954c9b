package planner

import (
	"context"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// passSeconds is what it takes to start a pass and make its targets durable.
const passSeconds = 0.02

// size fits a pass's model and chooses its chunk.
func (p *planning) size(ctx context.Context, pass *draft) (*sizer, choice, error) {
	model, err := p.model(ctx, pass.group, pass.executor.resident(p.Chunking))
	if err != nil {
		return nil, choice{}, err
	}
	s := p.sizer(pass, model)
	c, fits := s.choose()
	if !fits {
		return nil, choice{}, s.refusal()
	}
	return s, c, nil
}

// pass returns the plan of a pass that runs by a choice.
func (s *sizer) pass(c choice) Pass {
	seconds, _ := s.seconds(c, s.CPUs)
	pass := Pass{
		Title: s.title(), Stages: []int{}, Region: s.region.box, Boxes: s.region.boxes, Halo: s.reach.halo, Chunk: c.chunk, Grain: s.grain, Resident: c.resident,
		LimitedBy: c.limit, Workers: c.workers, WorkerBudget: s.workerBudget(c.workers),
		Model: s.model, PredictedSeconds: max(seconds, s.drainSeconds()) + passSeconds,
		Memory: Memory{Process: s.Process, Shared: s.shared(), Busy: s.busy(c)}, Traffic: s.traffic(c),
	}
	for _, box := range pass.Needed() {
		shape := box.Shape()
		pass.Chunks += volume.Shape{ceilDiv(shape[0], c.chunk[0]), ceilDiv(shape[1], c.chunk[1]), ceilDiv(shape[2], c.chunk[2])}.Voxels()
	}
	pass.Memory.Chunk, pass.Memory.Buffers = s.memory(c)
	queues, buffers := s.queues(c), pass.Memory.Buffers
	pass.Memory.Buffers += queues / int64(pass.Memory.Busy)
	for _, storage := range slices.Concat(s.sources, s.sinks) {
		if storage.Latency > 0 {
			pass.Buffer = max(pass.Buffer, storage.Layout.Buffer)
		}
	}
	pass.Needs = s.Reserve + s.shared() + int64(pass.Memory.Busy)*s.needs(c)
	batched := s.executor.batched(c.resident)
	for place, n := range s.reads {
		read := Read{Node: n.Index, Spilled: s.spilled[n], Batch: 1, Ahead: s.ahead(s.sources[place], c)}
		pass.Memory.Buffers += read.Ahead
		if batched {
			read.Batch = batchOf(s.sources[place].Layout, c.batch)
		}
		pass.Reads = append(pass.Reads, read)
	}
	if requested := pass.Memory.Buffers - buffers; s.distant && requested > 0 {
		pass.Memory.Buffers += s.waitingBytes(c, requested)
		// A task that is given less would wait on every request.
		pass.Needs += int64(pass.Memory.Busy) * (pass.Memory.Buffers - buffers)
	}
	for _, n := range s.stages {
		pass.Stages = append(pass.Stages, n.Index)
	}
	for _, t := range s.targets {
		entry, storage := t.entry(), t.demand(s.planning).storage
		entry.Batch = 1
		if storage != nil && batched {
			entry.Batch = writeBatchOf(storage.Layout, c.batch)
		}
		if storage != nil && queues > 0 {
			entry.Queue = s.queue(*storage, c)
		}
		pass.Targets = append(pass.Targets, entry)
	}
	return pass
}

// notes says where a pass departs from what the user asked for.
func (s *sizer) notes(c choice, number int) (notes []string) {
	if most := s.executor.workers(s.Config); c.workers == most && most < s.Workers {
		notes = append(notes, fmt.Sprintf("pass %d: the program's threads or GPUs allow %d of the %d workers", number, most, s.Workers))
	} else if c.workers < s.Workers {
		notes = append(notes, fmt.Sprintf("pass %d: the budget allows %d of the %d workers", number, c.workers, s.Workers))
	}
	if note, ok := s.decodingNote(c, number); ok {
		notes = append(notes, note)
	}
	for axis, asked := range s.Chunking.Shape {
		if asked == 0 || c.chunk[axis] <= asked {
			continue
		}
		reason := "a whole number of the output's storage chunks"
		if s.reach.wholeVolume() {
			reason = "the whole volume, which its program needs"
		} else if axis == 2 && c.chunk[2] == s.extent[2] {
			reason = "the trace length, since it takes whole traces"
		}
		notes = append(notes, fmt.Sprintf("pass %d: %c is raised from %d to %d, %s", number, "IJK"[axis], asked, c.chunk[axis], reason))
	}
	return notes
}
