package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// LockName is the file in a folder that says who holds it.
const LockName = "lock"

const (
	// lease is how long a holder on another host counts as alive after its last
	// [Lock.Renew]. Locks may not reach across hosts, so silence is all there is
	// to go by.
	lease = time.Minute
	// Acquire outwaits a process that is only looking, leaving or just arriving.
	tries, pause = 10, 50 * time.Millisecond
)

// errUnsettled is the cause when it is too early to say who holds a folder.
var errUnsettled = errors.New("its lock keeps changing")

// A Holder is who works in a folder: a process, or jobs on a cluster.
type Holder struct {
	Host  string    `json:"host"`
	PID   int       `json:"pid"`
	Since time.Time `json:"since"`
	// Within is the scheduler's job that the process runs in, if any, and Restarts
	// is how often that has been requeued.
	Within   string `json:"within,omitempty"`
	Restarts int    `json:"restarts,omitempty"`
	// Jobs are the scheduler's jobs that the process handed the folder to.
	Jobs []string `json:"jobs,omitempty"`
}

// Name says who the holder is, the same for all the folders that it holds.
func (h Holder) Name() string {
	switch {
	case len(h.Jobs) > 0:
		return "Slurm jobs " + strings.Join(h.Jobs, ", ")
	case h.PID == 0:
		return "another process"
	}
	return fmt.Sprintf("process %d on %s", h.PID, h.Host)
}

func (h Holder) String() string {
	if h.Since.IsZero() {
		return h.Name()
	}
	return h.Name() + ", since " + h.Since.Local().Format(time.DateTime)
}

// A HeldError reports a folder that another run holds.
type HeldError struct{ Holder Holder }

func (e *HeldError) Error() string { return "held by " + e.Holder.String() }

// A Lock is the hold of this process on a folder.
type Lock struct {
	file   *os.File
	holder Holder
}

// Acquire makes a folder if need be and holds it. A holder that is dead does not
// block; running says whether any of a scheduler's jobs is still alive.
func Acquire(dir string, running func(jobs []string) bool) (*Lock, error) {
	for try := 1; ; try++ {
		l, err := acquire(dir, try < tries, running)
		if try == tries || !errors.Is(err, errUnsettled) && !errors.Is(err, fs.ErrNotExist) {
			return l, err
		}
		time.Sleep(pause)
	}
}

func acquire(dir string, wary bool, running func(jobs []string) bool) (*Lock, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	// Of several hosts that start together, only one creates the file.
	path := filepath.Join(dir, LockName)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	created := err == nil
	if errors.Is(err, fs.ErrExist) {
		file, err = os.OpenFile(path, os.O_RDWR, 0)
	}
	if err != nil {
		return nil, err
	}
	l := newLock(file)
	if err = l.vacancy(unix.LOCK_EX, wary && !created, running); err == nil {
		if err = l.write(); err != nil && created {
			_ = os.Remove(path) // nobody else can hold it
		}
	} else if wary && created && errors.As(err, new(*HeldError)) {
		err = errUnsettled
	}
	if err != nil {
		_ = file.Close() // the first error is the one to report
		return nil, err
	}
	return l, nil
}

// HolderOf returns who holds a folder, if anyone does.
func HolderOf(dir string, running func(jobs []string) bool) (Holder, bool) {
	file, err := os.Open(filepath.Join(dir, LockName))
	if err != nil {
		return Holder{}, false
	}
	defer file.Close()
	var held *HeldError
	if errors.As(newLock(file).vacancy(unix.LOCK_SH, false, running), &held) {
		return held.Holder, true
	}
	return Holder{}, false
}

// Vacate ends the hold of a scheduler's jobs on a folder. The last of them calls it.
func Vacate(dir string) error {
	err := os.RemoveAll(filepath.Join(dir, LockName))
	_ = os.Remove(dir) // fails if it holds anything else
	return err
}

func newLock(file *os.File) *Lock {
	host, _ := os.Hostname() // without one, every host looks like this one
	restarts, _ := strconv.Atoi(os.Getenv("SLURM_RESTART_COUNT"))
	return &Lock{file, Holder{Host: host, PID: os.Getpid(), Since: time.Now().UTC(), Within: os.Getenv("SLURM_JOB_ID"), Restarts: restarts}}
}

// vacancy locks the file, and returns an error unless its holder is dead.
func (l *Lock) vacancy(mode int, wary bool, running func(jobs []string) bool) error {
	locked := unix.Flock(int(l.file.Fd()), mode|unix.LOCK_NB)
	earlier, renewed, err := l.read()
	// On SMB, a lock also keeps others from reading who holds it.
	if err != nil && (!errors.Is(locked, unix.EWOULDBLOCK) || errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	var alive bool
	switch {
	case errors.Is(locked, unix.EWOULDBLOCK):
		if alive = true; wary {
			return errUnsettled
		}
	case len(earlier.Jobs) > 0:
		alive = running(earlier.Jobs)
	case earlier.PID == 0:
		if wary {
			return errUnsettled // a host whose locks we cannot see may be about to sign it
		}
	case earlier.Host != l.holder.Host:
		// A requeued job takes over from its own earlier self, but not from a sibling.
		requeued := earlier.Within == l.holder.Within && earlier.Restarts < l.holder.Restarts
		alive = time.Since(renewed) < lease && !requeued
	case locked != nil: // this file system has no locks
		alive = time.Since(renewed) < lease && !errors.Is(unix.Kill(earlier.PID, 0), unix.ESRCH)
	}
	if alive {
		return &HeldError{earlier}
	}
	return nil
}

// read returns the holder that the file names, and when it was last renewed.
func (l *Lock) read() (h Holder, renewed time.Time, err error) {
	// Opening by name makes a network file system look again.
	file, err := os.Open(l.file.Name())
	if err != nil {
		return h, renewed, err
	}
	defer file.Close()
	named, err := file.Stat()
	if err != nil {
		return h, renewed, err
	}
	if ours, err := l.file.Stat(); err != nil || !os.SameFile(named, ours) {
		return h, renewed, fmt.Errorf("%s was replaced: %w", l.file.Name(), fs.ErrNotExist)
	}
	// On SMB, only the descriptor that has the lock may read the file.
	data, err := io.ReadAll(io.NewSectionReader(l.file, 0, math.MaxInt64))
	if json.Unmarshal(data, &h) != nil {
		h = Holder{} // released, or torn by a crash
	}
	return h, named.ModTime(), err
}

// names reports whether h is the holder of l.
func (l *Lock) names(h Holder) bool { return h.Host == l.holder.Host && h.PID == l.holder.PID }

func (l *Lock) write() error {
	data, err := json.Marshal(l.holder)
	if err == nil {
		_, err = l.file.WriteAt(data, 0)
	}
	return errors.Join(err, l.file.Truncate(int64(len(data))), flush(l.file))
}

// Renew shows other hosts that the holder is alive. If one of them has taken the
// folder, having thought otherwise, the error is a [*HeldError] or, once that run
// has come and gone, [fs.ErrNotExist].
func (l *Lock) Renew() error {
	h, _, err := l.read()
	if err != nil {
		return err
	}
	if !l.names(h) {
		return &HeldError{h}
	}
	return l.write()
}

// Hand passes the folder on to a scheduler's jobs, which hold it for as long as
// any of them is alive.
func (l *Lock) Hand(jobs []string) error {
	l.holder.Jobs = jobs
	return errors.Join(l.write(), l.file.Sync())
}

// Release lets go of the folder, unless it was handed on. An empty folder is
// removed.
func (l *Lock) Release() error {
	h, _, err := l.read()
	if err == nil && l.names(h) && len(h.Jobs) == 0 {
		err = os.Remove(l.file.Name())
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	err = errors.Join(err, l.file.Close())
	_ = os.Remove(filepath.Dir(l.file.Name())) // fails if there is work to resume
	return err
}
