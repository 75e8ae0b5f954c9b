package machine

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"
)

// ThreadTime returns the processor time of the calling thread, which other work
// on the machine does not inflate as it does the clock.
func ThreadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // Linux and macOS both have it
	return time.Duration(t.Nano())
}

// Shed gives back the memory that the last phase of work needed and the next may
// not: garbage, and pages of code.
func Shed() {
	debug.FreeOSMemory()
	ShedCode()
}

// AllowWaiting lets goroutines that only wait on storage start at once. With no more
// threads running than there are processors, each would wait for a busy worker's turn to end.
func AllowWaiting(workers int) {
	const waiters = 4
	if wanted := min(workers, runtime.NumCPU()) + waiters; runtime.GOMAXPROCS(0) < wanted {
		runtime.GOMAXPROCS(wanted)
	}
}

// Build returns a name that differs between builds of this program.
func Build() (string, error) {
	path, err := Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// The linker puts a hash of the whole program near its start.
	const start = 64 << 10
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(file, start)); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)[:8]), nil
}
