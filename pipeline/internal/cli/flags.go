package cli

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/batch"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/slurm"
	"github.com/seispipe/pipe/workflows"
)

// outputFlags say how a command talks.
func outputFlags() []cli.Flag {
	return []cli.Flag{
		boolFlag("json", "print the result as JSON"),
		boolFlag("quiet", "print only warnings and errors"),
		&cli.StringFlag{Name: "log-format", Value: "text", Usage: "log as `FORMAT`: text, or json for one object a line"},
	}
}

func setFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "set", KeepSpace: true, Usage: "override a param: `NAME=VALUE`; may be repeated"}
}

func memoryFlag() cli.Flag {
	return &cli.StringFlag{Name: "memory", Usage: "the budget of the whole run, a `SIZE` such as 64MiB or 8G",
		DefaultText: "80% of what is available"}
}

func workersFlag() cli.Flag {
	return &cli.IntFlag{Name: "workers", Usage: "use at most `N` workers", DefaultText: "one for each CPU"}
}

// workflowFlags are shared by the commands that plan a workflow.
func workflowFlags(more ...cli.Flag) []cli.Flag {
	return slices.Concat([]cli.Flag{
		setFlag(),
		memoryFlag(),
		&cli.StringFlag{Name: "worker-memory", Usage: "the most for one worker, a `SIZE`"},
		workersFlag(),
		&cli.Float64Flag{Name: "safety", Value: job.DefaultSafety, Usage: "the `SHARE` of its budget that a worker's chunk may be predicted to take"},
		&cli.StringFlag{Name: "chunking", Value: "auto", Usage: "`HOW` to chunk: auto, cubic or IxJxK"},
		boolFlag("no-fuse", "run each stage in a pass of its own"),
		&cli.StringFlag{Name: "scratch", Usage: "keep intermediates, and outputs on their way to S3, in `DIR`", DefaultText: "beside the first output, or for S3 the current folder"},
		boolFlag("force", "ignore earlier work"),
		boolFlag("keep-going", "go on with the other parts of a workflow when one fails"),
		&cli.StringFlag{Name: "provenance", Usage: "keep the files that say how outputs were made in `DIR`", DefaultText: "beside each output"},
	}, more, outputFlags())
}

func boolFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// settings reads the shared flags that a command has.
func settings(c *cli.Context) (s job.Settings, err error) {
	s = job.Settings{
		Set: map[string]string{}, Workers: c.Int("workers"), Safety: c.Float64("safety"), Chunking: c.String("chunking"),
		NoFuse: c.Bool("no-fuse"), Scratch: c.String("scratch"), Force: c.Bool("force"),
		KeepGoing: c.Bool("keep-going"), Provenance: c.String("provenance"),
	}
	for _, setting := range c.StringSlice("set") {
		name, value, ok := strings.Cut(setting, "=")
		if !ok || name == "" {
			return s, exit.Usagef("--set takes NAME=VALUE, not %q", setting)
		}
		s.Set[name] = value
	}
	for _, name := range []string{"workers", "safety"} {
		if c.IsSet(name) && !(c.Float64(name) > 0) {
			return s, exit.Usagef("--%s must be above 0, not %v", name, c.Value(name))
		}
	}
	if s.Memory, err = size(c, "memory"); err == nil {
		s.WorkerMemory, err = size(c, "worker-memory")
	}
	return s, err
}

func size(c *cli.Context, flag string) (int64, error) {
	if !c.IsSet(flag) {
		return 0, nil
	}
	bytes, err := workflows.ParseSize(c.String(flag))
	if err != nil {
		return 0, exit.Usagef("--%s: %w", flag, err)
	}
	return bytes, nil
}

// load reads the workflow that a command names, and the options to open it with.
func (a *app) load(c *cli.Context) (*workflows.Workflow, job.Options, error) {
	opts, err := a.options(c)
	if err != nil {
		return nil, opts, err
	}
	path, err := argument(c)
	if err != nil {
		return nil, opts, err
	}
	w, err := workflows.Load(path, a.registry, opts.Set)
	return w, opts, err
}

func (a *app) options(c *cli.Context) (job.Options, error) {
	s, err := settings(c)
	opts := job.Options{Settings: s, Log: a.console.log, Progress: a.console.progress, Running: slurm.Running}
	if a.console.showsProgress() {
		opts.TimeLeft = a.console.expect
	}
	if text := os.Getenv("PIPE_CHECKPOINT"); text != "" && err == nil {
		if opts.Checkpoint, err = time.ParseDuration(text); err != nil || opts.Checkpoint <= 0 {
			err = exit.Usagef("PIPE_CHECKPOINT must be a time such as 30s, not %q", text)
		}
	}
	return opts, err
}

// loadBatch reads the workflow that a command names, and settles its budget.
func (a *app) loadBatch(c *cli.Context) (*workflows.Workflow, *batch.Batch, error) {
	w, opts, err := a.load(c)
	if err != nil {
		return nil, nil, err
	}
	b, err := batch.New(w, opts)
	return w, b, err
}

// withJob returns an action that opens the command's workflow as one job, and calls
// use. Of a workflow with many parts, the first stand for all.
func (a *app) withJob(use func(*cli.Context, *job.Job) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		_, b, err := a.loadBatch(c)
		if err != nil {
			return err
		}
		j, err := b.OpenDetailed(c.Context, nil)
		if err != nil {
			return err
		}
		defer j.Close()
		return use(c, j)
	}
}
