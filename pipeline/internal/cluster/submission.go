// Package cluster runs a workflow on many nodes that share a file system.
//
// A submission plans once, and leaves a folder that describes the work. Each pass
// is an array of tasks, each of which does one band of lines; a last job checks
// every part and publishes the outputs. Slurm does all the scheduling, and any
// other scheduler can, by running the same commands in the same order.
package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/jsonfile"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
)

const (
	formatVersion  = 1
	partsVersion   = 2 // of a submission whose tasks do whole parts
	submissionName = "submission.json"
	indexName      = "index"
)

// ErrNoSubmission is the cause when a workflow has not been submitted.
var ErrNoSubmission = errors.New("nothing has been submitted")

// A Submission is all that a task needs to know. Later edits to the workflow
// file do not reach it.
type Submission struct {
	Version  int          `json:"version"`
	Created  time.Time    `json:"created"`
	WorkDir  string       `json:"work_dir"`
	Workflow string       `json:"workflow"`
	Text     []byte       `json:"workflow_text"`
	Settings job.Settings `json:"settings"`
	Pin      recipe.Book  `json:"pin"`
	// Sorted lists the nodes whose outputs the tasks write sorted, for the last job to put in order.
	Sorted []int `json:"sorted,omitempty"`
	// Trial is the file in which the advisor awaits the end of this run, if it does.
	Trial string `json:"trial,omitempty"`
	// Manual is set if another scheduler than Slurm runs the tasks.
	Manual bool `json:"manual,omitempty"`

	Plan *planner.Plan `json:"plan"`
	// Steps holds one for each pass, and then the last job.
	Steps []Step `json:"steps"`

	// Dir is the folder in which the submission is kept.
	Dir string `json:"-"`

	site site // known only to the process that submits
}

// A Step is one job of a submission.
type Step struct {
	Title string `json:"title"`
	// Shards is empty for the last job.
	Shards []job.Shard `json:"shards,omitempty"`
	// Folders hold the journals of what the step makes.
	Folders []string `json:"folders,omitempty"`

	CPUs             int     `json:"cpus"`
	Memory           int64   `json:"memory_bytes"`
	PredictedSeconds float64 `json:"predicted_seconds"` // of its largest task
	Minutes          int     `json:"minutes"`
	// Job is Slurm's id, if the step had work to do and was submitted.
	Job string `json:"job,omitempty"`
}

// Processors returns the step's CPUs in words.
func (s Step) Processors() string {
	if s.CPUs == 1 {
		return "1 CPU"
	}
	return fmt.Sprintf("%d CPUs", s.CPUs)
}

// A Task is one shard of a pass, or the last job.
type Task struct {
	Step, Shard int // counted from 0
}

// Dir returns the folder of the submission of a workflow with these outputs and --scratch.
func Dir(outputs []string, scratch string) string {
	homes := home.Layout{Scratch: scratch}
	if dir := homes.Of(PartsOutput(outputs)).Cluster(); store.Exists(dir) {
		return dir
	}
	return homes.Of(outputs[0]).Cluster()
}

// Load reads the submission in a folder.
func Load(dir string) (*Submission, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Submission{Dir: dir}
	if err := jsonfile.Read(filepath.Join(dir, submissionName), s); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s", ErrNoSubmission, dir)
	} else if err != nil {
		return nil, err
	}
	if s.Plan == nil || len(s.Steps) != map[int]int{formatVersion: len(s.Plan.Passes) + 1, partsVersion: 2}[s.Version] || len(s.Steps) == 0 {
		return nil, fmt.Errorf("%s holds a submission that this pipe cannot read (version %d)", dir, s.Version)
	}
	return s, nil
}

func (s *Submission) save() error { return jsonfile.Write(filepath.Join(s.Dir, submissionName), s) }

// Last returns the task that publishes the outputs.
func (s *Submission) Last() Task { return Task{Step: len(s.Steps) - 1} }

// tasks returns the tasks of a step that have work to do.
func (s *Submission) tasks(step int) (tasks []Task) {
	if step == s.Last().Step {
		return []Task{s.Last()}
	}
	for n, shard := range s.Steps[step].Shards {
		if !shard.Done {
			tasks = append(tasks, Task{step, n})
		}
	}
	return tasks
}

// Jobs returns Slurm's ids of the submission's jobs.
func (s *Submission) Jobs() (ids []string) {
	for _, step := range s.Steps {
		if step.Job != "" {
			ids = append(ids, step.Job)
		}
	}
	return ids
}

// stepName returns the start of the names of a step's files.
func (s *Submission) stepName(step int) string {
	if step == s.Last().Step {
		return "finish"
	}
	return fmt.Sprintf("pass%d", step+1)
}

// path returns one of a task's files.
func (s *Submission) path(t Task, extension string) string {
	name := s.stepName(t.Step)
	if t != s.Last() {
		name += fmt.Sprintf("-%d", t.Shard)
	}
	return filepath.Join(s.Dir, name+extension)
}
