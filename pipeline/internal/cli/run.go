package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
)

func (a *app) runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", ArgsUsage: "WORKFLOW",
		Usage:  "plan and run a workflow, or resume an interrupted run",
		Flags:  workflowFlags(accountFlags()...),
		Action: a.withJob(a.run),
	}
}

func (a *app) run(c *cli.Context, j *job.Job) error {
	if err := checkAccounts(c, j); err != nil {
		return err
	}
	plan, err := j.Plan(c.Context)
	if err != nil {
		return err
	}
	job.Announce(a.console.log, plan)
	record, err := j.Run(c.Context, plan)
	if err != nil {
		return err
	}
	a.console.clear()
	if a.console.json {
		a.console.log.Info("done", "seconds", record.Seconds, "measured_peak_bytes", record.MeasuredPeak,
			"chunks_run", record.ChunksRun, "chunks_resumed", record.ChunksResumed, "outputs", record.Outputs)
	}
	if err := a.saveAccounts(c, j, record); err != nil {
		return err
	}
	return a.confirm(c, record, func() string { return summary(record) + reportLine(c) })
}

const upToDate = "Everything is up to date; --force runs it again.\n"

func wrote(outputs []string) string {
	var text strings.Builder
	for _, output := range outputs {
		fmt.Fprintf(&text, "Wrote %s\n", output)
	}
	return text.String()
}

func summary(r *job.Record) string {
	if len(r.Outputs) == 0 {
		return upToDate
	}
	var text strings.Builder
	text.WriteString(wrote(r.Outputs))
	fmt.Fprintf(&text, "Time:   %s, %s Mvoxel/s (predicted %s; %s planning)\n", planner.FormatSeconds(r.Seconds),
		figures(float64(r.Voxels)/r.Seconds/1e6, 3), planner.FormatSeconds(r.Plan.PredictedSeconds), planner.FormatSeconds(r.PlanningSeconds))
	fmt.Fprintf(&text, "Memory: budget %s, predicted peak %s, measured peak %s",
		planner.FormatSize(r.Plan.Budget), planner.FormatSize(r.Plan.PredictedPeak), planner.FormatSize(r.MeasuredPeak))
	if r.Probes > 0 {
		fmt.Fprintf(&text, " (%s with a probe, while profiling)", planner.FormatSize(r.ProbePeak))
	}
	fmt.Fprintf(&text, "\nChunks: %d run, %d resumed, %d split; workers: %d; kernels: %s\n", r.ChunksRun, r.ChunksResumed, r.Retries, r.Plan.Workers, r.Kernels)
	return text.String()
}
