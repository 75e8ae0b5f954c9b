package files

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/seispipe/pipe/stages"
)

func program() stages.Operator {
	const year = 365 * 24 * 60 * 60
	return stages.Operator{
		Name:    "exec",
		Family:  family,
		Summary: "Run your own program on each chunk",
		Doc: "The command runs with no shell and two more arguments: a float32 .npy file to read, and a .npy file " +
			"of the same shape and any real type to write. The chunk includes its halo, which is clipped at the " +
			"faces of the volume and never padded. Geometry is in the environment. The result is independent of " +
			"the chunks if the program is deterministic and looks no further than `halo`.",
		Needs: "what `halo` says",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "command", Kind: stages.Text, Count: stages.Any, Required: true, Doc: "the program and its arguments"},
			{Name: "halo", Kind: stages.Offset, Count: 3, Range: stages.AtLeast(0), Choices: []string{"trace", "volume"}, Doc: "the input that a sample needs on each side; none, with a warning, if not given"},
			{Name: "timeout", Kind: stages.Duration, Range: stages.Between(0, year), Doc: "the longest that one chunk may take; 0 sets no limit"},
			{Name: "files", Kind: stages.Path, Access: stages.Reads, Count: stages.Any, Doc: "files whose change forces a rerun"},
		},
		Load:  func(a *stages.Args) (any, error) { return nil, findFiles(a) },
		Build: buildProgram,
	}
}

func buildProgram(s *stages.Stage, a *stages.Args) error {
	s.Program = &stages.Program{
		Command:   a.Texts("command"),
		Footprint: stages.Footprint{Halo: a.Triple("halo"), Trace: a.Text("halo") == "trace", Volume: a.Text("halo") == "volume"},
		Timeout:   time.Duration(a.Float("timeout") * float64(time.Second)),
		Files:     a.Texts("files"),
	}
	if !a.Has("halo") {
		s.Warnings = append(s.Warnings, "has no halo, so a program that looks at neighbouring samples will show "+
			"the edges of the chunks; give `halo`, even if it is 0")
	}
	return nil
}

// findFiles reports the program and those of its files that are not on this machine.
func findFiles(a *stages.Args) error {
	errs := []error{findProgram(a, a.Text("command"))}
	for _, file := range a.Texts("files") {
		if _, err := os.Stat(file); err != nil {
			errs = append(errs, a.Errorf("files", "%s: %w", file, errors.Unwrap(err)))
		}
	}
	return errors.Join(errs...)
}

func findProgram(a *stages.Args, name string) error {
	_, err := exec.LookPath(name)
	if err == nil {
		return nil
	}
	if words := strings.Fields(name); len(words) > 1 && !strings.ContainsRune(words[0], '/') {
		return a.Errorf("command", "there is no shell to split %q; write [%s]", name, strings.Join(words, ", "))
	}
	if _, statErr := os.Stat(name); statErr == nil && !strings.ContainsRune(name, '/') {
		return a.Errorf("command", "%q is not on the PATH; write ./%[1]s for the file in the current directory", name)
	}
	return a.Errorf("command", "cannot run %q: %w", name, errors.Unwrap(err))
}
