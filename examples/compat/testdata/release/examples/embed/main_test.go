package main

import (
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const traces, samples, lag = 20 * 30, 100, 2

func TestProgramRunsItsOwnOperator(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "embed")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	workflow, err := filepath.Abs("workflow.yaml")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("PIPE_CACHE", t.TempDir())
	output, err := exec.CommandContext(t.Context(), program, workflow).CombinedOutput()
	if want := "wrote [out/survey.npy out/energy.npy]\n"; err != nil || string(output) != want {
		t.Fatalf("got %q, %v; want %q", output, err, want)
	}

	x, energy := load(t, "out/survey.npy"), load(t, "out/energy.npy")
	for j := range traces {
		for k := lag; k < samples-lag; k++ {
			want := float64(x[j][k])*float64(x[j][k]) - float64(x[j][k-lag])*float64(x[j][k+lag])
			if got := float64(energy[j][k]); !(math.Abs(got-want) < 1e-4) {
				t.Fatalf("trace %d, sample %d: got %g, want %g", j, k, got, want)
			}
		}
	}
}

// load returns the samples that end a .npy file.
func load(t *testing.T, path string) (volume [traces][samples]float32) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		_, err = binary.Decode(data[len(data)-4*traces*samples:], binary.LittleEndian, &volume)
	}
	if err != nil {
		t.Fatal(err)
	}
	return volume
}
