package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/seispipe/pipe/io/volume"
)

// The time left, after this share of a run, should be this close in this share of runs.
const leftAfter, leftWithin, leftOften = 0.1, 0.2, 0.9

// A leftJob is a run of several seconds, a tenth of which holds a few updates of the bar.
// An earlier run may have begun it.
type leftJob struct {
	name    string
	job     job
	stopped float64 // the share of its time after which the earlier run was stopped, if any
}

func leftJobs(b *bench) []leftJob {
	plain := survey{shape: sized(b, volume.Shape{1000, 400, 400}, cube(100))}
	outlined := survey{shape: plain.shape, form: ragged}
	const steered, smooth = "semblance: {steer: true}", "structure_smooth"
	return []leftJob{
		{name: "Two heavy stages", job: job{input: plain, stages: "curvature\n" + steered}},
		{name: "One worker", job: job{input: plain, stages: chain + "\n" + smooth, workers: 1}},
		{name: "A wide halo", job: job{input: plain, stages: "gaussian: 6\n" + smooth + "\n" + dip}},
		{name: "A sweep, then a heavy pass", job: job{input: plain, stages: "normalize\n" + smooth + "\n" + steered}},
		{name: "Heavy, a sweep, then light", job: job{input: plain, stages: smooth + "\n" + steered + "\npercentile_clip\n" + envelope}},
		{name: "Unequal stages, unfused", job: job{input: plain, stages: envelope + "\n" + steered + "\nmedian"}.with("--no-fuse")},
		{name: "Cubes", job: job{input: plain, stages: chain}.with("--chunking", "cubic")},
		{name: "Ragged", job: job{input: outlined, stages: "curvature\n" + steered}},
		{name: "Ragged, in two passes", job: job{input: outlined, stages: smooth + "\nnormalize\n" + steered}},
		{name: "Resumed", job: job{input: plain, stages: smooth + "\ncurvature\n" + steered}, stopped: 0.4},
	}
}

// timeLeft sets what the progress bar says early in a run beside what it then takes.
// $PIPE_JOBS, if set, keeps the runs whose names match it, as a regular expression.
func timeLeft(b *bench) error {
	wanted, err := regexp.Compile(os.Getenv("PIPE_JOBS"))
	if err != nil {
		return fmt.Errorf("PIPE_JOBS: %w", err)
	}
	t, runs, met := newTable("Run", "Passes", "Planned", "Wall time", "Errors"), 0, 0
	for _, row := range leftJobs(b) {
		if !wanted.MatchString(row.name) {
			continue
		}
		r, err := b.plan(row.job, measure)
		if err != nil {
			return err
		}
		var walls []float64
		var misses []string
		for range b.repeats {
			wall, miss, err := b.watchBar(row.job, row.stopped*r.Plan.PredictedSeconds)
			if err != nil {
				return fmt.Errorf("%s: %w", row.name, err)
			}
			walls, misses = append(walls, wall), append(misses, fmt.Sprintf("%+.0f%%", 100*miss))
			if runs++; math.Abs(miss) <= leftWithin {
				met++
			}
		}
		t.row(row.name, len(r.Plan.Passes), seconds(r.Plan.PredictedSeconds), seconds(median(walls)), list(misses))
	}
	b.show(t, "The time left on the progress bar after a tenth of a run, against the time that the run then took. It is within\n"+
		"%.0f%% in %d runs of %d (target %.0f%%%s). A bar that shows none is -100%%.",
		100*leftWithin, met, runs, 100*leftOften, missed(float64(met) >= leftOften*float64(runs)))
	return nil
}

// watchBar runs a job on a terminal, after another that it stops in so many seconds, if
// any. It returns the time of the run, and the relative error of its bar.
func (b *bench) watchBar(j job, stopAfter float64) (wall, miss float64, err error) {
	run, err := b.prepare("run", j)
	if err != nil {
		return 0, 0, err
	}
	if stopAfter > 0 {
		if err := run.Start(); err != nil {
			return 0, 0, err
		}
		time.Sleep(time.Duration(stopAfter * float64(time.Second)))
		if signalled := run.Process.Signal(syscall.SIGTERM); (run.Wait() == nil || signalled != nil) && !b.quick {
			return 0, 0, errors.New("the first run ended before it could be stopped")
		}
	}
	const onTerminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"
	args := append(append([]string{"-c", onTerminal}, run.Args...), "--quiet=false")
	cmd, bar := b.command(cmp.Or(os.Getenv("PYTHON"), "python3"), args...), &bar{started: time.Now()}
	cmd.Env, cmd.Stdout = append(run.Env, "TERM=xterm"), bar
	if err := cmd.Run(); err != nil {
		return 0, 0, fmt.Errorf("%v: %w", cmd, err)
	}
	wall, miss = time.Since(bar.started).Seconds(), -1
	for _, r := range bar.readings {
		if r.at <= leftAfter*wall {
			miss = r.left/(wall-r.at) - 1
		}
	}
	return wall, miss, nil
}

// A bar notes each time left that is written to it.
type bar struct {
	started  time.Time
	readings []reading
}

type reading struct{ at, left float64 } // in seconds

func (b *bar) Write(p []byte) (int, error) {
	for _, found := range regexp.MustCompile(`pass \d+ of \d+, ([\d.]+) s left`).FindAllSubmatch(p, -1) {
		left, _ := strconv.ParseFloat(string(found[1]), 64) // it is digits
		b.readings = append(b.readings, reading{time.Since(b.started).Seconds(), left})
	}
	return len(p), nil
}
