package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
)

func (a *app) viewCommand() *cli.Command {
	output := &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the picture to `FILE.png`",
		DefaultText: "the volume's name with .png, in the current folder"}
	return &cli.Command{
		Name: "view", ArgsUsage: "FILE",
		Usage: "draw three slices of a volume, its spectrum and its histogram",
		Flags: slices.Concat([]cli.Flag{output}, a.operatorFlags("qc"), a.operatorFlags("read"),
			[]cli.Flag{memoryFlag(), workersFlag()}, outputFlags()),
		Action: a.view,
	}
}

func (a *app) view(c *cli.Context) error {
	path, err := argument(c)
	if err != nil {
		return err
	}
	opts, err := a.options(c)
	if err != nil {
		return err
	}
	opts.Log = slog.New(viewLog{opts.Log.Handler()})
	output := cmp.Or(c.String("output"), stem(path)+".png")
	if !strings.EqualFold(filepath.Ext(output), ".png") {
		return exit.Usagef("the picture is a PNG, so %q must end in .png", output)
	}
	if err := checkSideFile("--output", output, []string{path}); err != nil {
		return err
	}
	style := a.operatorArgs(c, "qc", output)
	style["title"] = cmp.Or(c.String("title"), filepath.Base(path))
	if limits := c.String("limits"); limits != "" {
		style["limits"] = strings.Fields(strings.ReplaceAll(strings.Trim(limits, "[]"), ",", " "))
	}

	// Drawn elsewhere, the picture leaves its provenance behind.
	dir, err := os.MkdirTemp("", "pipe-view-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	drawn := filepath.Join(dir, "view.png")
	if err := a.draw(c, opts, a.operatorArgs(c, "read", path), style, drawn); err != nil {
		return err
	}
	picture, err := os.ReadFile(drawn)
	if err == nil {
		err = save(output, func(w io.Writer) error { _, err := w.Write(picture); return err })
	}
	if err != nil {
		return err
	}
	return a.confirmWritten(c, output, "")
}

// draw runs read and then qc with these arguments, to make a picture at path.
func (a *app) draw(c *cli.Context, opts job.Options, read, style map[string]any, path string) error {
	style = maps.Clone(style)
	style["path"] = path
	err := a.runChain(c, opts, stages.Spec{Operator: "read", Args: read}, stages.Spec{Operator: "qc", Args: style})
	if fit, ok := errors.AsType[*planner.FitError](err); ok {
		fit.What = "drawing the picture"
	}
	return err
}

// A viewLog passes on warnings, without their places in a workflow that the user
// never saw. Notices are about resuming, which a view cannot do.
type viewLog struct{ slog.Handler }

// Handle implements [slog.Handler].
func (l viewLog) Handle(ctx context.Context, r slog.Record) error {
	if r.Level < slog.LevelWarn {
		return nil
	}
	if strings.HasPrefix(r.Message, "pipe view:") {
		_, r.Message, _ = strings.Cut(r.Message, ": ")
	}
	return l.Handler.Handle(ctx, r)
}

// stem returns the name of a file or a store without its extension.
func stem(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}
