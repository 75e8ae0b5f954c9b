// Package slurm drives Slurm through its commands, which every site has, and
// asks nothing of its accounting database, which some lack.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// patience bounds one call to a busy controller.
const patience = 2 * time.Minute

// A job's id is what sbatch --parsable prints: a number, then on a federation a
// semicolon and the cluster.

// Submit runs sbatch on a script and returns the job's id.
func Submit(ctx context.Context, script string, options []string) (string, error) {
	// An sbatch that is killed may have submitted a job that nobody knows of.
	out, err := call(context.WithoutCancel(ctx), script, "sbatch", append([]string{"--parsable"}, options...)...)
	if err != nil {
		return "", err
	}
	// A site's wrapper may print a banner first.
	lines := strings.Split(strings.TrimSpace(out), "\n")
	id := strings.TrimSpace(lines[len(lines)-1])
	if number := Number(id); number == "" || strings.Trim(number, "0123456789") != "" {
		return "", fmt.Errorf("sbatch printed %q, which is not a job id", out)
	}
	return id, nil
}

// Number returns a job's id without its cluster.
func Number(id string) string {
	number, _, _ := strings.Cut(id, ";")
	return number
}

// A State is what Slurm says of a job, or of one task of an array.
type State struct {
	Name   string // such as PENDING
	Reason string
}

// revoked is the state of a job that another cluster of the federation has started.
const revoked = "REVOKED"

// Over reports whether the job has ended for good.
func (s State) Over() bool {
	return slices.Contains([]string{
		"", "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED",
	}, s.Name)
}

// States returns the state of each job and of each task of an
// array, as 12 or 12_3. Those that Slurm has forgotten are left out.
func States(ctx context.Context, ids []string) (map[string]State, error) {
	states := map[string]State{}
	if len(ids) == 0 {
		return states, nil
	}
	numbers, cluster := split(ids)
	err := ask(ctx, states, numbers, cluster...)
	if slices.ContainsFunc(slices.Collect(maps.Values(states)), func(s State) bool { return s.Name == revoked }) {
		err = ask(ctx, states, numbers, "--federation")
	}
	if err != nil {
		return nil, err
	}
	return states, nil
}

// ask adds what squeue says of some jobs to states.
func ask(ctx context.Context, states map[string]State, numbers []string, where ...string) error {
	out, err := call(ctx, "", "squeue", append(where, "--noheader", "--array", "--states=all", "--format=%i %T %r",
		"--jobs="+strings.Join(numbers, ","))...)
	if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
		return err
	}
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(fields) == 3 && (fields[1] != revoked || states[fields[0]].Name == "") {
			states[fields[0]] = State{Name: fields[1], Reason: strings.TrimPrefix(fields[2], "None")}
		}
	}
	return nil
}

// Running reports whether any of the jobs may still be alive. If Slurm cannot be
// asked, they may.
func Running(ids []string) bool {
	states, err := States(context.Background(), ids)
	for _, state := range states {
		if !state.Over() {
			return true
		}
	}
	return err != nil
}

// Cancel stops jobs. Those that have ended are no error.
func Cancel(ctx context.Context, ids []string) error {
	numbers, cluster := split(ids)
	_, err := call(ctx, "", "scancel", slices.Concat(cluster, []string{"--quiet"}, numbers)...)
	return err
}

// Current returns the id of the job that this process runs in, or "". For a task
// of an array, it names that task alone.
func Current() string {
	if array := os.Getenv("SLURM_ARRAY_JOB_ID"); array != "" {
		return array + "_" + os.Getenv("SLURM_ARRAY_TASK_ID")
	}
	return os.Getenv("SLURM_JOB_ID")
}

// Requeue puts a job back in the queue. Slurm then stops it.
func Requeue(ctx context.Context, id string) error {
	_, err := call(ctx, "", "scontrol", "requeue", id)
	return err
}

func split(ids []string) (numbers, cluster []string) {
	for _, id := range ids {
		number, name, _ := strings.Cut(id, ";")
		if numbers = append(numbers, number); name != "" {
			cluster = []string{"--clusters=" + name}
		}
	}
	return numbers, cluster
}

func call(ctx context.Context, stdin, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin, cmd.Stderr, cmd.Env = strings.NewReader(stdin), &stderr, slices.DeleteFunc(os.Environ(), leaks)
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not on the PATH; run this on a node of a Slurm cluster: %w", name, exec.ErrNotFound)
	case err != nil:
		return "", fmt.Errorf("%s failed (%w): %s", name, err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// leaks reports whether a variable describes the job that the submitter runs in,
// which a new job would take for its own, or would change what a query shows.
func leaks(variable string) bool {
	return slices.ContainsFunc([]string{
		"SLURM_MEM_PER_", "SLURM_CPUS_", "SLURM_ARRAY_", "SLURM_RESTART_COUNT=", "SQUEUE_", "SINFO_", "SCANCEL_",
	}, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}
