package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/batch"
	"github.com/seispipe/pipe/pipeline/internal/cluster"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/report"
	"github.com/seispipe/pipe/workflows"
)

// accountFlags ask for an account of a run: for programs, or for people.
func accountFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "record", Usage: "write the plan and what was measured to `FILE.json`"},
		&cli.StringFlag{Name: "report", Usage: "write a page with pictures of the outputs and an account of the run to `FILE.html`"},
	}
}

func wantsAccounts(c *cli.Context) bool { return c.String("record") != "" || c.String("report") != "" }

// checkAccounts refuses a record or a report that would replace a file in use. Some
// are known only from the graph, which may be nil.
func checkAccounts(c *cli.Context, w *workflows.Workflow, g *workflows.Graph) error {
	if !wantsAccounts(c) {
		return nil
	}
	inUse, record := append(w.Inputs(), w.Path), c.String("record")
	if g != nil {
		for _, n := range g.Nodes {
			inUse = append(inUse, n.Files...)
		}
	}
	homes, _ := home.NewLayout(c.String("provenance"), c.String("scratch"), w.Outputs()) // the job refuses a bad one
	for _, output := range w.Outputs() {
		inUse = append(inUse, output, homes.Of(output).Provenance, homes.Of(output).Dir)
	}
	if record != "" && location(record) == location(c.String("report")) {
		return exit.Usagef("--record and --report both name %s; give each a file of its own", record)
	}
	return cmp.Or(checkSideFile("--record", record, inUse), checkSideFile("--report", c.String("report"), inUse))
}

// saveAccounts writes the record and the report that were asked for.
func (a *app) saveAccounts(c *cli.Context, b *batch.Batch, record *job.Record, failures batch.Failures) error {
	if path := c.String("record"); path != "" {
		if err := save(path, func(w io.Writer) error { return writeJSON(w, record) }); err != nil {
			return err
		}
	}
	if path := c.String("report"); path != "" {
		if err := a.saveReport(c, b, record, failures, path); err != nil {
			return fmt.Errorf("the outputs are written, but the report is not: %w", err)
		}
	}
	return nil
}

func (a *app) saveReport(c *cli.Context, b *batch.Batch, record *job.Record, failures batch.Failures, path string) error {
	opts, err := a.options(c)
	if err != nil {
		return err
	}
	j, err := b.OpenDetailed(c.Context, slog.New(slog.DiscardHandler), failures...)
	if err != nil {
		return err
	}
	// Pictures keep to the run's budget, but not to its chunks.
	opts.Settings = job.Settings{Memory: record.Plan.Budget, Workers: cmp.Or(opts.Workers, j.Workflow.Resources.Workers)}
	opts.Log = slog.New(slog.DiscardHandler)
	page := report.New(j.Workflow, j.Graph, record)
	page.OnCluster = c.Command.Name == "submit"
	if err := j.Close(); err != nil { // they need the room of its indexes
		return err
	}
	dir, err := os.MkdirTemp("", "pipe-report-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for n, v := range page.Undrawn() {
		opts.Progress = func(_ string, done, total int64) { a.console.progress("drawing "+v.Path, done, total) }
		machine.Shed()
		v.Picture = filepath.Join(dir, fmt.Sprintf("%d.png", n))
		reader := v.Reader(a.registry)
		a.registry.Operators = append(slices.Clip(a.registry.Operators), reader)
		if v.Fault = a.draw(c, opts, v.Style, v.Picture, stage{reader.Name: map[string]any{}}); c.Err() != nil {
			return v.Fault
		} else if v.Fault != nil {
			a.console.log.Warn(fmt.Sprintf("the report has no picture of %s: %v", v.Path, v.Fault))
		}
	}
	machine.Shed()
	return save(path, page.Write)
}

// reportLine names the report, if there is one.
func reportLine(c *cli.Context) string {
	if c.String("report") == "" {
		return ""
	}
	return "Report: " + c.String("report") + "\n"
}

// submitAndAccount submits a workflow, waits for it, and writes its accounts.
func (a *app) submitAndAccount(c *cli.Context, w *workflows.Workflow, opts cluster.Options) error {
	if !c.Bool("wait") {
		return exit.Usagef("--record and --report need --wait; or give them to `pipe run` once the jobs are done")
	}
	here := opts.Options
	here.Log, here.Elsewhere = nil, true // the submission gives the same warnings
	b, err := batch.New(w, here)
	if err != nil {
		return err
	}
	b.Check = func(j *job.Job) error { return checkAccounts(c, j.Workflow, j.Graph) }
	if _, err := b.Validate(c.Context); err != nil && (!opts.KeepGoing || !errors.As(err, new(workflows.Errors))) {
		return err
	}
	s, err := cluster.Submit(c.Context, w, opts)
	if err != nil {
		return err
	}
	if err := a.follow(c, s, w.Outputs(), opts); err != nil {
		return err
	}
	var record *job.Record
	if s != nil {
		record = s.Record(w.Outputs())
	} else if record, err = b.Run(c.Context); err != nil { // which finds everything up to date
		return err
	}
	if err := a.saveAccounts(c, b, record, nil); err != nil || c.Bool("json") {
		return err
	}
	return a.confirm(c, nil, func() string { return reportLine(c) })
}
