package pipeline_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
)

func TestDirectWritesGiveTheSameFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	outputs := []string{"a.npy", "b.sgy", "c.arrow", "d.su"}
	path := workflow(t, strings.Split(synthetic(45, 131, 301)+"\nmean: 3\nwrite: "+strings.Join(outputs, "\nwrite: "), "\n")...)
	run := func(writes string, flags ...string) (files [][]byte) {
		t.Setenv("PIPE_WRITES", writes)
		record := measured(t, path, append(flags, "--memory=96MiB")...)
		direct := !slices.ContainsFunc(record.Plan.Passes[0].Targets, func(target planner.Target) bool { return target.Queue == 0 })
		if want := writes == "auto" && store.CanDirect("."); direct != want {
			t.Errorf("%s %v: the writes are direct: %t, want %t", writes, flags, direct, want)
		}
		for _, name := range outputs {
			files = append(files, contents(t, name))
		}
		return files
	}
	want := run("cached")
	t.Setenv("PIPE_CHECKPOINT", "1ms")
	for _, flags := range [][]string{{"--workers=1", "--chunking=45x131x301"}, {"--workers=2", "--chunking=20x40x301"}, {"--workers=5", "--chunking=7x63x301"}} {
		if !slices.EqualFunc(run("auto", flags...), want, bytes.Equal) {
			t.Errorf("%v gives other files", flags)
		}
	}

	t.Setenv("PIPE_WRITES", "fast")
	if _, err := pipe.Plan(t.Context(), path, pipeline.Options{}); err == nil || !strings.Contains(err.Error(), "auto or cached") {
		t.Errorf("a wrong PIPE_WRITES gave %v", err)
	}
}
