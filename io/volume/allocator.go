package volume

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/apache/arrow/go/v15/arrow/memory"
	"golang.org/x/sys/unix"
)

// ErrOverBudget is wrapped by the error of a refused allocation.
var ErrOverBudget = errors.New("over the memory budget")

// An Allocator is an Arrow allocator with a limit. Its buffers are anonymous
// mappings, so that freeing one lowers the resident size at once; the Go heap
// would hold about twice the live size. It is safe for concurrent use.
type Allocator struct {
	mu    sync.Mutex
	limit int64
	used  int64
	sizes map[unsafe.Pointer]int64 // of each mapping
}

var _ memory.Allocator = (*Allocator)(nil)

// NewAllocator returns an allocator that holds at most limit bytes at a time.
func NewAllocator(limit int64) *Allocator {
	return &Allocator{limit: limit, sizes: map[unsafe.Pointer]int64{}}
}

// Used returns the bytes now allocated, in whole pages.
func (a *Allocator) Used() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used
}

// Bytes returns size zeroed, resident, page-aligned bytes, or an error that
// wraps [ErrOverBudget]. Give them back with [Allocator.Free].
func (a *Allocator) Bytes(size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if err := a.charge(pages(size)); err != nil {
		return nil, err
	}
	start, err := mapResident(size)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		a.used -= pages(size)
		return nil, fmt.Errorf("%w: the system refused %d bytes: %w", ErrOverBudget, size, err)
	}
	a.sizes[start] = pages(size)
	return unsafe.Slice((*byte)(start), size), nil
}

// Allocate is [Allocator.Bytes] for Arrow, whose interface has no errors: a
// refusal is a panic.
func (a *Allocator) Allocate(size int) []byte {
	b, err := a.Bytes(size)
	if err != nil {
		panic(err)
	}
	return b
}

// Reallocate moves b to a buffer of the given size.
func (a *Allocator) Reallocate(size int, b []byte) []byte {
	moved := a.Allocate(size)
	copy(moved, b)
	a.Free(b)
	return moved
}

// Free gives back a buffer that a allocated. Nothing may use it afterwards.
func (a *Allocator) Free(b []byte) {
	if cap(b) == 0 {
		return
	}
	start := unsafe.Pointer(unsafe.SliceData(b))
	a.mu.Lock()
	defer a.mu.Unlock()
	size, ok := a.sizes[start]
	if !ok || unix.MunmapPtr(start, uintptr(size)) != nil {
		panic("volume: Free of a buffer that is not allocated")
	}
	delete(a.sizes, start)
	a.used -= size
}

func (a *Allocator) charge(size int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if size > a.limit-a.used {
		return fmt.Errorf("%w: %d bytes wanted, %d of %d in use", ErrOverBudget, size, a.used, a.limit)
	}
	a.used += size
	return nil
}

// touch makes each page of b resident, so that the allocated size is the resident one.
func touch(b []byte) {
	for at := 0; at < len(b); at += os.Getpagesize() {
		b[at] = 0
	}
}

func pages(size int) int64 {
	page := int64(os.Getpagesize())
	return (int64(size) + page - 1) / page * page
}
