package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

func spec(text string) stages.Spec {
	return stages.Spec{Operator: "expr", Args: map[string]any{parameter: text}, Params: map[string]any{
		"gain": 2.5, "on": true, "f": "0.015kHz", "top": "0.2s", "base": "30.48m", "mode": "abs", "gains": []any{3.0, "4Hz"},
	}}
}

// compile builds text as a workflow would, on inlines from 100 in steps of 2,
// crosslines from -1, and samples 2 apart from 10.
func compile(text string, shape volume.Shape, unit volume.Unit) (*stages.Stage, error) {
	registry := stages.Registry{Operators: Operators()}
	checked, names, err := registry.Check(spec(text))
	if err != nil {
		return nil, err
	}
	g := volume.Geometry{
		Inline:    volume.Lines{First: 100, Step: 2, Count: shape[0]},
		Crossline: volume.Lines{First: -1, Step: 1, Count: shape[1]},
		Samples:   volume.Samples{First: 10, Interval: 2, Count: shape[2], Unit: unit, Assumed: true},
	}
	return registry.Build(checked, slices.Repeat([]volume.Geometry{g}, 1+len(names))...)
}

// A point is what the names of an expression stand for at one sample.
type point struct{ x, y, inline, crossline, time float64 }

type formulaOf = func(p point) float64

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// check holds text to want. Every result that it names is y.
func check(t rapid.TB, text string, shape volume.Shape, want formulaOf) {
	t.Helper()
	s, err := compile(text, shape, volume.Milliseconds)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	x, y := stagetest.Noise(shape, 1), stagetest.Noise(shape, 2)
	x.Data[0], x.Data[1], x.Data[2] = 0, -999.99, 1000
	inputs := append([]stagetest.Cube{x}, slices.Repeat([]stagetest.Cube{y}, len(s.Names))...)
	got, err := stagetest.Run(s, shape[1], shape[2], inputs...)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	if tiled, _ := stagetest.Run(s, 2, 19, inputs...); !slices.Equal(got.Data, tiled.Data) {
		t.Errorf("%s depends on the tiles", text)
	}
	for n, w := range stagetest.New(shape, func(i, j, k int) float64 {
		return want(point{x.At(i, j, k), y.At(i, j, k), float64(100 + 2*i), float64(j - 1), float64(10 + 2*k)})
	}).Data {
		if !(math.Abs(float64(got.Data[n]-w)) <= 1.2e-7*math.Abs(float64(w))) {
			t.Fatalf("%s: sample %d is %g, want %g", text, n, got.Data[n], w)
		}
	}
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]formulaOf{
		"x":                              func(p point) float64 { return p.x },
		"1/2 + 010":                      func(point) float64 { return 10.5 },
		"amp * (1 - coh)":                func(p point) float64 { return p.y * (1 - p.y) },
		"-x**2 + +y^3":                   func(p point) float64 { return -p.x*p.x + p.y*p.y*p.y },
		"inline*1000 + crossline % 2":    func(p point) float64 { return p.inline*1000 + math.Abs(math.Mod(p.crossline, 2)) },
		"x * sin(2*pi*f*time/1000 + 1)":  func(p point) float64 { return p.x * math.Sin(2*math.Pi*15*p.time/1000+1) },
		"time > top + crossline ? x : 0": func(p point) float64 { return p.x * truth(p.time > 200+p.crossline) },
		"(x > 0) * gain + on + gains[1]": func(p point) float64 { return truth(p.x > 0)*2.5 + 5 },
		"0 <= x < 1 or not (y >= 0)":     func(p point) float64 { return truth(0 <= p.x && p.x < 1 || p.y < 0) },
		"x && y != 1 && !false":          func(p point) float64 { return truth(p.x != 0) },
		"x == -999.99":                   func(p point) float64 { return truth(p.x < -999) },
		"mode == 'abs' ? abs(x) : 0/0":   func(p point) float64 { return math.Abs(p.x) },
		"max(max, x, 0.5) - min(x, y)":   func(p point) float64 { return max(p.y, p.x, 0.5) - min(p.x, p.y) },
		"clip(x, -1, 0.5) + sign(y)":     func(p point) float64 { return min(max(p.x, -1), 0.5) + math.Copysign(1, p.y) },
		"sqrt((x * 1e30)**4) / 1e60":     func(p point) float64 { return p.x * p.x },
		"y**-3 + abs(y)**2.5 + x**0":     func(p point) float64 { return math.Pow(p.y, -3) + math.Pow(math.Abs(p.y), 2.5) + 1 },
		"pow(abs(x), 0.3) + 2**y":        func(p point) float64 { return math.Pow(math.Abs(p.x), 0.3) + math.Exp2(p.y) },
		"y ** crossline":                 func(p point) float64 { return math.Pow(p.y, p.crossline) },
		"hypot(x, y) + atan2(x, y)":      func(p point) float64 { return math.Hypot(p.x, p.y) + math.Atan2(p.x, p.y) },
		"degrees(y) + radians(x)":        func(p point) float64 { return p.y*180/math.Pi + p.x*math.Pi/180 },
		"where(x > 0, log(x), 7)": func(p point) float64 {
			if p.x > 0 {
				return math.Log(p.x)
			}
			return 7
		},
	} {
		check(t, text, volume.Shape{2, 3, strip + 37}, want)
	}
}

func TestFunctionsMatchTheStandardLibrary(t *testing.T) {
	for name, f := range map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.RoundToEven, "exp": math.Exp,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "atan": math.Atan, "sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
	} {
		for _, scale := range []float64{1e-12, 1e-5, 1, 15} {
			check(t, fmt.Sprintf("%s(y * %g)", name, scale), volume.Shape{1, 2, 99}, func(p point) float64 { return f(p.y * scale) })
		}
	}
	for name, f := range map[string]func(float64) float64{"asin": math.Asin, "acos": math.Acos, "log2": math.Log2, "log10": math.Log10} {
		check(t, name+"(abs(y) / 5)", volume.Shape{1, 2, 99}, func(p point) float64 { return f(math.Abs(p.y) / 5) })
	}
}

func TestLogarithmsOfPowersAreWhole(t *testing.T) {
	for n := -30; n <= 30; n++ {
		for _, base := range []int{2, 10} {
			text := fmt.Sprintf("floor(log%d(%[1]d ** %d)) + ceil(log%[1]d(%[1]d ** %[2]d))", base, n)
			check(t, text, volume.Shape{1, 1, 3}, func(point) float64 { return 2 * float64(n) })
		}
	}
}

// Random expressions repeat their parts, which tests the reuse of registers.
func TestRandomExpressions(t *testing.T) {
	type term struct {
		text string
		f    formulaOf
	}
	rapid.Check(t, func(t *rapid.T) {
		terms := []term{
			{"x", func(p point) float64 { return p.x }}, {"y", func(p point) float64 { return p.y }},
			{"0.5", func(point) float64 { return 0.5 }}, {"time", func(p point) float64 { return p.time }},
			{"inline", func(p point) float64 { return p.inline }}, {"crossline", func(p point) float64 { return p.crossline }},
		}
		for range rapid.IntRange(1, 7).Draw(t, "operations") {
			a, b := terms[len(terms)-1-rapid.IntRange(0, 3).Draw(t, "a")], rapid.SampledFrom(terms).Draw(t, "b")
			terms = append(terms, rapid.SampledFrom([]term{
				{"(" + a.text + " - " + b.text + ")", func(p point) float64 { return a.f(p) - b.f(p) }},
				{"(" + a.text + " + " + b.text + ")", func(p point) float64 { return a.f(p) + b.f(p) }},
				{"max(" + a.text + ", " + b.text + ")", func(p point) float64 { return max(a.f(p), b.f(p)) }},
				{"(" + a.text + " > 0 ? " + b.text + " : 0)", func(p point) float64 { return truth(a.f(p) > 0) * b.f(p) }},
			}).Draw(t, "operation"))
		}
		check(t, terms[len(terms)-1].text, volume.Shape{2, 3, 21}, terms[len(terms)-1].f)
	})
}

func TestDepthDataHasDepthInItsOwnUnit(t *testing.T) {
	x := stagetest.Noise(volume.Shape{1, 1, 2}, 1)
	s, err := compile("base - depth", x.Shape, volume.Feet)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := stagetest.Run(s, 1, 2, x); !slices.Equal(got.Data, []float32{90, 88}) {
		t.Errorf("got %v, want 90 and 88 ft", got.Data)
	}
}

func TestUsesResultsAndWarnsOfAnAssumedInterval(t *testing.T) {
	s, err := compile("b * gain + a * time + b + x + pi", volume.Shape{1, 1, 1}, volume.Milliseconds)
	if err != nil || !slices.Equal(s.Names, []string{"b", "a"}) || len(s.Warnings) != 1 {
		t.Errorf("got %+v and error %v", s, err)
	}
}

func TestNonFiniteResultsGiveTheirPosition(t *testing.T) {
	x := stagetest.Noise(volume.Shape{2, 4, 600}, 1)
	x.Trace(1, 3)[555] = 0
	for text, want := range map[string]string{
		"1 / x":                   "+Inf at inline 102, crossline 2, 1120 ms",
		"min(1, x / x)":           "NaN at inline 102, crossline 2, 1120 ms",
		"(time == 14) * -1e39":    "-Inf at inline 100, crossline -1, 14 ms",
		"(0.5 - crossline) ** pi": "NaN at inline 100, crossline 1, 10 ms",
	} {
		s, err := compile(text, x.Shape, volume.Milliseconds)
		if err != nil {
			t.Fatal(err)
		}
		_, err = stagetest.Run(s, 2, 300, x)
		if _, ok := errors.AsType[*volume.DataError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want %q", text, err, want)
		}
	}
}

func TestAbsentTracesMayBeUndefinedAndNothingIsAllocated(t *testing.T) {
	s, err := compile("1 / x", volume.Shape{1, 2, 1}, volume.Milliseconds)
	if err != nil {
		t.Fatal(err)
	}
	plane := func(data ...float32) []kernels.Plane {
		return []kernels.Plane{{Data: data, Rows: 2, Cols: 1, Stride: 1}}
	}
	c := &stages.Call{In: [][]kernels.Plane{plane(0, 4)}, Out: plane(0, 0), Live: []bool{false, true}, Scratch: make([]float32, s.Steps[0].Scratch(2, 1))}
	if n := testing.AllocsPerRun(3, func() { err = s.Steps[0].Run(c) }); n > 0 || err != nil || c.Out[0].Data[1] != 0.25 {
		t.Errorf("got %v with %g allocations and error %v", c.Out[0].Data, n, err)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"x +":               "unexpected token EOF",
		"1 + sqr(x)":        `character 5: unknown function "sqr"; did you mean "sqrt"?`,
		"np.abs(x)":         `unknown function "np.abs"`,
		"median(x)":         `unknown function "median"`,
		"sqrt(x, 2)":        "too many arguments to call sqrt",
		"where(x, 1)":       "not enough arguments to call where",
		"time > 500ms":      "time is in ms",
		"(x > 0) & (y > 0)": "with `and` or `or`",
		"y = x":             "compare with ==",
		"x * $gain":         "write gain without the $",
		"x * ${gain}":       "bare name",
		"x * gains":         "gains is a list",
		"x * gains[2]":      "counted from 0",
		"x[1]":              "only a param",
		"x * mode":          "mode is text (abs)",
		"not x > 0":         "write not (x > 0)",
		"x in [1, 2]":       "no operator in",
		"[x, 1]":            "not arithmetic",
		"depth":             "the stage's input is in time (ms)",
		strings.Repeat("0 < (", 40) + "x" + strings.Repeat(") < 1", 40): "too large",
	} {
		if _, err := compile(text, volume.Shape{1, 1, 1}, volume.Milliseconds); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want %q", text, err, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, text := range []string{"where(x > 0, a ** 2.5, -time % 3)", "let y = x; y | abs()", "map(1..3, # * 2)[0] ?? gains?.[-1]"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		x := stagetest.Noise(volume.Shape{1, 2, 3}, 1)
		s, err := compile(text, x.Shape, volume.Milliseconds)
		if err != nil {
			return
		}
		got, err := stagetest.Run(s, 2, 3, slices.Repeat([]stagetest.Cube{x}, len(s.Inputs))...)
		if err == nil && kernels.FirstNonFinite(got.Data) >= 0 {
			t.Errorf("%s gave %v and no error", text, got.Data)
		}
	})
}

func BenchmarkExpressions(b *testing.B) {
	for _, text := range []string{"x * (1 - x)", "where(x > 0, sqrt(x), 0)", "x * exp(time / 1000)", "20 * log10(abs(x) + 1)", "sin(x)", "tanh(x)", "abs(x) ** 0.3"} {
		b.Run(text, func(b *testing.B) { stagetest.TimePointwise(b, Operators()[0], map[string]any{parameter: text}, 1) })
	}
}
