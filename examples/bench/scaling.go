package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/volume"
)

func scaling(b *bench) error {
	return errors.Join(traceLengths(b), twoWorkers(b), tenfold(b), denormals(b), serialShare(b))
}

// traceLengths times real surveys' trace lengths, some of them prime, at equal volume.
func traceLengths(b *bench) error {
	standard := b.standard().shape
	shapes := each(sized(b, []int{400, 462, 751, 1001, 1252, 1501, 3001}, []int{64, 101}), func(samples int) volume.Shape {
		return volume.Shape{standard[0] * standard[2] / samples, standard[1], samples}
	})
	var contenders []contender
	for _, shape := range shapes {
		input := survey{shape: shape}
		contenders = append(contenders, b.timed(job{input: input, stages: envelope}), b.timed(job{input: input, stages: chain}))
	}
	c, err := b.interleave(contenders...)
	if err != nil {
		return err
	}
	perVoxel := func(n int) float64 { return 1e9 * c[n].cpu / float64(shapes[n/2].Voxels()) }
	t := newTable("Shape", "envelope", "Against the first", "chain", "Against the first")
	for n, shape := range shapes {
		t.row(shape, fmt.Sprintf("%.2f", perVoxel(2*n)), atMost(perVoxel(2*n)/perVoxel(0), 2),
			fmt.Sprintf("%.2f", perVoxel(2*n+1)), atMost(perVoxel(2*n+1)/perVoxel(1), 2))
	}
	b.show(t, "CPU nanoseconds a voxel, by trace length. All runs here are .npy to .npy within 64 MiB, with two workers unless stated.")
	return nil
}

// twoWorkers also times a run that writes no volume. Beside one worker, the
// kernel's own work on the disk has a core to itself.
func twoWorkers(b *bench) error {
	t := newTable("Shape", "Output", "Workers", costHeadings, "Speed")
	for _, two := range []job{{input: b.standard()}, {input: b.large()}, {input: b.large(), last: summarise}} {
		two.stages = chain
		one := two
		one.workers = 1
		c, err := b.interleave(b.timed(one), b.timed(two))
		if err != nil {
			return err
		}
		output, target := ".npy", 1.8
		if two.last != "" {
			output = "`stats`"
		}
		if two.input == b.large() {
			target = 1.9
		}
		t.row(two.input.shape, output, 1, c[0], "")
		t.row("", "", 2, c[1], atLeast(c[0].wall/c[1].wall, target))
	}
	b.show(t, "The chain, by workers.")
	return nil
}

// large returns a survey with ten times the traces of the standard one.
func (b *bench) large() survey {
	shape := b.standard().shape
	return survey{shape: volume.Shape{4 * shape[0], 5 * shape[1] / 2, shape[2]}}
}

func tenfold(b *bench) error {
	small, large := b.standard(), b.large()
	c, err := b.interleave(b.timed(job{input: small, stages: chain}), b.timed(job{input: large, stages: chain}))
	if err != nil {
		return err
	}
	t := newTable("Shape", costHeadings, "Wall time against the first")
	t.row(small.shape, c[0], "")
	t.row(large.shape, c[1], atMost(c[1].wall/c[0].wall, 11))
	b.show(t, "The chain on ten times the voxels.")
	return nil
}

// denormals times amplitudes whose squares, or which themselves, fall below the
// least normal float32, about 1e-38.
func denormals(b *bench) error {
	plain := b.standard()
	end := 4 * plain.shape[2] // ms
	names := []string{"Ordinary", "Upper half muted", "Decaying from 1 to 1e-45", "All near 1e-20"}
	inputs := each([]string{"", fmt.Sprintf("expr: where(time < %d, 0, x)", end/2), fmt.Sprintf("expr: x * 10 ** (-45 * time / %d)", end), "scale: 1e-20"},
		func(stages string) survey { return survey{shape: plain.shape, stages: stages} })
	var columns [][]cost
	// A recursive filter rings on into a mute, ever more faintly.
	for _, stages := range []string{chain, "butterworth"} {
		c, err := b.interleave(each(inputs, func(s survey) contender { return b.timed(job{input: s, stages: stages}) })...)
		if err != nil {
			return err
		}
		columns = append(columns, c)
	}
	t := newTable("Amplitudes", "chain", "Against ordinary", "butterworth", "Against ordinary")
	for n, name := range names {
		row := []any{name}
		for _, c := range columns {
			row = append(row, seconds(c[n].cpu), times(c[n].cpu/c[0].cpu))
		}
		t.row(row...)
	}
	b.show(t, "CPU time on amplitudes that breed denormal numbers.")
	return nil
}

// directLanes is the most direct writes that pipe starts on one file at a time.
const directLanes = 8

// serialShare shows what more workers would not shorten.
func serialShare(b *bench) error {
	sampler, err := b.build("./examples/bench/sampler")
	if err != nil {
		return err
	}
	t := newTable("Shape", "Writes", "Wall time", "No worker busy", "Workers: on Go locks", "in cached writes", "in direct writes",
		"waiting for the disk", "Most speed from 64 workers")
	for _, j := range []job{{input: b.standard()}, {input: b.large()}, {input: b.large(), env: cachedWrites}} {
		j.stages = chain
		var runs []sampled
		// The first run caches this binary's models.
		for range 1 + b.repeats {
			s, err := b.sample(sampler, j)
			if err != nil {
				return err
			}
			runs = append(runs, s)
		}
		middle := func(f func(sampled) float64) float64 { return median(each(runs[1:], f)) }
		wall, idle := middle(func(s sampled) float64 { return s.wall }), middle(func(s sampled) float64 { return s.wall - s.Busy })
		work := middle(func(s sampled) float64 { return s.Work })
		locks, disk := middle(func(s sampled) float64 { return s.Locks }), middle(func(s sampled) float64 { return s.Disk })
		cached, direct := middle(func(s sampled) float64 { return s.Cached }), middle(func(s sampled) float64 { return s.Direct })
		t.row(j.input.shape, cmp.Or(strings.TrimPrefix(j.env, "PIPE_WRITES="), "auto"), seconds(wall), fmt.Sprintf("%s (%s)", seconds(idle), percent(idle/wall)),
			percent(locks/work), percent(cached/work), percent(direct/work), percent(disk/work),
			times((idle+work)/(idle+max(work/64, locks+cached, direct/directLanes))))
	}
	b.show(t, "The serial share of the chain, from stacks sampled every millisecond in a program that embeds pipe. No worker\n"+
		"is busy during start-up, planning and the last sync. The last column was not measured: it is Amdahl's law on these\n"+
		"shares, for a disk that keeps up, if a file takes one cached write or %d direct ones at a time.", directLanes)
	return nil
}

// sampled is what the sampler prints.
type sampled struct {
	cost
	Busy, Work, Locks, Cached, Direct, Disk float64
}

func (b *bench) sample(sampler string, j job) (s sampled, err error) {
	run, err := b.prepare("run", j)
	if err != nil {
		return s, err
	}
	cmd := b.command(sampler, workflowFile, strconv.FormatInt(j.budget(), 10))
	cmd.Env = run.Env
	if s.cost, err = decode(cmd, measure, &s); err == nil && s.Busy == 0 {
		err = errors.New("the sampler saw no worker; have the engine's functions been renamed?")
	}
	return s, err
}
