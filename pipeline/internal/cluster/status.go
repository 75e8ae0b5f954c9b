package cluster

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/slurm"
)

// The states of a task, and of a submission.
const (
	Waiting = "waiting"
	Running = "running"
	Done    = "done"
	Failed  = "failed"
	// Stopped is for a task that was cancelled, or never began.
	Stopped = "stopped"
)

// A Status says how far a submission has come.
type Status struct {
	State string       `json:"state"`
	Steps []StepStatus `json:"steps"`
	// Code is the exit code of the run, once it is over.
	Code int `json:"exit_code"`
}

// A StepStatus says how far one job has come.
type StepStatus struct {
	Name  string       `json:"name"`
	Title string       `json:"title"`
	Job   string       `json:"job,omitempty"`
	Done  float64      `json:"done"` // the share that is safely on disk
	Tasks []TaskStatus `json:"tasks"`
}

// A TaskStatus says how one task is, and why.
type TaskStatus struct {
	Shard   int      `json:"shard"`
	State   string   `json:"state"`
	Why     string   `json:"why,omitempty"`
	Log     string   `json:"log"`
	Outcome *Outcome `json:"outcome,omitempty"`
}

// Over reports whether no job of the submission is alive.
func (st *Status) Over() bool { return st.State != Waiting && st.State != Running }

// Status asks Slurm once, and reads what the tasks have left.
func (s *Submission) Status(ctx context.Context) (*Status, error) {
	if s.finished() {
		return s.status(nil), nil
	}
	states, err := slurm.States(ctx, s.Jobs())
	if err != nil {
		return nil, err
	}
	return s.status(states), nil
}

func (s *Submission) finished() bool { return s.succeeded(s.Last()) }

func (s *Submission) succeeded(t Task) bool {
	o := s.Outcome(t)
	return o != nil && !o.Ended.IsZero() && o.Code == 0
}

func (s *Submission) status(states map[string]slurm.State) *Status {
	st, seen := &Status{}, map[string]bool{}
	for number, step := range s.Steps {
		status := StepStatus{Name: s.stepName(number), Title: step.Title, Job: step.Job, Done: 1, Tasks: []TaskStatus{}}
		for _, t := range s.tasks(number) {
			id := slurm.Number(step.Job)
			if t != s.Last() {
				id += "_" + strconv.Itoa(t.Shard)
			}
			task := s.taskStatus(t, states[id])
			status.Tasks, seen[task.State] = append(status.Tasks, task), true
			if task.State == Failed && st.Code == 0 {
				st.Code = max(task.code(), exit.Failed)
			}
		}
		if slices.ContainsFunc(status.Tasks, func(t TaskStatus) bool { return t.State != Done }) {
			status.Done = leastShare(step.Folders)
		}
		st.Steps = append(st.Steps, status)
	}
	for _, st.State = range []string{Running, Waiting, Failed, Stopped, Done} {
		if seen[st.State] {
			break
		}
	}
	if s.finished() {
		st.State, st.Code = Done, 0
	} else if st.State == Stopped {
		st.Code = exit.Interrupted
	}
	return st
}

func leastShare(folders []string) (least float64) {
	found := false
	for _, dir := range folders {
		if share, ok := journal.Share(dir); ok && (!found || share < least) {
			least, found = share, true
		}
	}
	return least
}

func (t TaskStatus) code() int {
	if t.Outcome == nil || t.Outcome.Code == exit.Interrupted {
		return 0
	}
	return t.Outcome.Code
}

func (s *Submission) taskStatus(t Task, state slurm.State) TaskStatus {
	o := s.Outcome(t)
	status := TaskStatus{Shard: t.Shard, Log: s.path(t, ".log"), Outcome: o}
	ended, manual := o != nil && !o.Ended.IsZero(), s.Manual
	switch {
	case state.Name == "PENDING":
		status.State, status.Why = Waiting, state.Reason
	case !state.Over() || manual && o != nil && !ended:
		status.State = Running
	case manual && o == nil:
		status.State = Waiting
	case ended && o.Code == 0 || state.Name == "COMPLETED": // NFS may show an outcome late
		status.State = Done
	case ended && o.Code != exit.Interrupted:
		status.State, status.Why = Failed, o.Error
	case state.Name == "CANCELLED" || o == nil && state.Name == "" || ended && state.Name != "TIMEOUT":
		if status.State = Stopped; ended {
			status.Why = o.Error
		}
	default:
		status.State = Failed
		status.Why = strings.TrimSpace("it ended without a word; Slurm says: "+state.Name+" "+state.Reason) + logTail(status.Log)
	}
	return status
}

// logTail quotes the end of a log, which is where Slurm says why it killed a job.
func logTail(path string) string {
	const bytes, lines = 2048, 4
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-bytes, io.SeekEnd) // a shorter log is read from its start
	data, _ := io.ReadAll(file)
	kept := strings.FieldsFunc(string(data), unicode.IsControl)
	if len(kept) == 0 {
		return ""
	}
	return "; its log ends:\n" + strings.Join(kept[max(len(kept)-lines, 0):], "\n")
}

const stuckAdvice = "if that will not change, use `pipe cancel` and submit again"

// waits returns Slurm's reasons for which the step's tasks wait, each once.
func (step StepStatus) waits() (reasons []string) {
	for _, t := range step.Tasks {
		if t.State == Waiting && t.Why != "" && !slices.Contains(reasons, t.Why) {
			reasons = append(reasons, t.Why)
		}
	}
	return reasons
}

func (st *Status) String() string {
	var text strings.Builder
	for _, step := range st.Steps {
		counts := map[string]int{}
		for _, t := range step.Tasks {
			counts[t.State]++
		}
		fmt.Fprintf(&text, "%s: %s\n  %.0f%%", step.Name, step.Title, 100*step.Done)
		for _, state := range []string{Done, Running, Waiting, Failed, Stopped} {
			if counts[state] > 0 {
				fmt.Fprintf(&text, ", %d %s", counts[state], state)
			}
		}
		if step.Job != "" {
			fmt.Fprintf(&text, " (job %s)", step.Job)
		}
		text.WriteString("\n")
		for _, reason := range step.waits() {
			why, stuck := slurm.Explain(reason)
			if stuck {
				why += "; " + stuckAdvice
			}
			fmt.Fprintf(&text, "  waiting: %s\n", why)
		}
		for _, t := range step.Tasks {
			if t.State == Failed {
				fmt.Fprintf(&text, "  task %d: %s\n    log: %s\n", t.Shard, strings.ReplaceAll(t.Why, "\n", "\n    "), t.Log)
			}
		}
	}
	if st.State == Failed || st.State == Stopped {
		return text.String() + "The run " + st.State + ". Submit it again to do what is missing.\n"
	}
	return text.String() + "The run is " + st.State + ".\n"
}
