package cluster

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/slurm"
	"github.com/seispipe/pipe/planner"
)

const (
	// stepOverhead is for what counts against a job besides pipe: Slurm's own
	// daemon, and pages on their way to the disk.
	stepOverhead = 256 * mebibyte
	// leastBudget leaves a task room to profile on a processor that is new to it.
	leastBudget = 64 * mebibyte
	// leastAddressSpace is that in which a task can start.
	leastAddressSpace = machine.RuntimeAddressSpace + leastBudget
	// A shared file system is slower and less steady than what was measured. A
	// limit that is still too short costs only a requeue.
	timeFactor, timeMargin = 3, 10 * time.Minute
)

// A site is what bounds the requests of a submission's jobs: what the user has
// asked of sbatch, and what the partition allows. Its zero value bounds nothing.
type site struct {
	asked slurm.Request
	slurm.Partition
}

// findSite asks Slurm about the partition that the jobs will go to, and refuses a
// request that would pend for ever.
func findSite(ctx context.Context, opts Options) (s site, err error) {
	if opts.Manual {
		return s, nil
	}
	s.asked = slurm.ReadRequest(opts.sbatch())
	if s.Partition, err = slurm.Describe(ctx, s.asked); err != nil && !opts.DryRun {
		return s, err
	}
	return s, s.checkTime(opts.Log)
}

func (s site) checkTime(log *slog.Logger) error {
	asked := cmp.Or(s.asked.LeastTime, s.asked.Time)
	// Sbatch has its own words for a time that cannot be read.
	if limit, _ := slurm.ParseTime(asked); s.LongestTime == 0 || limit <= s.LongestTime {
		return nil
	}
	fault := fmt.Sprintf("--time %s is past the limit of %.0f min in %v", asked, s.LongestTime.Minutes(), s)
	if s.asked.QOS != "" {
		log.Warn(fault + "; the jobs will start only if the QOS " + s.asked.QOS + " lifts it")
		return nil
	}
	return exit.Usagef("%s, so the jobs would never start; leave it out, since a task that runs out of time is requeued, "+
		"or choose another partition", fault)
}

func (s site) String() string { return "partition " + strings.Join(s.Names, ",") }

// budget returns the most that a task can use on the least node, or 0 if that is not known.
func (s site) budget() int64 {
	memory := s.Memory
	if s.VSizeFactor > 0 && memory > 0 {
		memory = min(memory, max(s.addressSpace(memory)-machine.RuntimeAddressSpace, 2*leastBudget))
	}
	return int64(job.DefaultShare * float64(memory))
}

func (s site) addressSpace(memory int64) int64 { return memory / 100 * s.VSizeFactor }

// size sets what a step asks for, given the budget and the time that it needs.
func (s site) size(step *Step, budget int64, seconds float64) error {
	limit := time.Duration(timeFactor*seconds*float64(time.Second)) + timeMargin
	limit = min(limit, cmp.Or(s.MaxTime, limit))
	step.PredictedSeconds, step.Minutes = seconds, int(math.Ceil(limit.Minutes()))

	budget = max(budget, leastBudget)
	step.Memory = max(int64(float64(budget)/job.DefaultShare), budget+stepOverhead)
	if s.VSizeFactor > 0 {
		// Slurm may add up the address space of the task and of a probe.
		step.Memory = max(step.Memory, (step.Memory+2*machine.RuntimeAddressSpace)/s.VSizeFactor*100)
	}
	// A budget that the least node cannot hold is meant for a larger one.
	if budget < s.Memory {
		step.Memory = min(step.Memory, s.Memory)
	}
	if space := s.addressSpace(step.Memory); s.VSizeFactor > 0 && s.asked.Memory == "" && space < leastAddressSpace {
		return exit.Usagef("under this site's VSizeFactor of %d%%, a job in %v gets at most %s of address space, and pipe needs %s to start; "+
			"choose a partition with more memory", s.VSizeFactor, s, planner.FormatSize(space), planner.FormatSize(leastAddressSpace))
	}
	return nil
}

// requests returns a step's options for its CPUs, memory and time. It leaves out
// those that sbatch would refuse, or prefer to the user's.
func (s site) requests(step Step) (options []string) {
	if s.asked.CPUsPerGPU == "" {
		options = append(options, fmt.Sprintf("--cpus-per-task=%d", step.CPUs))
	}
	if s.asked.Memory == "" && !s.countsNoMemory() {
		options = append(options, fmt.Sprintf("--mem=%dM", (step.Memory+mebibyte-1)/mebibyte))
	}
	return append(options, fmt.Sprintf("--time=%d", step.Minutes))
}

// countsNoMemory reports whether the site has not told Slurm what memory its nodes have.
func (s site) countsNoMemory() bool { return len(s.Names) > 0 && s.Memory == 0 }

// describe says what a step asks for, once the user's options are applied.
func (s site) describe(step Step) string {
	memory, limit := planner.FormatSize(step.Memory), fmt.Sprintf("at most %d min", step.Minutes)
	if s.countsNoMemory() {
		memory = "no --mem"
	}
	if s.asked.Time != "" {
		limit = "--time=" + s.asked.Time
	}
	return step.Processors() + ", " + cmp.Or(s.asked.Memory, memory) + ", " + limit
}
