package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const root = "../.."

func TestAPIKeepsTheRelease(t *testing.T) {
	if broken := apidiff(t, unpack(t, released(t)), root); broken != "" {
		t.Errorf("programs written for the release would no longer compile:\n%s", broken)
	}
}

// Each edit of the baseline stands for a change to the code.
func TestBreaksAreFound(t *testing.T) {
	edits := []struct{ old, new, report string }{
		{"func Above(", "func Over(", "Above: removed"},
		{"func AtLeast(low float64)", "func AtLeast(low float32)", "AtLeast: changed"},
		{"type Store interface {", "type Store interface {\nSync() error", "Store.Sync: added"},
		{"type WriteOptions struct {", "type WriteOptions struct {\nMore []int", "WriteOptions: old is comparable, new is not"},
		{"const Text Kind = 3", "const Text Kind = 4", "Text: value changed"},
	}
	changed := released(t)
	for _, edit := range edits {
		changed = strings.Replace(changed, edit.old, edit.new, 1)
	}
	broken := apidiff(t, unpack(t, released(t)), unpack(t, changed))
	for _, edit := range edits {
		if !strings.Contains(broken, edit.report) {
			t.Errorf("the report lacks %q:\n%s", edit.report, broken)
		}
	}
}

func TestDeclarationsLoseNothing(t *testing.T) {
	api, err := declarations(root)
	must(t, err)
	frozen := unpack(t, string(txtar.Format(api)))
	if differs := apidiff(t, frozen, root) + apidiff(t, root, frozen); differs != "" {
		t.Errorf("a baseline made now would differ from the code:\n%s", differs)
	}
}

// The frozen files become a user's module, which depends on today's code.
func TestReleasedWorkflowsAndProgramsRun(t *testing.T) {
	ours, err := filepath.Abs(root)
	must(t, err)
	dir := newModule(t, os.DirFS(programs))
	run(t, dir, "go", "mod", "edit", "-module=example.com/user", "-require="+module+"@v0.0.0", "-replace="+module+"="+ours)
	report := run(t, dir, "go", "test", "-v", "./...")
	for _, test := range []string{"TestWorkflows", "TestProgramRunsItsOwnOperator"} {
		if !strings.Contains(report, "--- PASS: "+test) {
			t.Errorf("%s did not run:\n%s", test, report)
		}
	}
}

// apidiff returns the incompatible changes from the module in one folder to that in another.
func apidiff(t *testing.T, old, current string) string {
	t.Helper()
	tool := strings.TrimSpace(run(t, ".", "go", "tool", "-n", "apidiff"))
	saved := filepath.Join(t.TempDir(), "api")
	run(t, old, tool, "-m", "-w", saved, module)
	// It exits with 0 whatever it finds. It also counts programs and empty packages, which nobody imports.
	var report string
	for line := range strings.Lines(run(t, current, tool, "-m", "-incompatible", saved, module)) {
		if !strings.HasPrefix(line, "- package "+module+"/examples") && !strings.HasPrefix(line, "- package "+module+"/pipeline/cmd/") {
			report += line
		}
	}
	return report
}

func released(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(apiFile)
	must(t, err)
	return string(text)
}

func unpack(t *testing.T, archive string) (dir string) {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	must(t, err)
	return newModule(t, files)
}

// newModule copies files to a folder, with today's requirements.
func newModule(t *testing.T, files fs.FS) (dir string) {
	t.Helper()
	dir = t.TempDir()
	must(t, os.CopyFS(dir, files))
	for _, name := range []string{"go.mod", "go.sum"} {
		must(t, copyFile(filepath.Join(dir, name), filepath.Join(root, name)))
	}
	return dir
}

// run returns a program's standard output.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", program, args, err, output, &stderr)
	}
	return string(output)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
