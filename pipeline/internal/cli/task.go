package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/advise"
	"github.com/seispipe/pipe/pipeline/internal/cluster"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/slurm"
	"github.com/seispipe/pipe/planner"
)

// idleRequeues is how often a task that gets nothing done in its time is
// requeued all the same.
const idleRequeues = 3

func (a *app) taskCommand() *cli.Command {
	return &cli.Command{
		Name: "task", ArgsUsage: "FOLDER",
		Usage: "do one task of a submission; job scripts run this",
		Flags: append([]cli.Flag{
			&cli.IntFlag{Name: "pass", Usage: "the pass, `N` counted from 1"},
			&cli.IntFlag{Name: "shard", Usage: "the shard, `N` counted from 0"},
			boolFlag("finish", "check every part, and publish the outputs"),
			memoryFlag(), workersFlag(),
		}, outputFlags()...),
		Action: a.task,
	}
}

func (a *app) task(c *cli.Context) error {
	opts, err := a.options(c)
	if err != nil {
		return err
	}
	dir, err := argument(c)
	if err != nil {
		return err
	}
	s, err := cluster.Load(dir)
	if err != nil {
		return &exit.UsageError{Err: err}
	}
	t := cluster.Task{Step: c.Int("pass") - 1, Shard: c.Int("shard")}
	if sharded := c.IsSet("pass") && c.IsSet("shard"); sharded == c.Bool("finish") || sharded && t.Step >= s.Last().Step {
		return exit.Usagef("give either --pass, from 1 to %d, and --shard, or else --finish", s.Last().Step)
	} else if !sharded {
		t = s.Last()
	}

	outcome, err := s.Run(c.Context, a.registry, t, opts, exitCode)
	if stop := (*interruption)(nil); errors.As(err, &stop) && stop.signal == syscall.SIGUSR1 && !s.Manual && slurm.Current() != "" {
		a.requeue(c.Context, outcome)
	}
	if err != nil {
		return err
	}
	if t == s.Last() {
		advise.Conclude(c.Context, s.Dir, a.console.log)
	}
	return a.confirm(c, outcome, func() string {
		return fmt.Sprintf("Done in %s: %d chunks run, %d resumed, measured peak %s\n", planner.FormatSeconds(outcome.Ended.Sub(outcome.Started).Seconds()),
			outcome.ChunksRun, outcome.ChunksResumed, planner.FormatSize(outcome.MeasuredPeak))
	})
}

// requeue asks Slurm for another turn, since this one's time is nearly up.
func (a *app) requeue(ctx context.Context, outcome cluster.Outcome) {
	if restarts, _ := strconv.Atoi(os.Getenv("SLURM_RESTART_COUNT")); outcome.ChunksRun == 0 && restarts >= idleRequeues {
		a.console.log.Warn("not requeueing: the time limit is too short for a single chunk; submit with a longer --time")
		return
	}
	a.console.log.Info("the time limit is near: requeueing")
	if err := slurm.Requeue(context.WithoutCancel(ctx), slurm.Current()); err != nil {
		a.console.log.Warn(err.Error())
	}
}
