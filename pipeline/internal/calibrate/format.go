package calibrate

import (
	"errors"
	"math"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
)

const (
	sampleBytes = 4
	// trialVoxels is the size of the box on which a format is timed.
	trialVoxels = 1 << 16
	trials      = 3
	// patience bounds the trials of a format that waits on distant storage.
	patience = 100 * time.Millisecond
)

// timeFormat times move on one storage chunk, or else on a run of traces and on
// a single one, and perhaps on parts of traces.
func (b Bench) timeFormat(g volume.Geometry, l volume.Layout, move func(volume.Block, []byte) error, cuts bool) (c planner.Cost, err error) {
	whole := g.Shape()
	box := volume.Shape{1, max(trialVoxels/whole[2], 1), whole[2]}.Box()
	if l.CrosslineSorted {
		box.Max[0], box.Max[1] = box.Max[1], 1
	}
	moved := l.Grain.Box().Intersect(whole.Box())
	if box = box.Intersect(whole.Box()); moved.Empty() {
		moved = box
	}
	alloc := volume.NewAllocator(b.Room - l.Heap)
	buf, err := alloc.Bytes(l.Buffer)
	if err != nil {
		return c, err
	}
	defer alloc.Free(buf)
	buffer, err := volume.NewBuffer(alloc, moved.Shape())
	if err != nil {
		return c, err
	}
	defer buffer.Release()
	block := buffer.Block(moved)
	for i := range moved.Max[0] {
		for n := range moved.Max[1] {
			block.SetLive(i, n, true)
			for k, trace := 0, block.Trace(i, n); k < len(trace); k++ {
				trace[k] = float32((k*k*31+n*17+i)%4099) / 7 // compresses about as badly as seismic
			}
			if g.Kind == volume.GatherKind {
				g.Gather(block.Trace(i, n)).SetFold(g.Gathers.Fold)
			}
		}
	}

	large, err := fastest(func() error { return move(block, buf) })
	if traces := float64(moved.Shape().Traces()); err == nil && l.Grain == (volume.Shape{}) && traces > 1 {
		var small float64
		small, err = fastest(func() error { return move(block.Slice(volume.Shape{1, 1, whole[2]}.Box()), buf) })
		c.Call = max(small-(large-small)/(traces-1), 0)
	}
	c.Voxel = max(large-c.Call, 0) / float64(moved.Shape().Voxels())
	if cut := moved; cuts && err == nil && l.Grain == (volume.Shape{}) && g.Kind != volume.GatherKind {
		cut.Max[2] = (cut.Max[2] + 3) / 4
		large, err = fastest(func() error { return move(block.Slice(cut), buf) })
		c.Cut = max(large-c.Voxel*float64(cut.Shape().Voxels()), 0) / float64(cut.Shape().Traces())
	}
	return c, err
}

// timeReads is timeFormat for a source. If there is no room for the samples of a storage
// chunk that is decoded whole, it asks for one inline, which takes about as long.
func (b Bench) timeReads(g volume.Geometry, l volume.Layout, read func(volume.Block, []byte) error, cuts bool) (planner.Cost, error) {
	c, err := b.timeFormat(g, l, read, cuts)
	if inlines := min(l.Grain[0], g.Inline.Count); errors.Is(err, volume.ErrOverBudget) && inlines > 1 && int64(l.Buffer) >= l.Grain.Voxels() {
		l.Grain[0] = 1
		c, err = b.timeFormat(g, l, read, cuts)
		c.Voxel /= float64(inlines)
	}
	return c, err
}

// fastest returns the least processor seconds of a few calls of f.
func fastest(f func() error) (float64, error) {
	least, begun := math.Inf(1), time.Now()
	for range trials {
		start := machine.ThreadTime()
		if err := f(); err != nil {
			return 0, err
		}
		if least = min(least, (machine.ThreadTime() - start).Seconds()); least > 0.01 || time.Since(begun) > patience {
			break
		}
	}
	return least, nil
}

// discard is a store that keeps nothing.
type discard struct{}

func (discard) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }
func (discard) Put(string, []byte) error               { return nil }
