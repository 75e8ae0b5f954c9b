package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
)

// A trial is writes of one length.
type trial struct {
	length, count int
	direct        bool
}

// A disk is timed on pieces the size of a wide tile, a narrow one and a cut trace.
const (
	widePiece, widePieces     = 250_000, 64
	narrowPiece, narrowPieces = 40_000, 120
	cutPiece, cutPieces       = 250, 1024
)

// diskCosts returns what it costs to read and write plain samples in a folder.
func (b Bench) diskCosts(dir string) (read, write planner.Cost) {
	dir = store.NearestFolder(dir)
	costs := cached(b.Cache, "disk "+diskName(dir), func() (costs [2]planner.Cost, err error) {
		var wide, narrow, cut diskTimes
		err = errors.Join(wide.measure(dir, trial{widePiece, widePieces, false}), narrow.measure(dir, trial{narrowPiece, narrowPieces, false}),
			cut.measure(dir, trial{cutPiece, cutPieces, false}))
		costs = [2]planner.Cost{splitCost(wide.read, narrow.read, cut.read), splitCost(wide.write, narrow.write, cut.write)}
		// The cut pieces are so few bytes that their wait is that of any sync.
		costs[1].Drain = sampleBytes * max(wide.wait-cut.wait, 0) / (widePiece * widePieces)
		return costs, err
	})
	return costs[0], costs[1]
}

// directCost returns what it costs to write whole traces past the page cache.
func (b Bench) directCost(dir string) planner.Cost { return b.directCosts(dir).Write }

// Closing is the seconds that a byte takes once it has reached the disk: for a disk with
// a cache of its own to make it durable, and for the file system to delete it.
type Closing struct{ Sync, Delete float64 }

// Closing returns that of a folder, or zeros unless it takes direct writes.
func (b Bench) Closing(dir string) Closing {
	if dir = store.NearestFolder(dir); !b.Direct || !store.CanDirect(dir) {
		return Closing{}
	}
	return b.directCosts(dir).Closing
}

type directCosts struct {
	Write   planner.Cost
	Closing Closing
}

func (b Bench) directCosts(dir string) directCosts {
	return cached(b.Cache, "direct writes "+diskName(dir), func() (directCosts, error) {
		var wide, narrow diskTimes
		err := errors.Join(wide.measure(dir, trial{widePiece, widePieces, true}), narrow.measure(dir, trial{narrowPiece, narrowPieces, true}))
		const bytes = widePiece * widePieces
		return directCosts{splitCost(wide.write, narrow.write, 0), Closing{wide.wait / bytes, wide.removal / bytes}}, err
	})
}

func diskName(dir string) string {
	disk, _ := machine.DiskOf(dir) // all unknown disks share one name
	host, _ := os.Hostname()
	return fmt.Sprint(host, " ", disk.Device)
}

// splitCost divides the seconds of the three trials between bytes and calls.
func splitCost(wide, narrow, cut float64) planner.Cost {
	perByte := min(max(wide/widePieces-narrow/narrowPieces, 0)/(widePiece-narrowPiece), wide/widePieces/widePiece)
	return planner.Cost{Voxel: sampleBytes * perByte, Call: wide/widePieces - perByte*widePiece, Cut: cut / cutPieces}
}

// diskTimes are the processor's seconds, and the clock's while syncing and deleting.
type diskTimes struct{ read, write, wait, removal float64 }

// measure sets t to the middle one of a few runs. The best would flatter a long
// job, which writes to fresh pages.
func (t *diskTimes) measure(dir string, pieces trial) (err error) {
	all := make([]diskTimes, trials)
	for n := 0; n < trials && err == nil; n++ {
		all[n], err = pieces.run(dir)
	}
	slices.SortFunc(all, func(a, b diskTimes) int { return cmp.Compare(a.write+a.wait, b.write+b.wait) })
	*t = all[trials/2]
	return err
}

// run writes every other piece of a nameless file and then those between, as two
// tiles do, and reads back what is in the page cache.
func (p trial) run(dir string) (t diskTimes, err error) {
	path := filepath.Join(dir, fmt.Sprintf(".pipe-trial-%d-%d", os.Getpid(), time.Now().UnixNano()))
	file, err := store.CreateFile(path, int64(p.length*p.count), false)
	if file != nil {
		defer func() {
			start := time.Now()
			_ = file.Close() // which deletes it
			t.removal = time.Since(start).Seconds()
		}()
	}
	if err = errors.Join(err, os.Remove(path)); err != nil {
		return t, err
	}
	buf := make([]byte, p.length)
	half := func(first int, move func([]byte, int64) (int, error)) {
		for n := first; n < p.count && err == nil; n += 2 {
			_, err = move(buf, int64(n*p.length))
		}
	}
	if p.direct {
		stop, refused := file.DirectFrom(volume.NewAllocator(math.MaxInt64), store.DirectBytes(1, p.count), 1)
		if refused != nil {
			return t, refused
		}
		start := machine.ThreadTime()
		half(0, file.WriteAt)
		half(1, file.WriteAt)
		t.write = (machine.ThreadTime() - start).Seconds()
		err = errors.Join(err, stop())
		written := time.Now()
		_, unsynced := file.Sync()
		t.wait = time.Since(written).Seconds()
		return t, errors.Join(err, unsynced)
	}
	start := machine.ThreadTime()
	for first := 0; first < 2 && err == nil; first++ {
		if half(first, file.WriteAt); err == nil {
			written := time.Now()
			_, err = file.Sync()
			t.wait += time.Since(written).Seconds()
		}
	}
	t.write, start = (machine.ThreadTime() - start).Seconds(), machine.ThreadTime()
	half(0, file.ReadAt)
	half(1, file.ReadAt)
	t.read = (machine.ThreadTime() - start).Seconds()
	return t, err
}
