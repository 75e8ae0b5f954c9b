package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/batch"
	"github.com/seispipe/pipe/pipeline/internal/cluster"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/slurm"
	"github.com/seispipe/pipe/planner"
)

func (a *app) runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", ArgsUsage: "WORKFLOW",
		Usage:  "plan and run a workflow, or resume an interrupted run",
		Flags:  workflowFlags(accountFlags()...),
		Action: a.run,
	}
}

// A runResult is what run prints as JSON.
type runResult struct {
	*job.Record
	Failures []failure `json:"failures"`
}

// A failure is a part that --keep-going went past.
type failure struct {
	Part    string   `json:"part"`
	Outputs []string `json:"outputs"`
	Error   string   `json:"error"`
	Code    int      `json:"exit_code"`
}

func (a *app) run(c *cli.Context) error {
	w, b, err := a.loadBatch(c)
	if err != nil {
		return err
	}
	if err := checkAccounts(c, w, nil); err != nil {
		return err
	}
	b.Check = func(j *job.Job) error { return checkAccounts(c, j.Workflow, j.Graph) }
	cluster.Forget(c.Context, w.Outputs(), c.String("scratch"), slurm.Running)
	record, err := b.Run(c.Context)
	failures, wentOn := errors.AsType[batch.Failures](err)
	if err != nil && !wentOn {
		return err
	}
	a.console.clear()
	if a.console.json {
		a.console.log.Info("done", "seconds", record.Seconds, "measured_peak_bytes", record.MeasuredPeak,
			"chunks_run", record.ChunksRun, "chunks_resumed", record.ChunksResumed, "outputs", record.Outputs)
	}
	if err := a.saveAccounts(c, b, record, failures); err != nil {
		return err
	}
	result := runResult{record, []failure{}}
	for _, f := range failures {
		result.Failures = append(result.Failures, failure{f.Part, f.Outputs, f.Why(), exitCode(f.Err)})
	}
	return cmp.Or(err, a.confirm(c, result, func() string {
		if wentOn && len(record.Outputs) == 0 {
			return ""
		}
		return summary(record) + reportLine(c)
	}))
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
	if r.WorkerSeconds > 0 {
		share, limit := r.StorageSeconds/r.WorkerSeconds, "the processor"
		if share > 0.5 {
			limit = "storage"
		}
		fmt.Fprintf(&text, "Waited: on %s; workers spent %.0f%% of their time reading and writing\n", limit, 100*share)
	}
	return text.String()
}
