package arrowipc

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

const fixture = "testdata/version1.arrow"

func TestRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range []volume.Shape{{1, 1, 1}, {5, 7, 11}, {9, 1001, 3}, {2, 40_000, 1}, {4200, 1, 2}, {1, 2, 70_000}} {
		for range 5 {
			formattest.RoundTrip(t, rng, Format(), shape, volume.WriteOptions{})
		}
	}
}

func TestVersion1StillOpens(t *testing.T) {
	src := formattest.Open(t, Format(), fixture, volume.ReadOptions{})
	formattest.Fixture().Check(t, rand.New(rand.NewPCG(1, 1)), src)
	formattest.CheckHeaders(t, src)
}

// records reads a file with Arrow's own reader.
func records(t testing.TB, path string) (all []arrow.Record) {
	data, err := os.ReadFile(path)
	formattest.Must(t, err)
	r, err := ipc.NewFileReader(bytes.NewReader(data))
	formattest.Must(t, err)
	for n := range r.NumRecords() {
		record, err := r.RecordAt(n)
		formattest.Must(t, err)
		all = append(all, record)
	}
	return all
}

// rewrite writes a file with Arrow's own writer.
func rewrite(t testing.TB, batches []arrow.Record, opts ...ipc.Option) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "rewritten.arrow"))
	formattest.Must(t, err)
	defer file.Close()
	w, err := ipc.NewFileWriter(file, append(opts, ipc.WithSchema(batches[0].Schema()))...)
	formattest.Must(t, err)
	for _, batch := range batches {
		formattest.Must(t, w.Write(batch))
	}
	formattest.Must(t, w.Close())
	return file.Name()
}

// rows returns the fixture's rows in batches from one bound to the next.
func rows(t testing.TB, bounds ...int64) (batches []arrow.Record) {
	for pair := range slices.Chunk(bounds, 2) {
		batches = append(batches, records(t, fixture)[0].NewSlice(pair[0], pair[1]))
	}
	return batches
}

// table returns a batch whose columns are given as JSON.
func table(t testing.TB, json string, fields ...arrow.Field) []arrow.Record {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), bytes.NewBufferString(json))
	formattest.Must(t, err)
	return []arrow.Record{record}
}

func TestArrowReadsWhatWeWrite(t *testing.T) {
	s := formattest.Survey{Geometry: volume.Numbered(volume.Shape{7, 1500, 2}), Sample: formattest.Sample}
	s.Absent = func(i, j int) bool { return (i+j)%5 == 0 }
	path := filepath.Join(t.TempDir(), "a.arrow")
	s.Write(t, rand.New(rand.NewPCG(2, 2)), Format(), volume.Output{Path: path})
	seen, nulls := 0, 0
	for _, record := range records(t, path) {
		lists := record.Column(2).(*array.FixedSizeList)
		nulls += lists.NullN()
		for row := range lists.Len() {
			i, j := seen/1500, seen%1500
			inline, crossline := record.Column(0).(*array.Int64).Value(row), record.Column(1).(*array.Int64).Value(row)
			last := lists.ListValues().(*array.Float32).Value(2*row + 1)
			if int(inline) != i+1 || int(crossline) != j+1 || lists.IsNull(row) != s.Absent(i, j) || lists.IsValid(row) && last != s.Sample(i, j, 1) {
				t.Fatalf("row %d is inline %d, crossline %d, samples %s", seen, inline, crossline, lists.ValueStr(row))
			}
			seen++
		}
	}
	if seen != 7*1500 || nulls != seen/5 {
		t.Errorf("read %d rows, %d of them null", seen, nulls)
	}
}

func TestBandsOwnAllTheirBytes(t *testing.T) {
	shape := volume.Shape{10, 1500, 2}
	sink, err := create(t.Context(), volume.Output{Geometry: volume.Numbered(shape)})
	formattest.Must(t, err)
	start, middle := sink.Extent(volume.Box{Max: [3]int{4, 1500, 2}})
	next, end := sink.Extent(volume.Box{Min: [3]int{4, 0, 0}, Max: shape})
	if spare := start + sink.Info().Bytes - end; middle != next || spare > 4096 {
		t.Errorf("bands own bytes %d to %d and %d to %d of %d", start, middle, next, end, sink.Info().Bytes)
	}
}

func TestReadsOtherBatchSizes(t *testing.T) {
	src := formattest.Open(t, Format(), rewrite(t, rows(t, 0, 1, 1, 1, 1, 5, 5, 6)), volume.ReadOptions{})
	formattest.Fixture().Check(t, rand.New(rand.NewPCG(3, 3)), src)
	formattest.CheckHeaders(t, src)
}

func TestReadsFilteredRows(t *testing.T) {
	s := formattest.Fixture()
	s.Geometry = s.Geometry.Select(volume.Selection{Origin: [3]int{0, 1, 0}, Step: [3]int{1, 1, 1}, Count: volume.Shape{2, 2, 4}})
	s.Sample, s.Absent = func(i, j, k int) float32 { return formattest.Sample(i, j+1, k) }, nil
	src := formattest.Open(t, Format(), rewrite(t, rows(t, 1, 3, 4, 6)), volume.ReadOptions{})
	s.Check(t, rand.New(rand.NewPCG(4, 4)), src)
	formattest.CheckHeaders(t, src)
}

func TestReadsAnotherProgramsTable(t *testing.T) {
	pair := arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Int16)
	path := rewrite(t, table(t, `[{"notes": ["x"], "a": [9, 9], "b": [0, -1]}, {"notes": [], "a": [9, 9], "b": [2, 1]}]`,
		arrow.Field{Name: "notes", Type: arrow.ListOf(arrow.BinaryTypes.String)}, arrow.Field{Name: "a", Type: pair}, arrow.Field{Name: "b", Type: pair}))
	s := formattest.Survey{Geometry: volume.Numbered(volume.Shape{1, 2, 2}), Sample: func(_, j, k int) float32 { return float32(2*j - k) }}
	s.Check(t, rand.New(rand.NewPCG(5, 5)), formattest.Open(t, Format(), path, volume.ReadOptions{Variable: "b"}))
	formattest.Refused(t, Format(), path, volume.ReadOptions{}, `set variable to one of the columns of traces: ["a" "b"]`)
}

func TestRefusals(t *testing.T) {
	whole, err := os.ReadFile(fixture)
	formattest.Must(t, err)
	edited := func(old, replacement string) string {
		return formattest.File(t, "a.arrow", bytes.ReplaceAll(whole, []byte(old), []byte(replacement)))
	}
	lists := arrow.Field{Name: "a", Type: arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Float32)}
	for want, path := range map[string]string{
		"no such file":                   filepath.Join(t.TempDir(), "a.arrow"),
		"not an Arrow IPC file":          formattest.File(t, "a.arrow", whole[8:]),
		"truncated":                      formattest.File(t, "a.arrow", whole[:len(whole)-1]),
		"footer claims":                  formattest.File(t, "a.arrow", []byte("ARROW1\x00\x00\xff\xff\xff\xffARROW1")),
		"upgrade pipe":                   edited(`"version":1`, `"version":9`),
		"should hold 480 bytes":          edited(`"trace_bytes":240`, `"trace_bytes":480`),
		"no compression":                 rewrite(t, rows(t, 0, 6), ipc.WithZstd()),
		"do not make inlines":            rewrite(t, rows(t, 0, 5)),
		"do not rise":                    rewrite(t, rows(t, 3, 6, 0, 3)),
		"row 3 has crossline 0 where -1": rewrite(t, rows(t, 0, 3, 4, 5, 3, 4, 5, 6)),
		"empty":                          rewrite(t, rows(t, 0, 0)),
		"null values":                    rewrite(t, table(t, `[{"a": [1, null]}]`, lists)),
		"no column is a fixed-size":      rewrite(t, table(t, `[{"a": 1}]`, arrow.Field{Name: "a", Type: arrow.PrimitiveTypes.Int8})),
	} {
		formattest.Refused(t, Format(), path, volume.ReadOptions{}, want)
	}
}

func FuzzOpen(f *testing.F) {
	for _, path := range []string{fixture, rewrite(f, rows(f, 0, 1, 1, 6)), rewrite(f, table(f, `[{"a": [1]}]`,
		arrow.Field{Name: "a", Type: arrow.FixedSizeListOf(1, arrow.PrimitiveTypes.Float64)}))} {
		data, err := os.ReadFile(path)
		formattest.Must(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = formattest.Try(t, Format(), formattest.File(t, "a.arrow", data), volume.ReadOptions{}) // bad data is expected
	})
}

func BenchmarkArrow(b *testing.B) { formattest.Bench(b, Format(), volume.WriteOptions{}) }
