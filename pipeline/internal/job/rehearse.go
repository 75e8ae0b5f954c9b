package job

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// A Rehearsal is what a run on a sample of the input took.
type Rehearsal struct {
	// Peak is the resident bytes that the run and its programs added to the process.
	Peak    int64
	Seconds float64
}

// Rehearse runs a sample of the job's graph, with one worker on chunks of the
// given shape. Its outputs go to a temporary folder, and are thrown away.
func (j *Job) Rehearse(ctx context.Context, sample *workflows.Graph, chunk volume.Shape) (_ Rehearsal, err error) {
	dir, err := os.MkdirTemp(nearestFolder(j.scratchParent()), ".pipe-sample-")
	if err != nil {
		return Rehearsal{}, fmt.Errorf("cannot make a folder for the samples: %w; name another with --scratch", err)
	}
	small := &Job{
		Workflow: j.Workflow, Graph: sample, config: j.config, footprint: j.footprint, planner: j.planner, prober: j.prober,
		build: j.build, family: j.family, sinks: map[*workflows.Node]volume.Sink{}, started: time.Now(),
		opts: Options{Log: slog.New(slog.DiscardHandler), Progress: func(string, int64, int64) {}},
	}
	defer func() { err = errors.Join(err, small.Close(), os.RemoveAll(dir)) }()
	small.redirect(dir, chunk)
	if err := small.layOutSinks(ctx); err != nil {
		return Rehearsal{}, err
	}

	c := small.config
	c.Workers, c.Chunking, c.Volumes = 1, planner.Chunking{Shape: chunk}, map[int]planner.Storage{}
	for _, n := range sample.Nodes {
		c.Volumes[n.Index] = small.describe(n)
	}
	c.Scratch = j.scratchStorage()
	plan, err := j.planner.Plan(ctx, sample, c)
	if err != nil {
		return Rehearsal{}, err
	}
	r := small.newRun(plan, localPart)
	machine.Shed() // as each pass will
	idle, start := machine.RSS(), time.Now()
	if _, err := r.all(ctx); err != nil {
		return Rehearsal{}, err
	}
	return Rehearsal{Peak: max(r.meter.working-idle, 0), Seconds: time.Since(start).Seconds()}, nil
}

// redirect moves the outputs into dir, and stores them in chunks of one shape.
func (j *Job) redirect(dir string, chunk volume.Shape) {
	for _, n := range j.Graph.Nodes {
		path := filepath.Join(dir, fmt.Sprint(n.Index, filepath.Ext(outputPath(n))))
		switch {
		case outputPath(n) == "":
			continue
		case n.Stage.Write == nil:
			n.Stage.Report.Path = path
		default:
			n.Stage.Write.Path = path
		}
		if isFolder(n) {
			n.Stage.Write.Options.Chunks = chunk.Box().Intersect(n.Stage.Geometry.Shape().Box()).Shape()
		}
		j.written = append(j.written, path)
	}
}
