//go:build slurm

package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds any one command, or wait for the cluster.
const patience = 4 * time.Minute

func TestMain(m *testing.M) {
	code, err := withCluster(m.Run)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// withCluster calls tests with a cluster up, and a fresh pipe on the PATH.
func withCluster(tests func() int) (code int, err error) {
	dir, err := os.MkdirTemp("/tmp", "slurm") // short, since it holds Unix sockets
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if err := os.Chmod(dir, 0o711); err != nil { // munged insists that all can reach its socket
		return 0, err
	}
	build := exec.Command("go", "build", "-o", filepath.Join(dir, "bin", "pipe"), "../../pipeline/cmd/pipe")
	if out, err := build.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("building pipe: %w\n%s", err, out)
	}

	cluster := filepath.Join(dir, "cluster")
	stop, err := startCluster(cluster)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, stop()) }()
	err = errors.Join(
		os.Setenv("SLURM_CONF", filepath.Join(cluster, "slurm.conf")),
		os.Setenv("PIPE_CACHE", filepath.Join(dir, "cache")),
		os.Setenv("PIPE_CHECKPOINT", "20ms"),
		os.Setenv("PATH", filepath.Join(dir, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH")),
	)
	if err != nil {
		return 0, err
	}
	return tests(), nil
}

// startCluster starts a cluster in dir, with some of slurm-local's settings.
func startCluster(dir string, settings ...string) (stop func() error, err error) {
	// A shell takes the cluster down when its input closes, however this process
	// ends: a panic or a timeout runs no deferred call.
	keeper := exec.Command("sh", "-c", `cat; exec ../tools/slurm-local down "$0"`, dir)
	keeper.Stderr, keeper.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	alive, err := keeper.StdinPipe()
	if err == nil {
		err = keeper.Start()
	}
	if err != nil {
		return nil, err
	}
	stop = func() error { return errors.Join(alive.Close(), keeper.Wait()) }
	up := exec.Command("../tools/slurm-local", "up", dir)
	up.Env = append(os.Environ(), settings...)
	if out, err := up.CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting Slurm: %w\n%s", err, out), stop())
	}
	return stop, nil
}

// A folder is where one test runs its commands.
type folder struct {
	*testing.T
	dir string
	env []string // added to that of its commands
}

// newFolder returns a folder with a copy of testdata in it.
func newFolder(t *testing.T, name string) folder {
	t.Parallel()
	f := folder{T: t, dir: filepath.Join(t.TempDir(), name)}
	f.check(os.CopyFS(f.dir, os.DirFS("testdata")))
	t.Cleanup(func() {
		if t.Failed() {
			const evidence = `squeue -r -t all -o '%i %T %r'; find . -name '*.log' -exec tail -v {} +; tail -n 40 "${SLURM_CONF%/*}/log/slurmctld.log"`
			show := exec.Command("sh", "-c", evidence)
			show.Dir = f.dir
			out, _ := show.CombinedOutput()
			t.Logf("%s", out)
		}
	})
	return f
}

func (f folder) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

// exits runs a command, checks its exit code, and returns its standard output.
func (f folder) exits(code int, name string, args ...string) string {
	f.Helper()
	ctx, cancel := context.WithTimeout(f.Context(), patience)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = f.dir, &stderr, append(os.Environ(), f.env...)
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		f.Fatalf("%s %q: %v, want exit code %d\n%s%s", name, args, err, code, out, &stderr)
	}
	return string(out)
}

// await returns once something is so.
func (f folder) await(what string, so func() bool) {
	f.Helper()
	for start := time.Now(); !so(); time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > patience {
			f.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (f folder) contains(text string, wanted ...string) {
	f.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			f.Errorf("no %q in:\n%s", want, text)
		}
	}
}
