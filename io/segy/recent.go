package segy

import (
	"math"
	"sync"

	"github.com/seispipe/pipe/io/volume"
)

// mostRecent is the bytes that hold more headers than a run has between its reads and its writes.
const mostRecent = 24 << 20

// recent keeps the headers that came with the samples that were read last, so that an
// output which inherits them need not ask distant storage again. A nil one keeps none.
type recent struct {
	alloc *volume.Allocator
	size  int // of a header

	mu        sync.Mutex
	headers   []byte
	positions []int64 // of the header in each place, plus 1
	places    map[int64]int32
	next      int
}

// placeBytes is what a header takes in the map and the list.
const placeBytes = 48

// newRecent takes at most so many bytes.
func newRecent(bytes int64, size int, traces int64) (*recent, error) {
	count := max(min(min(bytes, mostRecent)/int64(size+placeBytes), traces), 1)
	r := &recent{alloc: volume.NewAllocator(math.MaxInt64), size: size, positions: make([]int64, count), places: map[int64]int32{}}
	var err error
	r.headers, err = r.alloc.Bytes(int(count) * size)
	return r, err
}

func (r *recent) resident() int64 {
	if r == nil {
		return 0
	}
	return int64(len(r.positions) * (r.size + placeBytes))
}

// keep notes the headers of so many traces from a position on, which lie stride apart.
func (r *recent) keep(position int64, count int, traces []byte, stride int) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for n := range count {
		if old := r.positions[r.next] - 1; r.places[old] == int32(r.next) {
			delete(r.places, old)
		}
		at := position + int64(n)
		r.positions[r.next], r.places[at] = at+1, int32(r.next)
		copy(r.headers[r.next*r.size:][:r.size], traces[n*stride:])
		r.next = (r.next + 1) % len(r.positions)
	}
}

// recall copies headers from a position on to place(n), and returns how many it had in a row.
func (r *recent) recall(position int64, count int, place func(n int) []byte) int {
	if r == nil {
		return 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for n := range count {
		at, ok := r.places[position+int64(n)]
		if !ok {
			return n
		}
		copy(place(n), r.headers[int(at)*r.size:][:r.size])
	}
	return count
}

func (r *recent) close() {
	if r != nil {
		r.alloc.Free(r.headers)
	}
}
