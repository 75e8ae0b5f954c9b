package files

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func program() stages.Operator {
	const year = 365 * 24 * 60 * 60
	const takes = stages.Volumes | stages.Maps | stages.Gathers
	return stages.Operator{
		Name:    "exec",
		Family:  family,
		Summary: "Run your own program on each chunk or patch",
		Doc: "The command runs with no shell and more arguments: a float32 .npy file to read for each input, and a .npy file " +
			"of the same shape and any real type to write for each output. A chunk includes its halo, which is clipped at the " +
			"faces of the volume and never padded. Geometry is in the environment. The result is independent of " +
			"the chunks if the program is deterministic, and either looks no further than `halo` or takes a `patch`.",
		Needs: "what `halo` or `patch` says",
		Takes: takes,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "command", Kind: stages.Text, Count: stages.Any, Required: true, Doc: "the program and its arguments"},
			{Name: "halo", Kind: stages.Offset, Count: 3, Range: stages.AtLeast(0), Choices: []string{"trace", "volume"}, Doc: "the input that a sample needs on each side; none, with a warning, if not given"},
			{Name: "timeout", Kind: stages.Duration, Range: stages.Between(0, year), Doc: "the longest that one chunk or patch may take; 0 sets no limit"},
			{Name: "files", Kind: stages.Path, Access: stages.Reads, Count: stages.Any, Doc: "files whose change forces a rerun"},
			{Name: "inputs", Kind: stages.Result, Count: stages.Any, Takes: takes, Doc: "earlier results that the program gets after the stage's own input"},
			{Name: "outputs", Kind: stages.Text, Count: stages.Any, Gives: true, Doc: "names for the results that it writes; the first is the stage's own"},
			{Name: "patch", Kind: stages.Offset, Count: 3, Range: stages.Between(0, volume.MaxLines), Doc: "the one shape that the program is given; 0 samples means whole traces"},
			{Name: "overlap", Kind: stages.Offset, Count: 3, Range: stages.Between(0, volume.MaxLines), Doc: "what neighbouring patches share and blend, up to half of one"},
			{Name: "persistent", Kind: stages.Bool, Doc: "whether it starts once for each worker, and takes requests on its standard input"},
			{Name: "threads", Kind: stages.Integer, Range: stages.Between(1, 4096), Doc: "the CPUs that each of its processes is given"},
			{Name: "gpus", Kind: stages.Integer, Range: stages.Between(0, 64), Doc: "the GPUs that each of its processes is given"},
			{Name: "gives", Kind: stages.Text, Choices: []string{"volume", "map"}, Doc: "what it writes, if that is not like its input"},
			{Name: "samples", Kind: stages.Integer, Range: stages.Between(1, volume.MaxSamples), Doc: "the length of the traces that it writes, if that is not the input's"},
			{Name: "sample_interval", Kind: stages.Text, Doc: "the step between their samples, with its unit, such as 2ms or 5m"},
			{Name: "first_sample", Kind: stages.Text, Doc: "the time or depth of their first sample, such as 100ms"},
		},
		Check: checkProgram,
		Load:  func(a *stages.Args) (any, error) { return nil, findFiles(a) },
		Build: buildProgram,
	}
}

func buildProgram(s *stages.Stage, a *stages.Args) (err error) {
	p := &stages.Program{
		Command: a.Texts("command"), Files: a.Texts("files"),
		Timeout: time.Duration(a.Float("timeout") * float64(time.Second)),
		Outputs: len(a.Texts("outputs")), Output: a.Output(),
		Persistent: a.Bool("persistent"), Threads: a.Int("threads"), GPUs: a.Int("gpus"),
	}
	if p.Outputs > 1 {
		p.Key = settings(a)
	}
	input := s.Geometry
	if input.Kind == volume.GatherKind && (a.Has("patch") || a.Across("halo") != [2]float64{}) {
		return errors.New("gets whole gathers, one at each position, so it has no patch and no halo across them; `stack` them first")
	}
	if s.Geometry, err = programResult(input, a); err != nil {
		return err
	}
	s.Drops = s.Geometry.Kind == volume.MapKind
	if a.Has("patch") {
		size, overlap, err := patchLattice(input, s.Geometry, a)
		s.AddPatchedProgram(p, size, overlap)
		return err
	}
	p.Footprint, s.Program = chunkFootprint(s, a), p
	if !a.Has("halo") && input.Kind != volume.GatherKind {
		s.Warnings = append(s.Warnings, "has no halo, so a program that looks at neighbouring samples will show "+
			"the edges of the chunks; give `halo`, even if it is 0")
	}
	return nil
}

// settings spells out every parameter of a stage.
func settings(a *stages.Args) string {
	var text strings.Builder
	for _, name := range a.Names() {
		fmt.Fprintf(&text, "exec %s %q %v %t; ", name, a.Texts(name), a.Floats(name), a.Bool(name))
	}
	return text.String()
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
