package pipeline_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/seispipe/pipe/io/npy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/pipeline/internal/job"
)

// flakyFormat is .npy by another name, whose last inline cannot be read while
// the environment names a fault.
func flakyFormat() volume.Format {
	return volume.Format{Name: "flaky", Extensions: []string{".flaky"},
		Open: func(ctx context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
			source, err := npy.Format().Open(ctx, path, opts)
			if err != nil {
				return nil, err
			}
			faults := map[string]error{"disk": syscall.EIO, "data": volume.BadData(path, "a checksum is wrong")}
			return flakySource{source, faults[os.Getenv("FLAKY_FAULT")]}, nil
		},
	}
}

// beforeRead, if set, is called by each read of a flaky source in this process.
var beforeRead func(volume.Box) error

type flakySource struct {
	volume.Source
	fault error
}

func (s flakySource) Read(dst volume.Block, buf []byte) error {
	if beforeRead != nil {
		if err := beforeRead(dst.Box()); err != nil {
			return err
		}
	}
	if s.fault != nil && dst.Box().Max[0] == s.Info().Geometry.Inline.Count {
		return s.fault
	}
	return s.Source.Read(dst, buf)
}

func TestAReadErrorStopsTheRunAndKeepsItsWork(t *testing.T) {
	for fault, want := range map[string]struct {
		code    int
		message string
	}{
		"disk": {1, "error: in.flaky: input/output error\n"},
		"data": {4, "error: in.flaky: a checksum is wrong\n"},
	} {
		t.Run(fault, func(t *testing.T) {
			t.Chdir(t.TempDir())
			path := workflow(t, synthetic(40, 10, 30), "write: in.npy", "mean: 3", "write: want.npy")
			must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{}))
			must[any](t)(nil, os.Rename("in.npy", "in.flaky"))
			args := []string{"run", workflow(t, "read: in.flaky", "mean: 3", "write: out.npy"), "--workers", "1", "--chunking", "10x10x30", "--json"}

			failing := command(args...)
			failing.Env = append(os.Environ(), "FLAKY_FAULT="+fault)
			out, err := failing.CombinedOutput()
			if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != want.code || !strings.HasSuffix(string(out), want.message) {
				t.Fatalf("got %v, want exit code %d and %q:\n%s", err, want.code, want.message, out)
			}
			if _, err := os.Stat("out.npy"); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("a part of the output was published: %v", err)
			}

			var record job.Record
			must[any](t)(nil, json.Unmarshal(must[[]byte](t)(command(args...).Output()), &record))
			if same := bytes.Equal(contents(t, "out.npy"), contents(t, "want.npy")); !same || record.ChunksResumed != 3 || record.ChunksRun != 1 {
				t.Errorf("the next run resumed %d chunks and ran %d, want 3 and 1; the same bits: %t", record.ChunksResumed, record.ChunksRun, same)
			}
		})
	}
}
