package segy

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// A countingReader counts its reads, and their bytes.
type countingReader struct {
	io.ReaderAt
	bytes, reads atomic.Int64
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.reads.Add(1)
	c.bytes.Add(int64(len(p)))
	return c.ReaderAt.ReadAt(p, offset)
}

// openDistant opens a fixture as if it lay across a network.
func openDistant(t *testing.T, f *fixture, presume bool) (volume.Source, *countingReader, int64) {
	data := f.bytes()
	file := &countingReader{ReaderAt: bytes.NewReader(data)}
	source, err := newSource(t.Context(), tracefile.Input{ReaderAt: file, Size: int64(len(data)), Distant: true}, io.NopCloser(nil), "", volume.ReadOptions{Presume: presume})
	must(t, err)
	t.Cleanup(func() { must(t, source.Close()) })
	return source, file, int64(len(data))
}

func TestASortedFileIsReadOnceAndCheckedMeanwhile(t *testing.T) {
	const inlines, crosslines, samples = 50, 90, 420
	byCrossline := cells(inlines, crosslines)
	slices.SortStableFunc(byCrossline, func(a, b [2]int) int { return b[1] - a[1] })
	for _, order := range [][][2]int{cells(inlines, crosslines), byCrossline} {
		f := build(order, samples, false)
		scanned, _, _ := openDistant(t, f, false)
		source, file, size := openDistant(t, f, true)
		if got, want := source.Info(), scanned.Info(); !got.Presumed || want.Presumed || got.Geometry != want.Geometry || got.Layout != want.Layout || !slices.Equal(got.Facts, want.Facts) {
			t.Fatalf("presumed %+v, but scanned %+v", got, want)
		}
		got, _ := readAll(t, source)
		want, _ := readAll(t, scanned)
		headers, wantHeaders := make([]byte, 240*crosslines), make([]byte, 240*crosslines)
		for i := range inlines {
			must(t, errors.Join(source.Info().Headers.Traces(i, 0, headers), scanned.Info().Headers.Traces(i, 0, wantHeaders)))
			if !bytes.Equal(headers, wantHeaders) || !bytes.Contains(f.traces[slices.Index(order, cells(inlines, crosslines)[i*crosslines])].header, headers[:240]) {
				t.Fatalf("the headers of inline %d are wrong", i)
			}
		}
		if read := file.bytes.Load(); !slices.Equal(got, want) || read > size*21/20 {
			t.Errorf("the samples differ, or %d bytes were read of %d", read, size)
		}
	}

	for at, value := range map[int]any{29: int16(2), 109: int16(4), 117: int16(2000), 193: int32(7)} {
		source, _, _ := openDistant(t, build(cells(inlines, crosslines), samples, false).setIn(2001, at, value), true)
		info := source.Info()
		if err := source.Read(newBlock(t, info.Geometry.Shape().Box()), make([]byte, info.Layout.Buffer)); !errors.Is(err, volume.ErrPresumed) {
			t.Errorf("with a stray value at byte %d, got %v", at, err)
		}
	}
}

func TestARaggedFileIsPresumedToBeWhatAScanFinds(t *testing.T) {
	const inlines, crosslines, samples = 24, 200, 800
	// It is a wedge with a hole and a missing line, and starts with a lone trace.
	ragged := slices.DeleteFunc(cells(inlines, crosslines), func(c [2]int) bool {
		i, j := c[0]-10, c[1]-20
		return j < 3*i || i == 0 && j > 0 || i == 7 || i > 10 && i < 14 && j > 90 && j < 95
	})
	turned := slices.Clone(ragged)
	for n, c := range turned {
		turned[n] = [2]int{2000 - 3*c[1], 2 * c[0]}
	}
	for _, order := range [][][2]int{ragged, turned} {
		f := build(order, samples, false)
		scanned, _, _ := openDistant(t, f, false)
		source, file, size := openDistant(t, f, true)
		if got, want := source.Info(), scanned.Info(); !got.Presumed || got.Geometry != want.Geometry || got.Layout != want.Layout || !slices.Equal(got.Facts, want.Facts) {
			t.Fatalf("presumed %+v, but scanned %+v", got, want)
		}
		got, gotLive := readAll(t, source)
		want, wantLive := readAll(t, scanned)
		if read := file.bytes.Load(); !slices.Equal(got, want) || !slices.Equal(gotLive, wantLive) || read > size*21/20 {
			t.Errorf("the samples differ, or %d bytes were read of %d", read, size)
		}
	}

	// Wherever two traces trade places, either the file is scanned or a read says that it must be.
	for _, at := range []int{1, 1500, len(ragged) - 2} {
		order := slices.Clone(ragged)
		order[at], order[at+1] = order[at+1], order[at]
		source, _, _ := openDistant(t, build(order, samples, false), true)
		info := source.Info()
		if err := source.Read(newBlock(t, info.Geometry.Shape().Box()), make([]byte, info.Layout.Buffer)); errors.Is(err, volume.ErrPresumed) != info.Presumed {
			t.Errorf("with trace %d out of order, got %v", at, err)
		}
	}
}
