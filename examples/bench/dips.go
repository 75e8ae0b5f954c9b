package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/seispipe/pipe/io/volume"
)

// A dipsJob is a row of the table: a job, and the most dips that it should cost.
type dipsJob struct {
	name string
	most float64
	job  job
}

// The velocity of synthetic shots, as it might be picked.
const (
	picksFile = "picks.txt"
	picks     = "cdp=1,2500\ntnmo=0,1,2 vnmo=1800,2400,3000\ntnmo=0,0.5,2 vnmo=1790,2110,3020\n"
)

// shots returns a line of so many, with 80 channels.
func shots(count int) survey {
	return survey{shape: volume.Shape{1, count, 500}, form: ieee, channels: 80}
}

// cmps returns them as gathers of fold 40, but for the ends of the line.
func cmps(count int) survey {
	s := shots(count)
	s.stages = "sort: cmp"
	return s
}

// dipsJobs lists them. An input with no shape is the yardstick's, and is named source.
func dipsJobs() []dipsJob {
	const (
		top      = "{extract: {statistic: mean}, as: top}\n" // makes a map of other
		velocity = "expr: '0 * x + 1900 + 1.2 * time + inline + 30 * sin(time / 40)'"
		toDepth  = "{to_depth: {velocity: other, interval: 6m, last: 2994m}, from: source}"
	)
	horizon := survey{shape: volume.Shape{200, 200, 1}, stages: "expr: '0 * x + 700 + 1.3 * inline + 0.7 * crossline'"}
	fine := survey{shape: volume.Shape{200, 200, 500}, stages: velocity}
	coarse := survey{shape: fine.shape, form: ieee, stages: "decimate: [10, 10, 16]\n" + velocity}
	large := survey{shape: volume.Shape{340, 340, 600}, form: northUp}
	turn := fmt.Sprintf("{synthetic: {shape: [%d, %[1]d, %d]}, as: grid}\n{regrid: grid, from: source}", turned(large.shape)[0], large.shape[2])
	const copier = "import json, sys, numpy\nfor r in map(json.loads, sys.stdin): numpy.save(r['outputs'][0], numpy.load(r['inputs'][0])); print('done')"
	copying := fmt.Sprintf("exec: {command: [%q, -c, %q], patch: 128, overlap: 16, persistent: true, threads: 1}", cmp.Or(os.Getenv("PYTHON"), "python3"), copier)
	return []dipsJob{
		{"ormsby", 0.35, job{stages: "ormsby: [5, 10, 60, 80]"}},
		{"agc", 0.37, job{stages: "agc"}},
		{"envelope", 0.35, job{stages: envelope}},
		{"gaussian", 0.42, job{stages: gaussian}},
		{"semblance", 0.42, job{stages: "semblance"}},
		{"eigen_coherence", 3, job{stages: "eigen_coherence"}},
		{"glcm: entropy of 16 levels", 4, job{stages: "glcm: {output: entropy, levels: 16}"}},
		{"glcm: energy of 16 levels", 4, job{stages: "glcm: {output: energy, levels: 16}"}},
		{"exec: Python copies 128³ patches", 5, job{input: survey{shape: cube(400)}, stages: copying, memory: gibibyte}},
		{"extract: rms in 100 ms", 0.5, job{other: horizon, stages: top + "{extract: {top: top, below: 100ms, statistic: rms}, from: source}"}},
		{"extract: rms of whole traces", 0.5, job{stages: "extract: {statistic: rms}"}},
		{"sort: shots to CMPs", 0.5, job{input: shots(1200), stages: "sort: cmp"}},
		{"gathers: nmo", 0.6, job{input: cmps(1200), stages: "nmo: " + picksFile}},
		{"gathers: nmo, stack", 0.4, job{input: cmps(1200), stages: "nmo: " + picksFile + "\nstack"}},
		{"gathers: avo", 0.4, job{input: cmps(1200), stages: "avo: " + picksFile}},
		{"gathers: trim_statics", 1, job{input: cmps(1200), stages: "trim_statics"}},
		{"gathers: velocity_scan of 50, picked", 3, job{input: cmps(400), stages: "velocity_scan: {velocities: [1400, 3360, 40], output: velocity}"}},
		{"gathers: fk_filter of 80 traces", 4, job{input: shots(400), stages: "fk_filter: {reject: [4, 10]}"}},
		{"gathers: radon of 76 moveouts", 40, job{input: cmps(100), stages: "radon"}},
		{"flatten", 1, job{other: horizon, stages: top + "{flatten: {horizon: top}, from: source}"}},
		{"to_depth: a coarse velocity", 1, job{other: coarse, stages: toDepth}},
		{"to_depth: a velocity at every sample", 1, job{other: fine, stages: toDepth}},
		{"regrid: 305 MB turned by 30°", 1.5, job{input: large, stages: turn, memory: 96 * mebibyte}},
		{"whiten: 500 ms windows", 1, job{stages: "whiten: {band: [6, 12, 55, 70], window: 500ms}"}},
		{"q_compensate: 80", 0.9, job{stages: "q_compensate: 80"}},
		{"decon", 1, job{stages: "decon"}},
		{"convolve: 25 Hz", 0.65, job{stages: "convolve: {ricker: 25Hz}"}},
		{"match: to a phase_rotate", 2, job{stages: "{phase_rotate: 40, as: turned}\n{match: turned, from: source}"}},
		{"coloured_inversion: by slope", 1.2, job{stages: "coloured_inversion: {band: [5, 10, 55, 70], slope: -0.7}"}},
		{"fault_likelihood: thinned", 20, job{stages: "fault_likelihood: thinned"}},
		{"migrate: 500 m in 25 m bins", 15, job{stages: "{expr: '0 * x + 1800 + 0.6 * time + crossline', as: v}\n{migrate: {velocity: v, aperture: 500m, spacing: 25m}, from: source}"}},
		{"fx_decon", 6, job{stages: "fx_decon: {}"}},
		{"fk_filter", 1.5, job{stages: "fk_filter: {reject: [4, 10]}"}},
		{"footprint", 2.5, job{stages: "footprint: {period: [6, 4]}"}},
	}
}

// inDips gives each job's CPU time for an input sample, over the yardstick's.
// $PIPE_JOBS, if set, keeps the jobs whose names match it, as a regular expression.
func inDips(b *bench) error {
	wanted, err := regexp.Compile(os.Getenv("PIPE_JOBS"))
	if err != nil {
		return fmt.Errorf("PIPE_JOBS: %w", err)
	}
	standard := survey{shape: sized(b, volume.Shape{200, 200, 500}, volume.Shape{200, 200, 20})}
	release := *b
	release.pipe, release.warm = cmp.Or(os.Getenv("PIPE_RELEASE"), b.pipe), map[string]bool{}
	t := newTable("Job", "Input", "CPU time", "Peak", "Dips")
	errs := []error{os.WriteFile(b.path(picksFile), []byte(picks), 0o666)}
	for _, row := range dipsJobs() {
		if !wanted.MatchString(row.name) {
			continue
		}
		input := &row.job.input
		input.shape = cmp.Or(input.shape, standard.shape)
		c, err := b.interleave(release.timed(job{input: standard, stages: dip}), b.timed(row.job))
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", row.name, err))
			continue
		}
		dips := c[1].cpu / float64(input.shape.Voxels()*int64(max(input.channels, 1))) / (c[0].cpu / float64(standard.shape.Voxels()))
		t.row(row.name, fmt.Sprint(input.shape, " ", input.extension()), seconds(c[1].cpu), size(c[1].peak), atMost(dips, row.most))
	}
	b.show(t, "A dip is the CPU time for each sample of `gst3d: dip` on a %v .npy within 64 MiB, file to file, by %s.\n"+
		"PIPE_RELEASE names the first release's binary, which is the true yardstick.", standard.shape, cmp.Or(os.Getenv("PIPE_RELEASE"), "this build"))
	return errors.Join(errs...)
}
