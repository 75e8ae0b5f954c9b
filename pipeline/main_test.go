package pipeline_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/stages/builtin"
)

const mebibyte = 1 << 20

var (
	pipe      *pipeline.Pipeline
	installed string // a copy of the test binary
)

// The test binary is also the probe, the command line and a user's program.
func TestMain(m *testing.M) {
	registry := builtin.Registry()
	registry.Operators = append(registry.Operators, hoarder(), diffuse(), glutton(), gainFromFile(), gainFromTable(), writeInFolder())
	registry.Operators = slices.Concat(registry.Operators, gridOperators(), gatherOperators())
	registry.Formats = append(registry.Formats, flakyFormat(), signedFormat())
	registry.Formats = append(registry.Formats, stagedFormats()...)
	pipe = pipeline.Start(registry)
	if len(os.Args) > 1 && os.Args[1] == "program" {
		os.Exit(program(os.Args[2:]))
	}
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(pipe.Main())
	}
	cache, err := os.MkdirTemp("", "pipe-cache-")
	if err != nil || os.Setenv("PIPE_CACHE", cache) != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	installed = filepath.Join(cache, "pipe")
	install(installed)
	m.Run()
}

// install copies this program, as users do. Straight from the linker it is cached
// in huge pages, and its resident size jumps by megabytes from run to run.
func install(path string) {
	data := must[[]byte](panicker{})(os.ReadFile(must[string](panicker{})(os.Executable())))
	file := must[*os.File](panicker{})(os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o777))
	defer file.Close()
	for piece := range slices.Chunk(data, 32<<10) {
		must[int](panicker{})(file.Write(piece))
	}
}

type fataler interface {
	Helper()
	Fatal(args ...any)
}

func must[T any](t fataler) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// workflow writes stages, as flow mappings without their braces, to a file.
func workflow(t fataler, stages ...string) string {
	t.Helper()
	if err := os.WriteFile("flow.yaml", []byte("stages:\n  - {"+strings.Join(stages, "}\n  - {")+"}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	return "flow.yaml"
}

func synthetic(i, j, k int) string { return fmt.Sprintf("synthetic: {shape: [%d, %d, %d]}", i, j, k) }

// contents returns the bytes of a file, or of all those in a folder.
func contents(t fataler, path string) (data []byte) {
	t.Helper()
	err := filepath.WalkDir(path, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data = append(data, must[[]byte](t)(os.ReadFile(path))...)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func command(args ...string) *exec.Cmd { return exec.Command(installed, args...) }

// measured runs a workflow in a process of its own, whose memory is all pipe's.
func measured(t *testing.T, path string, flags ...string) *job.Record {
	t.Helper()
	var stderr bytes.Buffer
	cmd := command(append([]string{"run", path, "--json", "--force"}, flags...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	var record job.Record
	if err = errors.Join(err, json.Unmarshal(out, &record)); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	if peak := max(record.MeasuredPeak, record.ProbePeak); peak > record.Plan.Budget {
		t.Errorf("the peak of %d bytes is over the budget of %d", peak, record.Plan.Budget)
	}
	return &record
}
