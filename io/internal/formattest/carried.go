package formattest

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

const (
	text       = "C 1 A SURVEY\nC 2 OF NO SIZE"
	traceBytes = 240
)

// An origin is a source of headers that hold their own line numbers.
type origin struct {
	volume.Source
	geometry volume.Geometry
}

// Origin returns a source that has only a geometry, a text and headers.
func Origin(g volume.Geometry) volume.Source { return origin{geometry: g} }

func (o origin) Info() volume.Info { return volume.Info{Geometry: o.geometry, Text: text, Headers: o} }

func (origin) File() []byte { return bytes.Repeat([]byte("\x00file\xff"), 600) }

func (origin) Encoding() volume.HeaderEncoding {
	return volume.HeaderEncoding{TraceBytes: traceBytes, InlineByte: 9, CrosslineByte: 237, InlineWidth: 4, CrosslineWidth: 4}
}

func (o origin) Positions(i, j int, dst []int64) error {
	for n := range dst {
		dst[n] = max(-1, int64(o.geometry.Crossline.At(j+n))*100_000-int64(o.geometry.Inline.At(i)))
	}
	return nil
}

func (o origin) Traces(i, j int, dst []byte) error {
	for header := range slices.Chunk(dst, traceBytes) {
		clear(header)
		binary.BigEndian.PutUint32(header[8:], uint32(o.geometry.Inline.At(i)))
		binary.BigEndian.PutUint32(header[236:], uint32(o.geometry.Crossline.At(j)))
		j++
	}
	return nil
}

// CheckHeaders checks that src has the headers that [Origin] gives its traces.
func CheckHeaders(t testing.TB, src volume.Source) {
	t.Helper()
	info := src.Info()
	got, want := info.Headers, origin{geometry: info.Geometry}
	if got == nil || info.Text != text || !bytes.Equal(got.File(), want.File()) || got.Encoding() != want.Encoding() {
		t.Fatalf("the text %q, the file header or the encoding is not the origin's", info.Text)
	}
	for i := range info.Geometry.Inline.Count {
		j := i % info.Geometry.Crossline.Count
		count := info.Geometry.Crossline.Count - j
		raw := [2][]byte{dirty(count * traceBytes), dirty(count * traceBytes)}
		positions := [2][]int64{make([]int64, count), make([]int64, count)}
		for n, h := range []volume.Headers{got, want} {
			Must(t, h.Traces(i, j, raw[n]))
			Must(t, h.Positions(i, j, positions[n]))
		}
		if !bytes.Equal(raw[0], raw[1]) || !slices.Equal(positions[0], positions[1]) {
			t.Fatalf("the headers or positions from trace (%d, %d) are not the origin's", i, j)
		}
	}
}

// Fixture returns the survey that each format's stored fixtures hold.
func Fixture() Survey {
	return Survey{
		Geometry: volume.Geometry{
			Inline:    volume.Lines{First: 100, Step: 2, Count: 2},
			Crossline: volume.Lines{First: -1, Step: 1, Count: 3},
			Samples:   volume.Samples{First: -8, Interval: 0.1, Count: 4, Unit: volume.Milliseconds},
			Map:       volume.Map{Origin: [2]float64{6e5, 6e6}, Inline: [2]float64{7.1, 24}, Crossline: [2]float64{24, -7.1}},
		},
		Sample: Sample,
		Absent: func(i, j int) bool { return i == 1 && j == 0 },
	}
}

// RoundTrip checks that a format keeps the samples, outline, geometry and
// headers of a random selection from a larger survey.
func RoundTrip(t testing.TB, rng *rand.Rand, format volume.Format, shape volume.Shape, opts volume.WriteOptions) {
	t.Helper()
	s := Fixture()
	whole := s.Geometry
	whole.Inline.Count, whole.Crossline.Count = 2*shape[0]+2, 2*shape[1]+2
	whole.Samples.Unit = []volume.Unit{volume.Milliseconds, volume.Metres, volume.Feet}[rng.IntN(3)]
	whole.Samples.Assumed = rng.IntN(2) == 0
	whole.LengthUnit = []volume.Unit{"", volume.Metres, volume.Feet}[shape[2]%3]
	s.Geometry = whole.Select(volume.Selection{
		Origin: [3]int{rng.IntN(3), rng.IntN(3), rng.IntN(3)},
		Step:   [3]int{1 + rng.IntN(2), 1 + rng.IntN(2), 1 + rng.IntN(3)},
		Count:  shape,
	})
	s.Absent = []func(i, j int) bool{
		nil,
		func(i, j int) bool { return (i*i+3*j)%7 < 2 },
		func(i, j int) bool { return i*shape[1] > j*shape[0] },
		func(int, int) bool { return true },
	}[rng.IntN(4)]
	out := volume.Output{Path: filepath.Join(t.TempDir(), "volume"), Options: opts}
	if rng.IntN(4) > 0 {
		out.Origin = Origin(whole)
	} else {
		s.Geometry.Map = volume.Map{}
	}
	s.Write(t, rng, format, out)
	src := Open(t, format, out.Path, volume.ReadOptions{})
	s.Check(t, rng, src)
	if out.Origin != nil {
		CheckHeaders(t, src)
	} else if src.Info().Headers != nil {
		t.Error("a volume with no origin has headers")
	}
}
