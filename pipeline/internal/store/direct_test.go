package store

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/store/internal/uring"
)

// cut returns random bytes, and spans that tile them, in a random order.
func cut(rng *rand.Rand, pieces int, lengths ...int64) (data []byte, spans []span) {
	var end int64
	for range pieces {
		length := lengths[rng.IntN(len(lengths))]
		if length += rng.Int64N(length); rng.IntN(8) == 0 {
			length += -(end + length) & (page - 1)
		}
		spans, end = append(spans, span{end, end + length}), end+length
	}
	rng.Shuffle(len(spans), func(a, b int) { spans[a], spans[b] = spans[b], spans[a] })
	data = make([]byte, end)
	_, _ = rand.NewChaCha8([32]byte{byte(end)}).Read(data)
	return data, spans
}

// A slowDisk does direct writes as late as it may, in any order, and fails some.
type slowDisk struct {
	rng         *rand.Rand
	data        []byte
	direct      []bool // for each page
	cached      []bool
	refuseEvery int
	full        bool
}

type slowWrite struct {
	p      []byte
	offset int64
	tag    uint64
}

// A slowRing is one lane's view of a slowDisk.
type slowRing struct {
	*slowDisk
	pending []slowWrite
}

func (d *slowDisk) WriteAt(p []byte, offset int64) (int, error) {
	if d.full {
		return 0, syscall.ENOSPC
	}
	return d.put(d.cached, p, offset), nil
}

func (d *slowDisk) put(marks []bool, p []byte, offset int64) int {
	for at := offset / page; at*page < offset+int64(len(p)); at++ {
		marks[at] = true
	}
	return copy(d.data[offset:], p)
}

func (r *slowRing) Queue(_ int, p []byte, offset int64, tag uint64) {
	if offset%page != 0 || len(p)%page != 0 || len(r.pending) == ringDepth {
		panic("a write that the kernel would refuse")
	}
	r.pending = append(r.pending, slowWrite{p, offset, tag})
}

func (r *slowRing) Wait() (uring.Result, error) {
	at := r.rng.IntN(len(r.pending))
	w := r.pending[at]
	r.pending = slices.Delete(r.pending, at, at+1)
	if r.full || r.refuseEvery > 0 && r.rng.IntN(r.refuseEvery) == 0 {
		return uring.Result{Tag: w.tag, Written: []int32{-int32(syscall.EINVAL), page}[r.rng.IntN(2)]}, nil
	}
	return uring.Result{Tag: w.tag, Written: int32(r.put(r.direct, w.p, w.offset))}, nil
}

func (*slowRing) Start() error { return nil }
func (*slowRing) Close() error { return nil }

func onSlowDisk(rng *rand.Rand, size, seams int) (*direct, *slowDisk) {
	disk := &slowDisk{rng: rng, data: make([]byte, size), direct: make([]bool, size/page+1), cached: make([]bool, size/page+1)}
	d := &direct{cache: disk, seams: newSeams(disk, make([]byte, seams*page)), lanes: make(chan *lane, minLanes)}
	for range minLanes {
		d.lanes <- &lane{ring: &slowRing{slowDisk: disk}, cache: disk, buf: make([]byte, laneBytes)}
	}
	return d, disk
}

func TestAFlushLeavesEveryEarlierWriteOnTheDisk(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		data, spans := cut(rng, 80, 100, shortestDirect/2, shortestDirect, shortestDirect, longestDirect)
		d, disk := onSlowDisk(rng, len(data), []int{0, 2, 80}[seed%3])
		disk.refuseEvery = int(seed%2) * 5
		for n, s := range spans {
			p := bytes.Clone(data[s.start:s.end])
			if written, err := d.WriteAt(p, s.start); err != nil || written != len(p) {
				t.Fatalf("seed %d: wrote %d of %d bytes: %v", seed, written, len(p), err)
			}
			clear(p) // the caller's to reuse
			if n < len(spans)-1 && rng.IntN(20) > 0 {
				continue
			}
			if err := d.flush(); err != nil {
				t.Fatal(err)
			}
			for _, s := range spans[:n+1] {
				if !bytes.Equal(disk.data[s.start:s.end], data[s.start:s.end]) {
					t.Fatalf("seed %d: bytes %v are wrong after write %d", seed, s, n)
				}
			}
		}
		// The cache would write its stale part of such a page over the other.
		for at := range disk.direct {
			if disk.direct[at] && disk.cached[at] {
				t.Fatalf("seed %d: page %d was written both ways", seed, at)
			}
		}
	}
}

func TestNeighboursNeedNoCache(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	data, spans := cut(rng, 50, shortestDirect, longestDirect)
	d, disk := onSlowDisk(rng, len(data), len(spans))
	for _, s := range spans {
		if _, err := d.WriteAt(data[s.start:s.end], s.start); err != nil {
			t.Fatal(err)
		}
	}
	if err := d.flush(); err != nil || slices.Contains(disk.cached[:len(data)/page], true) || !bytes.Equal(disk.data, data) {
		t.Errorf("got %v, and the first page through the cache is %d of %d", err, slices.Index(disk.cached, true), len(data)/page)
	}
}

func TestALostWriteIsNeverForgotten(t *testing.T) {
	d, disk := onSlowDisk(rand.New(rand.NewPCG(1, 0)), 2*shortestDirect, 4)
	if _, err := d.WriteAt(make([]byte, shortestDirect), 0); err != nil {
		t.Fatal(err)
	}
	disk.full = true
	first := d.flush()
	disk.full = false
	_, later := d.WriteAt(make([]byte, shortestDirect), shortestDirect)
	for _, err := range []error{first, later, d.flush()} {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v, want the full disk", err)
		}
	}
}

// On a system with no direct writes, this tests that they fall back to the cache.
func TestManyWritersFillARealFile(t *testing.T) {
	const writers = 5
	dir := t.TempDir()
	for seed, ends := range []int{0, 8, 300} {
		data, spans := cut(rand.New(rand.NewPCG(uint64(seed), 0)), 250, 100, shortestDirect, shortestDirect, longestDirect)
		path := filepath.Join(dir, "data")
		file, err := CreateFile(path, int64(len(data)), false)
		if err != nil {
			t.Fatal(err)
		}
		alloc := volume.NewAllocator(math.MaxInt64)
		memory := alloc.Allocate(int(DirectBytes(writers, ends)))
		stop, err := file.Direct(memory, writers)
		if can := CanDirect(dir); can != (err == nil) {
			t.Fatalf("CanDirect says %t, and Direct gave %v", can, err)
		} else if !can {
			stop = func() error { return nil }
		}
		errs := make([]error, writers)
		var group sync.WaitGroup
		for w := range writers {
			group.Go(func() {
				for n := w; n < len(spans) && errs[w] == nil; n += writers {
					s := spans[n]
					if _, errs[w] = file.WriteAt(data[s.start:s.end], s.start); errs[w] == nil && n%61 == 0 {
						_, errs[w] = file.Sync()
					}
				}
			})
		}
		group.Wait()
		errs = append(errs, stop(), file.Close())
		alloc.Free(memory)
		got, err := os.ReadFile(path)
		if err = errors.Join(append(errs, err, os.Remove(path))...); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("with room for %d ends, the file differs (error %v)", ends, err)
		}
	}
}
