// Package zgy reads and writes Petrel's bricked volumes.
//
// It reads uncompressed int8, int16 and float32 of versions 2 to 4. It writes float32
// as version 3, with every level of detail. The format has no headers and no absent traces.
package zgy

import (
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/volume"
)

// Format returns the ZGY format.
func Format() volume.Format {
	return options.Enforce(volume.Format{
		Name: "ZGY", Extensions: []string{".zgy"}, Open: open, NewEncoder: newEncoder,
		Options: &volume.Options{Noun: "a ZGY file"},
	})
}
