package pipeline_test

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline"
)

// serving writes a persistent program, which runs a script on each request with its
// folder in $dir. It notes its start, and each request outside a probe.
func serving(t *testing.T, script string) {
	t.Helper()
	must[any](t)(nil, os.WriteFile("serve.sh", []byte(`echo "$PIPE_PROFILING $OMP_NUM_THREADS $CUDA_VISIBLE_DEVICES" >> starts
while read -r line; do
	dir=${line#*[\"}; dir=${dir%%/input.npy*}
	[ $PIPE_PROFILING = true ] || echo "$line" >> requests
	`+script+`
	printf 'almost done\n50%%\rdone\n'
done`), 0o666))
	for _, log := range []string{"starts", "requests"} {
		must[any](t)(nil, os.WriteFile(log, nil, 0o666))
	}
}

const (
	copying = `cp "$dir/input.npy" "$dir/output.npy"`
	patched = "command: [sh, serve.sh], persistent: true, patch: [8, 8, 16], overlap: 2"
)

func mentions(t *testing.T, path, text string) int {
	return bytes.Count(contents(t, path), []byte(text))
}

func TestOneProcessGivesAllOutputsOfEachLivePatch(t *testing.T) {
	t.Chdir(t.TempDir())
	serving(t, copying+`; cp "$dir/input2.npy" "$dir/output2.npy"; head -c 100000 /dev/zero; echo`)
	path := workflow(t, synthetic(14, 20, 30), "as: whole, write: whole.npy", "crop: {crossline: [1, 6]}", "as: ragged, regrid: whole", "write: ragged.npy",
		"as: twice, scale: 2", "from: ragged, exec: {"+patched+", inputs: [twice], outputs: [a, b]}", "write: a.npy", "from: b, write: b.npy")
	must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{Workers: 1}))
	a, b := floats(t, "a.npy"), floats(t, "b.npy")
	for n, want := range floats(t, "ragged.npy") {
		if math.Abs(float64(a[n]-want)) > 1e-6 || b[n] != 2*a[n] {
			t.Fatalf("sample %d of the outputs is %v and %v, for %v", n, a[n], b[n], want)
		}
	}
	if patches, probes, runs := mentions(t, "requests", "\n"), mentions(t, "starts", "true"), mentions(t, "starts", "false"); patches != 2*1*2 || probes != 1 || runs != 1 {
		t.Errorf("%d patches, by %d processes after %d for probes", patches, runs, probes)
	}
}

func TestPatchesGiveTheSameBitsUnderAnyPlan(t *testing.T) {
	t.Chdir(t.TempDir())
	// Each patch comes back moved by a sample, so neighbours disagree where they overlap.
	serving(t, `{ head -c 128 "$dir/input.npy"; tail -c +133 "$dir/input.npy"; head -c 4 /dev/zero; } > "$dir/output.npy"`)
	path := workflow(t, synthetic(15, 9, 20), "exec: {"+patched+"}", "write: out.npy")
	var want []byte
	for _, opts := range []pipeline.Options{{Workers: 1}, {Workers: 3, Chunking: "5x7x9"}, {Workers: 2, Chunking: "cubic"}} {
		opts.Force = true
		must[*pipeline.Result](t)(pipe.Run(t.Context(), path, opts))
		if got := contents(t, "out.npy"); want == nil {
			want = got
		} else if !bytes.Equal(got, want) {
			t.Errorf("%+v gives other bits", opts)
		}
	}
}

func TestAFailureCostsAPersistentProgramOnePatch(t *testing.T) {
	for name, c := range map[string]struct{ fault, more, want string }{
		"crash": {"echo broken >&2; exit 9", "", "broken"},
		"quit":  {"exit 0", "", `without printing the line "done"`},
		"hang":  {"sleep 60", ", timeout: 2s", "timeout of 2s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			run := func(when string) error {
				serving(t, `case $line in *'"origin":[6,0,0]'*) if `+when+`; then `+c.fault+"; fi; esac; "+copying)
				path := workflow(t, synthetic(20, 8, 16), "exec: {"+patched+c.more+"}", "write: out.npy")
				_, err := pipe.Run(t.Context(), path, pipeline.Options{Workers: 1, Force: true})
				return err
			}
			if err := run("mkdir once"); err != nil || mentions(t, "requests", "\n") != 3+1 || mentions(t, "starts", "false") != 2 {
				t.Errorf("after one failure: %v, with the requests\n%s", err, contents(t, "requests"))
			}
			err := run("true")
			for _, want := range []string{"flow.yaml:3:", "exec on patch [6:14, 0:8, 0:16], from inline 7", c.want} {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("after two: got %v, want %q", err, want)
				}
			}
		})
	}
}

func TestEachWorkerHasItsOwnGPUs(t *testing.T) {
	t.Chdir(t.TempDir())
	serving(t, `until [ $PIPE_PROFILING = true ] || [ $(grep -c false starts) = 2 ]; do sleep 0.01; done; `+copying)
	path := workflow(t, synthetic(8, 8, 8), "exec: {command: [sh, serve.sh], halo: 0, persistent: true, gpus: 2, timeout: 30s}", "write: out.npy")
	t.Setenv("OMP_NUM_THREADS", "")
	t.Setenv("CUDA_VISIBLE_DEVICES", "3,4,GPU-a,6,7")
	must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{Workers: 4, Chunking: "2x8x8"}))
	starts := slices.Sorted(strings.Lines(string(contents(t, "starts"))))
	if want := []string{"false  3,4\n", "false  GPU-a,6\n", "true  3,4\n"}; !slices.Equal(starts, want) {
		t.Errorf("the processes had %q, want %q", starts, want)
	}
	t.Setenv("CUDA_VISIBLE_DEVICES", "3")
	if _, err := pipe.Run(t.Context(), path, pipeline.Options{Force: true}); err == nil || !strings.Contains(err.Error(), "this job has 1") {
		t.Errorf("with too few: %v", err)
	}
}

func TestThreadsBoundTheWorkers(t *testing.T) {
	t.Chdir(t.TempDir())
	serving(t, copying)
	path := workflow(t, synthetic(8, 8, 8), "exec: {command: [sh, serve.sh], halo: 0, persistent: true, threads: 4096}", "write: out.npy")
	if r := measured(t, path, "--workers", "4", "--chunking", "2x8x8"); r.Plan.Workers != 1 || mentions(t, "starts", "false 4096") != 1 {
		t.Errorf("%d workers, with the processes\n%s", r.Plan.Workers, contents(t, "starts"))
	}
}

func TestAProgramGetsWholeGathersWithTheirOffsets(t *testing.T) {
	t.Chdir(t.TempDir())
	serving(t, copying+`; cp "$dir/offsets.npy" .`)
	path := workflow(t, "as: shots, fans: {}", "expr: x + offset", "write: want.npy",
		"from: shots, exec: {command: [sh, serve.sh], persistent: true}", "expr: x + offset", "write: got.npy")
	for _, chunking := range []string{"2x4x3", "5x6x7"} {
		must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{Workers: 1, Chunking: chunking, Force: true}))
		if !bytes.Equal(contents(t, "got.npy"), contents(t, "want.npy")) {
			t.Errorf("in chunks of %s, the gathers changed", chunking)
		}
	}
	offsets := floats(t, "offsets.npy")
	for at := range 5 * 6 * 3 {
		n, fold := at%3, (at/3/6+at/3%6)%4
		if got := offsets[at]; n < fold && got != float32(100*n) || n >= fold && !math.IsNaN(float64(got)) {
			t.Fatalf("trace %d of %d has the offset %v", n, fold, got)
		}
	}
}

func TestContradictoryProgramsAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for args, want := range map[string]string{
		"overlap: 2":                   "give `patch` too",
		"patch: 8, halo: 1":            "use `overlap`",
		"patch: 8, overlap: 5":         "at most half",
		"patch: [0, 8, 8]":             "at least one inline",
		"patch: 100000":                "past the limit",
		"patch: 4, gives: map":         "write [4, 4, 0]",
		"gives: map, samples: 3":       "gives a map",
		"first_sample: 10m":            "sample_interval: is required",
		"outputs: [a, a]":              "already used",
		"outputs: [a, time]":           "is taken",
		"outputs: [a, b], inputs: [b]": "unknown name",
	} {
		path := workflow(t, synthetic(8, 8, 8), "exec: {command: [sh], "+args+"}", "write: out.npy")
		if _, err := pipe.Plan(t.Context(), path, pipeline.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
