package segy

import (
	"math"
	"sync"

	"github.com/seispipe/pipe/io/volume"
)

const (
	// mostRecent is the bytes that hold more headers than a run has between its reads and its writes.
	mostRecent = 24 << 20
	// pageHeaders is the neighbours in the file that are kept, and dropped, together.
	pageHeaders = 16
	// pageOverhead is what a page takes in the map and the list.
	pageOverhead = 80
	// Headers that are not kept are fetched by up to so many requests at once, of up to so many bytes.
	fetches, fetchBytes = 16, 128 << 10
)

// recent keeps the headers that came with the samples that were read last, so that an
// output which inherits them need not ask distant storage again. A nil one keeps none.
type recent struct {
	alloc   *volume.Allocator
	size    int // of a header
	memory  []byte
	buffers chan []byte // for fetching; the idle ones

	mu      sync.Mutex
	headers []byte
	pages   []page
	places  map[int64]int // in pages, by number
	oldest  int
}

type page struct {
	number int64
	has    [pageHeaders]bool
}

// newRecent takes about so many bytes at most.
func newRecent(bytes int64, size int, traces int64) (_ *recent, err error) {
	bytes = min(bytes, mostRecent)
	buffers := int(min(max(bytes/4/fetchBytes, 1), fetches))
	pages := int(max(min((bytes-int64(buffers)*fetchBytes)/int64(pageHeaders*size+pageOverhead), traces/pageHeaders+1), 1))
	r := &recent{
		alloc: volume.NewAllocator(math.MaxInt64), size: size, buffers: make(chan []byte, buffers),
		pages: make([]page, pages), places: make(map[int64]int, pages),
	}
	if r.memory, err = r.alloc.Bytes(buffers*fetchBytes + pages*pageHeaders*size); err != nil {
		return nil, err
	}
	for n := range buffers {
		r.buffers <- r.memory[n*fetchBytes:][:fetchBytes]
	}
	r.headers = r.memory[buffers*fetchBytes:]
	return r, nil
}

func (r *recent) capacity() int { return len(r.pages) * pageHeaders }

func (r *recent) resident() int64 {
	if r == nil {
		return 0
	}
	return int64(len(r.memory) + len(r.pages)*pageOverhead)
}

// keep notes the headers of so many traces from a position on, which lie stride apart.
func (r *recent) keep(position int64, count int, traces []byte, stride int) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var place int
	for n := range count {
		at := position + int64(n)
		if n == 0 || at%pageHeaders == 0 {
			place = r.placeFor(at / pageHeaders)
		}
		r.pages[place].has[at%pageHeaders] = true
		copy(r.header(place, at), traces[n*stride:])
	}
}

// placeFor returns the place of a page, which is that of the oldest if it had none.
func (r *recent) placeFor(number int64) int {
	place, ok := r.places[number]
	if !ok {
		place, r.oldest = r.oldest, (r.oldest+1)%len(r.pages)
		if old := r.pages[place]; old != (page{}) {
			delete(r.places, old.number)
		}
		r.pages[place], r.places[number] = page{number: number}, place
	}
	return place
}

func (r *recent) header(place int, position int64) []byte {
	return r.headers[(place*pageHeaders+int(position%pageHeaders))*r.size:][:r.size]
}

// recall copies headers from a position on to dst(n), and returns how many it had in a row.
func (r *recent) recall(position int64, count int, dst func(n int) []byte) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	var place int
	var ok bool
	for n := range count {
		at := position + int64(n)
		if n == 0 || at%pageHeaders == 0 {
			place, ok = r.places[at/pageHeaders]
		}
		if !ok || !r.pages[place].has[at%pageHeaders] {
			return n
		}
		copy(dst(n), r.header(place, at))
	}
	return count
}

func (r *recent) forget() {
	if r != nil {
		clear(r.places)
		clear(r.pages)
	}
}

func (r *recent) close() {
	if r != nil {
		r.alloc.Free(r.memory)
	}
}
