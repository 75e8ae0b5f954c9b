package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/planner"
)

func chunkChoice(b *bench) error {
	return errors.Join(autoAgainstGrid(b), tightAgainstAmple(b), surveyCubes(b), planningTime(b))
}

// autoAgainstGrid sets auto beside the best of the fixed chunkings that fit.
func autoAgainstGrid(b *bench) error {
	auto := job{input: b.standard(), stages: chain}
	edge := auto.input.shape[0]
	heights, widths := sized(b, []int{25, 50, 100, 200, 400}, []int{16, edge}), sized(b, []int{10, 20, 40, 50, 80, 100, 200, 400}, []int{16, edge})

	type entry struct {
		job  job
		wall float64
	}
	var fitting []entry
	grid := newTable(append([]any{"Inlines \\ crosslines"}, each(widths, func(width int) any { return width })...)...)
	for _, height := range heights {
		row := []any{height}
		for _, width := range widths {
			j := auto.with("--chunking", volume.Shape{height, width, edge}.String())
			c, err := b.interleave(b.timed(j))
			switch {
			case refused(err):
				row = append(row, "refused")
			case err != nil:
				return err
			default:
				row, fitting = append(row, seconds(c[0].wall)), append(fitting, entry{j, c[0].wall})
			}
		}
		grid.row(row...)
	}
	b.show(grid, "Wall time of the chain on %v within 64 MiB, with two workers, on fixed chunks of whole traces.", auto.input.shape)

	// The least of many noisy times is too low, so the leaders are timed afresh.
	slices.SortFunc(fitting, func(a, b entry) int { return cmp.Compare(a.wall, b.wall) })
	leaders := each(fitting[:min(3, len(fitting))], func(e entry) job { return e.job })
	jobs := append([]job{auto, auto.with("--chunking", "cubic")}, leaders...)
	c, err := b.interleave(each(jobs, b.timed)...)
	if err != nil || len(leaders) == 0 {
		return cmp.Or(err, errors.New("no fixed chunking fits"))
	}
	best := slices.Min(each(c[2:], func(c cost) float64 { return c.wall }))
	t := newTable("Chunking", "Chunks of its passes", costHeadings, "Against the best fixed", "Against `auto`")
	for n, j := range jobs {
		r, err := b.plan(j, measure)
		if err != nil {
			return err
		}
		ratio, ofAuto := times(c[n].wall/best), ""
		switch n {
		case 0:
			ratio = atMost(c[n].wall/best, 1.1)
		case 1:
			ofAuto = atMost(c[n].wall/c[0].wall, 4)
		}
		t.row("`"+r.Plan.Chunking+"`", list(each(r.Plan.Passes, func(p planner.Pass) volume.Shape { return p.Chunk })), c[n], ratio, ofAuto)
	}
	b.show(t, "The planner's two choices beside the best of that grid, all timed again in turns.")
	return nil
}

func tightAgainstAmple(b *bench) error {
	input := b.standard()
	c, err := b.interleave(b.timed(job{input: input, stages: chain}), b.timed(job{input: input, stages: chain, memory: 4 * gibibyte}))
	if err != nil {
		return err
	}
	t := newTable("Budget", costHeadings, "Against 4 GiB")
	t.row("64 MiB", c[0], atMost(c[0].wall/c[1].wall, 1.15))
	t.row("4 GiB", c[1], "")
	b.show(t, "The same chain under a tight budget and an ample one.")
	return nil
}

// planningTime plans the chain with and without cached models.
func planningTime(b *bench) error {
	t := newTable("Survey", "Budget", "Chunks", "Cold", "Peak RSS of the tree", "Cached", "Start-up, left out")
	jobs := []job{
		{input: b.standard(), stages: chain},
		{input: survey{shape: volume.Shape{25_000, 25_000, 4000}, form: unstored}, stages: chain, last: summarise, memory: 256 * mebibyte},
	}
	for _, j := range sized(b, jobs, jobs[1:]) {
		var plan planner.Plan
		planning := func(m meter, cold bool) contender {
			return func() (cost, error) {
				if cold {
					if err := os.RemoveAll(b.cache()); err != nil {
						return cost{}, err
					}
					clear(b.warm)
				}
				r, err := b.plan(j, m)
				plan = r.Plan
				return r.cost, cmp.Or(err, j.check(r.cost))
			}
		}
		// Sampling the tree takes time, so it gets a run of its own.
		c, err := b.interleave(planning(measureTree, true), planning(measure, true), planning(measure, false), b.startUp)
		if err != nil {
			return err
		}
		cold, cached := c[1].wall-c[3].wall, c[2].wall-c[3].wall
		t.row(fmt.Sprintf("%v, %s", j.input.shape, size(4*j.input.shape.Voxels())), size(j.budget()), plan.Passes[0].Chunks,
			seconds(cold)+missed(cold < 2), size(c[0].peak), seconds(cached)+missed(cached < 0.02), seconds(c[3].wall))
	}
	b.show(t, "`pipe plan` of the chain, less the time of `pipe --version`. The targets are 2 s cold and 20 ms with cached models.")
	return nil
}

// surveyCubes shows the cubes for shapes on which a common divisor is of no use.
func surveyCubes(b *bench) error {
	t := newTable("Survey", "Shape", "gaussian", "envelope", "gst3d", "Common divisor of the axes")
	surveys := []struct {
		name  string
		shape volume.Shape
	}{
		{"F3", f3()},
		{"Kerry", volume.Shape{287, 735, 1252}},
		{"Parihaka", volume.Shape{923, 1126, 1168}},
		{"Three primes", volume.Shape{401, 409, 419}},
	}
	for _, s := range sized(b, surveys, surveys[:2]) {
		r, err := b.plan(job{input: survey{shape: s.shape, form: unstored}, stages: chain, last: summarise}.with("--chunking", "cubic"), measure)
		if err != nil {
			return err
		}
		row := []any{s.name, s.shape}
		for _, stage := range r.Plan.Stages[:3] {
			// Below this, most of what a chunk reads is halo.
			if least := max(8*stage.Halo[0], 8); stage.CubeEdge < least {
				return fmt.Errorf("%s on %s gets a cube of %d, less than %d", stage.Operator, s.name, stage.CubeEdge, least)
			}
			row = append(row, stage.Cube)
		}
		t.row(append(row, gcd(s.shape[0], gcd(s.shape[1], s.shape[2])))...)
	}
	b.show(t, "Cubes within 64 MiB for two workers. The published rule lowers the edge to a common divisor.")
	return nil
}

func gcd(a, b int) int {
	if b == 0 {
		return a
	}
	return gcd(b, a%b)
}
