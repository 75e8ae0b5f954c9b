package pipeline_test

import (
	"bytes"
	"testing"
)

// Each case brings two surveys to one grid and subtracts them. That must give what
// it does when each is first written to a file of its own.
func TestSurveysBroughtToOneGridCombine(t *testing.T) {
	for name, c := range map[string]struct{ a, b []string }{
		"cropped":   {[]string{synthetic(40, 40, 50), "crop: {inline: [1, 30], crossline: [1, 30]}"}, []string{synthetic(30, 30, 50)}},
		"in time":   {[]string{synthetic(9, 9, 50)}, []string{synthetic(9, 9, 80), "crop: {time: [0, 196]}"}},
		"decimated": {[]string{synthetic(19, 19, 50), "decimate: {}"}, []string{"read: coarse.sgy"}},
		"resampled": {[]string{synthetic(9, 9, 100), "resample: {}"}, []string{synthetic(12, 9, 100), "decimate: {step: [1, 1, 2]}", "crop: {inline: [1, 9]}"}},
		"2D lines":  {[]string{synthetic(1, 60, 50), "decimate: {step: [2, 1, 1]}", "crop: {crossline: [1, 40]}"}, []string{synthetic(1, 40, 50)}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			run := func(stages ...string) { measured(t, workflow(t, stages...), "--memory", "256MiB") }
			run(synthetic(20, 20, 50), "decimate: {}", "write: coarse.sgy")
			run(append(c.a, "write: a.npy")...)
			run(append(c.b, "write: b.npy")...)
			run("read: a.npy, as: a", "read: b.npy", "expr: a - 2 * x", "write: apart.npy")
			c.a[len(c.a)-1] += ", as: a"
			run(append(append(c.a, c.b...), "expr: a - 2 * x", "write: together.npy")...)
			if !bytes.Equal(contents(t, "apart.npy"), contents(t, "together.npy")) {
				t.Error("the outputs differ")
			}
		})
	}
}
