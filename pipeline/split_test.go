package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"log/slog"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
)

// overtaking returns a beforeRead under which the first worker stalls at inline 20
// until the second, which has run out of columns, gets to 80. If a fault is given,
// the second then meets it, once the first has finished its own part.
func overtaking(t *testing.T, fault error) func(volume.Box) error {
	reached := map[int]chan struct{}{20: make(chan struct{}), 80: make(chan struct{}), 90: make(chan struct{})}
	var once sync.Map
	await := func(inline int) {
		select {
		case <-reached[inline]:
		case <-time.After(time.Minute):
			t.Errorf("no worker got to inline %d", inline)
		}
	}
	return func(box volume.Box) error {
		inline := box.Min[0]
		if _, again := once.LoadOrStore(inline, true); !again && reached[inline] != nil {
			close(reached[inline])
		}
		switch {
		case inline == 99:
			await(20)
		case inline == 20:
			await(80)
		case inline == 80 && fault != nil:
			await(90)
			return fault
		}
		return nil
	}
}

func TestAnIdleWorkerTakesOverTheEndOfAColumn(t *testing.T) {
	t.Chdir(t.TempDir())
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, synthetic(100, 10, 30), "write: in.npy"), pipeline.Options{}))
	// One NaN in each inline shows any that is counted twice.
	data := contents(t, "in.npy")
	for i := range 100 {
		binary.LittleEndian.PutUint32(data[len(data)-4*(1+i*10*30):], math.Float32bits(float32(math.NaN())))
	}
	must[any](t)(nil, os.WriteFile("in.flaky", data, 0o666))

	var log strings.Builder
	run := func(dir string, workers int, hook func(volume.Box) error) (*pipeline.Result, error) {
		beforeRead = hook
		defer func() { beforeRead = nil }()
		log.Reset()
		path := workflow(t, "read: {path: in.flaky, nonfinite: zero}", "mean: 3",
			"write: "+dir+"/a.sgy", "write: {path: "+dir+"/b.zarr, chunks: [8, 10, 30]}", "stats: "+dir+"/c.json")
		return pipe.Run(t.Context(), path, pipeline.Options{Workers: workers, Chunking: "96x10x30", Log: slog.New(slog.NewTextHandler(&log, nil))})
	}
	same := func(dir string) bool {
		return !slices.ContainsFunc([]string{"/a.sgy", "/b.zarr", "/c.json"}, func(name string) bool {
			return !bytes.Equal(contents(t, dir+name), contents(t, "one"+name))
		})
	}
	want := must[*pipeline.Result](t)(run("one", 1, nil))

	got := must[*pipeline.Result](t)(run("two", 2, overtaking(t, nil)))
	if !same("two") || got.ChunksRun != want.ChunksRun || !strings.Contains(log.String(), ": 100 NaN or Inf samples") {
		t.Errorf("the same bits: %t, in %d chunks for %d; the log:\n%s", same("two"), got.ChunksRun, want.ChunksRun, &log)
	}

	if _, err := run("resumed", 2, overtaking(t, syscall.EIO)); !errors.Is(err, syscall.EIO) {
		t.Fatalf("got %v, want the fault", err)
	}
	if must[*pipeline.Result](t)(run("resumed", 1, nil)); !same("resumed") {
		t.Error("the part that was taken over, and never finished, was not redone")
	}
}
