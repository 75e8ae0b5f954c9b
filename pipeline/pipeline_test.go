package pipeline_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline"
)

func TestRunLogsWhereItsPlanDepartsFromTheOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	var log strings.Builder
	path := workflow(t, synthetic(4, 4, 30), "envelope: {}", "write: a.npy")
	r := must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{Chunking: "2x2x2", Log: slog.New(slog.NewTextHandler(&log, nil))}))
	for _, text := range []string{log.String(), r.Plan.String()} {
		if !strings.Contains(text, "K is raised from 2 to 30") {
			t.Errorf("the note is missing from:\n%s", text)
		}
	}
}

func TestOptionsOutOfRangeAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	path := workflow(t, synthetic(4, 4, 30), "write: a.npy")
	for want, opts := range map[string]pipeline.Options{
		"--memory and":                       {Memory: -1},
		"--worker-memory cannot be negative": {WorkerMemory: -1},
		"--workers must":                     {Workers: -1},
		"--safety must":                      {Safety: 2},
		"--chunking:":                        {Chunking: "2x2"},
	} {
		if _, err := pipe.Plan(t.Context(), path, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", opts, err, want)
		}
	}
}
