// Package link measures the way to storage that lies across a network, where a
// request takes long however small it is, and many may wait side by side.
package link

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

const (
	// leastLatency is more than a local file system takes, even through FUSE.
	leastLatency = 150e-6
	trials       = 3
	// Bandwidth is timed on so many requests at once, of so many bytes.
	requests, requestBytes = 8, 1 << 20
	// A bucket is not timed, since requests are paid for. These are usual within a region.
	bucketLatency, bucketBandwidth = 20e-3, 400e6
)

// A Link is the way to some storage. The zero value is that to a local disk.
type Link struct {
	Latency   float64 // seconds for a small request
	Bandwidth float64 // bytes a second, for large ones side by side
}

// Distant reports whether requests should be made ahead of need, and many at once.
func (l Link) Distant() bool { return l.Latency > 0 }

// Links measures each file system once. It is safe for concurrent use. To a nil one,
// all storage is local.
type Links struct {
	mu    sync.Mutex
	known map[uint64]Link // by device
}

// To returns the link to a file or a store that is read.
func (l *Links) To(path string) Link {
	if l != nil && s3.IsURL(path) {
		return Link{Latency: bucketLatency, Bandwidth: bucketBandwidth}
	}
	return l.find(path, timeReads)
}

// Into returns the link to a folder in which something is written.
func (l *Links) Into(dir string) Link { return l.find(dir, timeWrites) }

func (l *Links) find(path string, measure func(string) (Link, error)) Link {
	disk, err := machine.DiskOf(path)
	if l == nil || err != nil || !disk.Networked {
		return Link{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	link, ok := l.known[disk.Device]
	if ok {
		return link
	}
	if link, err = measure(path); err != nil {
		return Link{} // the run will meet the fault, and report it
	}
	if l.known == nil {
		l.known = map[uint64]Link{}
	}
	l.known[disk.Device] = link
	return link
}

// Distant is [Link.Distant] for the link to a path.
func (l *Links) Distant(path string) bool { return l.To(path).Distant() }

func timeReads(path string) (Link, error) {
	file, size := anyFile(path)
	if size == 0 {
		return Link{}, fs.ErrNotExist
	}
	return timeRequests(size, func() (*os.File, error) { return os.Open(file) }, (*os.File).ReadAt)
}

func timeWrites(dir string) (Link, error) {
	trial := filepath.Join(store.NearestFolder(dir), fmt.Sprintf(".pipe-trial-%d-%d", os.Getpid(), time.Now().UnixNano()))
	defer os.Remove(trial)
	open := func() (*os.File, error) { return os.OpenFile(trial, os.O_WRONLY|os.O_CREATE, 0o600) }
	return timeRequests(requests*requestBytes, open, (*os.File).WriteAt)
}

// anyFile returns a file with its size, or the first that is not empty in a store.
func anyFile(root string) (file string, size int64) {
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error { // what cannot be walked has none
		if info, statErr := os.Stat(path); err == nil && statErr == nil && info.Mode().IsRegular() && info.Size() > 0 {
			file, size = path, info.Size()
			return fs.SkipAll
		}
		return err
	})
	return file, size
}

func timeRequests(size int64, open func() (*os.File, error), move func(*os.File, []byte, int64) (int, error)) (l Link, err error) {
	alloc := volume.NewAllocator(math.MaxInt64)
	buf, err := alloc.Bytes(int(min(size, requestBytes)))
	if err != nil {
		return l, err
	}
	defer alloc.Free(buf)

	// A client's cache may answer a read or take a write, but an open goes to the server.
	l.Latency = math.Inf(1)
	for n := range int64(trials) {
		start := time.Now()
		file, err := open()
		if err != nil {
			return l, err
		}
		_, err = move(file, buf[:1], (size-1)*(trials-n)/trials)
		if err := errors.Join(err, file.Close()); err != nil {
			return l, err
		}
		l.Latency = min(l.Latency, time.Since(start).Seconds()/2)
	}
	if l.Latency < leastLatency {
		return Link{}, nil
	}
	file, err := open()
	if err != nil {
		return l, err
	}
	defer file.Close()
	var group errgroup.Group
	start := time.Now()
	for n := range int64(requests) {
		group.Go(func() error {
			_, err := move(file, buf, (size-int64(len(buf)))*n/(requests-1))
			return err
		})
	}
	err = group.Wait()
	// A small file says nothing of bandwidth, so it is taken for one of full size.
	l.Bandwidth = requests * requestBytes / time.Since(start).Seconds()
	return l, err
}
