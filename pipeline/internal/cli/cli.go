// Package cli is pipe's command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/target"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/planner/advisor"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// gcPercent keeps the heap near its live size. Samples are not on it, so there
// is little to collect.
const gcPercent = 25

// An app is one invocation of the command line.
type app struct {
	registry stages.Registry
	stdout   io.Writer
	console  *console
}

// Main runs a command line, program name included, and returns its exit code.
func Main(registry stages.Registry, args []string, stdout, stderr io.Writer) int {
	debug.SetGCPercent(gcPercent)
	ctx, stop := interruptible()
	defer stop()
	a := &app{registry: registry, stdout: escaper{stdout}, console: newConsole(stderr)}
	program := a.program()
	args, err := flagsFirst(program, args)
	if err == nil {
		err = program.RunContext(ctx, args)
	}
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	code := exitCode(err)
	a.console.fail(err, code)
	return code
}

func (a *app) program() *cli.App {
	program := &cli.App{
		Name:    "pipe",
		Usage:   "run seismic workflows out of core, within a memory budget",
		Version: job.Version(),
		Commands: []*cli.Command{
			a.runCommand(),
			a.planCommand(),
			a.validateCommand(),
			a.profileCommand(),
			a.infoCommand(),
			a.verifyCommand(),
			a.viewCommand(),
			a.initCommand(),
			a.opsCommand(),
			a.schemaCommand(),
			a.submitCommand(),
			a.statusCommand(),
			a.cancelCommand(),
			a.taskCommand(),
			a.cleanCommand(),
			a.adviseCommand(),
			a.completionCommand(),
			a.manualCommand(),
		},
		Writer:                    a.stdout,
		ErrWriter:                 a.console.w,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {}, // Main reports errors
	}
	for _, command := range program.Commands {
		command.HideHelpCommand = true
		command.Before = func(c *cli.Context) error { return cmp.Or(a.console.configure(c), checkPaths(c)) }
		command.OnUsageError = func(_ *cli.Context, err error, _ bool) error {
			return exit.Usagef("%w; see `pipe %s --help`", err, command.Name)
		}
	}
	return program
}

// interruptible returns a context that ends at the first signal to stop.
func interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case s := <-signals:
			cancel(&interruption{s})
			signal.Reset(syscall.SIGINT) // a second Ctrl-C does not wait
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}

// An interruption is the cause of a context that a signal ended.
type interruption struct{ signal os.Signal }

func (i *interruption) Error() string { return fmt.Sprintf("stopped by a signal (%v)", i.signal) }

// A codedError passes on the exit code of a run in another process.
type codedError struct {
	code int
	text string
}

func (e *codedError) Error() string { return e.text }

func exitCode(err error) int {
	var coded *codedError
	switch {
	case errors.As(err, &coded):
		return coded.code
	case errors.As(err, new(*interruption)):
		return exit.Interrupted
	case errors.As(err, new(*planner.FitError)), errors.As(err, new(*target.DiskError)), errors.Is(err, advisor.ErrNoFit):
		return exit.DoesNotFit
	case errors.As(err, new(*volume.DataError)):
		return exit.BadData
	case errors.As(err, new(*exec.ExitError)): // which would pass for a cli.ExitCoder
		return exit.Failed
	case errors.As(err, new(*exit.UsageError)), errors.As(err, new(workflows.Errors)), errors.As(err, new(cli.ExitCoder)):
		return exit.Usage
	}
	return exit.Failed
}
