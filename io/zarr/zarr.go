// Package zarr reads Zarr stores of versions 2 and 3, as zarr-python, xarray
// and MDIO write them, and writes version 3 stores that xarray opens.
//
// A store is a folder. It holds one array, or a group in which the samples lie
// beside arrays of line numbers, times, map coordinates and live traces.
package zarr

import (
	"math"

	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/array"
)

const noun = "a Zarr store"

// The arrays of a store that pipe writes. The first four are named as in MDIO.
const (
	samplesName     = "amplitude"
	maskName        = "trace_mask"
	eastingName     = "cdp_x"
	northingName    = "cdp_y"
	fileHeaderName  = "segy_file_header"
	traceHeaderName = "segy_trace_header"
	positionName    = "segy_trace_position"
)

// Format returns the Zarr format.
func Format() volume.Format {
	return options.Enforce(volume.Format{
		Name: "Zarr", Extensions: []string{".zarr"}, Folder: isStore, Open: open, Create: create,
		Kinds:   []volume.Kind{volume.VolumeKind, volume.GatherKind},
		Options: &volume.Options{Noun: noun, Read: readOptions(), Write: writeOptions()},
	})
}

// MDIO returns the MDIO format, a convention for Zarr stores. It is only read.
func MDIO() volume.Format {
	return options.Enforce(volume.Format{
		Name: "MDIO", Extensions: []string{".mdio"}, Folder: isStore, Open: open,
		Options: &volume.Options{Noun: noun, Read: readOptions()},
	})
}

func readOptions() []volume.Option {
	return []volume.Option{options.Variable(), {
		Name: missingOption, Choices: []string{"error", "zero"},
		Doc: "what a storage chunk that is not there means; by default an error in a store that pipe wrote, and else the fill value",
	}}
}

func writeOptions() []volume.Option {
	return []volume.Option{
		{Name: "compression", Choices: []string{"none", "zstd"}, Doc: "how a Zarr store is compressed"},
		{
			Name: bitsOption, Type: volume.IntegerOption, Min: 1, Max: mantissaBits,
			Doc: "the mantissa bits to keep of each sample of a Zarr store, which is then compressed; all 23 if not given",
		},
		{Name: "chunks", Type: volume.ShapeOption, Min: 1, Max: math.Inf(1), Doc: "the storage chunk of a Zarr store"},
	}
}

func isStore(path string) bool {
	_, err := array.Load(s3.DirFS(path), ".")
	return err == nil
}
