package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/planner"
)

// Stages, as a workflow file has them. chain is the main job's three.
const (
	gaussian = "gaussian: {sigma: 1}"
	envelope = "envelope"
	dip      = "gst3d: {output: dip}"
	chain    = gaussian + "\n" + envelope + "\n" + dip
)

const (
	workflowFile = "workflow.yaml"
	// outputs is the folder that a run writes to, and that the next one starts without.
	outputs = "out"
	// summarise stands in for a write that no disk need hold.
	summarise = "stats: " + statsFile
	statsFile = outputs + "/stats.json"
	// cachedWrites gives what a system with no direct writes would.
	cachedWrites = "PIPE_WRITES=cached"
	// tight is the budget of a job that names none.
	tight = 64 * mebibyte
)

// A job is a workflow that reads a survey and writes one in the same format.
// With no stages it is a copy.
type job struct {
	input   survey
	other   survey // if it has a shape, it is read before the stages, as other
	stages  string // one a line
	last    string // the stage that takes the place of the write, if any
	memory  int64  // the budget; 64 MiB if 0
	workers int    // 2 if 0
	flags   []string
	env     string // a variable to set, as NAME=value
	// scanned lets the job reuse an earlier scan of its input's headers.
	scanned bool
}

func (j job) budget() int64 { return cmp.Or(j.memory, tight) }

func (j job) output() string { return filepath.Join(outputs, "result"+j.input.extension()) }

// with returns the job with more flags.
func (j job) with(flags ...string) job {
	j.flags = slices.Concat(j.flags, flags)
	return j
}

// A result is what a run cost, and what it says of itself with --record.
type result struct {
	cost
	Plan            planner.Plan `json:"plan"`
	Seconds         float64      `json:"seconds"`
	PlanningSeconds float64      `json:"planning_seconds"`
	ChunksRun       int64        `json:"chunks_run"`
	ChunksResumed   int64        `json:"chunks_resumed"`
	Retries         int64        `json:"retries"`
	Probes          int          `json:"probes"`
	MeasuredPeak    int64        `json:"measured_peak_bytes"`
	Kernels         string       `json:"kernels"`
}

// writeWorkflow makes the workflow file from stages that stand one to a line.
func (b *bench) writeWorkflow(stages ...string) error {
	text := "stages:\n"
	for stage := range strings.SplitSeq(strings.Join(stages, "\n"), "\n") {
		if stage != "" {
			text += "  - " + stage + "\n"
		}
	}
	return os.WriteFile(b.path(workflowFile), []byte(text), 0o666)
}

// prepare makes a job's input and workflow, removes all outputs, and returns
// the command that plans or runs it.
func (b *bench) prepare(verb string, j job) (*exec.Cmd, error) {
	source, err := b.source(j.input)
	if err != nil {
		return nil, err
	}
	if j.other.shape != (volume.Shape{}) {
		name, err := b.file(j.other)
		if err != nil {
			return nil, err
		}
		source += "\n{read: " + name + ", as: other}"
	}
	cmd := b.command(b.pipe, verb, workflowFile, "--quiet",
		"--memory", fmt.Sprint(j.budget()/mebibyte, "MiB"), "--workers", strconv.Itoa(cmp.Or(j.workers, 2)))
	cmd.Args = append(cmd.Args, j.flags...)
	if j.env != "" {
		cmd.Env = append(cmd.Env, j.env)
	}
	if !j.scanned {
		err = os.RemoveAll(filepath.Join(b.cache(), "scans"))
	}
	return cmd, errors.Join(err, b.writeWorkflow(source, j.stages, cmp.Or(j.last, "write: "+j.output())), b.clearOutputs())
}

func (b *bench) clearOutputs() error {
	return errors.Join(os.RemoveAll(b.path(outputs)), os.Mkdir(b.path(outputs), 0o777))
}

// plan plans a job, which leaves its models in the cache.
func (b *bench) plan(j job, m meter) (r result, err error) {
	cmd, err := b.prepare("plan", j.with("--json"))
	if err != nil {
		return r, err
	}
	r.cost, err = decode(cmd, m, &r.Plan)
	return r, err
}

// run runs a job from no outputs, and checks that it computed all its chunks.
func (b *bench) run(j job, m meter) (r result, err error) {
	record := filepath.Join(outputs, "record.json")
	cmd, err := b.prepare("run", j.with("--record", record))
	if err != nil {
		return r, err
	}
	if r.cost, _, err = m(cmd); err != nil {
		return r, err
	}
	if err := b.readJSON(record, &r); err != nil {
		return r, err
	}
	var planned int64
	for _, pass := range r.Plan.Passes {
		planned += pass.Chunks
	}
	if planned == 0 || r.ChunksRun != planned || r.ChunksResumed != 0 {
		return r, fmt.Errorf("%v ran %d and resumed %d of its %d chunks", cmd, r.ChunksRun, r.ChunksResumed, planned)
	}
	return r, nil
}

// runWarm runs a job whose models are cached. It starts no probe, so the peak
// of its one process is exact.
func (b *bench) runWarm(j job) (result, error) {
	if key := fmt.Sprint(j); !b.warm[key] {
		if _, err := b.plan(j, measure); err != nil {
			return result{}, err
		}
		b.warm[key] = true
	}
	r, err := b.run(j, measure)
	if err == nil && r.Probes > 0 {
		err = fmt.Errorf("%+v ran %d probes, though it had been planned before", j, r.Probes)
	}
	return r, err
}

// timed returns a job as a contender, which fails if it passes its budget.
func (b *bench) timed(j job) contender {
	return func() (cost, error) {
		r, err := b.runWarm(j)
		return r.cost, cmp.Or(err, j.check(r.cost))
	}
}

// check returns an error if a job passed its budget.
func (j job) check(c cost) error {
	if c.peak > j.budget() {
		return fmt.Errorf("%+v took %s, over its budget", j, size(c.peak))
	}
	return nil
}

// syncedCopy returns the floor for any job on a survey: one read, one write and a sync.
func (b *bench) syncedCopy(s survey, block int) contender {
	return func() (cost, error) {
		name, err := b.file(s)
		if err = errors.Join(err, b.clearOutputs()); err != nil {
			return cost{}, err
		}
		c, _, err := measure(b.command("dd", "if="+name, "of="+filepath.Join(outputs, name), fmt.Sprint("bs=", block), "conv=fsync"))
		return c, err
	}
}

// startUp is the contender that starts pipe and has it do nothing.
func (b *bench) startUp() (cost, error) {
	c, _, err := measure(b.command(b.pipe, "--version"))
	return c, err
}

func (b *bench) readJSON(name string, value any) error {
	data, err := os.ReadFile(b.path(name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// refused reports whether pipe failed because the work does not fit.
func refused(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 3
}
