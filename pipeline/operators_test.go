package pipeline_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
)

// arguments returns parameters for the operators that cannot run on their defaults,
// or would do nothing on them.
func arguments() map[string]string {
	return map[string]string{
		"extract":  "{top: 41ms, below: 50ms, statistic: max}",
		"flatten":  "{horizon: 41ms, datum: 80ms}",
		"stratal":  "{top: 41ms, base: 150ms}",
		"shift":    "5ms",
		"nrms":     "survey",
		"align":    "{to: survey, traces: 3, max: 2}",
		"to_depth": "{velocity: 2500m/s, interval: 7m, last: 2000m}",

		"fk_filter": "{reject: [4, 10], size: 7}",
		"footprint": "{period: [2, 3], cycles: 2}",
		"fx_decon":  "{size: [8, 8, 32]}",

		"exec":    fmt.Sprintf("{command: [%q, program, smooth], halo: 1}", command().Path),
		"expr":    "'sqrt(abs(x)) * time + inline - crossline'",
		"headers": "{cdp: inline * 1000 + crossline}",
		"mute":    "{like: survey}",
		"combine": "{by: value_at_max, with: survey, values: [1, 2]}",
		"crop":    "{inline: [3, 1000], crossline: [2, 1000], time: [20ms, 9000ms]}",
		"clip":    "{low: -0.5, high: 0.5}",
		"scale":   "{gain: 3, bias: 1}",
		"horizon": "{path: top.dat, columns: [inline, crossline, z], fill: all}",
		"stats":   "report.json",
		"qc":      "report.png",
		"rgb":     "{path: report.png, red: survey, green: survey, blue: survey}",

		"whiten":             "{band: [10, 60], window: 100ms}",
		"q_compensate":       "80",
		"convolve":           "{ricker: 25Hz}",
		"match":              "survey",
		"coloured_inversion": "{band: [10, 60], slope: -0.7}",
		"migrate":            "{velocity: 2500m/s, aperture: 100m}",

		"velocities":     "picks.txt",
		"regrid":         "survey",
		"merge":          "{with: survey, overlap: feather, width: 2}",
		"arbitrary_line": "{points: [[500020, 6000010], [500300, 5999900], [500390, 5999990]], spacing: 0.2m}",
	}
}

// enterArgumentFolder moves to a fresh folder with the files that the arguments name.
func enterArgumentFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("picks.txt", []byte("1 1 0 1500\n1 1 300 2400\n1 9 100 1800\n6 2 0 1600\n6 8 200 2900\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("top.dat", []byte("2 3 100\n4 20 140\n3 9 110\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

// volumeOperators returns the registered operators that can follow a read of a volume in time.
// That leaves out to_time, which is to_depth but for its input.
func volumeOperators() []stages.Operator {
	return slices.DeleteFunc(builtin.Registry().Operators, func(op stages.Operator) bool {
		return op.Source || op.Takes == stages.Gathers || op.Name == "write" || op.Name == "to_time"
	})
}

// sameBits runs a workflow in several ways, of which the first has one chunk.
func sameBits(t *testing.T, path, output string, ways ...pipeline.Options) {
	var want []byte
	for _, opts := range ways {
		opts.Force = true
		must[*pipeline.Result](t)(pipe.Run(t.Context(), path, opts))
		if got := contents(t, output); want == nil {
			want = got
		} else if !bytes.Equal(got, want) {
			t.Errorf("chunks of %s give other bits than one chunk", opts.Chunking)
		}
	}
}
