package horizon

import (
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/irap"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/xyz"
	"github.com/seispipe/pipe/io/zmap"
)

// A madeMap has a value, or NaN, for each index.
type madeMap struct {
	volume.Source
	grid  volume.Geometry
	value func(i, j int) float32
}

func (m madeMap) Info() volume.Info { return volume.Info{Geometry: m.grid} }

func (m madeMap) Read(dst volume.Block, _ []byte) error {
	for cell := range dst.Box().Tiles(volume.Shape{1, 1, 1}) {
		i, j := cell.Min[0], cell.Min[1]
		dst.Trace(i, j)[0] = m.value(i, j)
		if dst.SetLive(i, j, true); math.IsNaN(float64(m.value(i, j))) {
			dst.SetAbsent(i, j)
		}
	}
	return nil
}

// turnedGrid has inlines 25 apart, and crosslines a step apart that is given as if it were not turned.
func turnedGrid(inlines, crosslines int, degrees float64, step complex128) volume.Geometry {
	g := volume.Numbered(volume.Shape{inlines, crosslines, 1}).AsMap(volume.Milliseconds)
	g.Inline.First, g.Inline.Step, g.Crossline.First = 1200, 2, -3
	turn := cmplx.Rect(1, degrees*math.Pi/180)
	u, v := 25*turn, step*turn
	g.Map = volume.Map{Origin: [2]float64{620000.25, 6080000.5}, Inline: [2]float64{real(u), imag(u)}, Crossline: [2]float64{real(v), imag(v)}}
	return g
}

type fileStore struct {
	*os.File
	volume.Store
}

func (s fileStore) WriteAt(p []byte, offset int64) (int, error) { return s.File.WriteAt(p, offset) }

// roundTrip writes a map, and reads it back onto its grid.
func roundTrip(t *testing.T, format volume.Format, m madeMap) (cells []float32, warnings []string) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%s on %+v: %v", format.Name, m.grid.Map, err)
		}
	}
	encoder, err := format.NewEncoder(t.Context(), volume.Output{Geometry: m.grid})
	must(err)
	file, err := os.Create(filepath.Join(t.TempDir(), "map"))
	must(err)
	defer file.Close()
	must(encoder.Encode(t.Context(), fileStore{File: file}, m, make([]byte, encoder.Info().Buffer)))
	opened, err := request{path: file.Name(), unit: "ms", sign: 1}.open(t.Context(), &m.grid, volume.ReadOptions{Scratch: t.TempDir()})
	must(err)
	defer opened.Close()
	width := m.grid.Crossline.Count
	cells = make([]float32, m.grid.Shape().Traces())
	for i := range m.grid.Inline.Count {
		must(opened.(*source).raster.Read(i, 0, cells[i*width:][:width]))
	}
	return cells, encoder.Info().Warnings
}

func hole(i, j int) bool { return i+j < 3 || i/2 == 3 && j/3 == 2 }

// plane is what bilinear interpolation gives exactly.
func plane(i, j int) float32 {
	if hole(i, j) {
		return float32(math.NaN())
	}
	return 1000 + 3*float32(i) - 0.75*float32(j)
}

func TestWrittenMapsReadBack(t *testing.T) {
	const inlines, crosslines = 13, 17
	for _, degrees := range []float64{0, 90, 180, 270, 23, 118, 301} {
		for _, step := range []complex128{12.5i, -12.5i, 40i} {
			m := madeMap{grid: turnedGrid(inlines, crosslines, degrees, step), value: plane}
			for _, format := range []volume.Format{xyz.Format(), xyz.CSV(), irap.ASCII(), irap.Binary(), zmap.Format()} {
				cells, warnings := roundTrip(t, format, m)
				resampled := format.Name == "ZMAP+" && math.Mod(degrees, 90) != 0
				if (warnings != nil) != resampled {
					t.Errorf("%s at %g degrees warns %q", format.Name, degrees, warnings)
				}
				for n, got := range cells {
					i, j := n/crosslines, n%crosslines
					// Resampling twice wears away the edges of the map and of its holes.
					if resampled && (min(i, j, inlines-1-i, crosslines-1-j) < 2 || i+j < 7 || i >= 4 && i <= 9 && j >= 4 && j <= 10) {
						continue
					}
					if want := plane(i, j); math.IsNaN(float64(got)) != hole(i, j) || math.Abs(float64(got-want)) > 1e-3 {
						t.Fatalf("%s at %g degrees with a step of %g: cell (%d, %d) is %v, want %v", format.Name, degrees, step, i, j, got, want)
					}
				}
			}
		}
	}
}

func TestWrittenValuesKeepEveryBit(t *testing.T) {
	values := []float32{1, -0.1, 1e-4, -1.23456789e-4, 9.87654321e-5, -1e-38, 1e-44, 123456.789, -9.87654321e11, 1.2345678e22, 1.0 / 3, 0}
	// Among ordinary ones, since horizon doubts a file of mostly huge values.
	m := madeMap{grid: turnedGrid(2, len(values), 0, 25i), value: func(i, j int) float32 { return [2]float32{values[j], 500}[i] }}
	m.grid.Map.Origin = [2]float64{-100, -100}
	for _, format := range []volume.Format{xyz.Format(), xyz.CSV(), irap.ASCII(), irap.Binary(), zmap.Format()} {
		cells, _ := roundTrip(t, format, m)
		for n, want := range values {
			if cells[n] != want {
				t.Errorf("%s: %g reads back as %g", format.Name, want, cells[n])
			}
		}
	}
}

func TestAMapLargerThanAWindowIsWrittenInOrder(t *testing.T) {
	const inlines, crosslines = 760, 700
	for degrees, format := range map[float64]volume.Format{0: irap.Binary(), 180: irap.Binary(), 3: zmap.Format()} {
		m := madeMap{grid: turnedGrid(inlines, crosslines, degrees, complex(0, 25*math.Cos(degrees*math.Pi/180))), value: plane}
		cells, _ := roundTrip(t, format, m)
		for n, got := range cells {
			if i, j := n/crosslines, n%crosslines; min(i, j, inlines-i, crosslines-j) > 12 && !(math.Abs(float64(got-plane(i, j))) < 0.01) {
				t.Fatalf("%s at %g degrees: cell (%d, %d) is %v, want %v", format.Name, degrees, i, j, got, plane(i, j))
			}
		}
	}
}

func TestALineAndAMapWithoutCoordinatesAreWritten(t *testing.T) {
	line, bare := turnedGrid(1, 9, 30, 12.5i), turnedGrid(1, 9, 0, 0)
	line.Map.Inline, bare.Map = [2]float64{}, volume.Map{}
	for grid, formats := range map[volume.Geometry][]volume.Format{line: {xyz.Format(), xyz.CSV(), irap.ASCII()}, bare: {xyz.CSV()}} {
		for _, format := range formats {
			if cells, _ := roundTrip(t, format, madeMap{grid: grid, value: plane}); cells[8] != plane(0, 8) || !math.IsNaN(float64(cells[2])) {
				t.Errorf("%s: got %v", format.Name, cells)
			}
		}
	}
}

func TestAMapThatAFormatWouldMisplaceIsRefused(t *testing.T) {
	skewed, bare := turnedGrid(100, 100, 30, 0.1+25i), turnedGrid(5, 5, 0, 25i)
	bare.Map = volume.Map{}
	for _, c := range []struct {
		format volume.Format
		grid   volume.Geometry
		want   string
	}{
		{irap.ASCII(), skewed, "far corner by 0.40 bins"}, {irap.Binary(), bare, "needs coordinates"},
		{xyz.Format(), bare, "needs coordinates"}, {zmap.Format(), bare, "needs coordinates"},
	} {
		if _, err := c.format.NewEncoder(t.Context(), volume.Output{Geometry: c.grid}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.format.Name, err, c.want)
		}
	}
}
