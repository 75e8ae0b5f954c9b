package zarr

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

const groupV3 = `{"zarr_format": 3, "node_type": "group"}`

type files map[string]string

func store(t testing.TB, parts ...files) string {
	root := t.TempDir()
	for _, part := range parts {
		for name, data := range part {
			formattest.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
			formattest.Must(t, os.WriteFile(filepath.Join(root, name), []byte(data), 0o666))
		}
	}
	return root
}

// xarray returns a version 2 array of one chunk, in a group. Dimensions and
// shape are lists in JSON, without the brackets.
func xarray[T float64 | bool](name, dimensions, shape, attributes string, values ...T) files {
	typ := map[string]string{"float64": "<f8", "bool": "|b1"}[fmt.Sprintf("%T", *new(T))]
	f := files{
		".zgroup":         `{"zarr_format": 2}`,
		name + "/.zarray": fmt.Sprintf(`{"zarr_format": 2, "shape": [%s], "chunks": [%[1]s], "dtype": %q, "order": "C", "fill_value": "NaN"}`, shape, typ),
		name + "/.zattrs": fmt.Sprintf(`{%s "_ARRAY_DIMENSIONS": [%s]}`, attributes, dimensions),
	}
	if data, _ := binary.Append(nil, binary.LittleEndian, values); len(data) > 0 {
		f[name+"/0"+strings.Repeat(".0", strings.Count(shape, ","))] = string(data)
	}
	return f
}

func coordinate(name, attributes string, values ...float64) files {
	return xarray(name, `"`+name+`"`, fmt.Sprint(len(values)), attributes, values...)
}

// check reads a store and compares it with samples in C order. An absent trace
// starts with NaN.
func check(t *testing.T, path string, opts volume.ReadOptions, g volume.Geometry, samples ...float64) volume.Info {
	t.Helper()
	at := func(i, j, k int) float64 { return samples[(i*g.Crossline.Count+j)*g.Samples.Count+k] }
	s := formattest.Survey{
		Geometry: g,
		Sample:   func(i, j, k int) float32 { return float32(at(i, j, k)) },
		Absent:   func(i, j int) bool { return math.IsNaN(at(i, j, 0)) },
	}
	src := formattest.Open(t, Format(), path, opts)
	for seed := range uint64(8) {
		s.Check(t, rand.New(rand.NewPCG(seed, 1)), src)
	}
	return src.Info()
}

func TestDimensionsAndCoordinatesPlaceTheSamples(t *testing.T) {
	no := math.NaN()
	parts := []files{
		xarray("data", `"twt", "xline", "iline"`, "2, 3, 2", "", 1., 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12),
		coordinate("iline", "", 30, 20),
		coordinate("xline", "", 2, 4, 8),
		coordinate("twt", `"units": "s",`, 0.104, 0.1),
	}
	g := volume.Geometry{
		Inline:    volume.Lines{First: 20, Step: 10, Count: 2},
		Crossline: volume.Lines{First: 2, Step: 2, Count: 4},
		Samples:   volume.Samples{First: 100, Interval: 4, Count: 2, Unit: volume.Milliseconds},
	}
	check(t, store(t, parts...), volume.ReadOptions{}, g, 8, 2, 10, 4, no, no, 12, 6, 7, 1, 9, 3, no, no, 11, 5)

	mask := xarray(maskName, `"iline", "xline"`, "2, 3", "", true, true, false, false, true, true)
	check(t, store(t, append(parts, mask)...), volume.ReadOptions{}, g, no, no, 10, 4, no, no, 12, 6, 7, 1, 9, 3, no, no, no, no)
}

func TestALineKeepsItsNumber(t *testing.T) {
	g := volume.Numbered(volume.Shape{2, 1, 1})
	g.Crossline.First, g.Samples.Unit = 77, volume.Metres
	path := store(t, xarray("a", `"inline", "depth"`, "2, 1", "", 5., 6), xarray("crossline", "", "", "", 77.))
	formattest.Refused(t, Format(), path, volume.ReadOptions{}, "set unit to m or ft")
	check(t, path, volume.ReadOptions{Unit: volume.Metres}, g, 5, 6)
}

func TestPackingAndMissingChunks(t *testing.T) {
	g := volume.Numbered(volume.Shape{1, 1, 3})
	path := store(t,
		xarray("packed", `"a", "b"`, "1, 3", `"scale_factor": 0.5, "add_offset": 10, "missing_value": -99, "peak": NaN,`, 2., -99, 4),
		xarray[float64]("empty", `"a", "b"`, "1, 3", ""))
	check(t, path, volume.ReadOptions{Variable: "packed"}, g, 11, math.NaN(), 12)
	check(t, path, volume.ReadOptions{Variable: "empty"}, g, 0, 0, 0)
}

func TestMapIsFitted(t *testing.T) {
	const lateral = `"inline", "crossline"`
	samples := xarray[float64]("a", lateral+`, "time"`, "2, 3, 1", "")
	north := xarray(northingName, lateral, "2, 3", "", 6e6, 6e6+20, 6e6+40, 6e6-15, 6e6+5, 6e6+25)
	g := volume.Numbered(volume.Shape{2, 3, 1})
	stray := store(t, samples, north, xarray(eastingName, lateral, "2, 3", "", 500., 515, 530, 520, 9999, 550))
	if info := check(t, stray, volume.ReadOptions{}, g, make([]float64, 6)...); len(info.Warnings) != 1 {
		t.Errorf("stray coordinates gave the warnings %q", info.Warnings)
	}
	g.Map = volume.Map{Origin: [2]float64{500, 6e6}, Inline: [2]float64{20, -15}, Crossline: [2]float64{15, 20}}
	regular := store(t, samples, north, xarray(eastingName, lateral, "2, 3", "", math.NaN(), 515, 530, 520, 535, 550))
	check(t, regular, volume.ReadOptions{}, g, make([]float64, 6)...)
}

func TestOverridesSettleAnUnevenAxis(t *testing.T) {
	g := volume.Numbered(volume.Shape{1, 1, 4})
	g.Samples = volume.Samples{First: 10, Interval: 0.5, Count: 4, Unit: volume.Milliseconds}
	path := store(t, xarray("a", `"cdp", "time"`, "1, 4", "", 1., 2, 3, 4), coordinate("time", "", 10, 10, 11, 11))
	formattest.Refused(t, Format(), path, volume.ReadOptions{}, "set sample_interval")
	check(t, path, volume.ReadOptions{SampleInterval: 0.5}, g, 1, 2, 3, 4)
}

func TestCoordinatesWithNoUnits(t *testing.T) {
	g, samples := volume.Numbered(volume.Shape{1, 1, 2}), xarray("a", `"cdp", "depth"`, "1, 2", "", 1., 2)
	g.Samples = volume.Samples{First: 100, Interval: 5, Count: 2, Unit: volume.Feet}
	feet := volume.ReadOptions{Unit: volume.Feet, SampleInterval: 5}
	check(t, store(t, samples, coordinate("depth", "", 100, 105)), feet, g, 1, 2)

	// An interval alone would leave the first sample in the wrong unit.
	path := store(t, samples, coordinate("depth", "", 0.1, 0.105))
	formattest.Refused(t, Format(), path, feet, "set sample_interval and first_sample")
	feet.FirstSample = new(100.0)
	check(t, path, feet, g, 1, 2)
}

func TestRefusals(t *testing.T) {
	const cube = `"inline", "crossline", "time"`
	a := xarray[float64]("a", cube, "3, 1, 2", "")
	for want, parts := range map[string][]files{
		"not a Zarr store":        {},
		"not Zarr metadata":       {{"zarr.json": "{"}},
		"no array of two":         {{"zarr.json": groupV3}},
		`one of ["a" "b"]`:        {a, xarray[float64]("b", cube, "3, 1, 2", "")},
		"is 4D":                   {xarray[float64]("a", cube+`, "offset"`, "1, 1, 1, 1", "")},
		"prestack":                {xarray[float64]("a", `"cdp", "offset", "time"`, "1, 1, 1", "")},
		"is a map":                {xarray[float64]("a", `"inline", "crossline"`, "1, 1", "")},
		"past the limit":          {xarray[float64]("a", cube, "9999999, 9999999, 9999999", "")},
		"neither rises nor falls": {a, coordinate("inline", "", 1, 3, 2)},
		"too sparse":              {a, coordinate("inline", "", 1, 2, 1000)},
		"does not fit":            {a, coordinate("inline", "", 1, 2)},
		"may be seconds":          {a, coordinate("time", "", 0, 0.004)},
		`is in "furlongs"`:        {a, coordinate("time", `"units": "furlongs",`, 0, 4)},
		"one bool a trace":        {a, xarray[float64](maskName, `"inline", "crossline"`, "3, 1", "")},
		`chunk "a/0.0.0"`:         {a, {"a/0.0.0": "short"}},
		"upgrade pipe":            {a, {".zattrs": `{"pipe": {"version": 3}}`}},
	} {
		formattest.Refused(t, Format(), store(t, parts...), volume.ReadOptions{}, want)
	}
	formattest.Refused(t, Format(), store(t, a), volume.ReadOptions{Variable: "../a"}, "has no array")
	formattest.Refused(t, Format(), store(t, a), volume.ReadOptions{Salvage: true}, "salvage")
	formattest.Refused(t, MDIO(), filepath.Join(t.TempDir(), "a.mdio"), volume.ReadOptions{}, "no such file")
	formattest.Refused(t, MDIO(), formattest.File(t, "a.mdio", nil), volume.ReadOptions{}, "is a folder")
}

func TestAStoreThatVanishesIsNotZeros(t *testing.T) {
	path := store(t, xarray("a", `"cdp", "time"`, "1, 1", "", 1.))
	src := formattest.Open(t, Format(), path, volume.ReadOptions{})
	formattest.Must(t, os.RemoveAll(path))
	buffer, err := volume.NewBuffer(volume.NewAllocator(1<<20), volume.Shape{1, 1, 1})
	formattest.Must(t, err)
	defer buffer.Release()
	err = src.Read(buffer.Block(volume.Shape{1, 1, 1}.Box()), make([]byte, src.Info().Layout.Buffer))
	if _, bad := errors.AsType[*volume.DataError](err); !bad {
		t.Errorf("got the error %v, want bad data", err)
	}
}

func TestARaggedOutlineIsSmall(t *testing.T) {
	var o outline
	row := make([]byte, 10_000)
	for i := range 10_000 {
		row[i] = 1
		o.add(row)
	}
	if o.bytes() > 256<<10 || o.live != 10_000*10_001/2 {
		t.Errorf("100 million traces take %d bytes, and %d are live", o.bytes(), o.live)
	}
}

// FuzzOpen replaces one file of a sound store.
func FuzzOpen(f *testing.F) {
	sound := files{}
	formattest.Must(f, fs.WalkDir(os.DirFS(fixture), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(fixture, name))
			sound[name] = string(data)
		}
		return err
	}))
	names, path := slices.Sorted(maps.Keys(sound)), store(f, sound)
	for n, name := range names {
		f.Add(uint8(n), []byte(sound[name]))
	}
	f.Fuzz(func(t *testing.T, n uint8, data []byte) {
		name := names[int(n)%len(names)]
		formattest.Must(t, os.WriteFile(filepath.Join(path, name), data, 0o666))
		defer func() { formattest.Must(t, os.WriteFile(filepath.Join(path, name), []byte(sound[name]), 0o666)) }()
		_ = formattest.Try(t, Format(), path, volume.ReadOptions{}) // bad data is expected
	})
}
