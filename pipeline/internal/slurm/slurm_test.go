package slurm

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// fake puts a shell script on the PATH in place of one of Slurm's commands.
func fake(t *testing.T, name, script string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
}

func TestPartitionIsItsLeastNode(t *testing.T) {
	const listing = "CLUSTER: west\nmain* 64 256000 2-00:00:00 UNLIMITED\nmain* 32 512000 2-00:00:00 UNLIMITED\nmain* 0 0 n/a\n" +
		"debug 8 8000 30:00 4\nbare 8 1 infinite UNLIMITED\n"
	for onlyDefault, want := range map[bool]Partition{
		true:  {[]string{"main"}, 32, 256000 << 20, 48 * time.Hour, 48 * time.Hour, 0},
		false: {[]string{"main", "debug", "bare"}, 4, 8000 << 20, 30 * time.Minute, Forever, 0},
	} {
		if got := parsePartition(listing, onlyDefault); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	fake(t, "sinfo", "")
	if _, err := Describe(t.Context(), Request{Partition: "gpu"}); err == nil || !strings.Contains(err.Error(), "no nodes in gpu") {
		t.Errorf("got %v", err)
	}
}

func TestTimesAreInWholeMinutes(t *testing.T) {
	for text, minutes := range map[string]time.Duration{
		"90": 90, "5:07": 6, "1:02:00": 62, "2-3": 51 * 60, "1-0:05": 1445, "1-00:00:01": 1441, "": 0, "n/a": 0, "1h": 0, "1:2:3:4": 0,
	} {
		if got, ok := ParseTime(text); got != minutes*time.Minute || ok != (minutes > 0) {
			t.Errorf("%q is %v, %v", text, got, ok)
		}
	}
	for _, text := range []string{"0", "UNLIMITED", "infinite", "4000000000-0"} {
		if got, _ := ParseTime(text); got != Forever {
			t.Errorf("%q is %v", text, got)
		}
	}
}

func TestOptionsComeBeforeVariables(t *testing.T) {
	t.Setenv("SBATCH_PARTITION", "env")
	t.Setenv("SBATCH_MEM_PER_CPU", "1G")
	for words, want := range map[string]Request{
		"--parsable --mem-bind=local":        {Partition: "env", Memory: "--mem-per-cpu=1G"},
		"--partition=a -pb --mem=2G -t5":     {Partition: "b", Memory: "--mem=2G", Time: "5"},
		"--part=a --mem-per-g=3G --time-m=4": {Partition: "a", Memory: "--mem-per-gpu=3G", LeastTime: "4"},
	} {
		if got := ReadRequest(strings.Fields(words)); got != want {
			t.Errorf("%s: got %+v", words, got)
		}
	}
}

func TestARevokedJobIsFollowedToItsCluster(t *testing.T) {
	for there, alive := range map[string]bool{"12 RUNNING None": true, "12 FAILED None": false, "": true} {
		fake(t, "squeue", `[ "$1" = --federation ] && echo `+there+`; echo 12 REVOKED None`)
		if Running([]string{"12;west"}) != alive {
			t.Errorf("%q: want %v", there, alive)
		}
	}
}

func TestSubmitReadsTheID(t *testing.T) {
	t.Setenv("SLURM_MEM_PER_NODE", "100") // of the job that we run in
	fake(t, "sbatch", `echo Welcome; echo "12$SLURM_MEM_PER_NODE;west"`)
	if id, err := Submit(t.Context(), "", nil); id != "12;west" {
		t.Errorf("got %q, %v", id, err)
	}
	for script, want := range map[string]string{"echo queued": "not a job id", "echo Invalid account >&2; exit 1": "Invalid account"} {
		fake(t, "sbatch", script)
		if _, err := Submit(t.Context(), "", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestStates(t *testing.T) {
	fake(t, "squeue", `[ "$1" = --clusters=west ] && printf 'CLUSTER: west\n12_0 COMPLETED None\n13 PENDING ReqNodeNotAvail, Reserved\n'`)
	got, err := States(t.Context(), []string{"12;west", "13;west"})
	if want := (map[string]State{"12_0": {"COMPLETED", ""}, "13": {"PENDING", "ReqNodeNotAvail, Reserved"}}); !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestJobsAreAliveUnlessSlurmSaysOtherwise(t *testing.T) {
	for script, want := range map[string]bool{
		"echo 12_0 FAILED None; echo 12_1 COMPLETING None": true,
		"echo 12_0 FAILED None; echo 12_1 TIMEOUT None":    false,
		"echo Invalid job id specified >&2; exit 1":        false,
		"echo Unable to contact controller >&2; exit 1":    true,
	} {
		if fake(t, "squeue", script); Running([]string{"12"}) != want {
			t.Errorf("%s: want %v", script, want)
		}
	}
}
