package workflows_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// open loads and opens a workflow with further operators.
func open(t *testing.T, text string, memory int64, operators ...stages.Operator) (*workflows.Graph, error) {
	t.Helper()
	r := registry()
	r.Operators = append(r.Operators, operators...)
	w, err := workflows.Parse("w.yaml", []byte(text), r, nil)
	if err != nil {
		return nil, err
	}
	return w.Open(t.Context(), volume.ReadOptions{Memory: memory})
}

func TestANodeListsTheFilesThatItReads(t *testing.T) {
	t.Chdir(surveyFolder(t))
	for _, name := range []string{"one.txt", "two.txt", "usual.txt", "report.txt"} {
		must(t, os.WriteFile(name, nil, 0o644))
	}
	undeclared := stages.Operator{Name: "undeclared", Params: []stages.Param{
		{Name: "wells", Kind: stages.Path, Count: stages.Any},
		{Name: "table", Kind: stages.Path, Default: "usual.txt"},
		{Name: "folder", Kind: stages.Path, Default: "."},
		{Name: "report", Kind: stages.Path},
	}, Build: func(s *stages.Stage, a *stages.Args) error {
		if a.Has("report") {
			s.Report = &stages.Report{Path: a.Text("report")}
		}
		s.Add(stages.Step{}, stages.Input)
		return nil
	}}
	for stage, want := range map[string][]string{
		"envelope":                           nil,
		"stats: report.txt":                  nil,
		"write: b.vol":                       nil,
		"undeclared":                         {"usual.txt"},
		"undeclared: {report: report.txt}":   {"usual.txt"},
		"undeclared: {table: missing.txt}":   nil,
		"undeclared: {table: store.old}":     nil,
		"undeclared: [one.txt, two.txt]":     {"one.txt", "two.txt", "usual.txt"},
		"exec: [sh, one.txt, -x, store.old]": {"one.txt"},
		"exec: {command: [sh, one.txt], files: [one.txt, store.old]}": {"one.txt", "store.old"},
	} {
		graph, err := open(t, "stages:\n- read: a.vol\n- "+stage+"\n- write: o.vol", 0, undeclared)
		must(t, err)
		if got := graph.Nodes[1].Files; !slices.Equal(got, want) {
			t.Errorf("%s reads %q, want %q", stage, got, want)
		}
		if got := graph.Nodes[0].Files; !slices.Equal(got, []string{"a.vol"}) {
			t.Errorf("the source reads %q", got)
		}
	}
}

// wavelets returns an operator that loads files of up to 100 bytes, noting the
// text of each that it parses and of each that a build is given.
func wavelets(parsed, built *[]string) stages.Operator {
	loader := &stages.Loader[string]{Limit: 100, Parse: func(data []byte) (string, error) {
		if *parsed = append(*parsed, string(data)); string(data) == "bad" {
			return "", errors.New("line 1: not a number")
		}
		return string(data), nil
	}}
	return stages.Operator{
		Name: "convolve", Grid: stages.SameGrid,
		Params: []stages.Param{{Name: "wavelets", Kind: stages.Path, Count: stages.Any, Access: stages.Reads}},
		Load:   func(a *stages.Args) (any, error) { return loader.Load(a, "wavelets") },
		Build: func(s *stages.Stage, a *stages.Args) error {
			texts, _ := a.Loaded().([]string)
			*built = append(*built, texts...)
			s.Add(stages.Step{}, stages.Input)
			return nil
		},
	}
}

func TestAFileIsLoadedOnceUntilItChanges(t *testing.T) {
	t.Chdir(surveyFolder(t))
	var parsed, built []string
	op := wavelets(&parsed, &built)
	for _, text := range []string{"ricker", "", "minimum phase"} {
		if text != "" {
			must(t, os.WriteFile("w.txt", []byte(text), 0o644))
		}
		// Both stages name the file, and there is room for it only once.
		_, err := open(t, "stages: [read: a.vol, convolve: w.txt, convolve: w.txt, write: o.vol]", 13, op)
		must(t, err)
	}
	if want := []string{"ricker", "minimum phase"}; !slices.Equal(parsed, want) {
		t.Errorf("parsed %q, want %q", parsed, want)
	}
	if want := []string{"ricker", "ricker", "ricker", "ricker", "minimum phase", "minimum phase"}; !slices.Equal(built, want) {
		t.Errorf("built with %q, want %q", built, want)
	}
}

func TestFilesThatCannotBeLoadedAreRefused(t *testing.T) {
	t.Chdir(surveyFolder(t))
	for name, size := range map[string]int64{"huge.txt": 1 << 36, "one.txt": 60, "two.txt": 60} {
		must(t, os.WriteFile(name, nil, 0o644))
		must(t, os.Truncate(name, size))
	}
	must(t, os.WriteFile("bad.txt", []byte("bad"), 0o644))
	for files, c := range map[string]struct {
		want    string
		parses  int
		badData bool
	}{
		"huge.txt":           {"huge.txt: it has 68719476736 bytes, past the limit of 100", 0, true},
		"missing.txt":        {"missing.txt: no such file", 0, true},
		"store.old":          {"store.old: it is not a plain file", 0, true},
		"bad.txt":            {"bad.txt: line 1: not a number", 1, true},
		"[one.txt, two.txt]": {"with two.txt, the files that stages load come to 120 bytes, but the memory budget leaves them 100", 1, false},
	} {
		var parsed, built []string
		// The fault is found even though the stage's input cannot be opened.
		_, err := open(t, "stages:\n- read: cut.vol\n- convolve: "+files+"\n- write: o.vol", 100, wavelets(&parsed, &built))
		faults, _ := errors.AsType[workflows.Errors](err)
		if len(faults) != 2 || !strings.Contains(faults[1].Error(), "w.yaml:3:13: convolve: wavelets: "+c.want) {
			t.Fatalf("%s: got %v, want %q", files, err, c.want)
		}
		if _, badData := errors.AsType[*volume.DataError](faults[1]); len(parsed) != c.parses || badData != c.badData {
			t.Errorf("%s: parsed %d files, and bad data is %t", files, len(parsed), badData)
		}
	}
}

func TestAnUnforeseenOutputMayNotChangeAnInput(t *testing.T) {
	t.Chdir(surveyFolder(t))
	for _, access := range []stages.Access{0, stages.Reads, stages.WritesReport} {
		op := stages.Operator{Name: "report", Params: []stages.Param{{Name: "path", Kind: stages.Path, Access: access}},
			Build: func(s *stages.Stage, a *stages.Args) error {
				if s.Geometry.Inline.Count != 10 {
					return errors.New("suits only the real survey")
				}
				s.Report = &stages.Report{Path: a.Text("path") + ".vol"}
				return nil
			}}
		_, err := open(t, "stages: [read: a.vol, report: new, write: o.vol]", 0, op)
		must(t, err)
		_, err = open(t, "stages: [read: a.vol, report: a, write: o.vol]", 0, op)
		if err == nil || !strings.Contains(err.Error(), "the output a.vol is also the input a.vol") {
			t.Errorf("access %d: got %v, want the input to be protected", access, err)
		}
	}
}

func TestAnUndeclaredWriteIsAnOutput(t *testing.T) {
	t.Chdir(surveyFolder(t))
	r := registry()
	r.Operators = append(r.Operators, stages.Operator{Name: "archive", Params: []stages.Param{{Name: "to", Kind: stages.Path}},
		Build: func(s *stages.Stage, a *stages.Args) error {
			s.Write = &stages.Write{Path: a.Text("to"), Format: volume.Format{Folder: func(string) bool { return true }}}
			return nil
		}})
	w, err := workflows.Parse("w.yaml", []byte("stages: [read: a.vol, archive: store.old, stats: s.json]"), r, nil)
	must(t, err)
	if want := []string{"store.old", "s.json"}; !slices.Equal(w.Outputs(), want) {
		t.Errorf("the outputs are %q, want %q", w.Outputs(), want)
	}
	if _, err := workflows.Parse("w.yaml", []byte("stages: [read: a.vol, archive: a.vol]"), r, nil); err == nil || !strings.Contains(err.Error(), "is also the input") {
		t.Errorf("got %v, want the input to be protected", err)
	}
}
