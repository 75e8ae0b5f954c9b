package job

import (
	"cmp"
	"fmt"
	"os"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

const (
	mebibyte = 1 << 20
	// DefaultSafety is the share of its budget that a chunk may be predicted to take.
	DefaultSafety = 0.8
	// DefaultShare is the part of the visible limit that is the default budget.
	DefaultShare = 0.8
	maxScanners  = 8
	// MaxWorkers is far above any node's processors.
	MaxWorkers = 4096
)

// configure settles the budget and the workers from the flags, the workflow's
// resources and the machine's limits.
func configure(opts Options, asked workflows.Resources, limits machine.Limits) (c planner.Config, err error) {
	c = planner.Config{
		Budget:       cmp.Or(opts.Memory, asked.Memory),
		WorkerBudget: cmp.Or(opts.WorkerMemory, asked.WorkerMemory),
		Workers:      cmp.Or(opts.Workers, asked.Workers, limits.CPUs),
		CPUs:         limits.CPUs,
		GPUs:         len(machine.GPUs()),
		Safety:       cmp.Or(opts.Safety, DefaultSafety),
		NoFuse:       opts.NoFuse,
	}
	if c.Chunking, err = planner.ParseChunking(cmp.Or(opts.Chunking, "auto")); err != nil {
		return c, exit.Usagef("--chunking: %w", err)
	}
	switch {
	case !(c.Safety > 0 && c.Safety <= 1):
		return c, exit.Usagef("--safety must be above 0 and at most 1, not %g", c.Safety)
	case c.Workers < 1 || c.Workers > MaxWorkers:
		return c, exit.Usagef("--workers must be from 1 to %d, not %d", MaxWorkers, c.Workers)
	case c.Budget < 0 || c.WorkerBudget < 0:
		return c, exit.Usagef("--memory and --worker-memory cannot be negative")
	case c.Budget == 0:
		c.Budget = int64(DefaultShare * float64(limits.Memory))
	case c.Budget > limits.Hard && !opts.Elsewhere:
		opts.Log.Warn(fmt.Sprintf("the budget is lowered from %s to %s: %s",
			planner.FormatSize(c.Budget), planner.FormatSize(limits.Hard), limits.HardSource))
		c.Budget = limits.Hard
	}
	if opts.Elsewhere {
		c.CPUs, c.GPUs = c.Workers, 0
	}
	return c, nil
}

// indexRoom returns the bytes that the trace indexes of the inputs may hold,
// and those of the outputs again.
func (j *Job) indexRoom() int64 {
	return max((j.config.Budget-j.overhead.reserved(j.host.config.Budget))/8, mebibyte)
}

// directAllowed reports whether a job may write past the page cache. That is for
// each task of a cluster to find where it runs.
func directAllowed(opts Options) (bool, error) {
	switch setting := os.Getenv("PIPE_WRITES"); setting {
	case "", "auto":
		return !opts.Elsewhere, nil
	case "cached":
		return false, nil
	default:
		return false, exit.Usagef("PIPE_WRITES is %q: set it to auto or cached", setting)
	}
}
