// Package npy reads and writes NumPy's .npy files.
//
// It reads arrays of any real type, byte order and memory order, in three
// dimensions or in two, which are one inline. It writes float32 in C order.
// The format has no place for geometry, headers or absent traces. A map is written
// in two dimensions, with NaN where it has no value, and gathers in four.
package npy

import (
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/volume"
)

// Format returns the .npy format.
func Format() volume.Format {
	return options.Enforce(volume.Format{
		Name: "NumPy", Extensions: []string{".npy"}, Open: open, Create: create,
		Kinds:   []volume.Kind{volume.VolumeKind, volume.MapKind, volume.GatherKind},
		Options: &volume.Options{Noun: "a .npy file"},
	})
}
