package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/xyz"
	"github.com/seispipe/pipe/io/zarr"
	"github.com/seispipe/pipe/pipeline"
)

// stagedFormats are Zarr by a sink that goes by the outline that it is told, and CSV
// by an encoder that fails, having written the file, while the file "full" exists.
func stagedFormats() []volume.Format {
	told, fickle := zarr.Format(), xyz.CSV()
	told.Extensions, fickle.Extensions = []string{".told"}, []string{".fickle"}
	told.Create = func(ctx context.Context, out volume.Output) (volume.Sink, error) {
		out.Drops = false
		sink, err := zarr.Format().Create(ctx, out)
		return toldSink{sink}, err
	}
	fickle.NewEncoder = func(ctx context.Context, out volume.Output) (volume.Encoder, error) {
		encoder, err := xyz.CSV().NewEncoder(ctx, out)
		return fickleEncoder{encoder}, err
	}
	return []volume.Format{told, fickle}
}

type toldSink struct{ volume.Sink }

func (s toldSink) Info() volume.SinkInfo {
	info := s.Sink.Info()
	info.TakesDrops = false
	return info
}

type fickleEncoder struct{ volume.Encoder }

func (e fickleEncoder) Encode(ctx context.Context, dst volume.Store, src volume.Source, buf []byte) error {
	err := e.Encoder.Encode(ctx, dst, src, buf)
	if _, absent := os.Stat("full"); absent == nil {
		return errors.New("the disk is full")
	}
	return err
}

func TestDroppedTracesReadBackAsAbsent(t *testing.T) {
	ragged := raggedSurvey(t, volume.Shape{9, 14, 20})
	outputs := []string{"a.sgy", "a.su", "a.zarr", "a.arrow", "a.told"}
	for _, source := range []string{"read: " + ragged, synthetic(9, 14, 20)} {
		// odd_start drops every other trace, and all of inlines 1 to 4.
		stages := []string{source, "as: seis, expr: 'where(inline > 4, inline + crossline, 0) + 0 * x'", "as: top, odd_start: {}", "write: want.csv",
			"from: seis, lift: top", "write: a.sgy", "write: a.su", "write: a.arrow",
			"write: {path: a.zarr, chunks: [2, 5, 8]}", "write: {path: a.told, chunks: [2, 5, 8]}"}
		var first []byte
		for _, opts := range []pipeline.Options{{Workers: 1, Force: true}, {Workers: 3, Chunking: "2x5x8", Force: true}} {
			must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, stages...), opts))
			var all []byte
			for _, output := range outputs {
				all = append(all, contents(t, output)...)
			}
			if first != nil && !bytes.Equal(first, all) {
				t.Errorf("%s: the bytes depend on the plan", source)
			}
			first = all
		}
		var back []string
		for _, output := range outputs {
			back = append(back, "read: "+output, "expr: 0 * x + 1", "odd_start: {}", "write: "+output+".csv")
		}
		must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, back...), pipeline.Options{Force: true}))
		want := linesIn(t, "want.csv")
		for _, output := range outputs {
			if got := linesIn(t, output+".csv"); len(want) < 20 || !slices.Equal(got, want) {
				t.Errorf("%s: %s has the traces %v, want %v", source, output, got, want)
			}
		}
	}
}

// linesIn returns the inline and crossline of each row of a .csv.
func linesIn(t *testing.T, path string) (lines []string) {
	for row := range bytes.Lines(contents(t, path)) {
		lines = append(lines, fmt.Sprintf("%s", bytes.Split(row, []byte(","))[:2]))
	}
	return lines
}

func TestAFailedEncodingResumesFromTheRawResult(t *testing.T) {
	t.Chdir(t.TempDir())
	path := workflow(t, synthetic(9, 14, 20), "expr: 0 * x + inline + crossline", "odd_start: {}", "write: a.fickle", "write: a.csv")
	must[any](t)(nil, os.WriteFile("full", nil, 0o666))
	says(t, 1, "writing a.fickle: the disk is full", "run", path)
	if _, err := os.Stat("a.fickle"); err == nil {
		t.Error("a failed encoding was published")
	}
	says(t, 1, "reusing 100% of a.fickle", "run", path)

	raw := contents(t, ".a.fickle.pipe/raw")
	copy(raw, "damage")
	must[any](t)(nil, errors.Join(os.WriteFile(".a.fickle.pipe/raw", raw, 0o666), os.Remove("full")))
	says(t, 0, "a.fickle was damaged after it was written", "run", path)
	if got := contents(t, "a.fickle"); !bytes.Equal(got, contents(t, "a.csv")) || bytes.Count(got, []byte("\n")) != 1+9*14/2 {
		t.Errorf("the resumed output is\n%s", got)
	}
	says(t, 0, "a.fickle: intact", "verify", "a.fickle")
	if _, err := os.Stat(".a.fickle.pipe"); err == nil {
		t.Error("the raw result is left behind")
	}
}
