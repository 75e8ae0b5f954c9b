package pipeline_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

func TestAStoppedColumnKeepsItsFinishedInlines(t *testing.T) {
	t.Chdir(t.TempDir())
	registry := builtin.Registry()
	registry.Formats = append(registry.Formats, flakyFormat())
	// Progress is shown once a tick, so two calls of it have a tick between them.
	ticks := make(chan struct{})
	run := func(chunking string, stages ...string) (*job.Record, error) {
		w := must[*workflows.Workflow](t)(workflows.Load(workflow(t, stages...), registry, nil))
		j := must[*job.Job](t)(job.Open(t.Context(), w, job.Options{
			Settings: job.Settings{Workers: 1, Chunking: chunking}, Checkpoint: time.Millisecond,
			Progress: func(string, int64, int64) {
				select {
				case ticks <- struct{}{}:
				default:
				}
			},
		}))
		defer j.Close()
		plan, err := j.Plan(t.Context())
		if err != nil {
			return nil, err
		}
		return j.Run(t.Context(), plan)
	}
	must[*job.Record](t)(run("auto", synthetic(100, 10, 30), "write: in.npy"))
	must[any](t)(nil, os.Rename("in.npy", "in.flaky"))
	into := func(dir string) []string {
		return []string{"read: in.flaky", "mean: 3", "write: " + dir + "/a.sgy",
			"write: {path: " + dir + "/b.zarr, chunks: [8, 10, 30]}", "stats: " + dir + "/c.json"}
	}
	whole := must[*job.Record](t)(run("100x10x30", into("whole")...))

	for n, chunking := range []string{"100x10x30", "16x10x30", "auto"} {
		dir := fmt.Sprint(n)
		beforeRead = func(box volume.Box) error {
			<-ticks
			<-ticks
			if box.Max[0] > 61 {
				return syscall.EIO
			}
			return nil
		}
		_, err := run("100x10x30", into(dir)...)
		if beforeRead = nil; !errors.Is(err, syscall.EIO) {
			t.Fatalf("got %v, want the fault", err)
		}
		// The store has whole chunks up to inline 56, and the others have more.
		if r := must[*job.Record](t)(run(chunking, into(dir)...)); whole.Voxels-r.Voxels != 56*10*30 {
			t.Errorf("%s: %d of %d voxels were computed again", chunking, r.Voxels, whole.Voxels)
		}
		for _, name := range []string{"/a.sgy", "/b.zarr", "/c.json"} {
			if !bytes.Equal(contents(t, dir+name), contents(t, "whole"+name)) {
				t.Errorf("%s: %s differs from that of an undisturbed run", chunking, name)
			}
		}
	}
}
