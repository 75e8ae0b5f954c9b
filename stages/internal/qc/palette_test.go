package qc

import (
	"image"
	"image/color"
	"testing"
)

func TestPaletteHoldsEveryColourOfTheScale(t *testing.T) {
	const width, unnoticed = 1000, 4 // of 255
	for _, name := range []string{diverging, sequential, cyclic, grey} {
		scale := colourScale{interval: interval{0, width}, name: name, anchors: anchors(name)}
		ramp := image.NewRGBA(image.Rect(0, 0, width, 1))
		for x := range width {
			ramp.SetRGBA(x, 0, scale.colour(float64(x)))
		}
		reduced := paletted(ramp, paletteOf(scale))
		for x := range width {
			got, want := reduced.At(x, 0).(color.RGBA), scale.colour(float64(x))
			apart := func(a, b uint8) uint8 { return max(a, b) - min(a, b) }
			if max(apart(got.R, want.R), apart(got.G, want.G), apart(got.B, want.B)) > unnoticed {
				t.Fatalf("%s at %d: got %v, want %v", name, x, got, want)
			}
		}
	}
}
