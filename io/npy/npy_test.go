package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

func file(dict string, data []byte) []byte {
	return append(append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(dict))), dict...), data...)
}

func dict(descr, fortran, shape string) string {
	return fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
}

func survey(shape volume.Shape) formattest.Survey {
	return formattest.Survey{Geometry: volume.Numbered(shape), Sample: formattest.Sample}
}

// shapes have short traces, gaps too long to read, and traces or runs of
// inlines that are longer than the buffer.
func shapes() []volume.Shape {
	return []volume.Shape{{1, 1, 1}, {5, 7, 11}, {2, 300, 500}, {2, 3, 5000}, {1, 2, 70_000}, {3000, 3, 2}, {40_000, 1, 2}}
}

func TestRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range shapes() {
		for range 4 {
			path, s := filepath.Join(t.TempDir(), "a.npy"), survey(shape)
			s.Write(t, rng, Format(), volume.Output{Path: path})
			s.Check(t, rng, formattest.Open(t, Format(), path, volume.ReadOptions{}))
		}
	}
}

func TestWritesWhatNumPyDoes(t *testing.T) {
	path, s := filepath.Join(t.TempDir(), "a.npy"), survey(volume.Shape{1, 2, 1})
	s.Absent = func(_, j int) bool { return j == 1 }
	s.Write(t, rand.New(rand.NewPCG(1, 1)), Format(), volume.Output{Path: path})
	got, err := os.ReadFile(path)
	formattest.Must(t, err)
	want := file(fmt.Sprintf("%-117s\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2, 1), }"), []byte{0, 0, 0, 0x3f, 0, 0, 0, 0})
	if !bytes.Equal(got, want) {
		t.Errorf("wrote %q, want %q", got, want)
	}
}

func TestFortranOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, shape := range shapes() {
		var values []float64
		for n := range int(shape.Voxels()) {
			values = append(values, float64(formattest.Sample(n%shape[0], n/shape[0]%shape[1], n/shape[0]/shape[1])))
		}
		data, err := binary.Append(nil, binary.BigEndian, values)
		formattest.Must(t, err)
		path := formattest.File(t, "a.npy", file(dict("'>f8'", "True", strings.ReplaceAll(shape.String(), "x", ", ")), data))
		for range 3 {
			survey(shape).Check(t, rng, formattest.Open(t, Format(), path, volume.ReadOptions{}))
		}
	}
}

func TestLineWithOverrides(t *testing.T) {
	path := formattest.File(t, "a.npy", file(dict("'|i1'", "False", "2L, 3L"), []byte{0, 1, 2, 3, 4, 5}))
	s, first := survey(volume.Shape{1, 2, 3}), 100.0
	s.Sample = func(_, j, k int) float32 { return float32(3*j + k) }
	s.Geometry.Samples = volume.Samples{First: 100, Interval: 5, Count: 3, Unit: volume.Feet}
	opts := volume.ReadOptions{Unit: volume.Feet, SampleInterval: 5, FirstSample: &first}
	s.Check(t, rand.New(rand.NewPCG(3, 3)), formattest.Open(t, Format(), path, opts))
}

func damaged() map[string][]byte {
	return map[string][]byte{
		"not a .npy file":   []byte("PK\x03\x04"),
		"version 9":         []byte("\x93NUMPY\x09\x00\x00\x00"),
		"past the limit of": []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"),
		"within its header": []byte("\x93NUMPY\x01\x00\x40\x00{"),
		"once each":         file("{'descr': '<f4'}", nil),
		"records":           file(dict("[('a', '<f4')]", "False", "1, 1"), nil),
		`"<c8"`:             file(dict("'<c8'", "False", "1, 1"), nil),
		"not a size":        file(dict("'<f4'", "False", "1, -1"), nil),
		"is 1D":             file(dict("'<f4'", "False", "1,"), nil),
		"empty":             file(dict("'<f4'", "False", "0, 1, 1"), nil),
		"past the limits":   file(dict("'<f4'", "False", "4294967296, 4294967296, 4"), nil),
		"truncated":         file(dict("'<f4'", "True", "2, 2, 2"), make([]byte, 31)),
	}
}

func TestRefusals(t *testing.T) {
	for want, data := range damaged() {
		formattest.Refused(t, Format(), formattest.File(t, "a.npy", data), volume.ReadOptions{}, want)
	}
	formattest.Refused(t, Format(), filepath.Join(t.TempDir(), "a.npy"), volume.ReadOptions{}, "no such file")
	formattest.Refused(t, Format(), t.TempDir(), volume.ReadOptions{}, "not a regular file")
	formattest.Refused(t, Format(), formattest.File(t, "a.npy", nil), volume.ReadOptions{InlineByte: 9}, "inline_byte")
	_, err := Format().Create(t.Context(), volume.Output{Options: volume.WriteOptions{Compression: "zstd"}})
	if err == nil || !strings.Contains(err.Error(), "compression") {
		t.Errorf("got the error %v, want a refusal of compression", err)
	}
}

func FuzzOpen(f *testing.F) {
	for _, data := range damaged() {
		f.Add(data)
	}
	f.Add(file(dict("'>f2'", "True", "2, 3, 4"), make([]byte, 48)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = formattest.Try(t, Format(), formattest.File(t, "a.npy", data), volume.ReadOptions{}) // bad data is expected
	})
}

func BenchmarkCOrder(b *testing.B) { formattest.Bench(b, Format(), volume.WriteOptions{}) }

func BenchmarkFortranOrder(b *testing.B) {
	shape := formattest.BenchShape()
	data := file(dict("'<f4'", "True", strings.ReplaceAll(shape.String(), "x", ", ")), make([]byte, 4*shape.Voxels()))
	formattest.BenchRead(b, Format(), formattest.File(b, "a.npy", data))
}
