// Package receipt notes each write to a store: where it went, the sum of its bytes,
// and the traces that it was for. It needs to know nothing of any format.
//
// A writer's receipts go to a log beside its journal, so they take no memory. They
// tell a resumed run which traces are damaged, and add up to an output's checksum.
package receipt

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// logBuffer is the bytes of receipts that wait in memory.
const logBuffer = 8 << 10

// ErrDamaged is the cause when a log is not as its journal says.
var ErrDamaged = errors.New("its receipts are damaged")

// A Receipt is the note of one write.
type Receipt struct {
	checksum.Piece
	Call     Call
	Traces   volume.Box // of a Write; only its lateral extent counts
	Deferred bool       // the bytes wait in an edge log, which has its own checksum
	Modified int64      // the time of a folder's file, in nanoseconds
}

// A Call is the method of a sink that made a write.
type Call int

// The calls, as they are numbered in a log.
const (
	Begin Call = iota
	Write
	Finish
)

// append encodes a receipt as eleven varints, and then its name.
func (r Receipt) append(dst []byte) []byte {
	var deferred int64
	if r.Deferred {
		deferred = 1
	}
	for _, v := range [...]int64{
		int64(r.Call), deferred, int64(r.Traces.Min[0]), int64(r.Traces.Min[1]), int64(r.Traces.Max[0]), int64(r.Traces.Max[1]),
		r.Offset, r.Size, int64(r.Remainder), r.Modified, int64(len(r.Name)),
	} {
		dst = binary.AppendVarint(dst, v)
	}
	return append(dst, r.Name...)
}

func decode(in *bufio.Reader) (_ Receipt, err error) {
	var v [11]int64
	for n := range v {
		if v[n], err = binary.ReadVarint(in); err != nil {
			return Receipt{}, err
		}
	}
	name, err := in.Peek(int(v[10]))
	r := Receipt{
		Call: Call(v[0]), Deferred: v[1] != 0, Traces: volume.Box{Min: [3]int{int(v[2]), int(v[3]), 0}, Max: [3]int{int(v[4]), int(v[5]), 1}},
		Piece: checksum.Piece{Offset: v[6], Size: v[7], Remainder: uint32(v[8]), Name: string(name)}, Modified: v[9],
	}
	_, _ = in.Discard(len(name)) // they are in the buffer
	return r, err
}

// A Ref is how a journal vouches for the start of its writer's log.
type Ref struct {
	// Edition counts the times that the log was rewritten, each under a new name.
	Edition int `json:"edition"`
	store.Edges
}

// A Log is the receipts of one writer. It keeps no file open, and is safe for
// concurrent use.
type Log struct {
	dir, writer string

	mu      sync.Mutex
	ref     Ref // to all that has been flushed
	waiting []byte
}

// Open returns a writer's log in a folder, which continues from ref.
func Open(dir, writer string, ref Ref) *Log { return &Log{dir: dir, writer: writer, ref: ref} }

func (l *Log) path() string {
	return filepath.Join(l.dir, fmt.Sprintf("receipts.%s.%d", l.writer, l.ref.Edition))
}

func (l *Log) add(r Receipt) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting = r.append(l.waiting); len(l.waiting) < logBuffer {
		return nil
	}
	return l.flush()
}

func (l *Log) flush() error {
	if len(l.waiting) == 0 {
		return nil
	}
	file, err := os.OpenFile(l.path(), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(l.waiting, l.ref.Bytes)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	l.ref.Bytes, l.ref.CRC32 = l.ref.Bytes+int64(len(l.waiting)), crc32.Update(l.ref.CRC32, crc32.IEEETable, l.waiting)
	l.waiting = l.waiting[:0]
	return nil
}

// Flush moves the receipts so far from memory to the file.
func (l *Log) Flush() (Ref, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.flush()
	if err == nil {
		l.waiting = nil
	}
	return l.ref, err
}

// Sync makes the receipts so far durable.
func (l *Log) Sync() (Ref, error) {
	ref, err := l.Flush()
	if err != nil || ref.Bytes == 0 {
		return ref, err
	}
	file, err := os.OpenFile(l.path(), os.O_WRONLY, 0)
	if err != nil {
		return ref, err
	}
	return ref, errors.Join(file.Sync(), file.Close())
}

// Each visits the receipts in order, having seen that the log is whole.
func (l *Log) Each(ctx context.Context, visit func(Receipt) error) error {
	ref, err := l.Flush()
	if err != nil {
		return err
	}
	if intact, err := ref.Intact(ctx, l.path()); err != nil {
		return err
	} else if !intact {
		return ErrDamaged
	}
	return ref.Read(ctx, l.path(), func(r io.Reader) error {
		for in := bufio.NewReader(r); ; {
			if _, err := in.Peek(1); errors.Is(err, io.EOF) {
				return nil
			}
			receipt, err := decode(in)
			if err == nil {
				err = visit(receipt)
			}
			if err != nil {
				return err
			}
		}
	})
}

// Keep writes the next edition of a log, with only some of its receipts. It has
// vouch put that in the journal, and only then removes this edition.
func (l *Log) Keep(ctx context.Context, keep func(Receipt) bool, vouch func(Ref) error) error {
	next := Open(l.dir, l.writer, Ref{Edition: l.ref.Edition + 1})
	err := l.Each(ctx, func(r Receipt) error {
		if !keep(r) {
			return nil
		}
		return next.add(r)
	})
	if err != nil {
		return err
	}
	ref, err := next.Sync()
	if err != nil {
		return err
	}
	if err := vouch(ref); err != nil {
		return err
	}
	if err := os.Remove(l.path()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
