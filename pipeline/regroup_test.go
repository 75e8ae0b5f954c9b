package pipeline_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline"
)

// A rawTrace is a header and 40 IEEE samples.
type rawTrace []byte

const rawTraceBytes = 240 + 4*40

func (t rawTrace) word(at int) int      { return int(int32(binary.BigEndian.Uint32(t[at-1:]))) }
func (t rawTrace) short(at int) int     { return int(int16(binary.BigEndian.Uint16(t[at-1:]))) }
func (t rawTrace) sample(k int) float32 { return math.Float32frombits(uint32(t.word(241 + 4*k))) }

func (t rawTrace) times(gain float32) rawTrace {
	t = slices.Clone(t)
	for k := range 40 {
		binary.BigEndian.PutUint32(t[240+4*k:], math.Float32bits(t.sample(k)*gain+0))
	}
	return t
}

func rawTraces(t *testing.T, path string) (head rawTrace, traces []rawTrace) {
	data := rawTrace(contents(t, path))
	return data[:3600], slices.Collect(slices.Chunk(data[3600:], rawTraceBytes))
}

// fieldShots writes shots.sgy in a fresh folder: two sail lines, with some traces dead and
// some auxiliary, and bytes that no program understands.
func fieldShots(t *testing.T) []rawTrace {
	t.Chdir(t.TempDir())
	runWith(t, pipeline.Options{}, "synthetic: {shape: [2, 9, 40], channels: 12}", "write: shots.sgy")
	head, traces := rawTraces(t, "shots.sgy")
	for n, trace := range traces {
		trace[29], trace[235] = []byte{2, 4, 1}[min(n%17, 2)], byte(n)
	}
	if err := os.WriteFile("shots.sgy", slices.Concat(append([]rawTrace{head}, traces...)...), 0o666); err != nil {
		t.Fatal(err)
	}
	return traces
}

func runWith(t *testing.T, opts pipeline.Options, stages ...string) {
	t.Helper()
	opts.Force = true
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, stages...), opts))
}

func wantTraces(t *testing.T, path string, want []rawTrace) (head rawTrace) {
	t.Helper()
	head, got := rawTraces(t, path)
	if len(got) != len(want) {
		t.Fatalf("%s has %d traces, want %d", path, len(got), len(want))
	}
	for n := range got {
		same := bytes.Equal(got[n][:240], want[n][:240])
		for k := range 40 {
			same = same && got[n].sample(k) == want[n].sample(k)
		}
		if !same {
			t.Fatalf("trace %d of %s is trace %d of the input, and not %d as it should be there", n+1, path, got[n].word(1), want[n].word(1))
		}
	}
	return head
}

func TestGathersAreWrittenInOrderOrRegroupedUnderAnyPlan(t *testing.T) {
	var kept, sorted []rawTrace
	for _, trace := range fieldShots(t) {
		if code := trace.short(29); trace.word(13) != 7 {
			if kept = append(kept, trace.times(map[int]float32{1: 2, 2: 0, 4: 1}[code])); code == 1 {
				sorted = append(sorted, trace.times(2))
			}
		}
	}
	slices.SortStableFunc(sorted, func(a, b rawTrace) int {
		return cmp.Or(a.word(189)-b.word(189), a.word(193)-b.word(193), a.word(37)-b.word(37))
	})
	for _, opts := range []pipeline.Options{{Workers: 1}, {Workers: 3, Chunking: "1x4x3", NoFuse: true}} {
		runWith(t, opts, "read: shots.sgy", "select: channel != 7", "scale: {gain: 2}", "write: kept.sgy",
			"sort: receiver", "sort: cmp", "write: sorted.sgy", "write: {path: sorted.zarr, chunks: [2, 5, 1], compression: zstd}")
		wantTraces(t, "kept.sgy", kept)
		if head := wantTraces(t, "sorted.sgy", sorted); head.short(3229) != 2 || head.short(3213) != 6 {
			t.Errorf("the order is %d and the fold %d", head.short(3229), head.short(3213))
		}
	}
	runWith(t, pipeline.Options{}, "read: sorted.zarr", "write: copy.sgy", "sort: shot", "sort: cmp", "write: again.sgy")
	wantTraces(t, "copy.sgy", sorted)
	wantTraces(t, "again.sgy", sorted)
}

func TestBinningFindsTheCMPsThatWereErased(t *testing.T) {
	fieldShots(t)
	runWith(t, pipeline.Options{}, "read: {path: shots.sgy, gathers: cmp}", "write: sorted.sgy",
		"headers: {inline: 0, crossline: 0, offset: 0, cdp_x: 0, cdp_y: 0}", "bin: {origin: [500000, 6000000], size: [25m, 12.5m]}", "write: binned.sgy",
		"as: binned, scale: {gain: 1}", "fold: {}", "write: fold.npy", "from: binned, add_up: {}", "write: stack.sgy")
	_, want := rawTraces(t, "sorted.sgy")
	wantTraces(t, "binned.sgy", want)

	head, stack := rawTraces(t, "stack.sgy")
	folds := slices.DeleteFunc(floats(t, "fold.npy"), func(v float32) bool { return !(v > 0) })
	if head.short(3229) != 4 || len(folds) != len(stack) {
		t.Fatalf("%d traces in order %d, for %d folds", len(stack), head.short(3229), len(folds))
	}
	for n, trace := range stack {
		first, fold := want[0], slices.IndexFunc(append(want, make(rawTrace, 240)), func(other rawTrace) bool { return other.word(193) != want[0].word(193) })
		got := fmt.Sprint(trace.word(1), trace.word(5), trace.word(9), trace.word(13), trace.short(33), trace.word(37), trace.word(73), trace.word(81), [60]byte(trace[180:240]), folds[n])
		if expected := fmt.Sprint(n+1, n+1, 0, 0, fold, 0, first.word(181), first.word(181), [60]byte(first[180:240]), fold); got != expected {
			t.Fatalf("stacked trace %d has\n%s, want\n%s", n+1, got, expected)
		}
		want = want[fold:]
	}
}

func TestRegroupingSaysWhatIsWrong(t *testing.T) {
	fieldShots(t)
	for want, stages := range map[string][]string{
		"no trace satisfies":   {"select: channel > 99"},
		"no CDP numbers":       {"headers: {inline: 0, crossline: 0}", "sort: cmp"},
		"hold only -32768":     {"headers: {year: 1000 * offset}"},
		"are angles":           {"headers: {coordinate_unit: 2}", "bin: {origin: [0, 0], size: 25}"},
		"too sparse":           {"bin: {origin: [500000, 6000000], size: 0.01}"},
		"is for volumes":       {"write: {path: a.sgy, fill_holes: true}"},
		"cannot hold gathers":  {"write: a.arrow"},
		"unknown header word":  {"select: chanel > 3"},
		"source lists its tra": {"fans: {}", "sort: cmp"},
	} {
		path := workflow(t, slices.Concat([]string{"read: shots.sgy", "write: copy.npy"}, stages, []string{"write: a.npy"})...)
		if _, err := pipe.Plan(t.Context(), path, pipeline.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", stages, err, want)
		}
	}
}
