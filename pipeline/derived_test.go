package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
)

// diagonal runs from corner to corner of a synthetic survey of 400 by 400 traces.
const diagonal = "arbitrary_line: {points: [[500030, 6000010], [507000, 6002500], [513500, 6003600]]}"

func TestOperatorsBeforeALineComputeOnlyWhatItCrosses(t *testing.T) {
	t.Chdir(t.TempDir())
	stages := []string{synthetic(400, 400, 8), "as: smooth, gaussian: 1", "scale: {gain: 2}", diagonal, "write: line.npy"}
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, slices.Insert(slices.Clone(stages), 3, "write: all.npy")...), pipeline.Options{}))
	want := contents(t, "line.npy")
	if !slices.ContainsFunc(floats(t, "line.npy")[500*8:], func(v float32) bool { return v != 0 }) {
		t.Fatal("the line does not cross the survey")
	}
	path := workflow(t, stages...)
	for _, opts := range []pipeline.Options{{Workers: 2}, {Workers: 3, Chunking: "5x9x8", NoFuse: true}} {
		opts.Force = true
		plan := must[*pipeline.Result](t)(pipe.Run(t.Context(), path, opts)).Plan
		if whole := int64(400 * 400 * 8); plan.Passes[0].Voxels() > whole/5 || plan.ScratchBytes > 4*whole/3 {
			t.Errorf("%+v: computes %d samples of %d, with %d bytes of scratch", opts, plan.Passes[0].Voxels(), whole, plan.ScratchBytes)
		}
		if !bytes.Equal(contents(t, "line.npy"), want) {
			t.Errorf("%+v: the line differs from that through the whole result", opts)
		}
	}
}

func TestALineKeepsItsCoordinatesThroughOtherFormats(t *testing.T) {
	t.Chdir(t.TempDir())
	const line = "arbitrary_line: {points: [[499970, 6000010], [500100, 6000010], [500100, 6000060]], spacing: 10m}"
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, synthetic(9, 9, 8), line, "write: a.zarr", "write: a.sgy"), pipeline.Options{}))
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, "read: a.zarr", "write: b.sgy"), pipeline.Options{}))
	for _, path := range []string{"a.sgy", "b.sgy"} {
		traces := slices.Collect(slices.Chunk(contents(t, path)[3600:], 240+4*8))
		word := func(trace, at int) uint32 { return binary.BigEndian.Uint32(traces[trace][at-1:]) }
		if len(traces) != 19 || word(15, 181) != 50010000 || word(15, 185) != 600003000 || word(15, 193) != 16 || word(0, 29)>>16 != 2 {
			t.Errorf("%s has %d traces, and the 16th is at (%d, %d)", path, len(traces), word(15, 181), word(15, 185))
		}
	}
}

func TestOtherGridsGiveTheSameBitsUnderAnyPlan(t *testing.T) {
	ragged := raggedSurvey(t, volume.Shape{19, 24, 20})
	path := workflow(t, "as: seis, read: "+ragged,
		"as: coarse, decimate: [3, 2, 2]",
		"from: seis, expr: 0 * x + 101 * inline + floor(crossline / 9)", "as: top, odd_start: {}",
		"from: seis, lift: top", "regrid: coarse", "as: patchy, regrid: seis",
		"from: seis, crop: {inline: [1, 9], time: [8ms, 60ms]}", "merge: {with: [patchy, coarse], overlap: feather, width: 3}", "write: out.npy")
	var want []byte
	for _, opts := range []pipeline.Options{{Workers: 1}, {Workers: 3, Chunking: "2x5x7", NoFuse: true}} {
		opts.Force = true
		must[*pipeline.Result](t)(pipe.Run(t.Context(), path, opts))
		if got := contents(t, "out.npy"); want == nil {
			want = got
		} else if !bytes.Equal(got, want) {
			t.Errorf("%+v gives other bits", opts)
		}
	}
}
