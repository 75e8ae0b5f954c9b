package target

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
)

// A DiskError reports a disk that is too full for the run to start.
type DiskError struct {
	Dir          string
	Needed, Free int64
}

func (e *DiskError) Error() string {
	return fmt.Sprintf("the disk of %s has %s free and the run needs %s; free some, write elsewhere, or move --scratch",
		e.Dir, planner.FormatSize(e.Free), planner.FormatSize(e.Needed))
}

// ForeseeDisk returns the [*DiskError] that a run would meet as it starts, or a
// submission with these bands for each pass. It changes nothing.
func (s *Set) ForeseeDisk(bands [][]volume.Box) error {
	s.bands = bands
	_ = s.findWanted(func(t Target) error {
		if !s.Force {
			_, _, _ = load(t) // what cannot be read counts as not done
		}
		return nil
	})
	return s.checkDisk(machine.DiskOf)
}

// checkDisk returns an error if a disk lacks room for what is yet to be written.
func (s *Set) checkDisk(diskOf func(dir string) (machine.Disk, error)) error {
	disks := map[uint64]*DiskError{}
	need := func(dir string, bytes func(machine.Disk) int64) {
		disk, err := diskOf(dir)
		if err != nil {
			return // an unknown disk is given the benefit of the doubt
		}
		if disks[disk.Device] == nil {
			disks[disk.Device] = &DiskError{Dir: dir, Free: disk.Free}
		}
		disks[disk.Device].Needed += max(bytes(disk), 0)
	}
	var temporary demand
	for _, c := range s.copies {
		if d := c.demand(); c.wanted {
			temporary.disk, temporary.held = temporary.disk+d.disk, temporary.held+d.held
		}
	}
	for number, targets := range s.passes {
		for _, t := range targets {
			switch d, l := t.demand(), t.progress(); {
			case !l.wanted:
			case d.temporary:
				temporary.disk, temporary.held = temporary.disk+d.disk, temporary.held+d.held
			default:
				if logged, ok := t.(edgeLogger); ok && s.bands != nil {
					d.disk += int64((1 - l.share()) * float64(logged.edgeBytes(s.bands[number])))
				}
				need(filepath.Dir(l.dir), d.lacking)
			}
		}
	}
	// The plan knows the most that is held at one time, but a resumed run may be past that.
	if bytes := min(s.plan.ScratchBytes, temporary.disk) - temporary.held; bytes > 0 {
		need(filepath.Dir(s.Scratch.Dir()), func(disk machine.Disk) int64 { return disk.Round(bytes) })
	}
	for _, device := range slices.Sorted(maps.Keys(disks)) {
		if disk := disks[device]; disk.Needed > disk.Free {
			return disk
		}
	}
	return nil
}

// lacking returns the room that a target has yet to take on a disk. Its lock, its
// journal and its provenance take a block each.
func (d demand) lacking(disk machine.Disk) int64 {
	const sideFiles = 3
	padding := d.pieces * (disk.Round(d.pieceBytes) - d.pieceBytes)
	return disk.Round(max(d.disk-d.held, 0)) + padding + sideFiles*disk.Block
}

// allocated returns the bytes of disk that a file already has.
func allocated(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	const blockBytes = 512
	return blockBytes * info.Sys().(*syscall.Stat_t).Blocks
}

// checkOpenFiles returns an error if the run would pass the limit on open files.
// Each lock is one, so it must come before they are taken.
func (s *Set) checkOpenFiles() error {
	var limit syscall.Rlimit // which the Go runtime has raised as far as it can
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return nil
	}
	open, _ := os.ReadDir("/dev/fd") // the inputs, above all
	const passing = 8                // journals, side files and folders being synced
	needed := len(open) + len(s.outputs) + passing + s.plan.Workers
	for _, t := range s.all {
		files := t.demand().files
		if o, isOutput := t.(output); files > 0 && (!isOutput || !s.settled(o)) {
			needed += files
		}
	}
	if uint64(needed) > limit.Cur {
		return exit.Usagef("the run needs about %d files open at once and the limit is %d; raise it with ulimit -n, "+
			"or divide the %d outputs among several workflows", needed, limit.Cur, len(s.outputs))
	}
	s.rationQueues(limit.Cur - uint64(needed))
	return nil
}

// rationQueues holds each pass's direct writes to the files that are spare. They
// are not worth a refusal.
func (s *Set) rationQueues(spare uint64) {
	files := uint64(store.DirectFiles(s.plan.Workers))
	for number, targets := range s.passes {
		left := spare
		for place, t := range targets {
			switch {
			case s.plan.Passes[number].Targets[place].Queue == 0:
			case files <= left:
				left -= files
			default:
				s.queueless[t] = true
			}
		}
	}
}
