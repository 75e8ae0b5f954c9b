package volume

// A Listing says which traces some gathers hold, before any of them is read or
// computed. Its functions are safe for concurrent use.
type Listing struct {
	// List appends the traces of the gather at (i, j), in their order.
	List func(dst []Entry, i, j int) ([]Entry, error)
	// Headers fills dst with the header of each entry, as [Gathers.Headers] describes
	// them. It is nil if the traces have none.
	Headers func(dst []byte, entries []Entry) error
	// File and Text are the headers of the file that the traces came from, as
	// [Headers.File] and [Info.Text] give them.
	File []byte
	Text string
	// Regrouped is set if a file of these traces should go gather by gather, and not
	// in the order of their IDs.
	Regrouped bool
	Aside     Aside
	// Resident is the bytes that a listing holds until Close, which may be nil. A source
	// leaves both to its own.
	Resident int64
	Close    func()
}

// An Entry is one trace of a [Listing].
type Entry struct {
	// ID is that of [Gather.ID]. No two traces of a listing share one.
	ID int64
	// Slot is for the source that listed the trace, to find it by.
	Slot int64
	// Place is where the trace lies in the last result that was computed: the index of
	// its gather in C order, times [Gathers.Fold], plus its own in the gather.
	Place  int64
	Offset float32
	// Keys spares package segy a reading of the header. Others leave it zero.
	Keys [9]int32
}

// Aside is the traces of a file that join no gather: the dead and the auxiliary.
type Aside struct {
	Count int64
	// Each visits them by rising ID. It is nil if they have been left behind. Only an
	// auxiliary trace has samples, which lie on Axis, and only if they are asked for.
	Each func(withSamples bool, visit func(id int64, header []byte, samples []float32) error) error
	Axis Samples
}

// A Fetcher is a [Source] of gathers that can read single traces.
type Fetcher interface {
	// Fetch gives the first trace of into(n) the header and the samples of entries[n].
	// It may overwrite buf, as Read may.
	Fetch(entries []Entry, into func(n int) Gather, buf []byte) error
}

// From returns a view whose first trace is trace n of g. Its fold means nothing.
func (g Gather) From(n int) Gather {
	g.words = g.words[n*g.stride:]
	return g
}
