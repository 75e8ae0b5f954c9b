package zarr

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

const fixture = "testdata/version1.zarr"

func TestRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range []volume.Shape{{1, 1, 1}, {5, 7, 11}, {17, 70, 3}, {7, 700, 1}, {1, 2500, 1}, {3, 33, 2100}, {1, 1, 70_000}} {
		for n := range 6 {
			opts := volume.WriteOptions{Compression: []string{"", "zstd"}[n%2]}
			if n >= 2 || shape[2] > 10_000 {
				opts.Chunks = volume.Shape{1 + shape[0]/3 + rng.IntN(3), 1 + shape[1]/3 + rng.IntN(9), 1 + shape[2]/2 + rng.IntN(shape[2])}
			}
			formattest.RoundTrip(t, rng, Format(), shape, opts)
		}
	}
}

func TestVersion1StillOpens(t *testing.T) {
	src := formattest.Open(t, Format(), fixture, volume.ReadOptions{})
	formattest.Fixture().Check(t, rand.New(rand.NewPCG(1, 1)), src)
	formattest.CheckHeaders(t, src)
}

func TestOnlyAStoreMayBeReplaced(t *testing.T) {
	for want, paths := range map[bool][]string{
		true: {fixture, store(t, files{".zgroup": `{"zarr_format": 2}`})},
		false: {
			t.TempDir(),
			filepath.Join(t.TempDir(), "missing"),
			store(t, files{"zarr.json": `{"thesis": "draft"}`}),
			store(t, files{"inner/zarr.json": groupV3}),
		},
	} {
		for _, path := range paths {
			if Format().Folder(path) != want {
				entries, _ := os.ReadDir(path)
				t.Errorf("a folder of %v: got %t", entries, !want)
			}
		}
	}
}

func TestWriteRefusals(t *testing.T) {
	for want, opts := range map[string]volume.WriteOptions{
		"none or zstd":       {Compression: "gzip"},
		"sample_format":      {SampleFormat: 1},
		"must be at least 1": {Chunks: volume.Shape{1, 0, 1}},
		"past the limit":     {Chunks: volume.Shape{1000, 1000, 1000}},
	} {
		_, err := Format().Create(t.Context(), volume.Output{Geometry: volume.Numbered(volume.Shape{1000, 1000, 1000}), Options: opts})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

type counter struct {
	volume.Store
	bytes int
}

func (c *counter) Put(_ string, data []byte) error {
	c.bytes += len(data)
	return nil
}

func TestBeginAndFinishDoNoWorkPerTrace(t *testing.T) {
	g := formattest.Fixture().Geometry
	g.Inline.Count, g.Crossline.Count, g.Samples.Count = 10_000, 10_000, 3000
	sink, err := Format().Create(t.Context(), volume.Output{Geometry: g, Origin: formattest.Origin(g)})
	formattest.Must(t, err)
	var written counter
	formattest.Must(t, sink.Begin(&written))
	formattest.Must(t, sink.Finish(&written))
	if buffer := sink.Info().Layout.Buffer; written.bytes > 1<<20 || buffer > 1<<20 {
		t.Errorf("for 100 million traces they write %d bytes, and Write takes a buffer of %d", written.bytes, buffer)
	}
}

func BenchmarkRaw(b *testing.B) { formattest.Bench(b, Format(), volume.WriteOptions{}) }

func BenchmarkZstd(b *testing.B) {
	formattest.Bench(b, Format(), volume.WriteOptions{Compression: "zstd"})
}
