package segy

import (
	"math"
	"sync"

	"github.com/seispipe/pipe/io/volume"
)

const (
	// mostRecent is the bytes that hold more headers than a run has between its reads and its writes.
	mostRecent = 24 << 20
	// mostPaged is the neighbours in a sorted file that are kept, and dropped, together.
	mostPaged = 16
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
	paged   int // headers in a page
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
	has    [mostPaged]bool
}

// newRecent takes about so many bytes at most.
func newRecent(bytes int64, size int, traces int64, sorted bool) (_ *recent, err error) {
	paged := 1
	if sorted {
		paged = mostPaged
	}
	bytes = min(bytes, mostRecent)
	buffers := int(min(max(bytes/4/fetchBytes, 1), fetches))
	pages := int(max(min((bytes-int64(buffers)*fetchBytes)/int64(paged*size+pageOverhead), traces/int64(paged)+1), 1))
	r := &recent{
		alloc: volume.NewAllocator(math.MaxInt64), size: size, paged: paged, buffers: make(chan []byte, buffers),
		pages: make([]page, pages), places: make(map[int64]int, pages),
	}
	if r.memory, err = r.alloc.Bytes(buffers*fetchBytes + pages*paged*size); err != nil {
		return nil, err
	}
	for n := range buffers {
		r.buffers <- r.memory[n*fetchBytes:][:fetchBytes]
	}
	r.headers = r.memory[buffers*fetchBytes:]
	return r, nil
}

func (r *recent) capacity() int { return len(r.pages) * r.paged }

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
		if n == 0 || at%int64(r.paged) == 0 {
			place = r.placeFor(at / int64(r.paged))
		}
		r.pages[place].has[at%int64(r.paged)] = true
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
	return r.headers[(place*r.paged+int(position%int64(r.paged)))*r.size:][:r.size]
}

// recall copies headers from a position on to dst(n), and returns how many it had in a row.
func (r *recent) recall(position int64, count int, dst func(n int) []byte) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	var place int
	var ok bool
	for n := range count {
		at := position + int64(n)
		if n == 0 || at%int64(r.paged) == 0 {
			place, ok = r.places[at/int64(r.paged)]
		}
		if !ok || !r.pages[place].has[at%int64(r.paged)] {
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
