package pipeline_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline"
)

// verticalScene has a wave, a dipping horizon, and an interval velocity of 1900 + 0.9 t.
func verticalScene() []string {
	return []string{
		synthetic(3, 4, 120), "as: seis, expr: '0 * x + cos(0.2 * time)'",
		"as: v, expr: '0 * x + 1900 + 0.9 * time'",
		"extract: {statistic: mean}", "as: top, expr: '0 * x + 200 + 1.25 * inline'",
	}
}

func TestVerticalStagesGiveKnownTruths(t *testing.T) {
	t.Chdir(t.TempDir())
	wave := func(ms float64) float64 { return math.Cos(0.2 * ms) }
	cases := []struct {
		name, stage string
		want        func(top, k float64) float64
	}{
		{"value", "from: seis, extract: top", func(top, _ float64) float64 { return wave(top) }},
		{"mean", "from: seis, extract: {top: top, below: 9ms, statistic: mean}", func(top, _ float64) float64 {
			return (math.Sin(0.2*(top+9)) - math.Sin(0.2*top)) / 1.8
		}},
		{"peak", "from: seis, extract: {top: top, below: 25ms, statistic: time_of_max}", func(_, _ float64) float64 { return 70 * math.Pi }},
		{"flat", "from: seis, flatten: top", func(top, k float64) float64 { return wave(4*k - 204 + top) }},
		{"slices", "from: seis, stratal: {top: top, base: 300ms, slices: 5}", func(top, k float64) float64 { return wave(top + (300-top)*k/4) }},
		{"late", "from: seis, as: late, shift: 5ms", func(_, k float64) float64 { return wave(4*k - 5) }},
		{"lag", "from: late, align: {to: seis, output: shift, max: 3}", func(_, _ float64) float64 { return 5 }},
		{"half", "from: seis, scale: {gain: 0.5}", func(_, k float64) float64 { return wave(4*k) / 2 }},
		{"nrms", "nrms: seis", func(_, _ float64) float64 { return 200.0 / 3 }},
		{"deep", "from: seis, to_depth: {velocity: v, interval: 3m, last: 450m}", func(_, k float64) float64 {
			return wave((math.Sqrt(1900*1900+3600*3*k) - 1900) / 0.9)
		}},
		{"back", "to_time: {velocity: v, interval: 4ms, last: 440ms}", func(_, k float64) float64 { return wave(4 * k) }},
		{"horizon", "from: top, to_depth: v", func(top, _ float64) float64 { return (1900 + 0.45*top) * top / 2000 }},
		{"feet", "from: top, to_depth: {velocity: 8000, unit: ft}", func(top, _ float64) float64 { return 4 * top }},
	}
	list := verticalScene()
	for _, c := range cases {
		list = append(list, c.stage, "write: "+c.name+".npy")
	}
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, list...), pipeline.Options{Workers: 1}))
	for _, c := range cases {
		got := floats(t, c.name+".npy")
		samples := len(got) / 12
		for n, v := range got {
			k, top := n%samples, 200+1.25*float64(n/samples/4+1)
			if samples > 100 && (k < 45 || k >= samples-45) {
				continue // the ends are read with fewer lobes
			}
			if want := c.want(top, float64(k)); !(math.Abs(float64(v)-want) < 0.005) {
				t.Errorf("%s: value %d is %g, want %g", c.name, n, v, want)
				break
			}
		}
	}
}

func TestBadVelocitiesAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, formula := range map[string]string{
		"inline 1, crossline 1, 100 ms, the velocity is 0 m/s": "where(time < 100, v, 0)",
		"probably km/s":       "v / 1000",
		"depth does not rise": "where(time < 100, v, 500)",
	} {
		list := slices.Concat(verticalScene(), []string{"from: v, as: bad, expr: '" + formula + "'", "from: top, to_depth: {velocity: bad, kind: average}", "write: a.npy"})
		if _, err := pipe.Run(t.Context(), workflow(t, list...), pipeline.Options{Workers: 1, Force: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSlipsWithAHorizonSayWhatToDo(t *testing.T) {
	t.Chdir(t.TempDir())
	for stage, want := range map[string]string{
		"flatten: top":                 "`from` names another",
		"from: seis, flatten: top.dat": "open that with `horizon`",
	} {
		path := workflow(t, append(verticalScene(), stage, "write: a.npy")...)
		if _, err := pipe.Plan(t.Context(), path, pipeline.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", stage, err, want)
		}
	}
}

func TestAMapCountsTheVoxelsThatItIsDrawnFrom(t *testing.T) {
	t.Chdir(t.TempDir())
	if r := measured(t, workflow(t, synthetic(4, 5, 53), "extract: {statistic: max}", "write: map.npy")); r.Voxels != 4*5*53 {
		t.Errorf("%d voxels, for a volume of 4x5x53", r.Voxels)
	}
}
