package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/advise"
	"github.com/seispipe/pipe/pipeline/internal/cluster"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
)

// sbatchFlags returns the flags that go to sbatch under the same name.
func sbatchFlags() []string { return []string{"account", "qos", "constraint", "reservation", "time"} }

func (a *app) submitCommand() *cli.Command {
	flags := []cli.Flag{
		&cli.IntFlag{Name: "nodes", Value: 1, Usage: "share each pass among `N` tasks"},
		boolFlag("wait", "wait for the run, and exit with its code"),
		boolFlag("dry-run", "print the job scripts, and submit nothing"),
		boolFlag("manual", "ready the work and print each task's command, for another scheduler"),
		&cli.StringFlag{Name: "partition", Usage: "the Slurm partition"},
	}
	for _, name := range sbatchFlags() {
		flags = append(flags, &cli.StringFlag{Name: name, Usage: "passed to sbatch"})
	}
	flags = append(flags, &cli.StringSliceFlag{Name: "sbatch", Usage: "pass an `OPTION` to sbatch, such as --sbatch=--exclusive; may be repeated"})
	flags = append(append(flags, boolFlag("advise", "run on the advised configuration in --catalog, and record how it goes")), adviceFlags()...)
	return &cli.Command{
		Name: "submit", ArgsUsage: "WORKFLOW",
		Usage:       "run a workflow on Slurm, or what is left of it",
		Description: "The budget and the workers are those of each task. By default they suit the partition's least node.",
		Flags:       workflowFlags(append(flags, accountFlags()...)...),
		Action:      a.submit,
	}
}

func (a *app) submit(c *cli.Context) error {
	w, common, err := a.load(c)
	if err != nil {
		return err
	}
	opts := cluster.Options{
		Options: common, Nodes: c.Int("nodes"), Partition: c.String("partition"), DryRun: c.Bool("dry-run"), Manual: c.Bool("manual"),
	}
	for _, name := range sbatchFlags() {
		if c.IsSet(name) {
			opts.Sbatch = append(opts.Sbatch, "--"+name+"="+c.String(name))
		}
	}
	for _, option := range c.StringSlice("sbatch") {
		if !strings.HasPrefix(option, "-") {
			return exit.Usagef("--sbatch takes one option with its value, such as --sbatch=--gres=gpu:1, not %q", option)
		}
		opts.Sbatch = append(opts.Sbatch, option)
	}
	if c.Bool("wait") && (opts.DryRun || opts.Manual) {
		return exit.Usagef("--wait needs jobs to wait for; leave out --dry-run and --manual")
	}
	// This submission is about to replace the last one's files.
	advise.Conclude(c.Context, cluster.Dir(w.Outputs(), c.String("scratch")), a.console.log)
	if err := a.followAdvice(c, w, &opts); err != nil {
		return err
	}
	if wantsAccounts(c) {
		return a.submitAndAccount(c, w, opts)
	}
	s, err := cluster.Submit(c.Context, w, opts)
	if err != nil {
		return err
	}
	return a.follow(c, s, w.Outputs(), opts)
}

// follow says what was submitted, and waits for it if that was asked.
func (a *app) follow(c *cli.Context, s *cluster.Submission, outputs []string, opts cluster.Options) error {
	if s == nil {
		return a.confirm(c, cluster.Status{State: cluster.Done, Steps: []cluster.StepStatus{}}, func() string { return upToDate })
	}
	job.Announce(a.console.log, s.Plan)
	if opts.DryRun || opts.Manual {
		text, err := instructions(s, opts)
		if err != nil {
			return err
		}
		return a.confirm(c, map[string]any{"folder": s.Dir, "steps": s.Steps}, func() string { return text })
	}
	if !c.Bool("wait") {
		return a.confirm(c, map[string]any{"folder": s.Dir, "steps": s.Steps}, func() string {
			return s.Summary() + "Follow it with `pipe status`; logs are in " + s.Dir + "\n"
		})
	}

	a.console.log.Info("submitted jobs "+strings.Join(s.Jobs(), ", ")+"; they go on if this command is stopped", "jobs", s.Jobs())
	status, err := s.Wait(c.Context, a.console.log, a.console.progress)
	if err == nil {
		advise.Conclude(c.Context, s.Dir, a.console.log)
		err = a.confirm(c, status, func() string {
			if status.State != cluster.Done {
				return status.String()
			}
			return status.String() + clusterSummary(s.Record(outputs))
		})
	}
	if err == nil && status.Code != 0 {
		err = &codedError{status.Code, "the run " + status.State + "; `pipe status` says why"}
	}
	return err
}

// clusterSummary says what a submission wrote, and what that took.
func clusterSummary(r *job.Record) string {
	text := wrote(r.Outputs) + fmt.Sprintf("Time:   %s, with the queue\nMemory: measured peak %s, in the largest task\n",
		planner.FormatSeconds(r.Seconds), planner.FormatSize(r.MeasuredPeak))
	if r.OverBudget > 0 {
		text += fmt.Sprintf("warning: a task passed its budget by %s\n", planner.FormatSize(r.OverBudget))
	}
	return text
}

// instructions returns the scripts of a dry run, or the commands of a manual one.
func instructions(s *cluster.Submission, opts cluster.Options) (string, error) {
	var text strings.Builder
	after := ""
	for number, step := range s.Steps {
		if s.Shards(number) == "" {
			continue
		}
		script, err := s.Script(number)
		if opts.DryRun {
			words := []string{"sbatch"}
			for _, option := range s.SbatchOptions(number, opts, after) {
				words = append(words, cluster.Quote(option))
			}
			fmt.Fprintf(&text, "# %q\n# %s\n%s\n", step.Title, strings.ReplaceAll(strings.Join(words, " "), "\n", "\n# "), script)
			after = "PREVIOUS"
		} else {
			script, err = s.Command(number, "SHARD")
			fmt.Fprintf(&text, "# %s and %d MiB", step.Processors(), step.Memory>>20)
			if number != s.Last().Step {
				fmt.Fprintf(&text, ", for each SHARD in %s", s.Shards(number))
			}
			fmt.Fprintf(&text, "\n%s\n", script)
		}
		if err != nil {
			return "", err
		}
	}
	return text.String(), nil
}
