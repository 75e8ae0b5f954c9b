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
	"unicode"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
)

func (a *app) viewCommand() *cli.Command {
	output := &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the picture to `FILE.png`",
		DefaultText: "the file's name with .png, in the current folder"}
	return &cli.Command{
		Name: "view", ArgsUsage: "FILE",
		Usage: "draw a volume, gathers or a horizon",
		Flags: slices.Concat([]cli.Flag{output}, a.operatorFlags("qc"), a.companionFlags(), a.operatorFlags("read"), a.horizonFlags(),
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
	style := a.operatorArgs(c, "qc", output)
	style["title"] = cmp.Or(c.String("title"), filepath.Base(path))
	if limits := c.String("limits"); limits != "" {
		style["limits"] = listOf(limits)
	}
	chain, files := a.viewed(c, path, style)
	if err := checkSideFile("--output", output, files); err != nil {
		return err
	}

	// Drawn elsewhere, the picture leaves its provenance behind.
	dir, err := os.MkdirTemp("", "pipe-view-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	drawn := filepath.Join(dir, "view.png")
	if err := a.draw(c, opts, style, drawn, chain...); err != nil {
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

// companionFlags name the files that stand for the results in qc's parameters.
func (a *app) companionFlags() []cli.Flag {
	return a.unclaimed(
		&cli.StringSliceFlag{Name: "horizon", KeepSpace: true, Usage: "draw the horizon in `FILE` on the sections; may be repeated"},
		&cli.StringFlag{Name: "compare", Usage: "show the volume or gathers in `FILE` beside these, with their difference"},
		&cli.StringFlag{Name: "velocity", Usage: "draw the volume of velocities in `FILE` on the panels of a scan"},
	)
}

// viewed returns the stages that read a file and its companions, and all their paths.
// It adds the names of the companions to style.
func (a *app) viewed(c *cli.Context, path string, style map[string]any) (chain []stage, files []string) {
	source := a.sourceOf(c, path)
	chain, files = []stage{{source.Operator: source.Args}}, []string{path}
	names := []string{drawnName}
	add := func(file string, s stage) string {
		name := resultName(file, names)
		s["as"], names, chain, files = name, append(names, name), append(chain, s), append(files, file)
		return name
	}
	for _, flag := range a.companionFlags() {
		switch name := flag.Names()[0]; {
		case !c.IsSet(name):
		case name == "horizon":
			var horizons []string
			for _, file := range c.StringSlice(name) {
				args := a.horizonArgs(c)
				maps.DeleteFunc(source.Args, func(key string, _ any) bool { return args[key] != nil })
				args["path"] = file
				horizons = append(horizons, add(file, stage{"horizon": args, "from": drawnName}))
			}
			style["horizons"] = horizons
		default:
			style[name] = add(c.String(name), stage{"read": a.operatorArgs(c, "read", c.String(name))})
		}
	}
	return chain, files
}

// drawnName is that of the result that a picture is of.
const drawnName = "drawn"

// resultName returns a name like a file's that a workflow can give to a result.
func resultName(file string, taken []string) string {
	name := strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, stem(file))
	// With a capital, it is none of the words that expressions keep for themselves.
	if name == "" || !unicode.IsLetter(rune(name[0])) {
		name = "File_" + name
	}
	for name = strings.ToUpper(name[:1]) + name[1:]; slices.Contains(taken, name); {
		name += "_"
	}
	return name
}

// draw runs some stages and then qc with these arguments, to make a picture at path
// of the first one's result.
func (a *app) draw(c *cli.Context, opts job.Options, style map[string]any, path string, chain ...stage) error {
	style = maps.Clone(style)
	style["path"] = path
	chain[0]["as"] = drawnName
	err := a.runChain(c, opts, append(chain, stage{"qc": style, "from": drawnName})...)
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
