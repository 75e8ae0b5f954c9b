package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/journal"
)

var (
	killCount = flag.Int("kills", 12, "how many runs TestKills kills")
	killSeed  = flag.Uint64("kill-seed", 1, "the seed of TestKills")
)

// randomRun returns a run of the workflow that checkpoints all the time, with
// random settings.
func randomRun(random *rand.Rand) []string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	return []string{
		"env", "PIPE_CHECKPOINT=2ms", "pipe", "run", "branching.yaml",
		pick("--memory=96MiB", "--memory=256MiB"), pick("--workers=1", "--workers=2", "--workers=3"),
		"--chunking=" + pick("auto", "4x16x150", "8x32x150", "4x48x75"),
		pick("--no-fuse=false", "--no-fuse"), pick("--scratch=", "--scratch=", "--scratch=scratch"),
	}
}

// journals returns the paths of a site's journals.
func (s site) journals() (paths []string) {
	for _, pattern := range []string{"out/.*", "out/.*/tallies/*", "out/.*/scratch/*", "scratch/*/*"} {
		found, _ := filepath.Glob(s.path(pattern + "/journal.*"))
		paths = append(paths, found...)
	}
	return paths
}

// share returns how much of the work in a home is journalled.
func (s site) share(home string) float64 {
	share, _ := journal.Share(s.path(home))
	return share
}

// Each round starts from the outputs of another param, is killed up to three
// times, with other settings each time, and then runs to its end.
func TestKills(t *testing.T) {
	s, random := newSite(t), rand.New(rand.NewPCG(*killSeed, 0))
	s.start("pipe", "run", "branching.yaml", "--set=out=old", "--set=gain=3").exits(0)
	s.start("pipe", "run", "branching.yaml", "--set=out=whole", "--no-fuse").exits(0)
	old, want := s.outputs("old"), s.outputs("whole")
	began := time.Now()
	s.finish(want, randomRun(random)...)
	span := time.Since(began)

	var kills, checkpointed, publishing, torn, rounds, resumed int
	for ; kills < *killCount; rounds++ {
		s.must(os.RemoveAll(s.path("out")))
		s.must(os.CopyFS(s.path("out"), os.DirFS(s.path("old"))))
		for n := 1 + random.IntN(3); n > 0 && kills < *killCount; n-- {
			p := s.start(append(randomRun(random), fmt.Sprint("--force=", random.IntN(5) == 0))...)
			// Left to chance, few kills would fall in the short steps at the end.
			longest := span
			switch kills % 3 {
			case 1:
				p.await(func() bool { return len(s.journals()) > 0 })
				longest /= 2
			case 2:
				p.await(func() bool { return s.has("out/.*/provenance.json") })
				longest /= 8
			}
			deadline := time.Now().Add(time.Duration(random.Int64N(int64(longest) + 1)))
			p.await(func() bool { return time.Now().After(deadline) })
			_ = p.cmd.Process.Kill() // it may have finished
			if <-p.ended; p.cmd.ProcessState.Exited() {
				p.exits(0)
				span -= span / 8
				break
			}
			kills++

			got := s.outputs("out")
			for name := range want {
				// A file system that cannot swap folders has a moment with neither.
				aside := got[name] == "" && s.has("out/."+name+".pipe/data.old")
				if got[name] != old[name] && got[name] != want[name] && !aside {
					t.Fatalf("after a kill of %q, %s is neither the old output nor the new", p.cmd.Args, name)
				}
			}
			if s.has("out/.*/provenance.json") {
				publishing++
			}
			if journals := s.journals(); len(journals) > 0 {
				if checkpointed++; checkpointed%4 == 0 {
					torn++
					s.must(os.Truncate(journals[random.IntN(len(journals))], random.Int64N(200)))
				}
			}
		}
		if s.finish(want, randomRun(random)...) > 0 {
			resumed++
		}
	}
	t.Logf("%d kills: %d after a checkpoint, %d while publishing, %d followed by a torn journal; %d of %d rounds ended by reusing work",
		kills, checkpointed, publishing, torn, resumed, rounds)
	if resumed == 0 {
		t.Error("no run reused anything")
	}
}

// A journal must not vouch for bytes that were still in pipe's own memory.
func TestKillsDuringDirectWrites(t *testing.T) {
	s, random := newSite(t), rand.New(rand.NewPCG(*killSeed, 1))
	s.must(os.WriteFile(s.path("wide.yaml"), []byte("stages:\n  - synthetic: {shape: [120, 150, 201]}\n  - write: out/a.sgy\n  - write: out/b.npy\n"), 0o666))
	s.start("env", "PIPE_WRITES=cached", "pipe", "run", "wide.yaml").exits(0)
	want, resumed := s.outputs("out"), 0
	run := func() []string {
		chunking := fmt.Sprintf("--chunking=%dx%dx201", 2+random.IntN(8), 45+random.IntN(30))
		return []string{"env", "PIPE_CHECKPOINT=1ms", "pipe", "run", "wide.yaml", "--workers=2", chunking}
	}
	for range *killCount {
		s.must(os.RemoveAll(s.path("out")))
		p := s.start(run()...)
		p.await(func() bool { return s.share("out/.a.sgy.pipe") > 0.1 && s.share("out/.b.npy.pipe") > 0.1 })
		time.Sleep(time.Duration(random.IntN(30)) * time.Millisecond)
		_ = p.cmd.Process.Kill() // it may have finished
		<-p.ended
		resumed += s.finish(want, run()...)
	}
	if resumed == 0 {
		t.Error("no run reused anything")
	}
}

// A run is killed again and again, a little further on each time.
func TestKillsOfARunOnGathers(t *testing.T) {
	s, random := newSite(t), rand.New(rand.NewPCG(*killSeed, 2))
	s.must(os.WriteFile(s.path("shots.yaml"), []byte("stages:\n  - synthetic: {shape: [4, 60, 150], channels: 24}\n  - write: shots.sgy\n"), 0o666))
	s.start("pipe", "run", "shots.yaml").exits(0)
	s.start("pipe", "run", "gathers.yaml", "--set=out=whole").exits(0)
	run := func() []string {
		return []string{"env", "PIPE_CHECKPOINT=1ms", "pipe", "run", "gathers.yaml", "--workers=2", fmt.Sprintf("--chunking=1x%dx99999", 1+random.IntN(3))}
	}
	// A kill can come too late, and then proves nothing.
	for round, resumed := 0, 0; resumed == 0; round++ {
		if s.must(os.RemoveAll(s.path("out"))); round == *killCount {
			t.Fatal("no run reused anything")
		}
		for _, home := range []string{"out/.shots.sgy.pipe", "out/.cmps.sgy.pipe", "out/.stack.sgy.pipe"} {
			p, before := s.start(run()...), s.share(home)
			p.await(func() bool { return s.share(home) > before+0.1 })
			_ = p.cmd.Process.Kill() // it may have finished
			<-p.ended
		}
		resumed = s.finish(s.outputs("whole"), run()...)
	}
}
