package examples

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// With its models cached, a batch has no room for a probe to cover what was overlooked.
// A test binary would hide that too, behind its larger start-up.
func TestTheLeastBudgetOfAProfiledBatchIsEnough(t *testing.T) {
	lines, err := filepath.Abs("lines.yaml")
	must(t, err)
	pipe := install(t)
	t.Setenv("PIPE_CACHE", t.TempDir())
	t.Chdir(t.TempDir())
	const survey = "stages: [{for: {n: [1, 2, 3, 4, 5, 6]}, stages: [synthetic: {shape: [1, 800, 462]}, write: lines/$n.sgy]}]"
	must(t, os.WriteFile("survey.yaml", []byte(survey), 0o644))
	run(t, pipe, "run", "survey.yaml")
	run(t, pipe, "run", lines)

	refusal, _ := exec.CommandContext(t.Context(), pipe, "run", lines, "--force", "--memory", "8MiB").CombinedOutput()
	_, named, _ := bytes.Cut(refusal, []byte("--memory "))
	var least int64
	if _, err := fmt.Sscanf(string(named), "%dMiB", &least); err != nil {
		t.Fatalf("no budget is named in %q", refusal)
	}
	printed, err := exec.CommandContext(t.Context(), pipe, "run", lines, "--force", "--json", "--memory", fmt.Sprint(least, "MiB")).Output()
	must(t, err)
	var record struct {
		Peak int64 `json:"measured_peak_bytes"`
	}
	must(t, json.Unmarshal(printed, &record))
	if record.Peak == 0 || record.Peak > least<<20 {
		t.Errorf("the peak is %d bytes, within a budget of %d MiB", record.Peak, least)
	}
}

// install builds pipe and copies it, as users do. Straight from the linker it is
// cached in huge pages, and starts megabytes larger.
func install(t *testing.T) string {
	built, installed := filepath.Join(t.TempDir(), "pipe"), filepath.Join(t.TempDir(), "pipe")
	run(t, "go", "build", "-o", built, "../pipeline/cmd/pipe")
	data, err := os.ReadFile(built)
	must(t, err)
	file, err := os.OpenFile(installed, os.O_WRONLY|os.O_CREATE, 0o755)
	must(t, err)
	for piece := range slices.Chunk(data, 32<<10) {
		_, err := file.Write(piece)
		must(t, err)
	}
	must(t, file.Close())
	return installed
}
