package calibrate

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// smallestDirect is the bytes of a file that is worth the memory of a queue.
const smallestDirect = 4 << 20

// queueSize returns the [planner.Storage.Queue] of a file that is written in dir, or
// nil if it must go through the page cache.
func queueSize(info volume.SinkInfo, shape volume.Shape, dir string) func(chunk volume.Shape, batch, workers int) int64 {
	if !info.Disjoint || info.Bytes < smallestDirect || !store.CanDirect(dir) {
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
