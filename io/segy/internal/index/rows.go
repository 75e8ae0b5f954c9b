package index

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"unsafe"

	"github.com/seispipe/pipe/io/volume"
)

// rowBuffer is the bytes that go to or from a scratch file at a time.
const rowBuffer = 64 << 10

const keptPages, pageBytes = 3, 16 << 10

// Rows is a list that is appended to and then read: from memory if it fits, and else
// from a scratch file. T must hold no pointer. Once it is sealed, it is safe for
// concurrent use.
type Rows[T any] struct {
	held    vector[T] // all of them, or those that are yet to be written
	file    *os.File
	written int64

	// Once a file is sealed, held keeps a few pages of it, for those who read a few rows at a time.
	mu    sync.Mutex
	pages [keptPages]int64 // the row after each, or 0
}

// NewRows returns an empty list with room for so many rows.
func NewRows[T any](most int64, limits Limits) (r *Rows[T], err error) {
	r = &Rows[T]{held: vector[T]{alloc: volume.NewAllocator(max(limits.bytes(), rowBuffer))}}
	if r.held.reserve(int(max(most, 1))) {
		return r, nil
	}
	if r.file, err = limits.scratchFile(); err != nil {
		return nil, err
	}
	if !r.held.reserve(rowBuffer / sizeOf[T]()) {
		r.Close()
		return nil, volume.ErrOverBudget
	}
	return r, nil
}

func sizeOf[T any]() int {
	var row T
	return int(unsafe.Sizeof(row))
}

// Append adds a row.
func (r *Rows[T]) Append(row *T) error {
	if len(r.held.items) == cap(r.held.items) {
		if err := r.flush(); err != nil {
			return err
		}
	}
	r.held.items = append(r.held.items, *row)
	return nil
}

func (r *Rows[T]) flush() error {
	if r.file == nil {
		return io.ErrShortBuffer
	}
	if _, err := r.file.Write(asBytes(r.held.items)); err != nil {
		return scratchError(err)
	}
	r.written, r.held.items = r.Len(), r.held.items[:0]
	return nil
}

// Seal ends the appending.
func (r *Rows[T]) Seal() error {
	if r.file == nil {
		return nil
	}
	err := r.flush()
	if r.held.free(); !r.held.reserve(keptPages * (pageBytes / sizeOf[T]())) {
		return volume.ErrOverBudget
	}
	return err
}

// Len returns the number of rows.
func (r *Rows[T]) Len() int64 { return r.written + int64(len(r.held.items)) }

// Get fills dst with the rows from one on.
func (r *Rows[T]) Get(dst []T, first int64) error {
	if r.file == nil {
		copy(dst, r.held.items[first:])
		return nil
	}
	length := int64(cap(r.held.items) / keptPages)
	if int64(len(dst)) > length/2 || !r.mu.TryLock() {
		return r.read(dst, first)
	}
	defer r.mu.Unlock()
	for len(dst) > 0 {
		n, start := first/length%keptPages, first/length*length
		page := r.held.items[n*length : (n+1)*length]
		if r.pages[n] != start+length {
			r.pages[n] = 0
			if err := r.read(page[:min(length, r.written-start)], start); err != nil {
				return err
			}
			r.pages[n] = start + length
		}
		count := copy(dst, page[first-start:])
		dst, first = dst[count:], first+int64(count)
	}
	return nil
}

func (r *Rows[T]) read(dst []T, first int64) error {
	if _, err := r.file.ReadAt(asBytes(dst), first*int64(sizeOf[T]())); err != nil {
		return scratchError(err)
	}
	return nil
}

// Each visits a copy of each row, in order.
func (r *Rows[T]) Each(ctx context.Context, visit func(*T) error) error {
	buffer := make([]T, min(int64(rowBuffer/sizeOf[T]()), r.Len()))
	for first := int64(0); first < r.Len(); first += int64(len(buffer)) {
		rows := buffer[:min(int64(len(buffer)), r.Len()-first)]
		if err := r.Get(rows, first); err != nil {
			return err
		}
		for n := range rows {
			if err := visit(&rows[n]); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Record returns the bytes of the rows, in the machine's order.
func (r *Rows[T]) Record() Record {
	return func() io.Reader {
		if r.file == nil {
			return bytes.NewReader(asBytes(r.held.items))
		}
		return io.NewSectionReader(r.file, 0, r.Bytes())
	}
}

// Bytes returns the length of the record.
func (r *Rows[T]) Bytes() int64 { return r.Len() * int64(sizeOf[T]()) }

// Load appends the rows of a record, and seals them.
func (r *Rows[T]) Load(record Record) error {
	in, row := bufio.NewReaderSize(record(), rowBuffer), make([]T, 1)
	for {
		if _, err := io.ReadFull(in, asBytes(row)); errors.Is(err, io.EOF) {
			return r.Seal()
		} else if err != nil {
			return err
		}
		if err := r.Append(&row[0]); err != nil {
			return err
		}
	}
}

// Resident returns the bytes of memory that r holds.
func (r *Rows[T]) Resident() int64 { return r.held.alloc.Used() }

// Close frees the rows, which may be nil.
func (r *Rows[T]) Close() {
	if r == nil {
		return
	}
	if r.held.free(); r.file != nil {
		r.file.Close()
	}
}
