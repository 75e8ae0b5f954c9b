// Package mapfile holds what the formats that write maps have in common.
package mapfile

import (
	"context"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/volume"
)

// Format returns a format without options that only encodes maps.
func Format(name, extension string, newEncoder func(volume.Output) (volume.Encoder, error)) volume.Format {
	return options.Enforce(volume.Format{
		Name: name, Extensions: []string{extension}, Kinds: []volume.Kind{volume.MapKind}, Options: &volume.Options{},
		NewEncoder: func(_ context.Context, out volume.Output) (volume.Encoder, error) { return newEncoder(out) },
	})
}

// Coordinates returns those of an output, or an error if it has none. The axis that
// a single line lacks is put at right angles to it.
func Coordinates(out volume.Output) (volume.Map, error) {
	m, none := out.Geometry.Map, [2]float64{}
	if m.Inline == none && out.Geometry.Inline.Count == 1 {
		m.Inline = [2]float64{-m.Crossline[1], m.Crossline[0]}
	} else if m.Crossline == none && out.Geometry.Crossline.Count == 1 {
		m.Crossline = [2]float64{m.Inline[1], -m.Inline[0]}
	}
	if Cross(m.Inline, m.Crossline) == 0 {
		return m, fmt.Errorf("%s needs coordinates, and the map has no grid of them; write .csv or .npy instead", out.Path)
	}
	return m, nil
}

// Cross returns the area between two steps, which is positive if the second is
// anticlockwise from the first.
func Cross(u, v [2]float64) float64 { return u[0]*v[1] - u[1]*v[0] }

// Bin returns the shorter side of a bin.
func Bin(m volume.Map) float64 {
	return min(math.Hypot(m.Inline[0], m.Inline[1]), math.Hypot(m.Crossline[0], m.Crossline[1]))
}
