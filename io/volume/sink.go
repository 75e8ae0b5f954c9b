package volume

import "io"

// An Output describes a volume to be written.
type Output struct {
	Path     string // for messages: the bytes go to a Store
	Geometry Geometry
	Options  WriteOptions
	// Origin is the source that the volume descends from, or nil. Its headers
	// are carried over. Geometry's traces are a selection of Origin's (see
	// [Output.Inherited]), and its sample axis may differ.
	Origin Source
	// Under is that selection. If it is zero, the line numbers give it.
	Under Selection
	// Beyond is set if the volume may have traces where its origin has none.
	Beyond bool
	// Live sets dst[n] to whether trace (i, j+n) of the output is present. It
	// agrees with the blocks that the sink is given, unless Drops is set.
	Live func(i, j int, dst []bool) error
	// Drops is set if some of those traces may turn out to be absent, as where a
	// horizon has no value. See [SinkInfo.TakesDrops].
	Drops bool
	// Full is set if every trace is sure to be present, so that Live need not be asked.
	Full bool
	// Listing is that of gathers, if their traces are known. It gives their headers.
	Listing *Listing
	// History describes the stages that made the volume, in order. It depends on
	// nothing but the workflow.
	History []string
	// Memory and Scratch bound and spill an index, as in [ReadOptions].
	Memory  int64
	Scratch string
}

// Inherited selects the traces of the origin whose headers the volume's traces
// carry. Only its lateral axes count. There must be an origin.
func (o Output) Inherited() Selection {
	if o.Under != (Selection{}) {
		return o.Under
	}
	whole := o.Origin.Info().Geometry
	i, j := whole.Locate(o.Geometry, 0, 0)
	nextI, nextJ := whole.Locate(o.Geometry, 1, 1)
	return Selection{Origin: [3]int{i, j}, Step: [3]int{max(nextI-i, 1), max(nextJ-j, 1), 1}, Count: o.Geometry.Shape()}
}

// WriteOptions choose among a format's encodings. Zero values give the
// default; a format refuses an option that it does not have. Options that have
// no field here are reached by With and Values.
type WriteOptions struct {
	SampleFormat int     // a SEG-Y format code
	Scale        float64 // multiplies samples on their way to an integer format
	ByteOrder    string  // "big" or "little"
	FillHoles    bool    // write a dead trace wherever the outline has none
	Compression  string  // "none" or "zstd"
	Chunks       Shape   // the storage chunk

	others others
}

// A Sink encodes one volume into a store. It keeps no record of what it has
// written: after an interruption, or on several nodes, Begin, the calls of
// Write and Finish are made on different sinks created from equal Outputs.
type Sink interface {
	Info() SinkInfo
	// Begin writes what does not depend on the samples. It comes first.
	Begin(store Store) error
	// Write stores src. Calls may be concurrent and in any order, and their
	// boxes tile the volume; a box may be written again after an interruption.
	// Write may overwrite buf, which has at least Info().Layout.Buffer bytes.
	// It returns the number of samples that it had to clip.
	Write(store Store, src Block, buf []byte) (clipped int64, err error)
	// Finish completes the volume, once every box is written.
	Finish(store Store) error
	// Extent returns a range of bytes of a single-file volume such that Write
	// touches them for traces in box, and for no other. The range is as wide
	// as the format can cheaply tell, and may be empty.
	Extent(box Box) (start, end int64)
	Close() error
}

// SinkInfo describes a volume to be written.
type SinkInfo struct {
	Layout   Layout
	Bytes    int64 // the exact size of a file; an upper bound for a folder
	Resident int64 // bytes held for as long as the sink is open
	// Disjoint is set if Write stores no byte that another Write, or the same one,
	// stores too. The store may then gather and reorder them, which is faster.
	Disjoint bool
	// TakesDrops is set if the sink goes by its blocks for which traces are present.
	// If not, and the output Drops some, the sink is closed unused. The result is then
	// computed first, and given to another sink along with its exact outline.
	TakesDrops bool
	Warnings   []string
}

// A Store receives the bytes of a volume. Temporary names, syncing and
// renaming are its business, not the format's. It is safe for concurrent use.
type Store interface {
	// WriteAt writes to a single-file volume. The file has its final size from
	// the start, and reads as zeros where nothing was written. Few, large
	// writes are much faster than many small ones.
	io.WriterAt
	// Put writes one whole file of a folder volume. The name uses slashes.
	Put(name string, data []byte) error
}

// A Noticer is a [Sink] that has something to tell the user of what it has written.
type Noticer interface {
	// Notice returns that, or "", for the writes since it was last called.
	Notice() string
}
