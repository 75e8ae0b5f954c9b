package job

import (
	"os"
	"syscall"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
)

// checkOpenFiles returns an error if the run would pass the limit on open files.
// Each lock is one, so it must come before they are taken.
func (r *run) checkOpenFiles() error {
	var limit syscall.Rlimit // which the Go runtime has raised as far as it can
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return nil
	}
	open, _ := os.ReadDir("/dev/fd") // the inputs, above all
	const passing = 8                // journals, side files and folders being synced
	needed := len(open) + len(r.written) + passing + r.plan.Workers
	for _, t := range r.results {
		if t.Kind == planner.Spill || t.Kind == planner.Write && !isFolder(t.node) && !r.settled(t) {
			needed++
		}
	}
	if uint64(needed) > limit.Cur {
		return exit.Usagef("the run needs about %d files open at once and the limit is %d; raise it with ulimit -n, "+
			"or divide the %d outputs among several workflows", needed, limit.Cur, len(r.written))
	}
	// Direct writes take more, and are not worth a refusal.
	for _, targets := range r.passes {
		left := limit.Cur - uint64(needed)
		for _, t := range targets {
			if files := uint64(store.DirectFiles(r.plan.Workers)); t.Queue > 0 && files <= left {
				left -= files
			} else {
				t.Queue = 0
			}
		}
	}
	return nil
}
