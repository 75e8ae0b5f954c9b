package store

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/store/internal/uring"
)

const (
	// page is the unit of a direct write. [takesDirect] sees that neither memory nor
	// the file system has a larger one.
	page = 4 << 10
	// Shorter writes are left to the page cache, which gathers them; longer ones are cut.
	shortestDirect, longestDirect = 3 * page, 256 << 10
	// usualDirect is the length that most writes must have, for there to be a gain.
	usualDirect = 32 << 10
	// A lane fills one batch while the one before is written.
	laneBytes, batchBytes = 1 << 20, 384 << 10
	ringDepth             = laneBytes / (shortestDirect - 2*page)
	// Two lanes make a huge page, and eight are more than a disk can take.
	minLanes, maxLanes = 2, 8
	// maxSeams is the most scraps that are held.
	maxSeams = 512
)

// direct writes to a file from memory of its own, and does not wait for the disk.
// That takes a fifth of the processor time of a write through the page cache,
// and file systems let many such writes run at once where they take the others
// one at a time.
//
// A page is either written whole and directly, or in parts through the cache;
// the two never meet in one page at one time.
type direct struct {
	file  *os.File // opened for direct writes
	cache io.WriterAt
	seams *seams
	lanes chan *lane // the idle ones
	// draining is held while lanes are gathered, which two could not do at once.
	draining sync.Mutex
	// failure is the first write that was lost. Its caller may have returned long before.
	failure atomic.Pointer[error]
}

// CanDirect reports whether [File.Direct] would take effect in a folder.
func CanDirect(dir string) bool {
	if !takesDirect(dir) {
		return false
	}
	ring, err := uring.New(ringDepth)
	return err == nil && ring.Close() == nil
}

// SuitsDirect reports whether writes of a length gain by being direct, if so many
// of their ends wait for their neighbours.
func SuitsDirect(length int64, ends int) bool { return length >= usualDirect && ends <= maxSeams }

// DirectFiles returns the files that [File.Direct] opens for so many writers.
func DirectFiles(writers int) int { return 1 + laneCount(writers) }

// DirectBytes returns the memory that [File.Direct] should have for so many
// writers, which leave so many ends of writes waiting for their neighbours.
func DirectBytes(writers, ends int) int64 {
	return int64(laneCount(writers)*laneBytes + min(ends, maxSeams)*page)
}

func laneCount(writers int) int { return min(max(writers, minLanes), maxLanes) }

func newDirect(cached *os.File, cache io.WriterAt, memory []byte, writers int) (*direct, error) {
	file, err := openDirect(cached)
	if err != nil {
		return nil, err
	}
	lanes := laneCount(writers)
	d := &direct{file: file, cache: cache, seams: newSeams(cache, memory[lanes*laneBytes:]), lanes: make(chan *lane, lanes)}
	for n := range lanes {
		ring, err := uring.New(ringDepth)
		if err != nil {
			return nil, errors.Join(err, d.close())
		}
		d.lanes <- &lane{ring: ring, fd: int(file.Fd()), cache: cache, buf: memory[n*laneBytes:][:laneBytes]}
	}
	return d, nil
}

// WriteAt implements [io.WriterAt].
func (d *direct) WriteAt(p []byte, offset int64) (int, error) {
	if len(p) < shortestDirect {
		return d.cache.WriteAt(p, offset)
	}
	for rest := p; len(rest) > 0; {
		size := len(rest)
		if size > longestDirect {
			size = min(size-shortestDirect, longestDirect)
		}
		if err := d.fillAt(size, offset, func(dst []byte) { copy(dst, rest) }); err != nil {
			return 0, err
		}
		rest, offset = rest[size:], offset+int64(size)
	}
	return len(p), nil
}

// fillAt writes so many bytes, which fill puts straight in a lane.
func (d *direct) fillAt(size int, offset int64, fill func([]byte)) error {
	// A scrap is always in the seams or in a lane, so that flush cannot miss it.
	l := <-d.lanes
	defer func() { d.lanes <- l }()
	return d.firstFailure(d.write(l, size, offset, fill))
}

func (d *direct) write(l *lane, size int, offset int64, fill func([]byte)) error {
	// The bytes lie in the lane's pages as they will in the file's.
	start := int(offset % page)
	end, base := start+size, offset-int64(start)
	pages, err := l.reserve((end + page - 1) / page * page)
	if err != nil {
		return err
	}
	fill(pages[start:end])
	from, to := (start+page-1)/page*page, end/page*page
	first, err := d.seams.join(scrap{pages[start:from], offset}, pages)
	if err != nil {
		return err
	}
	last, err := d.seams.join(scrap{pages[to:end], base + int64(to)}, pages[to:])
	if err != nil {
		return err
	}
	return l.write(from-len(first), to+len(last), base+int64(from-len(first)))
}

// firstFailure returns the first error that it has been given, if any.
func (d *direct) firstFailure(err error) error {
	if err != nil {
		d.failure.CompareAndSwap(nil, new(err))
	}
	if first := d.failure.Load(); first != nil {
		return *first
	}
	return nil
}

// flush returns once the file system has every earlier write.
func (d *direct) flush() error {
	d.draining.Lock()
	defer d.draining.Unlock()
	err := d.seams.flush()
	idle := make([]*lane, cap(d.lanes))
	for n := range idle {
		idle[n] = <-d.lanes
	}
	for _, l := range idle {
		err = cmp.Or(err, l.drain())
	}
	for _, l := range idle {
		d.lanes <- l
	}
	return d.firstFailure(err)
}

// close frees what d holds. No write may be pending.
func (d *direct) close() error {
	errs := []error{d.file.Close()}
	for range len(d.lanes) {
		errs = append(errs, (<-d.lanes).ring.Close())
	}
	return errors.Join(errs...)
}

// DirectFrom is [File.Direct] with so many bytes from an allocator, which stop gives back.
func (f *File) DirectFrom(alloc *volume.Allocator, bytes int64, writers int) (stop func() error, err error) {
	memory, err := alloc.Bytes(int(bytes))
	if err != nil {
		return nil, err
	}
	end, err := f.Direct(memory, writers)
	if err != nil {
		alloc.Free(memory)
		return nil, err
	}
	return func() error {
		defer alloc.Free(memory)
		return end()
	}, nil
}
