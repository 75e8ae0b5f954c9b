package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
)

// A match is a job that both pipe and dask_peer.py can do.
type match struct {
	name, stages string
	cpu, wall    float64 // how many times less pipe should take; 0 sets no target
}

func againstDask(b *bench) error {
	input := b.standard()
	matches := []match{{"chain", chain, 15, 12}, {"gst3d", dip, 15, 0}, {"gaussian", gaussian, 7, 0}, {"envelope", envelope, 6, 0}}
	matches = sized(b, matches, matches[:1])
	chunks, err := tuneDask(b, input, matches)
	if err != nil {
		return err
	}

	costs := newTable("Job", "Program", costHeadings)
	ratios := newTable("Job", "Dask ÷ pipe, CPU time", "Dask ÷ pipe, wall time", "Dask ÷ pipe, peak RSS", "pipe ÷ synced copy, wall time",
		"Dask ÷ pipe with cached writes, CPU time")
	for n, m := range matches {
		c, err := b.interleave(b.timed(job{input: input, stages: m.stages}), b.timed(job{input: input, stages: m.stages, env: cachedWrites}),
			b.dask(m.name, input, chunks[n]), b.syncedCopy(input, mebibyte))
		if err != nil {
			return err
		}
		pipe, cached, dask, floor := c[0], c[1], c[2], c[3]
		costs.row(m.name, "pipe", pipe)
		costs.row("", "pipe, `"+cachedWrites+"`", cached)
		costs.row("", fmt.Sprintf("Dask, %d×%[1]d traces", chunks[n]), dask)
		costs.row("", "synced copy", seconds(floor.wall), seconds(floor.cpu), "")
		wall := times(dask.wall / pipe.wall)
		if m.wall > 0 {
			wall = atLeast(dask.wall/pipe.wall, m.wall)
		}
		ratios.row(m.name, atLeast(dask.cpu/pipe.cpu, m.cpu), wall, times(float64(dask.peak)/float64(pipe.peak)), times(pipe.wall/floor.wall),
			times(dask.cpu/cached.cpu))
	}
	b.show(costs, "%v, .npy to .npy, two workers, pipe at `--memory 64MiB`. The chain is gaussian, envelope and gst3d dip.\n"+
		"Dask's times leave out its imports, and it does not sync. pipe's count its start-up, planning and sync.", input.shape)
	b.show(ratios, "The same as ratios.")
	return kernelFamilies(b, input, b.dask("chain", input, chunks[0]))
}

// dask returns a job of dask_peer.py as a contender, timed by its own clocks.
func (b *bench) dask(name string, input survey, chunk int) contender {
	return func() (cost, error) {
		file, err := b.file(input)
		if err = errors.Join(err, b.clearOutputs()); err != nil {
			return cost{}, err
		}
		c, stdout, err := measure(b.python("dask_peer.py", name, file, filepath.Join(outputs, file), "--workers", "2", "--chunk", strconv.Itoa(chunk)))
		if err == nil {
			_, err = fmt.Sscanf(string(stdout), "cpu_s=%f wall_s=%f", &c.cpu, &c.wall)
		}
		return c, err
	}
}

// tuneDask returns Dask's best chunk for each match.
func tuneDask(b *bench, input survey, matches []match) (best []int, err error) {
	sides := sized(b, []int{20, 25, 40, 50, 80, 100, 200}, []int{32})
	t := newTable(append([]any{"Job"}, each(sides, func(side int) any { return fmt.Sprintf("%d×%[1]d", side) })...)...)
	for n, m := range matches {
		row, least := []any{m.name}, math.Inf(1)
		best = append(best, 0)
		for _, side := range sides {
			c, err := b.dask(m.name, input, side)()
			if err != nil {
				return nil, err
			}
			if c.cpu+c.wall < least {
				best[n], least = side, c.cpu+c.wall
			}
			row = append(row, fmt.Sprintf("%.2f, %.2f, %d", c.wall, c.cpu, c.peak/mebibyte))
		}
		t.row(row...)
	}
	b.show(t, "Dask's wall seconds, CPU seconds and peak MiB for each chunk of whole traces, from one run.\n"+
		"Each job then gets the chunk with the least sum of the two times.")
	return best, nil
}

// kernelFamilies times the chain on each family that the processor supports.
func kernelFamilies(b *bench, input survey, dask contender) error {
	unforced, err := b.runWarm(job{input: input, stages: chain})
	if err != nil {
		return err
	}
	families := []string{"avx512", "avx2", "go"}
	families = families[slices.Index(families, unforced.Kernels):]
	c, err := b.interleave(append(each(families, func(family string) contender {
		return b.timed(job{input: input, stages: chain, env: "PIPE_KERNELS=" + family})
	}), dask)...)
	if err != nil {
		return err
	}
	t := newTable("`PIPE_KERNELS`", costHeadings, "Speed against "+families[0], "Speed against Dask")
	for n, family := range families {
		overBest, overDask := c[0].cpu/c[n].cpu, c[len(families)].cpu/c[n].cpu
		switch {
		case family == "go":
			t.row(family, c[n], times(overBest), atLeast(overDask, 1))
		case n > 0:
			t.row(family, c[n], atLeast(overBest, 0.55), times(overDask))
		default:
			t.row(family, c[n], "", times(overDask))
		}
	}
	b.show(t, "The chain on each family of kernels. Speeds are by CPU time.")
	return nil
}
