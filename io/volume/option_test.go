package volume_test

import (
	"fmt"
	"maps"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
)

func TestOptionsWithAFieldAreSetThere(t *testing.T) {
	got := volume.WriteOptions{}.With(volume.Values{"sample_format": 3, "scale": 2, "byte_order": "big",
		"fill_holes": true, "compression": "zstd", "chunks": volume.Shape{1, 2, 3}, "other": false})
	want := volume.WriteOptions{SampleFormat: 3, Scale: 2, ByteOrder: "big", FillHoles: true, Compression: "zstd", Chunks: volume.Shape{1, 2, 3}}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOptionsAreValues(t *testing.T) {
	name := rapid.SampledFrom([]string{"bits", "text_header", "inline_byte", "sample_format", "scale", "chunks"})
	value := rapid.SampledFrom([]any{"auto", "\xff.txt", true, 7.0, 0.5, volume.Shape{1, 2, 3}})
	rapid.Check(t, func(t *rapid.T) {
		given := volume.Values(rapid.MapOf(name, value).Draw(t, "given"))
		whole, piecewise := volume.WriteOptions{}.With(given), volume.WriteOptions{}
		for name, value := range given {
			piecewise = piecewise.With(volume.Values{name: value})
		}
		if other := whole.With(volume.Values{"bits": 0}); other == whole || fmt.Sprint(other) == fmt.Sprint(whole) {
			t.Fatalf("%v passes for %v", other, whole)
		}
		if whole != piecewise || fmt.Sprint(whole) != fmt.Sprint(piecewise) {
			t.Fatalf("%v differs from %v", whole, piecewise)
		}
		for _, got := range []volume.Values{whole.Values(), volume.ReadOptions{}.With(given).Values()} {
			if !maps.Equal(got, given) {
				t.Fatalf("got %v back", got)
			}
		}
	})
}

func TestCheckWrite(t *testing.T) {
	declared := volume.Format{Name: "Mine", Options: &volume.Options{Write: []volume.Option{
		{Name: "bits", Type: volume.IntegerOption, Min: 1, Max: 23},
		{Name: "width", Type: volume.IntegerOption, Choices: []string{"2", "4"}},
		{Name: "gain", Type: volume.NumberOption, AboveMin: true, Max: math.Inf(1)},
		{Name: "tile", Type: volume.ShapeOption, Min: 1, Max: math.Inf(1)},
		{Name: "mode", Choices: []string{"a", "b", "c"}},
		{Name: "label", Type: volume.FileOption, Choices: []string{"auto"}},
		{Name: "flip", Type: volume.BoolOption},
	}}}
	undeclared := volume.Format{Name: "Old"}
	for _, c := range []struct {
		format volume.Format
		given  volume.Values
		want   string
	}{
		{declared, volume.Values{"bits": 23, "width": 2, "gain": 0.1, "tile": volume.Shape{1, 1, 1}, "mode": "b", "label": "x.txt", "flip": true}, "<nil>"},
		{declared, volume.Values{"scale": 1, "compression": "none", "fill_holes": false}, "<nil>"},
		{declared, volume.Values{"scale": 2}, "the option scale does not apply to Mine: remove it"},
		{declared, volume.Values{"bits": 0}, "bits must be from 1 to 23, not 0"},
		{declared, volume.Values{"bits": 1.5}, "bits must be a whole number, not 1.5"},
		{declared, volume.Values{"width": 3}, "width must be 2 or 4, not 3"},
		{declared, volume.Values{"gain": 0}, "gain must be above 0, not 0"},
		{declared, volume.Values{"gain": math.NaN()}, "gain must be a finite number, not NaN"},
		{declared, volume.Values{"tile": volume.Shape{1, 0, 1}}, "tile must be at least 1, not " + fmt.Sprint(volume.Shape{1, 0, 1})},
		{declared, volume.Values{"mode": "d"}, `mode must be a, b or c, not "d"`},
		{declared, volume.Values{"label": 1}, "label must be text, not 1"},
		{declared, volume.Values{"flip": "yes"}, "flip must be true or false, not yes"},
		{undeclared, volume.Values{"scale": 2}, "<nil>"},
		{undeclared, volume.Values{"bits": 2}, "the option bits does not apply to Old: remove it"},
	} {
		if err := c.format.CheckWrite(volume.WriteOptions{}.With(c.given)); fmt.Sprint(err) != c.want {
			t.Errorf("%s with %v: got %v, want %s", c.format.Name, c.given, err, c.want)
		}
	}
}
