package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/home"
)

// shownDifferences is the most that are printed for one output, short of --json.
const shownDifferences = 20

// The statuses of a verdict.
const (
	intact    = "intact"
	damaged   = "damaged"
	unchecked = "unchecked"
)

// A verdict is what verify finds of one output.
type verdict struct {
	Path        string                `json:"path"`
	Status      string                `json:"status"`
	Reason      string                `json:"reason,omitempty"`
	Differences []checksum.Difference `json:"differences,omitempty"`
}

func (a *app) verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", ArgsUsage: "FILE...",
		Usage: "check outputs against the checksums in their provenance",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "provenance", Usage: "the `PATH` of the folder that run was given, or of the provenance of a single output", DefaultText: "the one beside it"},
		}, outputFlags()...),
		Action: a.verify,
	}
}

func (a *app) verify(c *cli.Context) error {
	if c.NArg() == 0 {
		return exit.Usagef("name the outputs to check; see `pipe verify --help`")
	}
	given := c.String("provenance")
	side := func(string) string { return given }
	if info, err := os.Stat(given); given == "" || err == nil && info.IsDir() {
		homes, err := home.NewLayout(given, "", c.Args().Slice())
		if err != nil {
			return exit.Usagef("--provenance: %w", err)
		}
		side = func(path string) string { return homes.Of(path).Provenance }
	} else if c.NArg() > 1 {
		return exit.Usagef("--provenance describes one output, and %d are named", c.NArg())
	}
	var verdicts []verdict
	failed := map[string][]string{}
	for _, path := range c.Args().Slice() {
		v := a.verifyOne(c, path, side(path))
		if c.Err() != nil {
			return c.Err()
		}
		verdicts, failed[v.Status] = append(verdicts, v), append(failed[v.Status], path)
	}
	err := a.print(c, map[string]any{"outputs": verdicts}, func() string {
		var text strings.Builder
		for _, v := range verdicts {
			if v.Status != intact || !c.Bool("quiet") {
				text.WriteString(v.String())
			}
		}
		return text.String()
	})
	if paths := failed[damaged]; paths != nil {
		return volume.BadData(strings.Join(paths, ", "), "not as pipe wrote it; copy it again, or run its workflow with --force")
	} else if paths := failed[unchecked]; paths != nil {
		return fmt.Errorf("%s could not be checked", strings.Join(paths, ", "))
	}
	return err
}

func (a *app) verifyOne(c *cli.Context, path, side string) verdict {
	fail := func(status, format string, args ...any) verdict {
		return verdict{Path: path, Status: status, Reason: fmt.Sprintf(format, args...)}
	}
	if _, err := s3.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fail(damaged, "there is no such file or folder")
	}
	p, err := home.ReadProvenance(side)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fail(unchecked, "there is no %s; copy it along with the output, or name it with --provenance", side)
	case err != nil:
		return fail(unchecked, "its provenance cannot be read: %v", err)
	case p.Checksum == nil:
		return fail(unchecked, "it was written by a pipe that kept no checksum; run its workflow again to get one")
	}
	if err := p.Checksum.Check(); err != nil {
		return fail(unchecked, "%s: %v", side, err)
	}
	total := p.Checksum.Bytes
	differences, err := p.Checksum.Compare(c.Context, path, func(done int64) { a.console.progress("verifying", min(done, total), total) })
	switch {
	case errors.Is(err, checksum.ErrKind):
		return fail(damaged, "%v", err)
	case err != nil:
		return fail(unchecked, "%v", err)
	case len(differences) > 0:
		return verdict{Path: path, Status: damaged, Differences: differences}
	}
	return verdict{Path: path, Status: intact}
}

func (v verdict) String() string {
	text := v.Path + ": " + v.Status
	if v.Reason != "" {
		text += ": " + v.Reason
	}
	for _, d := range v.Differences[:min(len(v.Differences), shownDifferences)] {
		text += "\n  " + d.String()
	}
	if more := len(v.Differences) - shownDifferences; more > 0 {
		text += fmt.Sprintf("\n  and %d more, which --json lists", more)
	}
	return text + "\n"
}
