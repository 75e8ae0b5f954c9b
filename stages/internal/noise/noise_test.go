package noise

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

type args = map[string]any

func holes(i, j int) bool { return i+j < 2 || (3*i+j)%11 == 7 }

// inside reports whether a trace lies within the faces and is present.
func inside(c stagetest.Cube, i, j int) bool {
	return i >= 0 && i < c.Shape[0] && j >= 0 && j < c.Shape[1] && c.Has(i, j)
}

func ricker(samples float64) float64 {
	a := samples * samples / 9
	return (1 - 2*a) * math.Exp(-a)
}

// decibels returns the ratio of truth to the error of got.
func decibels(got, truth []float32) float64 {
	var signal, noise float64
	for n, v := range truth {
		signal, noise = signal+math.Pow(float64(v), 2), noise+math.Pow(float64(got[n]-v), 2)
	}
	return 10 * math.Log10(signal/noise)
}

func turn(t float64) complex128 { return cmplx.Rect(1, 2*math.Pi*t) }

func poison(n int) []float32 { return slices.Repeat([]float32{float32(math.NaN())}, n) }

func TestWhatMakesNoSenseIsRefused(t *testing.T) {
	cube, line := volume.Numbered(volume.Shape{20, 30, 100}), volume.Numbered(volume.Shape{1, 30, 100})
	depth := cube
	depth.Samples.Unit = volume.Metres
	for _, c := range []struct {
		op   string
		args args
		on   volume.Geometry
		want string
	}{
		{"fx_decon", args{"band": []any{10, 130}}, cube, "Nyquist"},
		{"fx_decon", args{"band": []any{60, 10}}, cube, "ris"},
		{"fx_decon", args{"band": []any{10, 60}}, depth, "needs time data"},
		{"fx_decon", args{"size": []any{15, 16, 64}}, cube, "even number"},
		{"fx_decon", args{"size": 8, "reach": 4}, cube, "twice the reach"},
		{"fx_decon", args{"size": []any{16, 16, "8ms"}}, cube, "at least 8 samples"},
		{"fx_decon", nil, volume.Numbered(volume.Shape{1, 8, 100}), "needs 9 traces"},
		{"fk_filter", args{"reject": []any{10, 4}}, cube, "backwards"},
		{"fk_filter", args{"reject": []any{4, 4}}, cube, "must differ"},
		{"fk_filter", args{"reject": []any{4, 8}, "size": 64}, cube, "odd"},
		{"fk_filter", args{"reject": []any{800, 1500}}, cube, "not speeds"},
		{"fk_filter", args{"reject": []any{"4ms", "8ms"}}, depth, "in depth"},
		{"fk_filter", args{"reject": []any{4, 8}}, volume.Numbered(volume.Shape{9, 2, 100}), "at least 3 traces"},
		{"footprint", args{"period": []any{0, 0}}, cube, "at least 2 traces apart"},
		{"footprint", args{"period": []any{6, 4}}, line, "give 0"},
		{"footprint", args{"period": []any{0, 16}}, cube, "at least 32"},
	} {
		_, err := stages.Registry{Operators: Operators()}.Build(stages.Spec{Operator: c.op, Args: c.args}, c.on)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: got %v, want %q", c.op, c.args, err, c.want)
		}
	}
}
