package uring

import (
	"errors"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These constants and layouts are those of <linux/io_uring.h>.
const (
	opWrite      = 23
	getEvents    = 1 << 0
	hasWrite     = 1 << 3 // the feature RW_CUR_POS, which came with opWrite in 5.6
	requestsArea = 0x10000000
)

type params struct {
	requests, results uint32
	_                 [3]uint32
	features          uint32
	_                 [4]uint32
	// Places in the shared memory.
	sq struct {
		head, tail, _, _, _, _, array uint32
		_                             [3]uint32
	}
	cq struct {
		head, tail, _, _, _, array uint32
		_                          [4]uint32
	}
}

type request struct {
	op      uint8
	_       [3]uint8
	fd      int32
	offset  int64
	address uint64
	length  uint32
	_       uint32
	tag     uint64
	_       [3]uint64
}

// A Ring holds writes that are under way. It is not safe for concurrent use.
type Ring struct {
	fd       int
	params   params
	queues   []byte
	requests []byte
}

// New returns a ring for at most depth writes at a time. It fails where the
// kernel is old, or where an administrator or a container forbids io_uring.
func New(depth int) (*Ring, error) {
	r := new(Ring)
	fd, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, uintptr(depth), uintptr(unsafe.Pointer(&r.params)), 0)
	if errno != 0 {
		return nil, os.NewSyscallError("io_uring_setup", errno)
	}
	r.fd = int(fd)
	p, err := &r.params, errors.ErrUnsupported
	if p.features&hasWrite != 0 {
		r.queues, err = r.share(0, max(p.sq.array+4*p.requests, p.cq.array+uint32(unsafe.Sizeof(Result{}))*p.results))
	}
	if err == nil {
		r.requests, err = r.share(requestsArea, uint32(unsafe.Sizeof(request{}))*p.requests)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Ring) share(offset int64, size uint32) ([]byte, error) {
	return unix.Mmap(r.fd, offset, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_POPULATE)
}

// Queue adds a write of p, which must be outside the Go heap, and unchanged
// until its result has come.
func (r *Ring) Queue(fd int, p []byte, offset int64, tag uint64) {
	tail := r.word(r.params.sq.tail)
	slot := tail.Load() % r.params.requests
	unsafe.Slice((*request)(unsafe.Pointer(&r.requests[0])), r.params.requests)[slot] = request{
		op: opWrite, fd: int32(fd), offset: offset, address: uint64(uintptr(unsafe.Pointer(&p[0]))), length: uint32(len(p)), tag: tag,
	}
	r.word(r.params.sq.array + 4*slot).Store(slot)
	tail.Add(1)
}

// Start starts the writes that are queued.
func (r *Ring) Start() error { return r.enter(0, 0) }

// Wait returns the result of one write. If none has ended, it starts any that are queued.
func (r *Ring) Wait() (Result, error) {
	head, tail := r.word(r.params.cq.head), r.word(r.params.cq.tail)
	for head.Load() == tail.Load() {
		if err := r.enter(1, getEvents); err != nil {
			return Result{}, err
		}
	}
	results := unsafe.Slice((*Result)(unsafe.Pointer(&r.queues[r.params.cq.array])), r.params.results)
	result := results[head.Load()%r.params.results]
	head.Add(1)
	return result, nil
}

func (r *Ring) word(at uint32) *atomic.Uint32 { return (*atomic.Uint32)(unsafe.Pointer(&r.queues[at])) }

func (r *Ring) enter(await, flags uintptr) error {
	queued := r.word(r.params.sq.tail).Load() - r.word(r.params.sq.head).Load()
	_, _, errno := unix.Syscall6(unix.SYS_IO_URING_ENTER, uintptr(r.fd), uintptr(queued), await, flags, 0, 0)
	// Wait comes back for whatever is left.
	switch errno {
	case 0, unix.EINTR:
		return nil
	case unix.EAGAIN, unix.EBUSY: // the kernel is short of memory for now
		time.Sleep(time.Millisecond)
		return nil
	}
	return os.NewSyscallError("io_uring_enter", errno)
}

// Close frees the ring. It does not wait for writes.
func (r *Ring) Close() error {
	var errs []error
	for _, shared := range [][]byte{r.queues, r.requests} {
		if shared != nil {
			errs = append(errs, unix.Munmap(shared))
		}
	}
	return errors.Join(append(errs, unix.Close(r.fd))...)
}
