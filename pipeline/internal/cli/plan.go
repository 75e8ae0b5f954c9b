package cli

import (
	"fmt"
	"log/slog"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
)

func (a *app) planCommand() *cli.Command {
	return &cli.Command{
		Name: "plan", ArgsUsage: "WORKFLOW",
		Usage:  "show the passes, chunks, memory, time and disk that a run would take",
		Flags:  workflowFlags(boolFlag("dot", "print the graph in Graphviz's DOT language")),
		Action: a.plan,
	}
}

func (a *app) plan(c *cli.Context) error {
	_, b, err := a.loadBatch(c)
	if err != nil {
		return err
	}
	plan, err := b.Plan(c.Context, func(_ int, j *job.Job, plan *planner.Plan) { j.ForeseeDisk(plan, nil) })
	if err != nil {
		return err
	}
	if !c.Bool("dot") {
		return a.print(c, plan, plan.String)
	}
	j, err := b.OpenDetailed(c.Context, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer j.Close()
	dot, err := dotOf(plan, j.Graph)
	if err == nil {
		_, err = fmt.Fprintf(a.stdout, "%s\n", dot)
	}
	return err
}

func (a *app) profileCommand() *cli.Command {
	return &cli.Command{
		Name: "profile", ArgsUsage: "WORKFLOW",
		Usage: "measure each stage on 30 slices and show the fits",
		Flags: workflowFlags(),
		Action: a.withJob(func(c *cli.Context, j *job.Job) error {
			profiles, err := j.Profile(c.Context)
			if err != nil {
				return err
			}
			for _, p := range profiles {
				if p.Model.Class == planner.Unclear {
					a.console.log.Warn(fmt.Sprintf("the memory of %s (line %d) grows in no clear way, so it gets a wider margin", p.Operator, p.Line))
				}
			}
			return a.print(c, map[string]any{"stages": profiles}, func() string { return describeProfiles(profiles) })
		}),
	}
}

func describeProfiles(profiles []planner.Profile) string {
	if len(profiles) == 0 {
		return "No stage computes anything, so there is nothing to profile.\n"
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, p := range profiles {
		m := p.Model
		fmt.Fprintf(w, "%s, line %d\n", p.Operator, p.Line)
		fmt.Fprintf(w, "  memory\t%v: %s\n", m, m.Class)
		fmt.Fprintf(w, "  fit\tR² %.5f, RMSE %s, on %d slices of up to %s\n", m.R2, planner.FormatSize(int64(m.RMSE)), m.Probes, planner.FormatSize(m.Largest))
		fmt.Fprintf(w, "  check\t%v, not fitted: predicted %s, measured %s, error %+.1f%%\n", p.Check.Shape,
			planner.FormatSize(p.Predicted), planner.FormatSize(p.Check.Peak), 100*float64(p.Predicted-p.Check.Peak)/float64(max(p.Check.Peak, 1)))
		fmt.Fprintf(w, "  time\t%v\n\n", m.Time)
	}
	fmt.Fprintln(w, "V counts a chunk's resident voxels, halo included; f is the area of one plane.")
	_ = w.Flush() // a Builder does not fail
	return text.String()
}
