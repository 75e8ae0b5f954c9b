package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/batch"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/workflows"
)

func (a *app) validateCommand() *cli.Command {
	return &cli.Command{
		Name: "validate", ArgsUsage: "WORKFLOW",
		Usage:  "report every error in a workflow and its inputs' headers",
		Flags:  workflowFlags(),
		Action: a.validate,
	}
}

func (a *app) validate(c *cli.Context) error {
	w, opts, err := a.load(c)
	if errors.As(err, new(workflows.Errors)) {
		// Go on to the data, for the faults that only it can show.
		warnings, err := workflows.Validate(c.Context, c.Args().First(), a.registry, opts.Set, job.KeepScans(volume.ReadOptions{Memory: looseIndexBytes}))
		for _, warning := range warnings {
			a.console.log.Warn(warning)
		}
		return err
	} else if err != nil {
		return err
	}
	b, err := batch.New(w, opts)
	if err != nil {
		return err
	}
	stages, err := b.Validate(c.Context)
	if err != nil {
		return err
	}
	result := map[string]any{"valid": true, "stages": stages, "outputs": w.Outputs()}
	return a.confirm(c, result, func() string { return w.Path + " is valid.\n" })
}
