package cluster

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/slurm"
)

// Wait returns the status once no job is alive. It looks at the tasks' files
// often, and asks Slurm's controller ever more rarely. It logs why tasks wait.
func (s *Submission) Wait(ctx context.Context, log *slog.Logger, progress func(task string, done, total int64)) (*Status, error) {
	const shortestGap, longestGap = 3 * time.Second, time.Minute
	start, asked, failures := time.Now(), time.Now(), 0
	look, told := s.watcher(progress), map[string]bool{}
	for !s.finished() {
		gap := min(max(time.Since(start)/2, shortestGap), longestGap)
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(gap / 8):
		}
		if look(); time.Since(asked) < gap {
			continue
		}
		asked = time.Now()
		st, err := s.Status(ctx)
		if err != nil {
			// A controller may be away for some minutes while the jobs go on.
			if failures++; failures > 10 {
				return nil, err
			}
			continue
		}
		if failures = 0; st.Over() {
			return st, nil
		}
		st.logWaits(log, told)
	}
	return s.Status(ctx)
}

// logWaits logs each reason for which tasks wait, unless it has been told before.
func (st *Status) logWaits(log *slog.Logger, told map[string]bool) {
	for _, step := range st.Steps {
		for _, reason := range step.waits() {
			text, stuck := slurm.Explain(reason)
			if text = step.Name + " is waiting: " + text; told[text] || reason == "Dependency" {
				continue
			}
			if told[text] = true; stuck {
				log.Warn(text+"; "+stuckAdvice, "reason", reason)
			} else {
				log.Info(text, "reason", reason)
			}
		}
	}
}

// watcher returns a function that reports any progress in the first unfinished
// step. It rests between looks, since a step may have thousands of journals.
func (s *Submission) watcher(progress func(task string, done, total int64)) func() {
	const scale, restFactor = 1000, 20
	var next time.Time
	step, shown := 0, int64(-1)
	return func() {
		began := time.Now()
		if began.Before(next) {
			return
		}
		for step < s.Last().Step && !slices.ContainsFunc(s.tasks(step), func(t Task) bool { return !s.succeeded(t) }) {
			step, shown = step+1, -1
		}
		done := int64(scale * leastShare(s.Steps[step].Folders))
		if next = time.Now().Add(restFactor * time.Since(began)); done != shown {
			shown = done
			progress(s.stepName(step), done, scale)
		}
	}
}
