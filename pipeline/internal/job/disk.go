package job

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/seispipe/pipe/pipeline/internal/machine"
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

// checkDisk returns an error if a disk lacks room for what is yet to be written.
func (r *run) checkDisk() error {
	disks := map[uint64]*DiskError{}
	need := func(dir string, bytes int64) {
		free, device, err := machine.FreeDisk(dir)
		if err != nil || bytes <= 0 {
			return // an unknown disk is given the benefit of the doubt
		}
		if disks[device] == nil {
			disks[device] = &DiskError{Dir: dir, Free: free}
		}
		disks[device].Needed += bytes
	}
	var spilled, held int64
	for _, t := range r.results {
		switch {
		case !t.wanted || t.sink == nil:
		case t.Kind == planner.Spill:
			spilled, held = spilled+t.sink.Info().Bytes, held+allocated(t.data())
		case !isFolder(t.node):
			need(filepath.Dir(t.dir), t.sink.Info().Bytes-allocated(t.data()))
		case t.node.Stage.Write.Options.Compression == "none":
			// How far a compressed volume shrinks cannot be known beforehand.
			left := 1 - float64(t.done.Traces())/float64(t.region.Shape().Traces())
			need(filepath.Dir(t.dir), int64(left*float64(t.sink.Info().Bytes)))
		}
	}
	// A resumed run may be past the pass that needs the most.
	need(filepath.Dir(r.scratch()), min(r.plan.ScratchBytes, spilled)-held)
	for _, disk := range disks {
		if disk.Needed > disk.Free {
			return disk
		}
	}
	return nil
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
