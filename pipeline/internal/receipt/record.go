package receipt

import (
	"cmp"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// A Recorder is a store that logs a receipt for each write of one call of a sink.
type Recorder struct {
	Store  volume.Store
	Bytes  int64 // the size of a single file
	Log    *Log
	Call   Call
	Traces volume.Box
}

// WriteAt implements [io.WriterAt].
func (r *Recorder) WriteAt(p []byte, offset int64) (int, error) {
	if err := r.check(len(p), offset); err != nil {
		return 0, err
	}
	if n, err := r.Store.WriteAt(p, offset); err != nil {
		return n, err
	}
	return len(p), r.record(p, offset)
}

// FillAt is [store.FillAt], which the formats of bare traces look for.
func (r *Recorder) FillAt(buf []byte, offset int64, fill func([]byte)) error {
	if err := r.check(len(buf), offset); err != nil {
		return err
	}
	var unrecorded error
	err := store.FillAt(r.Store, buf, offset, func(p []byte) {
		fill(p)
		unrecorded = r.record(p, offset)
	})
	return cmp.Or(err, unrecorded)
}

func (r *Recorder) check(size int, offset int64) error {
	if offset < 0 || offset+int64(size) > r.Bytes {
		return fmt.Errorf("its format writes %d bytes at %d, outside the %d that it declared", size, offset, r.Bytes)
	}
	return nil
}

// record logs the receipts of a write. None crosses a part of the checksum, or the border
// of what a task writes in place.
func (r *Recorder) record(p []byte, offset int64) error {
	part, from, to := checksum.PartBytes(r.Bytes), int64(0), int64(math.MaxInt64)
	if share, ok := r.Store.(interface{ InPlace() (start, end int64) }); ok {
		from, to = share.InPlace()
	}
	for rest := p; len(rest) > 0; {
		size := min(int64(len(rest)), part-offset%part)
		for _, border := range [...]int64{from, to} {
			if offset < border {
				size = min(size, border-offset)
			}
		}
		piece := checksum.Piece{Offset: offset, Size: size, Remainder: checksum.Update(0, rest[:size])}
		if err := r.Log.add(Receipt{Piece: piece, Call: r.Call, Traces: r.Traces, Deferred: offset < from || offset >= to}); err != nil {
			return err
		}
		rest, offset = rest[size:], offset+size
	}
	return nil
}

// Put implements [volume.Store].
func (r *Recorder) Put(name string, data []byte) (err error) {
	if err := r.Store.Put(name, data); err != nil {
		return err
	}
	receipt := Receipt{Piece: checksum.Piece{Name: name, Size: int64(len(data)), Remainder: checksum.Update(0, data)}, Call: r.Call, Traces: r.Traces}
	if folder, ok := r.Store.(interface{ Modified(string) (int64, error) }); ok {
		if receipt.Modified, err = folder.Modified(name); err != nil {
			return err
		}
	}
	return r.Log.add(receipt)
}
