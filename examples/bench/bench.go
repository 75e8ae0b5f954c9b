package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

type options struct {
	repeats int
	quick   bool
	parent  string // of the folder for all files
}

// A bench is what the experiments share.
type bench struct {
	options
	ctx  context.Context
	out  io.Writer
	root string // of the repository
	home string // holds the binaries, and the folder of the current experiment
	pipe string // the binary

	dir     string            // of the current experiment; commands run in it
	models  string            // the folder of pipe's cache
	surveys map[survey]string // the files made in dir
	warm    map[string]bool   // the jobs whose models are cached
}

// newBench builds pipe in a new folder, which close removes.
func newBench(ctx context.Context, o options, out io.Writer) (*bench, error) {
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/seispipe/pipe").Output()
	if err != nil {
		return nil, fmt.Errorf("finding the repository: %w; run this from inside it", err)
	}
	b := &bench{options: o, ctx: ctx, out: out, root: strings.TrimSpace(string(root))}
	parent, err := filepath.Abs(cmp.Or(o.parent, os.TempDir()))
	if err != nil {
		return nil, err
	}
	if b.home, err = os.MkdirTemp(parent, "pipe-bench-"); err != nil {
		return nil, err
	}
	if b.pipe, err = b.build("./pipeline/cmd/pipe"); err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

func (b *bench) close() error { return os.RemoveAll(b.home) }

// build compiles one of the repository's programs as make does, and returns its path.
func (b *bench) build(pkg string) (string, error) {
	binary := filepath.Join(b.home, filepath.Base(pkg))
	cmd := b.command("go", "build", "-buildvcs=false", "-o", binary+".linked", pkg)
	cmd.Dir, cmd.Env = b.root, append(cmd.Env, "CGO_ENABLED=0")
	if _, _, err := measure(cmd); err != nil {
		return "", err
	}
	// Users run a copy. Straight from the linker a program is cached in huge pages,
	// and its resident size jumps by megabytes from run to run.
	_, _, err := measure(b.command("install", binary+".linked", binary))
	return binary, err
}

// conduct runs an experiment in an empty folder, with no cached models.
func (b *bench) conduct(e experiment) (err error) {
	if b.dir, err = os.MkdirTemp(b.home, e.name+"-"); err != nil {
		return err
	}
	b.models, b.surveys, b.warm = b.path("cache"), map[survey]string{}, map[string]bool{}
	b.say("## %s", e.summary)
	if err := errors.Join(e.run(b), os.RemoveAll(b.dir)); err != nil {
		return fmt.Errorf("%s: %w", e.name, err)
	}
	return nil
}

// sized returns full, or its stand-in for a quick check.
func sized[T any](b *bench, full, quick T) T {
	if b.quick {
		return quick
	}
	return full
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) cache() string { return b.models }

func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	// These two would keep OpenBLAS from choosing the best code for the processor.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "OPENBLAS_CORETYPE=") || strings.HasPrefix(setting, "OPENBLAS_L2_SIZE=")
	})
	cmd.Dir, cmd.Env = b.dir, append(cmd.Env, "PIPE_CACHE="+b.cache(), "OPENBLAS_NUM_THREADS=1")
	return cmd
}

// tool returns the command line that runs a script of examples/tools.
func (b *bench) tool(script string) (python, path string) {
	return cmp.Or(os.Getenv("PYTHON"), "python3"), filepath.Join(b.root, "examples", "tools", script)
}

func (b *bench) python(script string, args ...string) *exec.Cmd {
	python, path := b.tool(script)
	return b.command(python, append([]string{path}, args...)...)
}
