package cli

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/link"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

// operatorFlags returns an operator's parameters, after the main one, as flags.
func (a *app) operatorFlags(operator string) (flags []cli.Flag) {
	for name, p := range a.flagParams(operator) {
		var aliases []string
		if alias := strings.ReplaceAll(name, "-", "_"); alias != name {
			aliases = []string{alias}
		}
		if p.Kind == stages.Bool {
			flags = append(flags, &cli.BoolFlag{Name: name, Aliases: aliases, Usage: p.Doc, DisableDefaultText: true})
		} else {
			flags = append(flags, &cli.StringFlag{Name: name, Aliases: aliases, Usage: p.Doc})
		}
	}
	return flags
}

// flagParams yields each of those parameters with its flag. A format may give its option
// a name that a command has taken, and the flag then starts with "read-".
func (a *app) flagParams(operator string) iter.Seq2[string, stages.Param] {
	var taken []string
	if operator == "read" {
		taken = []string{"help", "h", "output", "o", "stats", "headers"}
		for _, flag := range workflowFlags(a.operatorFlags("qc")...) {
			taken = append(taken, flag.Names()...)
		}
	}
	return func(yield func(string, stages.Param) bool) {
		for _, p := range a.lesserParams(operator) {
			name := strings.ReplaceAll(p.Name, "_", "-")
			if slices.Contains(taken, name) {
				name = "read-" + name
			}
			if !yield(name, p) {
				return
			}
		}
	}
}

func (a *app) lesserParams(operator string) []stages.Param {
	op, err := a.registry.Lookup(operator)
	if err != nil {
		return nil
	}
	// Outside a workflow there are no results to name.
	return slices.DeleteFunc(slices.Clone(op.Params[1:]), func(p stages.Param) bool {
		return p.Kind == stages.Result || operator == "qc" && p.Name == "label" && a.readTakes(p.Name)
	})
}

// readTakes reports whether read has a parameter. A user's format has the first claim
// on the name of a flag that is newer than it may be.
func (a *app) readTakes(name string) bool {
	return slices.ContainsFunc(a.lesserParams("read"), func(p stages.Param) bool { return p.Name == name })
}

func (a *app) unclaimed(flags ...cli.Flag) []cli.Flag {
	return slices.DeleteFunc(flags, func(flag cli.Flag) bool { return a.readTakes(flag.Names()[0]) })
}

// listOf splits the value of a flag that stands for a list.
func listOf(value string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Trim(value, "[]"), ",", " "))
}

// operatorArgs returns the arguments of an operator whose main parameter is a
// path, from the flags that [app.operatorFlags] made.
func (a *app) operatorArgs(c *cli.Context, operator, path string) map[string]any {
	args := map[string]any{"path": path}
	for flag, p := range a.flagParams(operator) {
		if c.IsSet(flag) {
			args[p.Name] = c.Value(flag)
		}
	}
	return args
}

// horizonFlags returns the flags that [app.sourceOf] takes besides those of read.
func (a *app) horizonFlags() []cli.Flag {
	return a.unclaimed(
		&cli.StringFlag{Name: "name", Usage: "of a horizon file: which horizon, if it has several"},
		&cli.StringFlag{Name: "columns", Usage: "of a horizon file: what each column holds, such as skip,x,y,z"},
		boolFlag("negate", "of a horizon file: change the sign of the values"),
	)
}

// horizonArgs returns what those flags were set to.
func (a *app) horizonArgs(c *cli.Context) map[string]any {
	args := map[string]any{}
	for _, flag := range a.horizonFlags() {
		if name := flag.Names()[0]; c.IsSet(name) {
			args[name] = c.Value(name)
		}
	}
	if list, ok := args["columns"].(string); ok {
		args["columns"] = listOf(list)
	}
	return args
}

// sourceOf returns the stage that reads a file by itself: read, or else for a horizon
// file one that gives a map on a grid of its own, which it adds to the registry.
func (a *app) sourceOf(c *cli.Context, path string) stages.Spec {
	spec := stages.Spec{Operator: "read", Args: a.operatorArgs(c, "read", path)}
	maps.Copy(spec.Args, a.horizonArgs(c))
	if format, err := stages.FormatOf(path, a.registry.Formats); err == nil && format.Open != nil {
		return spec
	}
	if op, resembles := builtin.HorizonSource(path); resembles {
		spec.Operator, a.registry.Operators = op.Name, append(slices.Clip(a.registry.Operators), op)
	}
	return spec
}

// openSource opens the result of a stage that takes no input.
func (a *app) openSource(c *cli.Context, spec stages.Spec) (volume.Source, error) {
	stage, err := a.registry.Build(spec)
	if err != nil {
		return nil, &exit.UsageError{Err: err}
	}
	opts := stage.Open.Options
	opts.Memory, opts.Workers = looseIndexBytes, looseScanners
	opts.Distant, opts.Presume = new(link.Links).Distant, !c.Bool("headers")
	opts.Progress = func(done, total int64) { a.console.progress("scanning input", done, total) }
	return stage.Open.Source(c.Context, job.KeepScans(opts))
}

// A volume that is opened outside a job has no budget to go by.
const looseIndexBytes, looseScanners = 16 << 20, 4

// A stage is one item of a workflow's list.
type stage map[string]any

// runChain runs a workflow of a few stages that a command has made up.
func (a *app) runChain(c *cli.Context, opts job.Options, chain ...stage) error {
	text, err := json.Marshal(map[string]any{"stages": chain})
	if err != nil {
		return err
	}
	// Every value is data.
	w, err := workflows.Parse("pipe "+c.Command.Name, []byte(strings.ReplaceAll(string(text), "$", "$$")), a.registry, nil)
	if err != nil {
		return withoutPlaces(err)
	}
	j, err := job.Open(c.Context, w, opts)
	if err != nil {
		return withoutPlaces(err)
	}
	defer j.Close()
	_, err = planAndRun(c.Context, j)
	return err
}

func planAndRun(ctx context.Context, j *job.Job) (*job.Record, error) {
	plan, err := j.Plan(ctx)
	if err != nil {
		return nil, err
	}
	return j.Run(ctx, plan)
}

// withoutPlaces strips positions in a workflow that the user never saw.
func withoutPlaces(err error) error {
	var list workflows.Errors
	if !errors.As(err, &list) {
		return err
	}
	var causes []error
	for _, e := range list {
		causes = append(causes, e.Err)
	}
	return &exit.UsageError{Err: errors.Join(causes...)}
}
