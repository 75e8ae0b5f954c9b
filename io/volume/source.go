package volume

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// A Format reads and writes one kind of file.
type Format struct {
	Name       string
	Extensions []string // in lower case, with the dot
	// Folder is set if a volume is a folder of files. It reports whether the
	// folder at path is one of this format, and so may be replaced.
	Folder func(path string) bool
	// Open opens a volume. It never changes the file.
	Open func(ctx context.Context, path string, opts ReadOptions) (Source, error)
	// Create lays out a volume to be written, without touching the disk. It is
	// nil for a format that is only read.
	Create func(ctx context.Context, out Output) (Sink, error)
	// NewEncoder takes the place of Create in a format that can only be written
	// from a complete result. It touches no disk either, and is given no edits to
	// trace headers.
	NewEncoder func(ctx context.Context, out Output) (Encoder, error)
	// Kinds lists the kinds of result that it writes, if that is not just volumes.
	Kinds []Kind
	// Options declares what Open and Create take. If it is nil, they are given
	// any option that has a field in [ReadOptions] or [WriteOptions], and must
	// refuse those that they lack.
	Options *Options
}

// Writes reports whether f can write a kind of result.
func (f Format) Writes(kind Kind) bool {
	return (f.Create != nil || f.NewEncoder != nil) && (slices.Contains(f.Kinds, kind) || f.Kinds == nil && kind == VolumeKind)
}

// ReadOptions override what a file says of itself. Zero values leave the
// choice to the format, which refuses an override that it cannot honour.
// A format's options that have no field here are reached by With and Values.
type ReadOptions struct {
	InlineByte     int    // 1-based, in the trace header
	CrosslineByte  int    //
	InlineWidth    int    // 2 or 4 bytes
	CrosslineWidth int    //
	SampleFormat   int    // a SEG-Y format code
	SampleCount    int    //
	ByteOrder      string // "big" or "little"
	Duplicates     string // "error", "first" or "last"
	Salvage        bool   // read the whole traces of a truncated file
	Variable       string // the array to read from a store that holds several

	Domain         string   // "time" or "depth"
	Unit           Unit     // of the next two, and of depth data if the file is silent
	SampleInterval float64  //
	FirstSample    *float64 //

	// The remaining fields say how to open the file, not what it means.

	Workers  int    // goroutines that a scan may use; 0 means 1
	Memory   int64  // bytes that an index may hold; 0 means no limit
	Scratch  string // folder for an index past Memory; "" means the system's
	IndexDir string // if set, a folder that keeps a scan for the next Open
	// IndexReader, if set, makes that folder a cache for all time, and names the
	// program that reads it. The folder then keeps only what is worth its space and
	// can be told from any later state of the file. Another reader's scan is redone.
	IndexReader string
	// Progress, if set, is called during a scan, one call at a time.
	Progress func(done, total int64)
	// Distant, if set, reports whether a file lies across a network.
	Distant func(path string) bool
	// Presume lets a format judge a large file by a few parts, and check the rest
	// as it reads. Any Read may then fail with [ErrPresumed].
	Presume bool

	others others
}

// ErrPresumed is the cause when a file turns out not to be what it was presumed to
// be. Nothing made from it may be kept: it must be opened again without Presume.
var ErrPresumed = errors.New("the file must be scanned first")

// A Source is an open volume. Its methods are safe for concurrent use.
type Source interface {
	Info() Info
	// Read fills dst, whose box lies in the volume, and marks each trace live
	// or absent. Absent traces are zeroed. NaN and Inf are passed on. Read may
	// overwrite buf, which has at least Info().Layout.Buffer bytes.
	Read(dst Block, buf []byte) error
	// Live sets dst[n] to whether trace (i, j+n) is present, as Read would.
	Live(i, j int, dst []bool) error
	Close() error
}

// Info describes an open volume.
type Info struct {
	Geometry   Geometry
	Layout     Layout
	LiveTraces int64    // of gathers, those that are not empty
	FileTraces int64    // all in a file of traces, live or not; 0 for any other
	Resident   int64    // bytes held for as long as the source is open
	Headers    Headers  // nil if the volume carries none
	Listing    *Listing // of gathers; without one they cannot be regrouped, nor written with headers
	Text       string   // the text header as lines, free of control characters
	Facts      []Fact   // how the file is encoded
	Inferences []string // each thing that was worked out rather than read
	Warnings   []string // what the user should see on every run
	// Presumed is set if all this rests on a few parts of the file.
	Presumed bool
}

// A Fact is one named property of a file, such as its byte order.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A Layout tells the planner how a volume is best read or written.
type Layout struct {
	// Grain is the shape of one storage chunk, or zero for a file of traces.
	// A source decodes every storage chunk that a box touches. A sink is only
	// given boxes that start on the grain and end on it or on a face.
	Grain Shape `json:"grain,omitzero"`
	// CrosslineSorted is set if neighbours in the file share a crossline, so
	// that a box of several inlines is much cheaper than its planes one by one.
	CrosslineSorted bool `json:"crossline_sorted,omitempty"`
	// Buffer is the bytes of working space that each Read or Write is lent.
	Buffer int `json:"buffer_bytes"`
	// Heap is the bytes that each concurrent Read or Write holds besides, such
	// as the state of a codec.
	Heap int64 `json:"heap_bytes,omitempty"`
}

// Headers are the raw SEG-Y headers that travel with a volume from one format
// to another. Implementations are safe for concurrent use.
type Headers interface {
	// File returns the bytes before the first trace: the text, binary and
	// extended text headers. It is empty for a Seismic Unix file.
	File() []byte
	// Encoding says how to interpret the trace headers.
	Encoding() HeaderEncoding
	// Positions sets dst[n] to the place of trace (i, j+n) among the traces of
	// the original file, or to -1 if it had none there. A dead trace has one.
	Positions(i, j int, dst []int64) error
	// Traces fills dst with the headers of traces (i, j), (i, j+1) and so on,
	// each of Encoding().TraceBytes, and with zeros where there is none.
	Traces(i, j int, dst []byte) error
}

// HeaderEncoding describes raw trace headers.
type HeaderEncoding struct {
	TraceBytes     int  `json:"trace_bytes"` // a multiple of 240
	LittleEndian   bool `json:"little_endian"`
	SeismicUnix    bool `json:"seismic_unix"`
	InlineByte     int  `json:"inline_byte"` // 0 if no word holds it
	CrosslineByte  int  `json:"crossline_byte"`
	InlineWidth    int  `json:"inline_width"`
	CrosslineWidth int  `json:"crossline_width"`
}

// A DataError reports input data that is missing, damaged or ambiguous.
type DataError struct {
	Path string // the file, or the stage that made the data
	Err  error  // says where, what is wrong and what to do next
}

// BadData returns a [*DataError] with a message formatted by [fmt.Errorf].
func BadData(path, format string, args ...any) error {
	return &DataError{Path: path, Err: fmt.Errorf(format, args...)}
}

func (e *DataError) Error() string { return e.Path + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *DataError) Unwrap() error { return e.Err }
