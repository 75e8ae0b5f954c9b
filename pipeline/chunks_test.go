package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
)

// raggedSurvey returns a SEG-Y file with a corner and some other traces missing.
func raggedSurvey(t *testing.T, s volume.Shape) string {
	t.Chdir(t.TempDir())
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, synthetic(s[0], s[1], s[2]), "write: full.sgy"), pipeline.Options{}))
	const headers = 3600
	full := contents(t, "full.sgy")
	ragged, n := slices.Clone(full[:headers]), 0
	for trace := range slices.Chunk(full[headers:], 240+4*s[2]) {
		if n/s[1]+n%s[1] > 3 && n%11 != 5 {
			ragged = append(ragged, trace...)
		}
		n++
	}
	if err := os.WriteFile("ragged.sgy", ragged, 0o666); err != nil {
		t.Fatal(err)
	}
	return must[string](t)(filepath.Abs("ragged.sgy"))
}

func TestTheSameBitsForAnyShapeChunkingAndWorkers(t *testing.T) {
	t.Chdir(t.TempDir())
	rapid.Check(t, func(r *rapid.T) {
		length := func(most int) int { return rapid.IntRange(1, most).Draw(r, "length") }
		// A few trace lengths, since each needs its own probes.
		source := synthetic(length(24), length(40), rapid.SampledFrom([]int{1, 37, 64}).Draw(r, "samples"))
		output := rapid.SampledFrom([]string{"a.npy", "a.sgy", "a.arrow", "a.zarr"}).Draw(r, "output")
		path := workflow(r, source, "gaussian: 1", "envelope: {}", "gst3d: dip", "write: "+output)
		run := func(opts pipeline.Options) []byte {
			opts.Force = true
			must[*pipeline.Result](r)(pipe.Run(t.Context(), path, opts))
			return contents(r, output)
		}
		opts := pipeline.Options{
			Workers: length(5), NoFuse: rapid.Bool().Draw(r, "no fuse"), WorkerMemory: int64(2+length(8)) * mebibyte,
			Chunking: rapid.SampledFrom([]string{"auto", "cubic", fmt.Sprintf("%dx%dx%d", length(12), length(20), 4+length(64))}).Draw(r, "chunking"),
		}
		if !bytes.Equal(run(pipeline.Options{Workers: 1, Chunking: "99x99x99"}), run(opts)) {
			r.Fatalf("%+v gives other bits than one chunk", opts)
		}
	})
}

func TestABranchingWorkflowIsTheSameHoweverItIsDivided(t *testing.T) {
	path := workflow(t, "as: survey, read: "+raggedSurvey(t, volume.Shape{30, 41, 67}),
		"gaussian: 1, as: smooth", "normalize: {}", "write: out/a.sgy", "stats: out/a.json",
		"from: smooth, envelope: {}", "percentile_clip: {}", "expr: x - survey", "decimate: [2, 3, 2]", "mean: 3", "write: out/b.zarr",
		"from: smooth, resample: {up: 2, down: 1}", "crop: {inline: [5, 20], time: [40ms, 200ms]}", "write: out/c.npy")
	var want []byte
	for _, opts := range []pipeline.Options{{}, {NoFuse: true, Scratch: "scratch"}, {Chunking: "cubic", WorkerMemory: 3 * mebibyte}, {Chunking: "4x7x9", Workers: 4}} {
		opts.Force = true
		must[*pipeline.Result](t)(pipe.Run(t.Context(), path, opts))
		got := slices.Concat(contents(t, "out/a.sgy"), contents(t, "out/a.json"), contents(t, "out/b.zarr"), contents(t, "out/c.npy"))
		if want == nil {
			want = got
		} else if !bytes.Equal(got, want) {
			t.Errorf("%+v gives other bits", opts)
		}
	}
	if left := contents(t, "scratch"); len(left) > 0 {
		t.Errorf("%d bytes are left in scratch", len(left))
	}
}

func TestAbsentTracesAreZeroAfterEveryStage(t *testing.T) {
	// If the first stage's absent traces kept their ones, no mean would dip below 1.
	shape := volume.Shape{6, 7, 8}
	path := workflow(t, "read: "+raggedSurvey(t, shape), "scale: {gain: 0, bias: 1}", "mean: {size: [1, 3, 1], absent: zero}", "write: out.npy")
	must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{}))
	data, samples := contents(t, "out.npy"), make([]float32, shape.Voxels())
	must[int](t)(binary.Decode(data[len(data)-4*len(samples):], binary.LittleEndian, samples))
	for j, want := range []float32{0, 0, 0, 2. / 3, 1, 1, 1} { // inline 1 lacks its first three
		if got := samples[(shape[1]+j)*shape[2]]; got < want-1e-6 || got > want+1e-6 {
			t.Errorf("crossline %d has %v, want %v", j, got, want)
		}
	}
}

func TestACropEqualsTheSameBoxOfAFullRun(t *testing.T) {
	t.Chdir(t.TempDir())
	const crop = "crop: {inline: [8, 15], crossline: [3, 9], time: [40ms, 100ms]}"
	run := func(stages ...string) *pipeline.Result {
		return must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, stages...), pipeline.Options{NoFuse: true}))
	}
	run(synthetic(40, 30, 64), "gaussian: 1", "gst3d: dip", "write: full.sgy")
	run("read: full.sgy", crop, "write: want.npy")
	plan := run(synthetic(40, 30, 64), "gaussian: 1", "gst3d: dip", crop, "write: got.npy").Plan
	if region := plan.Passes[0].Region.Shape(); !bytes.Equal(contents(t, "got.npy"), contents(t, "want.npy")) || region != (volume.Shape{12, 11, 20}) {
		t.Errorf("the crop differs, or the first stage computes %v", region)
	}
}
