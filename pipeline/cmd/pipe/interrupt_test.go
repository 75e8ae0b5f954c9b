package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A site is a folder with the workflows of testdata/batch and their survey.
type site struct {
	*testing.T
	dir string
}

func newSite(t *testing.T) site {
	t.Parallel()
	s := site{t, t.TempDir()}
	if parent := os.Getenv("PIPE_TEST_DIR"); parent != "" { // another file system, whose owner clears it
		var err error
		s.dir, err = os.MkdirTemp(parent, "") //nolint:usetesting // t.TempDir cannot be told where
		s.must(err)
	}
	s.must(os.CopyFS(s.dir, os.DirFS(filepath.Join("testdata", "batch"))))
	s.start("pipe", "run", "survey.yaml").exits(0)
	return s
}

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) has(pattern string) bool {
	found, _ := filepath.Glob(s.path(pattern))
	return len(found) > 0
}

func (s site) outputs(dir string) map[string]string {
	s.Helper()
	s.must(os.MkdirAll(s.path(dir), 0o777))
	digests, err := outputDigests(s.path(dir))
	s.must(err)
	return digests
}

// finish runs a command to its end, checks its outputs, and returns the chunks
// that it reused.
func (s site) finish(want map[string]string, command ...string) int {
	s.Helper()
	p := s.start(append(command, "--json")...)
	p.exits(0)
	if got := s.outputs("out"); len(want) == 0 || !maps.Equal(got, want) || s.has("out/.*") || s.has("scratch/*") {
		s.Fatalf("%q left work behind, or its outputs are\n%v, not\n%v\n%s", command, got, want, &p.stderr)
	}
	var record struct {
		Resumed int `json:"chunks_resumed"`
	}
	s.must(json.Unmarshal(p.stdout.Bytes(), &record))
	return record.Resumed
}

// A started is a process in a site.
type started struct {
	site
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	ended          chan struct{}
}

func (s site) start(command ...string) *started {
	s.Helper()
	p := &started{site: s, cmd: exec.CommandContext(s.Context(), command[0], command[1:]...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env = s.dir, append(os.Environ(), "PIPE_CACHE="+s.path("cache"))
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	s.must(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // the state is what counts
		close(p.ended)
	}()
	return p
}

// await returns once something is so, or the process has ended.
func (p *started) await(so func() bool) {
	for !so() {
		select {
		case <-p.ended:
			return
		case <-time.After(time.Millisecond):
		}
	}
}

// exits waits for the process, and checks its code and what it said.
func (p *started) exits(code int, says ...string) {
	p.Helper()
	if <-p.ended; p.cmd.ProcessState.ExitCode() != code {
		p.Fatalf("%q: %v, want exit code %d\n%s", p.cmd.Args, p.cmd.ProcessState, code, &p.stderr)
	}
	for _, text := range says {
		if !strings.Contains(p.stderr.String(), text) {
			p.Errorf("%q did not say %q:\n%s", p.cmd.Args, text, &p.stderr)
		}
	}
}

// gated returns a run of the workflow that waits at its third chunk.
func gated(more ...string) []string {
	return append([]string{"pipe", "run", "gated.yaml", "--workers=1", "--chunking=8x48x150"}, more...)
}

// startHeld starts a command afresh, and returns when it is waiting at the gate.
func (s site) startHeld(command ...string) *started {
	s.Helper()
	s.must(errors.Join(os.RemoveAll(s.path("out")), os.RemoveAll(s.path("gate")), os.Mkdir(s.path("gate"), 0o777)))
	p := s.start(command...)
	p.await(func() bool { return s.has("gate/waiting") })
	return p
}

func (s site) openGate() { s.must(os.RemoveAll(s.path("gate"))) }

// stopHalfway leaves a run's first two chunks done.
func (s site) stopHalfway(signal syscall.Signal) {
	s.Helper()
	p := s.startHeld(gated()...)
	s.must(p.cmd.Process.Signal(signal))
	p.exits(75, "the work so far is kept", "stopped by a signal")
	if s.openGate(); len(s.outputs("out")) > 0 {
		s.Fatalf("a stopped run published %v", s.outputs("out"))
	}
}

func TestInterruptions(t *testing.T) {
	s := newSite(t)
	s.start(gated("--set=out=whole")...).exits(0)
	want := s.outputs("whole")
	run := func(name string, test func(s site)) { t.Run(name, func(t *testing.T) { test(site{t, s.dir}) }) }

	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGUSR1} {
		run(signal.String(), func(s site) {
			if s.stopHalfway(signal); s.finish(want, gated()...) != 2 {
				s.Error("the two finished chunks were not reused")
			}
		})
	}

	run("failed writes", func(s site) {
		s.stopHalfway(syscall.SIGTERM)
		// The limits, in blocks of 512 bytes, fall in the third and last chunk of the SEG-Y.
		for _, blocks := range []string{"1500", "2200"} {
			s.start(append([]string{"sh", "-c", "ulimit -f " + blocks + `; exec "$@"`, "sh"}, gated()...)...).exits(1, "writing ", "file too large")
			if len(s.outputs("out")) > 0 {
				s.Fatal("a failed run published an output")
			}
		}
		if s.finish(want, gated()...) < 2 {
			s.Error("the failures lost earlier work")
		}
	})

	run("an input changes and is put back", func(s site) {
		survey := s.path("survey.sgy")
		info, err := os.Stat(survey)
		s.must(err)
		data, err := os.ReadFile(survey)
		s.must(err)
		p, changed := s.startHeld(gated()...), bytes.Clone(data)
		clear(changed[len(data)-400:])
		s.must(os.WriteFile(survey, changed, 0o666))
		s.openGate()
		p.exits(4, "survey.sgy: it changed after the run began")
		s.must(errors.Join(os.WriteFile(survey, data, 0o666), os.Chtimes(survey, time.Time{}, info.ModTime())))
		s.finish(want, gated()...)
	})

	run("a second run", func(s site) {
		p := s.startHeld(gated()...)
		s.start(gated()...).exits(1, "out/copy.sgy is held by process")
		clean := s.start("pipe", "clean", "out")
		if clean.exits(1); strings.Count(clean.stderr.String(), "is held by process") != 1 {
			s.Errorf("clean did not name the holder once:\n%s", &clean.stderr)
		}
		s.must(p.cmd.Process.Kill())
		<-p.ended
		s.openGate()
		s.finish(want, gated()...)
	})

	run("a run beside another scheduler's task", func(s site) {
		const folder = "out/.copy.sgy.pipe/slurm"
		submit := "pipe submit " + strings.Join(gated()[2:], " ") + " --manual && exec pipe task " + folder + " --pass 1 --shard 0"
		p := s.startHeld("sh", "-c", submit)
		s.start(gated()...).exits(1, "is held by process")
		s.start("pipe", "task", folder, "--pass=1", "--shard=0").exits(1, "is held by process")
		s.start("pipe", "task", folder, "--finish").exits(1, "is held by process")
		s.openGate()
		p.exits(0)
		s.finish(want, gated()...)
	})

	run("a run that loses its hold", func(s site) {
		p := s.startHeld(gated()...)
		s.must(os.WriteFile(s.path("out/.copy.sgy.pipe/lock"), []byte(`{"host":"far","pid":7}`), 0o666))
		s.openGate()
		if p.exits(1, "now held by process 7 on far"); len(s.outputs("out")) > 0 {
			s.Error("it published all the same")
		}
	})
}
