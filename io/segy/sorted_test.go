package segy

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

// shuffledCells returns most cells of a grid, in no order.
func shuffledCells(inlines, crosslines int) [][2]int {
	at := cells(inlines, crosslines)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(at), func(a, b int) { at[a], at[b] = at[b], at[a] })
	return at[9:]
}

// headersOf returns the trace headers of a source, inline by inline.
func headersOf(t *testing.T, s volume.Source) (all []byte) {
	shape := s.Info().Geometry.Shape()
	for i := range shape[0] {
		line := make([]byte, 240*shape[1])
		must(t, s.Info().Headers.Traces(i, 0, line))
		all = append(all, line...)
	}
	return all
}

// sortedTraces returns the traces of a file in the order of its sorted copy.
func sortedTraces(t *testing.T, s *sorter, file []byte) (sorted []byte) {
	start, size, count, err := s.Scattered(t.Context())
	if must(t, err); count == 0 {
		t.Fatal("the file is not taken to be scattered")
	}
	must(t, s.EachPosition(func(position int64) { sorted = append(sorted, file[start+position*int64(size):][:size]...) }))
	return sorted
}

type fileInMemory []byte

func (f fileInMemory) WriteAt(p []byte, offset int64) (int, error) { return copy(f[offset:], p), nil }
func (fileInMemory) Put(string, []byte) error                      { return io.ErrShortWrite }

func TestASortedCopyStandsInForAnUnsortedFile(t *testing.T) {
	f := build(shuffledCells(20, 30), 12, false).setIn(77, 29, int16(2)) // one is dead
	want := f.open(t, volume.ReadOptions{})
	wantSamples, wantLive := readAll(t, want)
	opened, file, _ := openDistant(t, f, false)
	if !bytes.Equal(headersOf(t, opened), headersOf(t, want)) {
		t.Error("the headers that were fetched differ")
	}
	src := opened.(*source)
	src.ReadSorted(bytes.NewReader(sortedTraces(t, src.sorter, f.bytes())))
	before := file.bytes.Load()
	samples, live := readAll(t, src)
	if !slices.Equal(samples, wantSamples) || !slices.Equal(live, wantLive) || !bytes.Equal(headersOf(t, src), headersOf(t, want)) || file.bytes.Load() != before {
		t.Error("the copy reads differently, or the file was read")
	}

	// A part has its traces numbered afresh, by their places in the final file.
	part := volume.Selection{Origin: [3]int{2, 0, 0}, Step: [3]int{1, 1, 1}, Count: volume.Shape{15, 30, 12}}
	survey := selected(t, src, part)
	created, err := Format().Create(t.Context(), volume.Output{Geometry: survey.Geometry, Origin: src, Live: survey.Live})
	must(t, err)
	defer created.Close()
	block := newBlock(t, volume.Box{Min: part.Origin, Max: [3]int{17, 30, 12}})
	must(t, src.Read(block, make([]byte, src.Info().Layout.Buffer)))
	write := func(s volume.Sink) fileInMemory {
		data := make(fileInMemory, s.Info().Bytes)
		must(t, s.Begin(data))
		_, err := s.Write(data, block.From(part.Origin), make([]byte, s.Info().Layout.Buffer))
		must(t, err)
		return data
	}
	final, dst := write(created), created.(*sink)
	if want := slices.Concat(final[:3600], sortedTraces(t, dst.sorter, final)); !bytes.Equal(write(dst.Sorted()), want) {
		t.Error("the sorted output does not hold the traces of the unsorted one")
	}
}

func TestOnlyAFileInNoOrderIsScattered(t *testing.T) {
	byCrossline, withinLines := cells(20, 30), cells(20, 30)
	slices.SortStableFunc(byCrossline, func(a, b [2]int) int { return a[1] - b[1] })
	for line := range slices.Chunk(withinLines, 30) {
		rand.New(rand.NewPCG(1, 2)).Shuffle(30, func(a, b int) { line[a], line[b] = line[b], line[a] })
	}
	for n, c := range []struct {
		at   [][2]int
		want int64
	}{{cells(20, 30), 0}, {cells(200, 3), 0}, {byCrossline, 0}, {withinLines, 600}} {
		opened, _, _ := openDistant(t, build(c.at, 12, false), false)
		if _, _, count, err := opened.(*source).Scattered(t.Context()); count != c.want || err != nil {
			t.Errorf("file %d has %d traces to sort, not %d: %v", n, count, c.want, err)
		}
	}
}

func TestHeadersAreFetchedAlongACrossline(t *testing.T) {
	at := cells(70, 30)
	slices.SortStableFunc(at, func(a, b [2]int) int { return a[1] - b[1] })
	f := build(at, 2, false)
	opened, file, _ := openDistant(t, f, false)
	before := file.reads.Load()
	if same := bytes.Equal(headersOf(t, opened), headersOf(t, f.open(t, volume.ReadOptions{}))); !same || file.reads.Load()-before > int64(len(at)/10) {
		t.Errorf("the headers differ, or %d took %d requests", len(at), file.reads.Load()-before)
	}
}
