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
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/meter"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// A Rehearsal is what a run on a sample of the input took.
type Rehearsal struct {
	// Peak is the resident bytes that the run and its programs added to the process. Pages of
	// code are left out: they vary by megabytes, which a fit would take for growth.
	Peak    int64
	Seconds float64
}

// Rehearse runs a sample of the job's graph, with one worker on chunks of the
// given shape. Its outputs go to a temporary folder, and are thrown away.
func (j *Job) Rehearse(ctx context.Context, sample *workflows.Graph, chunk volume.Shape) (_ Rehearsal, err error) {
	dir, err := os.MkdirTemp(j.scratch.Nearby(), ".pipe-sample-")
	if err != nil {
		return Rehearsal{}, fmt.Errorf("cannot make a folder for the samples: %w; name another with --scratch", err)
	}
	small := &Job{
		host: &Host{config: j.config}, Workflow: j.Workflow, Graph: sample, config: j.config, overhead: j.overhead, planner: j.planner, prober: j.prober,
		book: recipe.Book{Build: j.book.Build, Kernels: j.book.Kernels}, started: time.Now(),
		opts: Options{Log: slog.New(slog.DiscardHandler), Progress: func(string, int64, int64) {}},
	}
	defer func() { err = errors.Join(err, small.Close(), os.RemoveAll(dir)) }()
	small.scratch.Home = home.Of(redirect(sample, dir, chunk)[0])
	if err := small.layOutSinks(ctx); err != nil {
		return Rehearsal{}, err
	}

	c := small.config
	c.Workers, c.Chunking, c.Volumes = 1, planner.Chunking{Shape: chunk}, map[int]planner.Storage{}
	for _, n := range sample.Nodes {
		c.Volumes[n.Index] = small.describe(n)
	}
	c.Scratch = j.bench().Scratch(j.scratch.Nearby())
	plan, err := j.planner.Plan(ctx, sample, c)
	if err != nil {
		return Rehearsal{}, err
	}
	m := meter.New(small.started)
	machine.Shed() // as each pass will
	idle, start := machine.OwnRSS(), time.Now()
	if _, err := small.run(ctx, plan, m); err != nil {
		return Rehearsal{}, err
	}
	return Rehearsal{Peak: max(m.Data()-idle, 0), Seconds: time.Since(start).Seconds()}, nil
}

// redirect moves a graph's outputs into dir, and returns their new paths. Those that
// have storage chunks get the given shape.
func redirect(g *workflows.Graph, dir string, chunk volume.Shape) (paths []string) {
	for _, n := range g.Nodes {
		path := filepath.Join(dir, fmt.Sprint(n.Index, filepath.Ext(n.Label())))
		switch write := n.Stage.Write; {
		case write != nil && write.Format.Folder != nil:
			write.Path, write.Options.Chunks = path, chunk.Box().Intersect(n.Stage.Geometry.Shape().Box()).Shape()
		case write != nil:
			write.Path = path
		case n.Stage.Report != nil:
			n.Stage.Report.Path = path
		default:
			continue
		}
		paths = append(paths, path)
	}
	return paths
}
