package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/cluster"
	"github.com/seispipe/pipe/pipeline/internal/home"
)

func (a *app) cleanCommand() *cli.Command {
	return &cli.Command{
		Name: "clean", ArgsUsage: "[WORKFLOW | FOLDER]",
		Usage:  "remove what unfinished runs of a workflow, or in a folder, left behind",
		Flags:  workflowFlags(),
		Action: a.clean,
	}
}

func (a *app) clean(c *cli.Context) error {
	opts, err := a.options(c)
	if err != nil {
		return err
	}
	var outputs []string
	place := cmp.Or(c.Args().First(), ".")
	if info, statErr := os.Stat(place); statErr == nil && info.IsDir() && c.NArg() <= 1 {
		outputs, err = home.In(place)
	} else if w, _, loadErr := a.load(c); loadErr != nil {
		err = loadErr
	} else {
		outputs = append(w.Outputs(), cluster.PartsOutput(w.Outputs()))
	}
	if err != nil {
		return err
	}
	removed, err := home.Layout{Scratch: opts.Scratch}.Clean(c.Context, outputs, opts.Running)
	if err != nil && len(removed) == 0 {
		return err
	}
	return cmp.Or(a.confirm(c, map[string]any{"removed": append([]string{}, removed...)}, func() string {
		if len(removed) == 0 {
			return "Nothing to remove.\n"
		}
		return "Removed " + strings.Join(removed, "\nRemoved ") + "\n"
	}), err)
}
