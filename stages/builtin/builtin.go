// Package builtin lists the operators and formats that come with pipe.
package builtin

import (
	"slices"

	"github.com/seispipe/pipe/io/arrowipc"
	"github.com/seispipe/pipe/io/geotiff"
	"github.com/seispipe/pipe/io/irap"
	"github.com/seispipe/pipe/io/npy"
	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/xyz"
	"github.com/seispipe/pipe/io/zarr"
	"github.com/seispipe/pipe/io/zgy"
	"github.com/seispipe/pipe/io/zmap"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/analytic"
	"github.com/seispipe/pipe/stages/internal/files"
	"github.com/seispipe/pipe/stages/internal/filters"
	"github.com/seispipe/pipe/stages/internal/formula"
	"github.com/seispipe/pipe/stages/internal/grids"
	"github.com/seispipe/pipe/stages/internal/horizon"
	"github.com/seispipe/pipe/stages/internal/imaging"
	"github.com/seispipe/pipe/stages/internal/neighbours"
	"github.com/seispipe/pipe/stages/internal/noise"
	"github.com/seispipe/pipe/stages/internal/pointwise"
	"github.com/seispipe/pipe/stages/internal/prestack"
	"github.com/seispipe/pipe/stages/internal/qc"
	"github.com/seispipe/pipe/stages/internal/regroup"
	"github.com/seispipe/pipe/stages/internal/smoothing"
	"github.com/seispipe/pipe/stages/internal/spectrum"
	"github.com/seispipe/pipe/stages/internal/statistics"
	"github.com/seispipe/pipe/stages/internal/structure"
	"github.com/seispipe/pipe/stages/internal/synthetic"
	"github.com/seispipe/pipe/stages/internal/texture"
	"github.com/seispipe/pipe/stages/internal/velocity"
	"github.com/seispipe/pipe/stages/internal/vertical"
)

// Registry returns a new registry of every built-in operator and format.
func Registry() stages.Registry {
	return stages.Registry{
		Operators: slices.Concat(
			files.Operators(formats()),
			synthetic.Operators(),
			smoothing.Operators(),
			structure.Operators(),
			analytic.Operators(),
			filters.Operators(),
			spectrum.Operators(),
			statistics.Operators(),
			pointwise.Operators(),
			grids.Operators(),
			neighbours.Operators(),
			imaging.Operators(),
			texture.Operators(),
			vertical.Operators(),
			velocity.Operators(),
			prestack.Operators(),
			noise.Operators(),
			qc.Operators(),
			formula.Operators(),
			horizon.Operators(),
			regroup.Operators(),
		),
		Formats: formats(),
	}
}

// HorizonSource returns a `horizon` operator that takes no input, and gives a file a
// grid of its own. It also reports whether the file at path looks like a horizon.
func HorizonSource(path string) (stages.Operator, bool) {
	return horizon.Alone(), horizon.Resembles(path)
}

func formats() []volume.Format {
	return []volume.Format{
		npy.Format(), zarr.Format(), zarr.MDIO(), arrowipc.Format(), segy.Format(), segy.SeismicUnix(), zgy.Format(),
		xyz.Format(), xyz.CSV(), irap.ASCII(), irap.Binary(), zmap.Format(), geotiff.Format(),
	}
}
