package zarr

import (
	"math"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

func TestUnsigned(t *testing.T) {
	octets := func(typ, attributes string) string {
		return store(t, files{
			".zarray": `{"zarr_format": 2, "shape": [1, 3], "chunks": [1, 3], "dtype": "` + typ + `", "order": "C", "fill_value": 0}`,
			".zattrs": "{" + attributes + "}",
			"0.0":     "\x01\xc8\xff",
		})
	}
	g := volume.Numbered(volume.Shape{1, 1, 3})
	check(t, octets("|i1", `"_Unsigned": "true"`), volume.ReadOptions{}, g, 1, 200, 255)
	check(t, octets("|i1", `"_Unsigned": true, "_FillValue": -1, "scale_factor": 2`), volume.ReadOptions{}, g, 2, 400, math.NaN())
	check(t, octets("|u1", `"_Unsigned": "false"`), volume.ReadOptions{}, g, 1, -56, -1)
}

func TestPositiveUp(t *testing.T) {
	g := volume.Numbered(volume.Shape{1, 1, 3})
	g.Samples = volume.Samples{First: 100, Interval: 5, Count: 3, Unit: volume.Metres}
	heights := func(z ...float64) string {
		return store(t, xarray("a", `"xline", "z"`, "1, 3", "", 1., 2, 3), coordinate("z", `"units": "m", "positive": "up",`, z...))
	}
	check(t, heights(-100, -105, -110), volume.ReadOptions{}, g, 1, 2, 3)
	check(t, heights(-110, -105, -100), volume.ReadOptions{}, g, 3, 2, 1)
}

func TestOldMDIOIsNamed(t *testing.T) {
	path := store(t, files{".zgroup": `{"zarr_format": 2}`, ".zattrs": `{"api_version": "0.8.4"}`})
	formattest.Refused(t, Format(), path, volume.ReadOptions{}, "MDIO 0.x")
}
