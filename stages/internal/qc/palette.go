package qc

import (
	"image"
	"image/color"
	"image/png"
	"io"
)

// These are odd, so that the middle of a diverging scale is one of them.
const scaleLevels, lesserLevels = 129, 49

// encode writes the page in the colours of one or two scales.
func (p page) encode(w io.Writer, scales ...colourScale) error {
	return png.Encode(w, paletted(p.image, paletteOf(scales...)))
}

// paletteOf returns the colours of a picture: those of its scales and tracks, and
// the shades that the edges of text and lines take.
func paletteOf(scales ...colourScale) color.Palette {
	palette := color.Palette{absent.channels(), gridLines.channels()}
	add := func(levels int, anchors ...rgb) {
		ramp := colourScale{interval: interval{0, float64(levels - 1)}, anchors: anchors}
		for level := range levels {
			palette = append(palette, ramp.colour(float64(level)))
		}
	}
	for n, s := range scales {
		add([]int{scaleLevels, lesserLevels}[n], s.anchors...)
	}
	for _, colour := range trackColours() {
		palette = append(palette, colour.channels())
	}
	add(28, ink, white)
	add(12, faintInk, white)
	add(10, curve, underlay)
	add(10, curve, white)
	add(8, otherCurve, white)
	return palette
}

// paletted returns an image in the nearest colours of a palette, as which it
// takes a third of the space on disk. It overwrites the original's pixels.
func paletted(from *image.RGBA, palette color.Palette) *image.Paletted {
	to := &image.Paletted{Pix: from.Pix[:len(from.Pix)/4], Stride: from.Stride / 4, Rect: from.Rect, Palette: palette}
	nearest := map[[4]uint8]uint8{}
	for n := range to.Pix {
		pixel := [4]uint8(from.Pix[4*n:])
		index, known := nearest[pixel]
		if !known {
			index = uint8(palette.Index(color.RGBA{R: pixel[0], G: pixel[1], B: pixel[2], A: pixel[3]}))
			nearest[pixel] = index
		}
		to.Pix[n] = index
	}
	return to
}
