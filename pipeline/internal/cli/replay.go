package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/planner/advisor"
)

func replayFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "replay", Usage: "score a method on the runs recorded in `DIR`, with no workflow"},
		&cli.IntFlag{Name: "repeats", Value: 200, Usage: "with --replay, average `N` searches for each job"},
		boolFlag("keep-failed", "with --replay, keep the configurations on which a job failed"),
	}
}

func (a *app) replay(c *cli.Context) error {
	if c.NArg() > 0 {
		return exit.Usagef("--replay scores recorded runs, and takes no workflow")
	}
	if err := refuseFlags(c, "has no meaning with --replay", "catalog", "deadline", "remaining-runs", "profile-time", "observed"); err != nil {
		return err
	}
	r := advisor.Replay{Method: advisor.Method(c.String("method")), Repeats: c.Int("repeats"), Seed: c.Uint64("seed"), KeepFailed: c.Bool("keep-failed")}
	if err := r.Method.Check(); err != nil {
		return exit.Usagef("--method: %w", err)
	}
	if r.Repeats < 1 {
		return exit.Usagef("--repeats must be at least 1, not %d", r.Repeats)
	}
	score, err := r.Score(c.Context, c.String("replay"))
	if err != nil {
		return &volume.DataError{Path: "--replay", Err: err}
	}
	return a.print(c, score, func() string { return describeScore(score) })
}

func describeScore(s *advisor.Score) string {
	var text strings.Builder
	failed := "left out"
	if s.KeepFailed {
		failed = "kept"
	}
	fmt.Fprintf(&text, "Mean runs of %s to a cost near the optimum, with failed runs %s:\n\n", s.Method, failed)
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(name, class, need string, runs [3]float64) {
		fmt.Fprintf(w, "%s\t%s\t%s\t%6.2f\t%6.2f\t%7.2f\n", name, class, need, runs[0], runs[1], runs[2])
	}
	fmt.Fprintln(w, "job\tclass\tneed\tto 1.2\tto 1.1\toptimum")
	footnote := ""
	for _, job := range s.Jobs {
		need := ""
		if job.NeedGB > 0 {
			need = fmt.Sprintf("%g GB", job.NeedGB)
		}
		if job.NeedSource == "paper_gb" {
			need, footnote = need+"*", "\n* Taken from paper_gb in jobs.csv, since the size of the input is unknown.\n"
		}
		row(job.Job, job.Class, need, job.MeanRuns)
	}
	row("mean", "", "", s.MeanRuns)
	_ = w.Flush() // a Builder does not fail
	return text.String() + footnote
}
