//go:build mount

package main

import (
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/seispipe/pipe/planner"
)

// largeSurvey returns a site on the mount, with a survey that is worth presuming on.
func largeSurvey(t *testing.T) site {
	if os.Getenv("PIPE_TEST_DIR") == "" {
		t.Fatal("PIPE_TEST_DIR must name a folder on a slow mount; make test-mount sets that up")
	}
	s := newSite(t)
	s.must(os.WriteFile(s.path("large.yaml"), []byte("stages:\n  - synthetic: {shape: [60, 90, 400]}\n  - write: large.sgy\n"), 0o666))
	s.must(os.WriteFile(s.path("smooth.yaml"), []byte("params: {out: out}\nstages:\n  - read: large.sgy\n  - gaussian: 1\n  - normalize: {}\n"+
		"  - write: $out/a.sgy\n  - write: $out/b.zarr\n"), 0o666))
	s.start("pipe", "run", "large.yaml").exits(0)
	return s
}

// local returns the outputs of a run on a copy of the survey that is not on the mount.
func (s site) local() map[string]string {
	other := site{s.T, s.TempDir()}
	for _, name := range []string{"large.sgy", "smooth.yaml"} {
		data, err := os.ReadFile(s.path(name))
		s.must(err)
		s.must(os.WriteFile(other.path(name), data, 0o666))
	}
	other.start("pipe", "run", "smooth.yaml").exits(0)
	return other.outputs("out")
}

func TestDistantStorageGivesTheSameBytes(t *testing.T) {
	s := largeSurvey(t)
	p := s.start("pipe", "plan", "smooth.yaml", "--memory=256MiB", "--json")
	p.exits(0)
	var plan planner.Plan
	s.must(json.Unmarshal(p.stdout.Bytes(), &plan))
	last := plan.Passes[len(plan.Passes)-1]
	if last.Traffic.Latency < 1e-3 || last.Reads[0].Ahead == 0 || last.Targets[0].Queue == 0 || !strings.Contains(strings.Join(plan.Notes, ""), "checked as they are read") {
		t.Errorf("the plan does not allow for the mount:\n%v", &plan)
	}
	want := s.local()
	s.finish(want, "pipe", "run", "smooth.yaml", "--memory=256MiB")

	s.inShards(want)
}

// inShards runs the workflow as two tasks for each pass, and checks its outputs.
func (s site) inShards(want map[string]string) {
	const submission = "shards/.a.sgy.pipe/slurm"
	s.start("pipe", "submit", "smooth.yaml", "--manual", "--nodes=2", "--memory=256MiB", "--set=out=shards").exits(0)
	var submitted struct{ Plan planner.Plan }
	data, err := os.ReadFile(s.path(submission + "/submission.json"))
	s.must(errors.Join(err, json.Unmarshal(data, &submitted)))
	for pass := range submitted.Plan.Passes {
		for _, shard := range []string{"1", "0"} {
			s.start("pipe", "task", submission, "--pass", strconv.Itoa(1+pass), "--shard", shard).exits(0)
		}
	}
	s.start("pipe", "task", submission, "--finish").exits(0)
	if got := s.outputs("shards"); !maps.Equal(got, want) {
		s.Errorf("shards wrote %v, not %v", got, want)
	}
}

func TestAHeaderThatWasNotPresumedHasTheFileScanned(t *testing.T) {
	s := largeSurvey(t)
	file, err := os.OpenFile(s.path("large.sgy"), os.O_WRONLY, 0)
	s.must(err)
	const trace, code = 3600 + 4001*(240+4*400), 28
	_, err = file.WriteAt([]byte{0, 2}, trace+code) // dead
	s.must(err)
	s.must(file.Close())
	p := s.start("pipe", "run", "smooth.yaml", "--memory=256MiB")
	p.exits(0, "trace 4002 is not like the few that were examined")
	if got, want := s.outputs("out"), s.local(); !maps.Equal(got, want) {
		t.Errorf("got %v, not %v", got, want)
	}
}

func TestACropOfARaggedFileIsNotPresumed(t *testing.T) {
	s := largeSurvey(t)
	data, err := os.ReadFile(s.path("large.sgy"))
	s.must(err)
	// The last trace of inline 5 takes the place of one in inline 45.
	traces := slices.Collect(slices.Chunk(data[3600:], 240+4*400))
	traces[44*90+37] = traces[5*90-1]
	clear(data[3512:3520]) // the count of traces
	s.must(os.WriteFile(s.path("large.sgy"), slices.Concat(data[:3600], slices.Concat(slices.Delete(traces, 5*90-1, 5*90)...)), 0o666))
	s.must(os.WriteFile(s.path("smooth.yaml"), []byte("stages: [read: large.sgy, crop: {inline: [1, 10]}, write: out/a.sgy]"), 0o666))
	s.start("pipe", "run", "smooth.yaml", "--memory=256MiB").exits(0, "may be read only in part")
	if got, want := s.outputs("out"), s.local(); !maps.Equal(got, want) {
		t.Errorf("got %v, not %v", got, want)
	}
}

// shuffle puts the traces of the large survey in no order, and leaves some out.
func (s site) shuffle() {
	data, err := os.ReadFile(s.path("large.sgy"))
	s.must(err)
	traces := slices.Collect(slices.Chunk(data[3600:], 240+4*400))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(traces), func(a, b int) { traces[a], traces[b] = traces[b], traces[a] })
	clear(data[3512:3520]) // the count of traces
	s.must(os.WriteFile(s.path("large.sgy"), slices.Concat(data[:3600], slices.Concat(traces[20:]...)), 0o666))
}

func TestDistantUnsortedFilesAreSortedAndResumed(t *testing.T) {
	s := largeSurvey(t)
	s.shuffle()
	s.must(os.WriteFile(s.path("smooth.yaml"), []byte("params: {out: out}\nstages:\n  - read: large.sgy\n  - gaussian: 1\n  - normalize: {}\n  - write: $out/a.sgy\n"+
		"  - write: $out/b.zarr\n  - crop: {inline: [5, 40]}\n  - headers: {cdp_x: cdp_x + 1}\n  - write: $out/c.su\n"), 0o666))
	want := s.local()
	run := []string{"env", "PIPE_CHECKPOINT=1ms", "pipe", "run", "smooth.yaml", "--memory=128MiB"}
	p := s.start(run...)
	p.exits(0, "large.sgy is unsorted, so it is first copied", "a.sgy is unsorted like its input", "c.su is unsorted like its input")
	s.finish(want, run...)
	s.verifies(want)
	s.inShards(want)

	const sorted = "out/.a.sgy.pipe/scratch/*sorted*/"
	for _, kill := range []struct{ once, damaged, says string }{
		{sorted + "journal.*", "", "reusing 100% of the sorted copy of large.sgy"},
		{sorted + "journal.*", sorted + "data", "the sorted copy of large.sgy was damaged"},
		{"out/.a.sgy.pipe/data", "", "of out/a.sgy"},
	} {
		s.must(os.RemoveAll(s.path("out")))
		p := s.start(run...)
		p.await(func() bool { return s.has(kill.once) })
		s.must(p.cmd.Process.Kill())
		if <-p.ended; kill.damaged != "" {
			s.damage(kill.damaged, func(path string) error { return os.Truncate(path, 5<<20) })
		}
		s.start(run...).exits(0, kill.says)
		s.finish(want, run...)
	}
}
