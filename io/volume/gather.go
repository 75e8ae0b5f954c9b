package volume

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/kernels"
)

// maxGatherWords bounds the float32s of one gather, so that an int32 can count its bytes.
const maxGatherWords = 1<<29 - 1

// Gathers describes a result that has several traces at each position.
type Gathers struct {
	By Grouping `json:"by"`
	// Fold is the most traces that a gather may hold.
	Fold int `json:"fold"`
	// Fill is the share of that room which the gathers are expected to take up. Zero
	// stands for all of it.
	Fill float64 `json:"fill,omitempty"`
	// OffsetUnit is Metres, Feet or Degrees, or empty if the traces have no offsets.
	// In a velocity scan it is a speed, such as "m/s".
	OffsetUnit Unit `json:"offset_unit,omitempty"`
	// Farthest is the greatest absolute offset of any trace.
	Farthest float64 `json:"farthest,omitempty"`
	// Uneven is set if the offsets within gathers are known to be unevenly spaced.
	Uneven bool `json:"uneven,omitempty"`
	// Headers describes the header that each trace carries.
	Headers HeaderEncoding `json:"headers,omitzero"`
}

// A Grouping says what the traces of a gather have in common.
type Grouping string

// The ways to group traces.
const (
	ByCMP      Grouping = "cmp"
	ByShot     Grouping = "shot"
	ByReceiver Grouping = "receiver"
)

// Degrees is the unit of the offsets of angle gathers.
const Degrees Unit = "deg"

// Stacked returns the geometry of a volume with a trace in the place of each gather.
func (g Geometry) Stacked() Geometry {
	if g.Kind == GatherKind {
		g.Kind, g.Gathers = VolumeKind, Gathers{}
	}
	return g
}

func (g Geometry) checkGathers() error {
	switch h := g.Gathers.Headers.TraceBytes; {
	case g.Kind != GatherKind:
		return nil
	case g.Gathers.Fold < 1 || h < 0 || h > 1<<16 || h%arrow.Float32SizeBytes != 0:
		return fmt.Errorf("gathers cannot have a fold of %d and headers of %d bytes", g.Gathers.Fold, h)
	case g.Gathers.Fold > maxGatherWords/g.Gather(nil).stride:
		return fmt.Errorf("a gather of %d traces of %d samples is past the limit of 2 GiB", g.Gathers.Fold, g.Samples.Count)
	}
	return nil
}

// A Gather is the traces that share a position, by rising offset. It is a view of
// what a [Block] holds there in place of one trace, so that whatever moves or
// divides volumes does the same for gathers.
//
// Each trace has a label: its offset, its ID and its header. Only the traces up to
// the fold mean anything, and nothing should spend time on the rest.
type Gather struct {
	words   []float32
	samples int
	header  int // bytes
	label   int // words before the samples of each trace
	stride  int
}

// The words of a label. Only that of the first trace holds the fold.
const (
	foldWord = iota
	offsetWord
	idWord
	_
	headerWord
)

// Gather views what a block of such gathers holds at one position.
func (g Geometry) Gather(words []float32) Gather {
	header := g.Gathers.Headers.TraceBytes
	label := Stride(headerWord + header/arrow.Float32SizeBytes)
	return Gather{words: words, samples: g.Samples.Count, header: header, label: label, stride: label + Stride(g.Samples.Count)}
}

// Traces returns the samples of what a block holds at one position: all the traces
// of a gather, or else the one.
func (g Geometry) Traces(words []float32) kernels.Plane {
	if g.Kind == GatherKind {
		return g.Gather(words).Traces()
	}
	return kernels.Plane{Data: words, Rows: 1, Cols: len(words), Stride: len(words)}
}

// Fold returns the number of traces.
func (g Gather) Fold() int { return int(math.Float32bits(g.words[foldWord])) }

// SetFold sets the number of traces, and leaves their contents alone.
func (g Gather) SetFold(fold int) { g.words[foldWord] = math.Float32frombits(uint32(fold)) }

// Trace returns the samples of trace n.
func (g Gather) Trace(n int) []float32 { return g.words[n*g.stride+g.label:][:g.samples] }

// Traces returns the samples of all the traces. Each starts on a cache line.
func (g Gather) Traces() kernels.Plane {
	return kernels.Plane{Data: g.words[g.label:], Rows: g.Fold(), Cols: g.samples, Stride: g.stride}
}

// Offset returns the signed offset of trace n.
func (g Gather) Offset(n int) float32 { return g.words[n*g.stride+offsetWord] }

// ID returns the number by which trace n is known however it is regrouped: its place
// in the file that it came from.
func (g Gather) ID(n int) int64 {
	id := g.words[n*g.stride+idWord:][:2]
	return int64(math.Float32bits(id[0])) | int64(math.Float32bits(id[1]))<<32
}

// Header returns the raw header of trace n.
func (g Gather) Header(n int) []byte {
	words := g.words[n*g.stride+headerWord : n*g.stride+g.label]
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), arrow.Float32SizeBytes*len(words))[:g.header]
}

// Label sets the ID and the offset of trace n.
func (g Gather) Label(n int, id int64, offset float32) {
	label := g.words[n*g.stride:][:headerWord]
	label[offsetWord], label[idWord], label[idWord+1] = offset, math.Float32frombits(uint32(id)), math.Float32frombits(uint32(id>>32))
}

// CopyLabel gives trace n the ID, offset and header of trace m of another gather.
func (g Gather) CopyLabel(n int, from Gather, m int) {
	copy(g.words[n*g.stride:][offsetWord:g.label], from.words[m*from.stride:][offsetWord:from.label])
}

// CopyLabels gives g the fold of another gather, and the label of each of its traces.
func (g Gather) CopyLabels(from Gather) {
	g.SetFold(from.Fold())
	for n := range from.Fold() {
		g.CopyLabel(n, from, n)
	}
}

// Words returns the leading part of the view that holds all of the gather.
func (g Gather) Words() []float32 { return g.words[:max(g.Fold()*g.stride, g.label)] }

// SetEmpty marks position (i, j) of a block of gathers as absent. Unlike
// [Block.SetAbsent], it takes no longer for a greater fold.
func (b Block) SetEmpty(i, j int) {
	b.SetLive(i, j, false)
	b.Trace(i, j)[foldWord] = 0
}
