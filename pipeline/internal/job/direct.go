package job

import (
	"errors"
	"fmt"
	"os"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/workflows"
)

// smallestDirect is the bytes of a file that is worth the memory of a queue.
const smallestDirect = 4 << 20

// directAllowed reports whether a job may write past the page cache. The tasks
// of a cluster may not: they share their files.
func directAllowed(opts Options) (bool, error) {
	switch setting := os.Getenv("PIPE_WRITES"); setting {
	case "", "auto":
		return opts.Pin == nil && !opts.Elsewhere, nil
	case "cached":
		return false, nil
	default:
		return false, exit.Usagef("PIPE_WRITES is %q: set it to auto or cached", setting)
	}
}

// queueSize returns the [planner.Storage.Queue] of a node that writes in dir, or
// nil if it must go through the page cache.
func (j *Job) queueSize(n *workflows.Node, dir string) func(chunk volume.Shape, batch, workers int) int64 {
	info, shape := j.sinks[n].Info(), n.Stage.Geometry.Shape()
	if !j.direct || isFolder(n) || !info.Disjoint || info.Bytes < smallestDirect || !store.CanDirect(dir) {
		return nil
	}
	traceBytes := info.Bytes / shape.Traces()
	return func(chunk volume.Shape, batch, workers int) int64 {
		run, ends := writePattern(shape, chunk, info.Layout.CrosslineSorted, batch, workers)
		if chunk[2] < shape[2] || !store.SuitsDirect(int64(run)*traceBytes, ends) {
			return 0
		}
		// Besides those, each worker has the ends of its column and of its last write.
		return store.DirectBytes(workers, ends+4*workers)
	}
}

// writePattern returns the traces that a worker writes at a time, and about how
// many ends of such runs are then waiting for their neighbours in the file.
func writePattern(shape, chunk volume.Shape, crosslineSorted bool, batch, workers int) (run, ends int) {
	switch {
	case crosslineSorted && chunk[0] == shape[0]:
		// Each crossline in hand has a start and a front.
		return min(batch, chunk[0]), 2 * chunk[1] * workers
	case crosslineSorted:
		return min(batch, chunk[0]), 2*shape[1] + chunk[1]*workers
	case chunk[1] == shape[1]:
		return chunk[1], 0
	}
	// Each inline waits for the next chunk, and at a face of the volume for the last
	// of the row. Workers drift a little besides.
	return chunk[1], 2*chunk[0] + chunk[0]/8
}

// writeDirectly gives each target the queue that was planned for it, until stop
// is called.
func (p *pool) writeDirectly() (stop func() error) {
	var stops []func() error
	for _, t := range p.targets {
		file, ok := t.store.(*store.File)
		if !ok || t.Queue == 0 {
			continue
		}
		if stop, err := startDirect(file, p.shared, t.Queue, p.Memory.Busy); err != nil {
			p.opts.Log.Info(fmt.Sprintf("%v is written through the page cache, which is slower than planned: %v", t, err))
		} else {
			stops = append(stops, func() error { return t.fail(stop()) })
		}
	}
	return func() (err error) {
		for _, stop := range stops {
			err = errors.Join(err, stop())
		}
		return err
	}
}

// startDirect is [store.File.Direct] with a queue from an allocator.
func startDirect(file *store.File, alloc *volume.Allocator, queue int64, workers int) (func() error, error) {
	memory, err := alloc.Bytes(int(queue))
	if err != nil {
		return nil, err
	}
	stop, err := file.Direct(memory, workers)
	if err != nil {
		alloc.Free(memory)
		return nil, err
	}
	return func() error {
		defer alloc.Free(memory)
		return stop()
	}, nil
}
