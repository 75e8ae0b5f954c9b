package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/jsonfile"
	"github.com/seispipe/pipe/pipeline/internal/slurm"
)

func TestVersion1Opens(t *testing.T) {
	s, err := Load("testdata/v1")
	if err != nil {
		t.Fatal(err)
	}
	if s.Settings.Set["gain"] != "3" || !strings.Contains(string(s.Text), "scale: $gain") || s.Steps[0].Shards[1].Band.String() != "[4:8, 0:9, 0:20]" {
		t.Errorf("got %+v", s)
	}
	if o := s.Outcome(Task{}); o == nil || o.Host != "n1" || o.ChunksRun != 1 || o.Ended.IsZero() {
		t.Errorf("got %+v", o)
	}
	if text := s.status(nil).String(); !strings.Contains(text, "1 done, 1 waiting") {
		t.Error(text)
	}
}

func TestLoadRefusesWhatItCannotRead(t *testing.T) {
	dir := t.TempDir()
	if _, err := Load(dir); !errors.Is(err, ErrNoSubmission) {
		t.Errorf("got %v", err)
	}
	for _, text := range []string{`{"version": 1`, `{"version": 1}`, `{"version": 2, "plan": {}, "steps": [{}]}`} {
		if err := os.WriteFile(filepath.Join(dir, submissionName), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(dir); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestAShellReadsQuotedTextAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a-=/ '\"\\$`*?~#;&|<>(){}[]!%\n\té\x1b\r\u009b"))), 1, 20).Draw(t, "words")
		command := `printf '%s\0'`
		for _, word := range words {
			command += " " + Quote(word)
		}
		if out, err := exec.Command("sh", "-c", command).Output(); string(out) != strings.Join(words, "\x00")+"\x00" {
			t.Fatalf("%s printed %q, %v", command, out, err)
		}
	})
}

func TestRanges(t *testing.T) {
	if got := ranges([]Task{{0, 0}, {0, 1}, {0, 2}, {0, 5}, {0, 7}, {0, 8}}); got != "0-2,5,7-8" {
		t.Error(got)
	}
}

func TestWaitShowsProgressWithoutAskingSlurm(t *testing.T) {
	t.Setenv("PATH", "")
	folder := t.TempDir()
	s := &Submission{Dir: t.TempDir(), Steps: []Step{
		{Job: "7", Shards: make([]job.Shard, 1)}, {Job: "8", Shards: make([]job.Shard, 2), Folders: []string{folder}}, {Job: "9"},
	}}
	end := func(task Task) error { return jsonfile.Write(s.path(task, ".json"), &Outcome{Ended: time.Now()}) }
	quarter := &journal.Journal{Traces: 16, Done: journal.Region{{Max: [3]int{1, 4, 1}}}}
	if err := errors.Join(end(Task{}), journal.Write(folder, "shard-0", quarter, nil)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	var shown string
	_, err := s.Wait(ctx, slog.New(slog.DiscardHandler), func(task string, done, total int64) {
		shown = fmt.Sprint(task, " ", 100*done/total)
		if err := end(s.Last()); err != nil {
			t.Error(err)
		}
	})
	if err != nil || shown != "pass2 25" {
		t.Errorf("got %q, %v", shown, err)
	}
}

func TestStatusJoinsSlurmsAccountWithTheTasks(t *testing.T) {
	begun := &Outcome{Started: time.Now()}
	ended := func(code int) *Outcome { return &Outcome{Ended: time.Now(), Code: code, Error: "the cause"} }
	for _, c := range []struct {
		name, slurm string
		outcome     *Outcome
		state, why  string
		code        int
	}{
		{"requeued", "PENDING", ended(exit.Interrupted), Waiting, "", 0},
		{"started by another cluster", "REVOKED", nil, Running, "", 0},
		{"running", "RUNNING", begun, Running, "", 0},
		{"done, and forgotten by Slurm", "", ended(0), Done, "", 0},
		{"done, its outcome not yet visible", "COMPLETED", nil, Done, "", 0},
		{"bad data", "FAILED", ended(4), Failed, "the cause", 4},
		{"killed", "FAILED", begun, Failed, "exceeded memory limit", 1},
		{"killed, and forgotten by Slurm", "", begun, Failed, "exceeded memory limit", 1},
		{"out of time", "TIMEOUT", ended(exit.Interrupted), Failed, "TIMEOUT", 1},
		{"cancelled", "CANCELLED", ended(exit.Interrupted), Stopped, "the cause", exit.Interrupted},
		{"never begun", "", nil, Stopped, "", exit.Interrupted},
	} {
		s := &Submission{Dir: t.TempDir(), Steps: []Step{{Job: "7;west"}}}
		err := os.WriteFile(s.path(s.Last(), ".log"), []byte(strings.Repeat("progress\n", 500)+"Job 7 exceeded memory limit\n"), 0o666)
		if c.outcome != nil {
			err = errors.Join(err, jsonfile.Write(s.path(s.Last(), ".json"), c.outcome))
		}
		if err != nil {
			t.Fatal(err)
		}
		st := s.status(map[string]slurm.State{"7": {Name: c.slurm}})
		if why := st.Steps[0].Tasks[0].Why; st.State != c.state || st.Code != c.code || !strings.Contains(why, c.why) {
			t.Errorf("%s: %s with code %d: %s", c.name, st.State, st.Code, why)
		}
	}
}
