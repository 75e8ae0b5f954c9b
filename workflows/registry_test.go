package workflows_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
)

// registry holds the real read, write and exec, with operators and formats of
// the tests' own, as a user would add them.
func registry() stages.Registry {
	r := stages.Registry{Formats: []volume.Format{
		{Name: "Vol", Extensions: []string{".vol"}, Open: openFake, Create: func(context.Context, volume.Output) (volume.Sink, error) { return nil, os.ErrInvalid }},
		{Name: "Archive", Extensions: []string{".old"}, Open: openFake},
	}}
	for _, op := range builtin.Registry().Operators {
		if slices.Contains([]string{"read", "write", "exec"}, op.Name) {
			r.Operators = append(r.Operators, op)
		}
	}
	compute := func(s *stages.Stage, _ *stages.Args) error {
		s.Add(stages.Step{}, stages.Input)
		return nil
	}
	r.Operators = append(r.Operators,
		stages.Operator{Name: "envelope", Build: compute},
		stages.Operator{Name: "smooth", Build: compute, Params: []stages.Param{
			{Name: "size", Kind: stages.Window, Count: 3, Default: 3},
			{Name: "gain", Default: 1},
			{Name: "limit", Default: "inf"},
			{Name: "steer", Kind: stages.Bool, Default: false},
		}},
		stages.Operator{Name: "mute", Build: compute, Params: []stages.Param{{Name: "like", Kind: stages.Result, Required: true}}},
		stages.Operator{Name: "expr", Build: compute, Uses: namesIn, Params: []stages.Param{{Name: "formula", Kind: stages.Expression, Required: true}}},
		stages.Operator{Name: "band", Params: []stages.Param{{Name: "high", Kind: stages.Frequency, Default: 60}}, Build: func(s *stages.Stage, a *stages.Args) error {
			dt, _, err := a.Time()
			if err != nil {
				return err
			}
			if a.Float("high") >= 0.5/dt {
				return a.Errorf("high", "%gHz is above Nyquist, %gHz", a.Float("high"), 0.5/dt)
			}
			return compute(s, a)
		}},
		stages.Operator{Name: "flatten", Params: []stages.Param{{Name: "horizon", Kind: stages.Path}}, Build: func(s *stages.Stage, a *stages.Args) error {
			if n := s.Geometry.Inline.Count; n != 10 {
				return a.Errorf("horizon", "has 10 inlines, not %d", n)
			}
			return compute(s, a)
		}},
		stages.Operator{Name: "double", Build: func(s *stages.Stage, _ *stages.Args) error {
			s.Geometry.Samples.Count *= 2
			s.Geometry.Samples.Interval /= 2
			s.Add(stages.Step{Trace: true, Samples: s.Geometry.Samples.Count}, stages.Input)
			return nil
		}},
		stages.Operator{Name: "stats", Params: []stages.Param{{Name: "path", Kind: stages.Path, Required: true}}, Build: func(s *stages.Stage, a *stages.Args) error {
			s.Report = &stages.Report{Path: a.Text("path")}
			return nil
		}},
	)
	return r
}

func namesIn(a *stages.Args) (names []string, _ error) {
	for word := range strings.FieldsFuncSeq(a.Text("formula"), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if _, isParam := a.Param(word); !isParam && word != "x" && word != "time" {
			names = append(names, word)
		}
	}
	return names, nil
}

type fakeSource struct {
	volume.Source
	info volume.Info
}

func (s fakeSource) Info() volume.Info { return s.info }
func (s fakeSource) Close() error      { return nil }

// openFake opens a volume whose name says what it is like.
func openFake(_ context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
	info := volume.Info{Geometry: volume.Numbered(volume.Shape{10, 20, 100}), Resident: opts.Memory / 2}
	info.Geometry.Samples.Assumed = path == "bare.vol"
	switch path {
	case "small.vol":
		info.Geometry.Inline.Count = 5
	case "depth.vol":
		info.Geometry.Samples.Unit = volume.Metres
	case "odd.vol":
		info.Warnings = []string{"the coordinates make no grid"}
	case "cut.vol":
		return nil, volume.BadData(path, "the file is truncated")
	}
	return fakeSource{info: info}, nil
}

// surveyFolder returns a new folder that holds the fake volumes.
func surveyFolder(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	at := func(name string) string { return filepath.Join(folder, name) }
	must(t, os.Mkdir(at("store.old"), 0o755))
	for _, name := range []string{"a.vol", "b.vol", "small.vol", "depth.vol", "bare.vol", "odd.vol", "cut.vol", "relevé 1.VOL", "store.old/meta"} {
		must(t, os.WriteFile(at(name), nil, 0o644))
	}
	must(t, os.Symlink("a.vol", at("soft.vol")))
	must(t, os.Link(at("a.vol"), at("hard.vol")))
	must(t, os.Symlink(".", at("here")))
	return folder
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
