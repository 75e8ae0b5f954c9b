package volume

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

const cacheLine = 16 // in samples

// Stride returns the samples that a buffer sets aside for a trace of the given
// length: whole cache lines.
func Stride(samples int) int { return (samples + cacheLine - 1) / cacheLine * cacheLine }

// A Buffer holds traces as an Arrow FixedSizeList<float32>, one list a trace,
// whose validity bitmap marks the absent ones. It is a ring of planes: inline
// i is in slot i modulo the number of planes, so that a window can roll along
// the survey without moving a sample.
type Buffer struct {
	alloc   *Allocator
	mapping []byte
	list    *array.FixedSizeList
	samples []float32
	valid   []byte
	planes  int
	width   int
	stride  int
}

// BufferBytes returns what [NewBuffer] takes from its allocator.
func BufferBytes(shape Shape) int64 {
	samples, bitmap := bufferSizes(shape)
	return pages(samples + bitmap)
}

func bufferSizes(shape Shape) (samples, bitmap int) {
	traces := int(shape.Traces())
	return arrow.Float32SizeBytes * traces * Stride(shape[2]), (traces + 7) / 8
}

// NewBuffer returns a zeroed buffer for the given numbers of planes, traces a
// plane and samples a trace. Each trace starts on a cache line.
func NewBuffer(alloc *Allocator, shape Shape) (*Buffer, error) {
	sampleBytes, bitmapBytes := bufferSizes(shape)
	mapping, err := alloc.Bytes(sampleBytes + bitmapBytes)
	if err != nil {
		return nil, err
	}
	b := &Buffer{alloc: alloc, mapping: mapping, planes: shape[0], width: shape[1], stride: Stride(shape[2])}
	traces := int(shape.Traces())
	values := array.NewData(arrow.PrimitiveTypes.Float32, traces*b.stride,
		[]*memory.Buffer{nil, memory.NewBufferBytes(mapping[:sampleBytes])}, nil, 0, 0)
	defer values.Release()
	lists := array.NewData(arrow.FixedSizeListOf(int32(b.stride), arrow.PrimitiveTypes.Float32), traces,
		[]*memory.Buffer{memory.NewBufferBytes(mapping[sampleBytes:])}, []arrow.ArrayData{values}, array.UnknownNullCount, 0)
	defer lists.Release()
	b.list = array.NewFixedSizeListData(lists)
	b.samples = b.list.ListValues().(*array.Float32).Float32Values()
	b.valid = b.list.NullBitmapBytes()
	return b, nil
}

// Release frees the buffer. No block of it may be used afterwards.
func (b *Buffer) Release() {
	b.list.Release()
	b.alloc.Free(b.mapping)
	*b = Buffer{}
}

// Block returns a view in which each plane starts at the crossline and sample
// of box.Min. The box must fit in the buffer's width and trace length; of its
// inlines, only as many in a row as the buffer has planes are distinct.
func (b *Buffer) Block(box Box) Block {
	return Block{buffer: b, box: box, origin: [3]int{0, box.Min[1], box.Min[2]}}
}

// BlockIn returns a block in memory that is lent, such as the buffer of a Read. It
// takes the Stride of each trace and a bit more, and holds whatever mem did.
func BlockIn(mem []byte, box Box) Block {
	shape := box.Shape()
	sampleBytes, bitmapBytes := bufferSizes(shape)
	b := &Buffer{
		samples: arrow.Float32Traits.CastFromBytes(mem[:sampleBytes]), valid: mem[sampleBytes:len(mem):len(mem)][:bitmapBytes],
		planes: shape[0], width: shape[1], stride: Stride(shape[2]),
	}
	return b.Block(box)
}

// A Block is a box of a volume in memory. Its methods take the volume's own
// indices. Blocks of one buffer must be changed by one goroutine at a time.
type Block struct {
	buffer *Buffer
	box    Box
	origin [3]int // the index of the buffer's first sample
}

// Box returns the part of the volume that b holds.
func (b Block) Box() Box { return b.box }

// Slice returns a view of a box that lies within b.
func (b Block) Slice(box Box) Block {
	b.box = box
	return b
}

// From returns the same samples, indexed as if the volume began at corner.
func (b Block) From(corner [3]int) Block {
	for axis, n := range corner {
		b.box.Min[axis] -= n
		b.box.Max[axis] -= n
		b.origin[axis] -= n
	}
	return b
}

// Trace returns the samples of trace (i, j) that lie in b's box.
func (b Block) Trace(i, j int) []float32 {
	at := b.row(i, j)*b.buffer.stride - b.origin[2]
	return b.buffer.samples[at+b.box.Min[2] : at+b.box.Max[2]]
}

// Plane returns inline i of b's box. Its traces start stride samples apart.
func (b Block) Plane(i int) (samples []float32, stride int) {
	stride = b.buffer.stride
	at := b.row(i, b.box.Min[1])*stride - b.origin[2]
	last := at + (b.box.Max[1]-b.box.Min[1]-1)*stride
	return b.buffer.samples[at+b.box.Min[2] : last+b.box.Max[2]], stride
}

// Live reports whether trace (i, j) is present.
func (b Block) Live(i, j int) bool { return bitutil.BitIsSet(b.buffer.valid, b.row(i, j)) }

// SetLive marks trace (i, j) as present or absent. It leaves the samples alone.
func (b Block) SetLive(i, j int, live bool) { bitutil.SetBitTo(b.buffer.valid, b.row(i, j), live) }

// AllLive reports whether every trace of b is present.
func (b Block) AllLive() bool {
	width := b.box.Shape()[1]
	for i := b.box.Min[0]; i < b.box.Max[0]; i++ {
		if bitutil.CountSetBits(b.buffer.valid, b.row(i, b.box.Min[1]), width) < width {
			return false
		}
	}
	return true
}

// SetAllLive marks every trace of b as present.
func (b Block) SetAllLive() {
	for i := b.box.Min[0]; i < b.box.Max[0]; i++ {
		bitutil.SetBitsTo(b.buffer.valid, int64(b.row(i, b.box.Min[1])), int64(b.box.Shape()[1]), true)
	}
}

// SetAbsent marks trace (i, j) as absent and zeroes it.
func (b Block) SetAbsent(i, j int) {
	b.SetLive(i, j, false)
	clear(b.Trace(i, j))
}

func (b Block) row(i, j int) int {
	return (i-b.origin[0])%b.buffer.planes*b.buffer.width + j - b.origin[1]
}
