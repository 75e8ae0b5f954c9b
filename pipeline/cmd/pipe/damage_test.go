package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const (
	unfinishedFile  = "out/.copy.sgy.pipe/data"
	unfinishedStore = "out/.copy.zarr.pipe/data"
	intermediate    = "out/.*.pipe/scratch/*/data"
)

func truncate(path string) error { return os.Truncate(path, 5000) }

// replace puts other bytes under a name, as cp does.
func replace(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, bytes.Repeat([]byte{0x42}, int(info.Size())), 0o666)
}

// scribble changes a few bytes in place, in the first inline.
func scribble(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt([]byte("scribble"), 5000)
	return errors.Join(err, file.Close())
}

// damage harms whatever matches a pattern.
func (s site) damage(pattern string, harm func(path string) error) {
	s.Helper()
	paths, _ := filepath.Glob(s.path(pattern))
	if len(paths) == 0 {
		s.Fatalf("nothing matches %s", pattern)
	}
	for _, path := range paths {
		s.must(harm(path))
	}
}

// verifies checks that all outputs agree with their checksums.
func (s site) verifies(outputs map[string]string) {
	s.Helper()
	command := []string{"pipe", "verify"}
	for name := range outputs {
		command = append(command, filepath.Join("out", name))
	}
	s.start(command...).exits(0)
}

// samechecksums DIR DIR checks that the outputs in two folders have the same checksums.
func sameChecksums(ts *testscript.TestScript, _ bool, args []string) {
	sides, _ := filepath.Glob(ts.MkAbs(args[0] + "/*.provenance.json"))
	if len(sides) == 0 {
		ts.Fatalf("%s holds no provenance", args[0])
	}
	for _, side := range sides {
		var a, b struct{ Checksum json.RawMessage }
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(side)), &a))
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(filepath.Join(args[1], filepath.Base(side)))), &b))
		if len(a.Checksum) == 0 || !bytes.Equal(a.Checksum, b.Checksum) {
			ts.Fatalf("%s has another checksum in %s", side, args[1])
		}
	}
}

type mishap struct {
	name, pattern string
	harm          func(path string) error
}

// withWorkflow is [gated] for another workflow. It also returns the right outputs.
func (s site) withWorkflow(name string) (command []string, want map[string]string) {
	command = gated()
	command[2] = name
	s.start(append(command, "--set=out=whole")...).exits(0)
	return command, s.outputs("whole")
}

func TestAResumeRedoesWhatIsDamaged(t *testing.T) {
	s := newSite(t)
	command, want := s.withWorkflow("fragile.yaml")
	for _, c := range []struct {
		mishap
		says string
	}{
		{mishap{"chunks deleted", unfinishedStore + "/*/c/1/0/0", os.Remove}, "reusing 88% of out/copy.zarr"},
		{mishap{"chunk overwritten", unfinishedStore + "/amplitude/c/0/0/0", scribble}, `first in its file "amplitude/c/0/0/0"`},
		{mishap{"metadata deleted", unfinishedStore + "/*/zarr.json", os.Remove}, "reusing 100% of out/copy.zarr"},
		{mishap{"file truncated", unfinishedFile, truncate}, "out/copy.sgy was damaged after it was written"},
		{mishap{"file replaced", unfinishedFile, replace}, "the headers of out/copy.sgy were damaged"},
		{mishap{"file overwritten", unfinishedFile, scribble}, "out/copy.sgy was damaged after it was written, first in bytes"},
		{mishap{"intermediate truncated", intermediate, truncate}, "was damaged after it was written"},
		{mishap{"intermediate overwritten", intermediate, scribble}, "was damaged after it was written"},
		{mishap{"receipts deleted", "out/.*.pipe/receipts.*", os.Remove}, "its receipts are damaged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := site{t, s.dir}
			p := s.startHeld(command...)
			s.must(p.cmd.Process.Signal(syscall.SIGTERM))
			p.exits(75)
			s.openGate()
			s.damage(c.pattern, c.harm)
			s.start(command...).exits(0, c.says)
			if got := s.outputs("out"); !maps.Equal(got, want) {
				s.Errorf("the outputs are\n%v, not\n%v", got, want)
			}
			s.verifies(want)
		})
	}
}

func TestDamageDuringARunIsNotPublished(t *testing.T) {
	for workflow, mishaps := range map[string][]mishap{
		"fragile.yaml": {
			{"chunks deleted", unfinishedStore + "/*/c/1/0/0", os.Remove},
			{"chunk overwritten", unfinishedStore + "/amplitude/c/0/0/0", scribble},
			{"file deleted", unfinishedFile, os.Remove},
			{"file truncated", unfinishedFile, truncate},
			{"file replaced", unfinishedFile, replace},
			{"file overwritten", unfinishedFile, scribble},
			{"intermediate truncated", intermediate, truncate},
			{"intermediate overwritten", intermediate, scribble},
		},
		"late.yaml": {
			{"intermediate replaced", intermediate, replace},
			{"intermediate overwritten", intermediate, scribble},
		},
	} {
		t.Run(workflow, func(t *testing.T) {
			s := newSite(t)
			command, want := s.withWorkflow(workflow)
			for _, c := range mishaps {
				t.Run(c.name, func(t *testing.T) {
					s := site{t, s.dir}
					p := s.startHeld(command...)
					s.damage(c.pattern, c.harm)
					s.openGate()
					if p.exits(1, "was damaged during the run"); len(s.outputs("out")) > 0 {
						s.Fatal("it published all the same")
					}
					s.finish(want, command...)
					s.verifies(want)
				})
			}
		})
	}
}
