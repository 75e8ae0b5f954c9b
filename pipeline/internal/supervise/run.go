// Package supervise runs a user's program, measures the memory of its whole
// process tree, stops it at a limit, and sees that none of it outlives us.
//
// Memory is sampled. On Linux each sample includes every process's high-water
// mark, so a spike between two samples is seen, though only after the fact.
// What can go unseen is a process that lives and dies between two samples and
// stays smaller than this one has been, and one that at once leaves its parent,
// its process group and its environment.
package supervise

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/machine"
)

// ErrOutgrown is the cause when a program is stopped for passing its limit.
var ErrOutgrown = errors.New("outgrew its share of memory")

// A Command is a program to run.
type Command struct {
	Args    []string      // the program and its arguments; no shell reads them
	Env     []string      // NAME=value, added to this process's environment
	Limit   int64         // on the RSS of the tree, in bytes; 0 means none
	Timeout time.Duration // 0 means none
	// Cleanup lists files and folders to remove if this process dies while the
	// program runs. Once Run returns they are the caller's again.
	Cleanup []string
}

// Usage is what a program took.
type Usage struct {
	// Peak is the most RSS that the tree held, in bytes, with the megabyte or so
	// of its guard. It passes the limit without an error if the program finished
	// before it could be stopped.
	Peak    int64
	Seconds float64
	// Stderr quotes the end of what the program wrote there, to end a message.
	Stderr string
}

// Run runs c until its first process ends, and then ends any others. The usage
// is valid even with an error. The program gets no input, and its output is dropped.
func Run(ctx context.Context, c Command) (Usage, error) { return run(ctx, c, line{}) }

// A line connects a [Server] to its program while that runs.
type line struct {
	stdin  io.Reader
	stdout io.Writer
	peaks  <-chan chan int64
}

func run(ctx context.Context, c Command, l line) (Usage, error) {
	if len(c.Args) == 0 {
		return Usage{}, errors.New("the command is empty")
	}
	if ctx.Err() != nil {
		return Usage{}, context.Cause(ctx)
	}
	g, err := startGuard(c.Cleanup)
	if err != nil {
		return Usage{}, fmt.Errorf("start the guard of %s: %w", c.Args[0], err)
	}
	defer g.dismiss()
	stderr, err := newTail()
	if err != nil {
		return Usage{}, fmt.Errorf("start %s: %w", c.Args[0], err)
	}
	defer stderr.close()

	// The kernel's signal on a parent's death is tied to the starting thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Env = append(append(os.Environ(), c.Env...), g.mark)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = l.stdin, l.stdout, stderr.w
	cmd.SysProcAttr = attributes()
	t := newTree(g)
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return Usage{}, fmt.Errorf("cannot start the program: %w", err)
	}
	t.plant(cmd.Process.Pid)
	w := watch{tree: t, limit: c.Limit, inherited: machine.PeakRSS(), start: start, peaks: l.peaks}

	var failure error
	exited := make(chan struct{})
	go func() {
		failure = cmd.Wait()
		close(exited)
	}()
	err = w.until(ctx, exited, c.Timeout)
	seconds := time.Since(start).Seconds()
	t.kill()
	<-exited
	if cmd.ProcessState != nil {
		w.conclude(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * maxrssUnit)
	}

	usage := Usage{Peak: w.peak, Seconds: seconds, Stderr: stderr.quote()}
	switch {
	case err == nil && failure == nil:
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, ErrOutgrown):
		err = fmt.Errorf("%s %w: %d MiB of %d MiB", c.Args[0], err, (w.peak+1<<20-1)>>20, c.Limit>>20)
	case err != nil:
		err = fmt.Errorf("%s %w%s", c.Args[0], err, usage.Stderr)
	default:
		err = fmt.Errorf("%s failed (%w)%s", c.Args[0], failure, usage.Stderr)
	}
	return usage, err
}
