package advise

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/cluster"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/jsonfile"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/planner/advisor"
)

const (
	trialVersion   = 1
	trialExtension = ".trial"
)

// A trial is an advised run whose end is not yet known. It waits as a file in
// the history, for whichever process first sees that the run is over: a task
// that is killed cannot speak for itself.
type trial struct {
	Version    int            `json:"version"`
	Submission string         `json:"submission"` // its folder
	Config     advisor.Config `json:"config"`
	InputBytes int64          `json:"input_bytes"`
	// Partial is set if some of the outputs were already up to date.
	Partial bool `json:"partial"`
}

// Follow changes the options of a submission to those of the advice. Once it is
// submitted, its end will be recorded.
func (a *Answer) Follow(opts *cluster.Options) {
	opts.Nodes, opts.Workers, opts.Memory = a.Next.Nodes, a.Workers, a.Budget
	if a.Next.Partition != "" {
		opts.Partition = a.Next.Partition
	}
	if a.Next.Constraint != "" {
		opts.Sbatch = append(opts.Sbatch, "--constraint="+a.Next.Constraint)
	}
	// Prices are for whole nodes, and neighbours would upset the times.
	opts.Sbatch = append(opts.Sbatch, "--exclusive")
	if a.History != "" {
		opts.Trial = a.enter
	}
}

// enter saves the trial of a submission in a folder, and returns its path.
func (a *Answer) enter(submission string) (string, error) {
	path, err := filepath.Abs(filepath.Join(string(a.History), rand.Text()+trialExtension))
	if err != nil {
		return "", err
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
		err = jsonfile.Write(path, trial{trialVersion, submission, a.Next.Config, a.inputBytes, a.partial})
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep the history: %w; set PIPE_CACHE to a folder that can be written", err)
	}
	return path, nil
}

// Conclude records the submission in a folder, if it is a trial that is over.
// A fault is only a warning, since the run itself is none the worse.
func Conclude(ctx context.Context, submission string, log *slog.Logger) {
	if s, err := cluster.Load(submission); err == nil && s.Trial != "" {
		conclude(ctx, s.Trial, log)
	}
}

// concludeAll records the trials of a history that are over.
func concludeAll(ctx context.Context, h advisor.History, log *slog.Logger) {
	entries, _ := os.ReadDir(string(h)) // reading the runs will meet any fault
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), trialExtension) {
			conclude(ctx, filepath.Join(string(h), entry.Name()), log)
		}
	}
}

func conclude(ctx context.Context, path string, log *slog.Logger) {
	t, err := readTrial(path)
	if err == nil {
		err = t.record(ctx, path, log)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // another process was first
		log.Warn(fmt.Sprintf("the run in %s is not yet recorded: %v", path, err))
	}
}

func readTrial(path string) (t trial, err error) {
	if err = jsonfile.Read(path, &t); err == nil && t.Version != trialVersion {
		err = fmt.Errorf("it has version %d, and this pipe reads version %d", t.Version, trialVersion)
	}
	return t, err
}

func (t trial) record(ctx context.Context, path string, log *slog.Logger) error {
	s, err := cluster.Load(t.Submission)
	if errors.Is(err, cluster.ErrNoSubmission) || err == nil && filepath.Base(s.Trial) != filepath.Base(path) {
		// Unless it is being submitted this minute, it was cleaned or replaced.
		if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) < time.Minute {
			return err
		}
		return os.Remove(path)
	} else if err != nil {
		return err
	}
	status, err := s.Status(ctx)
	if err != nil {
		return err
	}
	if !status.Over() {
		log.Info(fmt.Sprintf("the run on %v is still %s, and does not count yet", t.Config, status.State))
		return nil
	}
	if run, counts := t.run(s, status); counts {
		run.ID = strings.TrimSuffix(filepath.Base(path), trialExtension)
		if err := advisor.History(filepath.Dir(path)).Add(run); err != nil {
			return err
		}
		log.Info(fmt.Sprintf("recorded the run on %v: %s after %s", t.Config, status.State, planner.FormatSeconds(run.Seconds)))
	}
	return os.Remove(path)
}

// run sums up a submission that is over, and reports whether it says anything of
// its configuration. Each step takes as long as its slowest task: time in the
// queue is neither paid for nor the configuration's doing.
func (t trial) run(s *cluster.Submission, status *cluster.Status) (run advisor.Run, counts bool) {
	run = advisor.Run{
		Machine: t.Config.Machine, Nodes: t.Config.Nodes, InputBytes: t.InputBytes, Ended: s.Created,
		Failed: status.State == cluster.Failed, Resumed: t.Partial,
	}
	for number, step := range status.Steps {
		var slowest time.Duration
		for _, task := range step.Tasks {
			if o := task.Outcome; o != nil && !o.Ended.IsZero() {
				slowest = max(slowest, o.Ended.Sub(o.Started))
				run.Resumed = run.Resumed || o.ChunksResumed > 0 && number != s.Last().Step
				run.Ended = slices.MaxFunc([]time.Time{run.Ended, o.Ended}, time.Time.Compare)
			}
		}
		run.Resumed = run.Resumed || len(step.Tasks) < len(s.Steps[number].Shards)
		if run.Seconds += slowest.Seconds(); slowest > 0 && number != s.Last().Step {
			run.Seconds += launchSeconds
		}
	}
	run.Cost = t.Config.Cost(run.Seconds)
	// No other configuration would mend a faulty workflow or input.
	return run, status.State != cluster.Stopped && status.Code != exit.Usage && status.Code != exit.BadData
}
