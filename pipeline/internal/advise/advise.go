// Package advise puts a workflow to the cluster advisor: it profiles the
// workflow on samples of its input, plans it for each kind of node, and finds
// its history.
package advise

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/planner/advisor"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

var errNoHistory = errors.New("there is no folder for the history; set PIPE_CACHE")

// A Request is a question about a job, but for what the job itself supplies.
type Request struct {
	advisor.Question
	Registry stages.Registry
	Log      *slog.Logger
	// ProfileTime is the time within which the samples are meant to finish.
	ProfileTime time.Duration
}

// An Answer is advice, with what it rests on.
type Answer struct {
	*advisor.Advice
	Profile *Profile `json:"profile"`
	// Budget and Workers are those of each node of the next configuration.
	Budget  int64           `json:"budget_bytes"`
	Workers int             `json:"workers"`
	History advisor.History `json:"history"`

	inputBytes int64
	partial    bool // some outputs are up to date
}

// Advise names the configuration on which a job should run next.
func Advise(ctx context.Context, j *job.Job, r Request) (*Answer, error) {
	a := &Answer{History: HistoryOf(j.Graph), inputBytes: inputBytes(j.Graph), partial: j.PartlyDone()}
	concludeAll(ctx, a.History, r.Log)
	var warnings []string
	var err error
	if a.History == "" {
		warnings = []string{errNoHistory.Error()}
	} else if r.Runs, warnings, err = a.History.Runs(); err != nil {
		return nil, err
	}
	a.Profile, err = job.Remember(j, fmt.Sprint("samples within ", r.ProfileTime), func() (*Profile, error) {
		r.Log.Info("profiling on five samples of the input, sized to take at most " + planner.FormatSeconds(r.ProfileTime.Seconds()))
		return profile(ctx, j, r.Registry, r.ProfileTime)
	})
	if err != nil {
		return nil, err
	}
	r.Job = advisor.Job{InputBytes: a.inputBytes, Flat: a.Profile.Class == planner.Flat, NeedBytes: a.Profile.Need}
	plans := &nodePlans{make: j.NodePlanner(ctx), profile: a.Profile, made: map[kind]*planner.Plan{}}
	if err := a.choose(r.Question, plans); err != nil {
		return nil, err
	}
	a.Warnings = append(warnings, a.Warnings...)
	for _, warning := range a.Warnings {
		r.Log.Warn(warning)
	}
	return a, nil
}

// choose puts the question, with the plans as its predictions.
func (a *Answer) choose(q advisor.Question, plans *nodePlans) (err error) {
	q.Job.Predict = plans.predict
	a.Advice, err = q.Advise()
	switch {
	case plans.err != nil:
		return plans.err
	case errors.Is(err, advisor.ErrNoFit):
		return fmt.Errorf("%w: the workflow needs a node with %g GiB", err, math.Ceil(plans.needed/gibibyte*100)/100)
	case err != nil:
		return err
	}
	next := kindOf(a.Next.Config)
	plan, err := plans.make(next.memory, next.cores)
	if err == nil {
		a.Budget, a.Workers = plan.Budget, min(next.cores, job.MaxWorkers)
	}
	return err
}

// HistoryOf returns the history of a graph, or "" if there is nowhere to keep
// one. It goes by the stages and the formats, and not by the names or sizes of
// the files, so that it carries over to next week's survey.
func HistoryOf(g *workflows.Graph) advisor.History {
	if job.CacheDir() == "" {
		return ""
	}
	sum := sha256.New()
	for _, n := range g.Nodes {
		args := maps.Clone(n.Spec.Args)
		path, _ := args["path"].(string)
		if delete(args, "path"); n.Source != nil {
			args = nil
		}
		var inputs []int
		for _, input := range n.Inputs {
			inputs = append(inputs, input.Index)
		}
		// fmt prints maps in the order of their keys.
		fmt.Fprintln(sum, n.Spec.Operator, strings.ToLower(filepath.Ext(path)), args, n.Spec.Params, inputs)
	}
	return advisor.History(filepath.Join(job.CacheDir(), "history", fmt.Sprintf("%x", sum.Sum(nil)[:12])))
}

// Observe adds a run of a graph on today's input to its history.
func Observe(g *workflows.Graph, run advisor.Run) error {
	history := HistoryOf(g)
	if history == "" {
		return errNoHistory
	}
	if run.InputBytes == 0 {
		run.InputBytes = inputBytes(g)
	}
	return history.Add(run)
}
