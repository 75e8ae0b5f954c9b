package workflows_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

func TestStagesAfterAMissingInputAreChecked(t *testing.T) {
	t.Chdir(t.TempDir())
	cases := map[string]string{
		"butterworth: {low: 80Hz, high: 8Hz}":           "must be below high",
		"crop: {inline: [9, 1]}":                        "runs backwards",
		"crop: {depth: [9m, 1m]}":                       "runs backwards",
		"crop: {time: [2s, 900ms]}":                     "write [900ms, 2s]",
		"crop: {time: [1, 9], depth: [1, 9]}":           "only one",
		"semblance: {size: [27, 3, 40ms]}":              "27 traces across",
		"gaussian: [9000, 1, 8ms]":                      "the limit is",
		"glcm: {offset: [9, 0, 0], size: [3, 3, 20ms]}": "no pair 9 apart",
		"expr: time + depth":                            "only one",
		"median: 23":                                    "at most 10000",
		"clip: {low: 1, high: 0}":                       "more than high",
		"ormsby: [9, 8, 7, 6]":                          "must rise",
		"exec: [no-such-program]":                       "cannot run",
		"qc: a.jpg":                                     "must end in .png",
		"headers: {ns: 1}":                              "cannot be set",
		"write: {path: b.npy, compression: zstd}":       "compression",
		"glcm: {limits: [1, 0]}":                        "must be less than high",

		// These are sound on some survey.
		"butterworth: {high: 5000Hz}":                   "",
		"crop: {inline: [5000, 6000]}":                  "",
		"crop: {depth: [4000, 5000]}":                   "",
		"gaussian: [1, 1, 20m]":                         "",
		"gaussian: [1, 1, 9000us]":                      "",
		"glcm: {size: [3, 3, 0.1s], offset: [0, 0, 2]}": "",
		"crop: {time: [900ms, 2s]}":                     "",
		"crop: {depth: [100, 50m]}":                     "",
		"gst3d: bearing":                                "",
		"semblance: {size: [3, 3, 400ms]}":              "",
		"qc: {path: a.png, inline: 5000, time: 9s}":     "",
	}
	for _, op := range builtin.Registry().Operators {
		if !op.Source && op.ParamFor == nil && (len(op.Params) == 0 || op.Params[0].Default != nil) {
			cases[op.Name] = ""
		}
	}
	for stage, want := range cases {
		must(t, os.WriteFile("w.yaml", []byte("stages:\n- read: missing.sgy\n- "+stage+"\n- write: out.npy\n"), 0o644))
		_, err := workflows.Validate(t.Context(), "w.yaml", builtin.Registry(), nil, volume.ReadOptions{})
		faults, _ := errors.AsType[workflows.Errors](err)
		if want == "" && len(faults) != 1 || want != "" && (len(faults) != 2 || !strings.Contains(faults[1].Err.Error(), want)) {
			t.Errorf("%s: got %v\nwant the missing file and then %q", stage, err, want)
		}
	}
}

func TestAStageThatDoesNotRunNeedMakeNoSense(t *testing.T) {
	text := `
params: {low: 0}
stages:
  - {synthetic: {}, as: raw}
  - butterworth: {low: $low, high: 0}
  - {write: filtered.npy, when: low > 0}
  - {write: raw.npy, from: raw}
`
	_, err := workflows.Parse("w.yaml", []byte(text), builtin.Registry(), nil)
	must(t, err)
}

// Commands such as status read a workflow where its program is not installed.
func TestAProgramIsLookedForOnlyOnOpening(t *testing.T) {
	w, err := workflows.Parse("w.yaml", []byte("stages: [synthetic, exec: [no-such-program], write: o.npy]"), builtin.Registry(), nil)
	must(t, err)
	if _, err := w.Open(t.Context(), volume.ReadOptions{}); err == nil || !strings.Contains(err.Error(), "cannot run") {
		t.Errorf("got %v, want the program to be missed", err)
	}
}

// everyOperator returns a workflow that uses each built-in operator once. The
// one named faulty is given a parameter that it does not have.
func everyOperator(faulty string) []byte {
	args := map[string]string{
		"read": "path: a.vol", "write": "path: out.npy", "exec": "command: [sh]", "stats": "path: s.json",
		"horizon": "path: top.dat, columns: [inline, crossline, z]",
		"qc":      "path: q.png", "mute": "like: raw", "expr": "expression: x + 1", "resample": "down: 1", "decimate": "step: 1",
		"synthetic": "shape: [10, 20, 100]", "headers": "cdp: 1", "rgb": "path: b.png, red: raw, green: raw, blue: raw",

		"whiten": "band: [10, 60]", "q_compensate": "q: 80", "convolve": "ricker: 25", "match": "to: raw",
		"velocities":         "path: top.dat, columns: [skip, time, velocity]",
		"coloured_inversion": "band: [10, 60], slope: -0.7",

		"regrid": "like: raw", "merge": "with: raw", "arbitrary_line": "points: [[500020, 6000010], [500100, 5999990]]",
		"extract": "top: 40", "flatten": "horizon: 40", "stratal": "top: 40, base: 80", "shift": "by: 4", "nrms": "to: raw", "align": "to: raw",
		"to_depth": "velocity: 2000, interval: 4, last: 396", "to_time": "velocity: 2000, interval: 4, last: 396",
		"migrate": "velocity: 2000", "fk_filter": "reject: [4, 10]", "footprint": "period: [2, 3]",
	}
	args[faulty] = "no_such_parameter: 1"
	stage := func(name string) string { return fmt.Sprintf("- %s: {%s}\n", name, args[name]) }
	text := "stages:\n" + stage("read") + "- write: copy.npy\n" + stage("synthetic") + "  as: raw\n"
	for _, op := range builtin.Registry().Operators {
		if op.Source || op.Takes == stages.Gathers {
			continue
		}
		from := cmp.Or(map[string]string{"to_time": "of_to_depth"}[op.Name], "raw")
		text += stage(op.Name) + fmt.Sprintf("  from: %s\n  as: of_%s\n- write: %[2]s.npy\n", from, op.Name)
	}
	return []byte(text)
}

func TestEachBuiltInIsBuiltOnceAndOnItsRealInput(t *testing.T) {
	t.Chdir(surveyFolder(t))
	must(t, os.WriteFile("top.dat", []byte("1 1 100"), 0o644))
	builds := map[string]int{}
	r := builtin.Registry()
	r.Formats = append(r.Formats, registry().Formats...)
	for n, op := range r.Operators {
		r.Operators[n].Build = func(s *stages.Stage, a *stages.Args) error {
			if builds[op.Name]++; !op.Source && op.Name != "write" && s.Geometry.Shape() != (volume.Shape{10, 20, 100}) {
				t.Errorf("%s is built on a survey of %v", op.Name, s.Geometry.Shape())
			}
			return op.Build(s, a)
		}
	}
	must(t, os.WriteFile("w.yaml", everyOperator(""), 0o644))
	w, err := workflows.Load("w.yaml", r, nil)
	must(t, err)
	if len(builds) > 0 {
		t.Errorf("Load builds %v", builds)
	}
	graph, err := w.Open(t.Context(), volume.ReadOptions{})
	must(t, err)
	must(t, graph.Close())
	builds["write"] -= strings.Count(string(everyOperator("")), "- write: ") - 1 // each result has its own
	for _, op := range r.Operators {
		if builds[op.Name] != 1 && op.Takes != stages.Gathers {
			t.Errorf("%s is built %d times", op.Name, builds[op.Name])
		}
	}

	for _, op := range r.Operators {
		if op.Takes == stages.Gathers || op.Name == "write" {
			continue
		}
		clear(builds)
		must(t, os.WriteFile("w.yaml", everyOperator(op.Name), 0o644))
		_, err := workflows.Validate(t.Context(), "w.yaml", r, nil, volume.ReadOptions{})
		if err == nil || builds[op.Name] > 0 {
			t.Errorf("a faulty %s is built %d times, and gives %v", op.Name, builds[op.Name], err)
		}
	}
}
