package store

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// only returns a scheduler on which one job is alive.
func only(job string) func([]string) bool {
	return func(jobs []string) bool { return slices.Contains(jobs, job) }
}

func sign(t *testing.T, dir string, h Holder, age time.Duration) {
	data, err := json.Marshal(h)
	check(t, err)
	put(t, filepath.Join(dir, LockName), string(data))
	check(t, os.Chtimes(filepath.Join(dir, LockName), time.Time{}, time.Now().Add(-age)))
}

func TestOnlyALiveHolderBlocks(t *testing.T) {
	t.Setenv("SLURM_JOB_ID", "5")
	t.Setenv("SLURM_RESTART_COUNT", "1")
	host, _ := os.Hostname()
	for name, c := range map[string]struct {
		holder Holder
		age    time.Duration
		blocks bool
	}{
		"killed here, its id reused": {Holder{Host: host, PID: 1}, 0, false},
		"elsewhere":                  {Holder{Host: "far", PID: 1}, lease / 2, true},
		"silent elsewhere":           {Holder{Host: "far", PID: 1}, 2 * lease, false},
		"this job before a requeue":  {Holder{Host: "far", PID: 1, Within: "5"}, 0, false},
		"another node of this job":   {Holder{Host: "far", PID: 1, Within: "5", Restarts: 1}, 0, true},
		"another job":                {Holder{Host: "far", PID: 1, Within: "4"}, 0, true},
		"queued jobs":                {Holder{Host: host, PID: 1, Jobs: []string{"6", "7"}}, 9 * lease, true},
		"ended jobs":                 {Holder{Host: "far", PID: 1, Jobs: []string{"6"}}, 0, false},
	} {
		dir := t.TempDir()
		sign(t, dir, c.holder, c.age)
		_, held := HolderOf(dir, only("7"))
		l, err := Acquire(dir, only("7"))
		if held != c.blocks || errors.As(err, new(*HeldError)) != c.blocks {
			t.Errorf("%s: held %v, and Acquire gave %v", name, held, err)
		}
		if err == nil {
			check(t, l.Release())
		}
	}
}

func TestVersion1LockNamesItsHolder(t *testing.T) {
	if h, held := HolderOf("testdata", only("12;west")); !held || h.Host != "login1" || h.PID != 4242 {
		t.Errorf("got %+v, %v", h, held)
	}
}

func TestOneOfManyClaimsWins(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "home")
	var claims sync.WaitGroup
	var winners atomic.Int32
	for range 8 {
		claims.Go(func() {
			var held *HeldError
			if l, err := Acquire(dir, nil); err == nil {
				winners.Add(1)
				t.Cleanup(func() { check(t, l.Release()) })
			} else if !errors.As(err, &held) || held.Holder.PID != os.Getpid() {
				t.Error(err)
			}
		})
	}
	if claims.Wait(); winners.Load() != 1 {
		t.Errorf("%d claims won", winners.Load())
	}
}

func TestClaimOutwaitsALook(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	put(t, filepath.Join(dir, LockName), `{"torn`)
	look, err := os.Open(filepath.Join(dir, LockName))
	check(t, err)
	check(t, unix.Flock(int(look.Fd()), unix.LOCK_SH))
	time.AfterFunc(pause, func() { look.Close() })
	l, err := Acquire(dir, nil)
	check(t, err)
	check(t, l.Release())
}

func TestClaimSeesAHostThatIsJustSigning(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	put(t, filepath.Join(dir, LockName), "")
	if _, err := acquire(dir, true, nil); !errors.Is(err, errUnsettled) {
		t.Errorf("got %v", err)
	}
}

func TestClaimGivesUpOnALockThatNeverOpens(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.Symlink("no/where", filepath.Join(dir, LockName)))
	if _, err := Acquire(dir, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestATakenLockIsNoticedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	l, err := Acquire(dir, nil)
	check(t, err)
	check(t, l.Renew())
	sign(t, dir, Holder{Host: "far", PID: 1}, 0)
	if err := l.Renew(); !errors.As(err, new(*HeldError)) {
		t.Errorf("got %v", err)
	}
	check(t, l.Release())
	if h, _ := HolderOf(dir, nil); h.Host != "far" {
		t.Errorf("now held by %v", h)
	}
}

func TestJobsHoldAFolderUntilTheyVacateIt(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "home")
	l, err := Acquire(dir, nil)
	check(t, err)
	check(t, errors.Join(l.Hand([]string{"7"}), l.Release()))
	if _, held := HolderOf(dir, only("7")); !held {
		t.Error("the jobs do not hold it")
	}
	check(t, Vacate(dir))
	if _, err := os.Stat(dir); err == nil {
		t.Error("an empty folder is left")
	}
}

// On SMB a lock is mandatory. Here a descriptor that cannot read stands in for one
// that is locked out.
func TestALockThatKeepsReadersOut(t *testing.T) {
	dir := t.TempDir()
	l, err := Acquire(dir, nil)
	check(t, err)
	blind, err := os.OpenFile(filepath.Join(dir, LockName), os.O_WRONLY, 0)
	check(t, err)
	defer blind.Close()
	rival := newLock(blind)
	if h, _, err := rival.read(); err == nil {
		t.Errorf("%v was read through a second descriptor", h)
	}
	if err := rival.vacancy(unix.LOCK_EX, false, nil); err == nil || err.Error() != "held by another process" {
		t.Errorf("got %v", err)
	}
	check(t, l.Release())
}
