// Package ahead reads a worker's input before the worker needs it, many pieces at
// once, so that on distant storage their waits overlap each other and the work.
package ahead

import (
	"github.com/seispipe/pipe/io/volume"
)

const (
	// tileBytes is the samples of one piece, where the format leaves a choice.
	tileBytes = 1 << 20
	mostSlots = 32
	// Useful is the memory past which a reader of most formats gains little.
	Useful = 16 << 20
)

// A Read fills a block, as [volume.Source] does. Many may run at once.
type Read = func(dst volume.Block, buf []byte) error

// A Reader serves one worker, which rolls along the inlines of one box after another.
type Reader struct {
	read     Read
	geometry volume.Geometry
	layout   volume.Layout
	batch    int
	memory   []byte

	box     volume.Box // that the worker is rolling through
	end     int        // the first inline that it is not expected to need
	width   int        // of a tile
	next    [2]int     // the corner of the first tile that is not begun
	wanted  int        // the inline at which the worker's next read should start
	free    []slot
	pending []tile // in the order in which they are needed
}

// A slot is the memory for one tile.
type slot struct{ samples, buf []byte }

type tile struct {
	slot
	block volume.Block
	done  chan error
}

// New returns a reader that works in memory, for a worker that reads batch planes at a time.
func New(read Read, g volume.Geometry, l volume.Layout, batch int, memory []byte) *Reader {
	return &Reader{read: read, geometry: g, layout: l, batch: max(batch, 1), memory: memory}
}

// Expect says that the next reads go on through the inlines of rest, up to the one at end.
func (r *Reader) Expect(rest volume.Box, end int) {
	same := r.box
	if same.Min[0] = r.wanted; rest != same {
		r.begin(rest)
	}
	r.end = min(end, rest.Max[0])
}

// begin drops what was read for another box, and divides the memory to suit this one.
func (r *Reader) begin(box volume.Box) {
	r.Wait()
	shape := box.Shape()
	r.box, r.wanted, r.next, r.free = box, box.Min[0], [2]int{box.Min[0], box.Min[1]}, r.free[:0]
	grain := max(r.layout.Grain[1], 1)
	lineBytes := int(volume.BufferBytes(volume.Shape{r.batch, grain, shape[2]}))
	r.width = grain * max(tileBytes/lineBytes, 1)
	if r.layout.Grain == (volume.Shape{}) {
		r.width = max(tileBytes/(4*r.batch*volume.Stride(shape[2])), 1)
		r.width = (shape[1]-1)/((shape[1]-1)/r.width+1) + 1 // so that the last is no sliver
	}
	samples := int(volume.BufferBytes(volume.Shape{r.batch, min(r.width, shape[1]), shape[2]}))
	// With room for the traces as they are stored, a tile takes one request.
	const cacheLine = 64
	buf := (max(r.layout.Buffer, min(samples+samples/4, tileBytes)) + cacheLine - 1) / cacheLine * cacheLine
	for n := range min(len(r.memory)/(samples+buf+int(r.layout.Heap)), mostSlots) {
		own := r.memory[n*(samples+buf):]
		r.free = append(r.free, slot{own[:samples:samples], own[samples:][:buf:buf]})
	}
}

// Read fills dst, from what was read ahead if it is what was expected.
func (r *Reader) Read(dst volume.Block, buf []byte) error {
	box, rest := dst.Box(), r.box
	rest.Min[0], rest.Max[0] = r.wanted, box.Max[0]
	onBatch := box.Max[0]%r.batch == 0 || box.Max[0] == r.box.Max[0]
	if box != rest || box.Max[0] > r.box.Max[0] || !onBatch || len(r.free)+len(r.pending) == 0 {
		r.Wait()
		r.box = volume.Box{}
		return r.read(dst, buf)
	}
	r.wanted, r.end = box.Max[0], max(r.end, box.Max[0])
	for r.start(); len(r.pending) > 0 && r.pending[0].block.Box().Min[0] < box.Max[0]; r.start() {
		t := r.pending[0]
		err := <-t.done
		r.pending, r.free = append(r.pending[:0], r.pending[1:]...), append(r.free, t.slot)
		if err != nil {
			return err
		}
		r.copy(dst, t.block)
	}
	return nil
}

// start begins to read as many tiles as there are free slots.
func (r *Reader) start() {
	for len(r.free) > 0 && r.next[0] < r.end {
		box := r.box
		box.Min[0], box.Max[0] = r.next[0], min((r.next[0]/r.batch+1)*r.batch, box.Max[0])
		corner := r.next[1]
		if r.layout.Grain != (volume.Shape{}) {
			corner -= corner % r.width // so that no storage chunk is in two tiles
		}
		box.Min[1], box.Max[1] = r.next[1], min(corner+r.width, box.Max[1])
		if r.next[1] = box.Max[1]; box.Max[1] == r.box.Max[1] {
			r.next = [2]int{box.Max[0], r.box.Min[1]}
		}
		s := r.free[len(r.free)-1]
		t := tile{s, volume.BlockIn(s.samples, box), make(chan error, 1)}
		r.free, r.pending = r.free[:len(r.free)-1], append(r.pending, t)
		go func() { t.done <- r.read(t.block, t.buf) }()
	}
}

func (r *Reader) copy(dst, src volume.Block) {
	box := src.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			trace := src.Trace(i, j)
			if r.geometry.Kind == volume.GatherKind {
				trace = r.geometry.Gather(trace).Words()
			}
			copy(dst.Trace(i, j), trace)
			dst.SetLive(i, j, src.Live(i, j))
		}
	}
}

// Wait returns once no read is in progress, so that the memory may be freed.
func (r *Reader) Wait() {
	for _, t := range r.pending {
		<-t.done // it was not needed, nor is its fault
		r.free = append(r.free, t.slot)
	}
	r.pending = r.pending[:0]
}
