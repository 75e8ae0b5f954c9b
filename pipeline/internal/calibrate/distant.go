package calibrate

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/ahead"
	"github.com/seispipe/pipe/pipeline/internal/link"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
)

// overlap is the writes, or the reads of large storage chunks, that each worker has on their way at once.
const overlap = 6

// across adds to a storage what it costs to reach it, and the memory that hides that.
func across(l link.Link, s planner.Storage, disjoint bool) planner.Storage {
	transfer := planner.Cost{Voxel: sampleBytes / l.Bandwidth}
	s.Read, s.Write = plus(s.Read, transfer), plus(s.Write, transfer)
	s.Latency, s.Layout.Buffer = l.Latency, store.SlotBytes(s.Layout)
	chunk := volume.BufferBytes(s.Layout.Grain) + int64(s.Layout.Buffer) + s.Layout.Heap
	s.Ahead = max(ahead.Useful, overlap*chunk)
	if disjoint {
		s.Direct = s.Write
		s.Direct.Voxel -= transfer.Voxel
		s.Queue = func(_ volume.Shape, _, workers int) int64 {
			return int64(overlap * workers * store.SlotBytes(s.Layout))
		}
	}
	s.Write.Drain = transfer.Voxel
	return s
}
