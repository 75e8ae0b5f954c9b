package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/cluster"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/home"
)

func (a *app) statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", ArgsUsage: "WORKFLOW",
		Usage:  "show how far a run has come, and why a task waits or failed",
		Flags:  workflowFlags(),
		Action: a.status,
	}
}

func (a *app) status(c *cli.Context) error {
	w, opts, err := a.load(c)
	if err != nil {
		return err
	}
	s, err := cluster.Load(cluster.Dir(w.Outputs(), c.String("scratch")))
	if err == nil {
		status, err := s.Status(c.Context)
		if err != nil {
			return err
		}
		return a.print(c, status, status.String)
	} else if !errors.Is(err, cluster.ErrNoSubmission) {
		return err
	}

	homes, err := home.NewLayout(opts.Provenance, opts.Scratch, w.Outputs())
	if err != nil {
		return exit.Usagef("--provenance: %w", err)
	}
	var states []home.State
	var text strings.Builder
	for _, output := range w.Outputs() {
		state := homes.Of(output).State(opts.Running)
		states = append(states, state)
		switch {
		case state.Holder != "":
			fmt.Fprintf(&text, "%s: %.0f%% done, held by %s\n", output, 100*state.Done, state.Holder)
		case state.Unfinished:
			fmt.Fprintf(&text, "%s: stopped at %.0f%%; run the workflow again to continue\n", output, 100*state.Done)
		case state.Published:
			fmt.Fprintf(&text, "%s: written\n", output)
		default:
			fmt.Fprintf(&text, "%s: not written\n", output)
		}
	}
	unfinished := slices.ContainsFunc(states, func(s home.State) bool { return s.Unfinished })
	if !unfinished && slices.ContainsFunc(w.Outputs(), func(output string) bool { return homes.Of(output).HoldsWork() }) {
		unfinished = true
		text.WriteString("A run stopped in an earlier pass, and its work is kept; run the workflow again to continue.\n")
	}
	return a.print(c, map[string]any{"outputs": states, "unfinished": unfinished}, text.String)
}

func (a *app) cancelCommand() *cli.Command {
	return &cli.Command{
		Name: "cancel", ArgsUsage: "WORKFLOW",
		Usage:  "stop a workflow's Slurm jobs, keeping what they have done",
		Flags:  workflowFlags(),
		Action: a.cancel,
	}
}

func (a *app) cancel(c *cli.Context) error {
	w, _, err := a.load(c)
	if err != nil {
		return err
	}
	s, err := cluster.Load(cluster.Dir(w.Outputs(), c.String("scratch")))
	if errors.Is(err, cluster.ErrNoSubmission) {
		return exit.Usagef("%s has not been submitted; if it was, give the same --set", w.Path)
	} else if err != nil {
		return err
	}
	if s.Manual {
		return exit.Usagef("%s was submitted with --manual; stop its tasks with the scheduler that runs them", w.Path)
	}
	jobs, err := s.Cancel(c.Context)
	if err != nil {
		return err
	}
	return a.confirm(c, map[string]any{"cancelled": append([]string{}, jobs...)}, func() string {
		if len(jobs) == 0 {
			return "No job is running.\n"
		}
		return "Cancelled jobs " + strings.Join(jobs, ", ") + ". Submit again to do what is missing.\n"
	})
}
