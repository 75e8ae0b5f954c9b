package store

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"syscall"
	"testing"
)

// A lateStore lets other goroutines run before each write.
type lateStore struct{ data []byte }

func (s lateStore) WriteAt(p []byte, offset int64) (int, error) {
	runtime.Gosched()
	return copy(s.data[offset:], p), nil
}

func (lateStore) Put(string, []byte) error { return syscall.ENOSPC }

func TestADrainLeavesEveryEarlierWriteMadeOrItsFault(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	data, spans := cut(rng, 200, 10, 700, 3000)
	b, disk := NewBehind(make([]byte, 5000), 1000, func() error { return nil }), lateStore{make([]byte, len(data))}
	for n, s := range spans {
		p := bytes.Clone(data[s.start:s.end])
		if _, err := b.Over(disk).WriteAt(p, s.start); err != nil {
			t.Fatal(err)
		}
		if clear(p); n%7 > 0 { // it is the caller's to reuse
			continue
		}
		if err := b.Drain(); err != nil {
			t.Fatal(err)
		}
		for _, s := range spans[:n+1] {
			if !bytes.Equal(disk.data[s.start:s.end], data[s.start:s.end]) {
				t.Fatalf("bytes %v are wrong after write %d", s, n)
			}
		}
	}
	_ = b.Over(disk).Put("chunk", []byte{1}) // it may fail only later
	first := b.Drain()
	_, later := b.Over(disk).WriteAt([]byte{1}, 0)
	for _, err := range []error{first, later, b.Drain()} {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v, want the full disk", err)
		}
	}
}

func TestAFailedEarlySyncIsAFaultOfTheDrain(t *testing.T) {
	const size = writeBehind / 4
	b, disk := NewBehind(make([]byte, size), size, func() error { return syscall.EIO }), lateStore{make([]byte, size)}
	for n, want := range []error{nil, nil, nil, syscall.EIO} {
		_, _ = b.Over(disk).WriteAt(make([]byte, size), 0) // it may fail only later
		if err := b.Drain(); !errors.Is(err, want) {
			t.Errorf("after write %d, got %v, want %v", n, err, want)
		}
	}
}
