//go:build slurm

package slurm

import (
	"os"
	"testing"
)

func TestWaitWritesTheReportAndTheRecord(t *testing.T) {
	f := newFolder(t, "work")
	text := func(name string) string {
		data, err := os.ReadFile(f.path(name))
		f.check(err)
		return string(data)
	}
	f.check(os.WriteFile(f.path("w.yaml"), []byte("stages: [synthetic: {shape: [40, 20, 50]}, qc: a.png, envelope, write: a.sgy]"), 0o666))
	submit := []string{"submit", "w.yaml", "--nodes=2", "--workers=1", "--memory=128MiB", "--wait", "--report=run.html", "--record=run.json"}

	f.contains(f.exits(0, "pipe", submit...), "Report: run.html")
	f.contains(text("run.html"), "2 written by this run", "Picture of a.png", "Picture of a.sgy", `id="workers"`, "Fitted MiB")
	f.contains(text("run.json"), `"chunks_resumed": 0`, `"a.sgy"`)

	f.contains(f.exits(0, "pipe", submit...), "up to date", "Report: run.html")
	f.contains(text("run.html"), "all were up to date", "Picture of a.sgy")
	f.contains(f.exits(0, "pipe", "run", "w.yaml", "--report=later.html"), "up to date")
	f.contains(text("later.html"), "Picture of a.sgy")
}
