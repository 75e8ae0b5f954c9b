package qc

import (
	"math"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// An overlay draws other results on the panels of a picture. They are of another kind
// than its input, so they have a sweep of their own, whose facts are their samples.
type overlay struct {
	sweep stages.Sweep
	names []string
	// mark adds to the panel of a view, given the picture's own tally.
	mark func(p *panel, view int, t stages.Tally, facts []float64)
}

// overlaySweep returns a sweep whose facts are all that it offers to so many cells.
func overlaySweep(inputs []stages.Field, count int, add func(maxima []int64, c nearest, i, j int, traces [][]float32)) stages.Sweep {
	c := nearest{count: count}
	return stages.Sweep{
		Inputs: inputs, Maxima: count,
		AddAll: func(t stages.Tally, i, j int, traces [][]float32, _ []float64, _ []float32) {
			add(t.Maxima, c, i, j, traces)
		},
		Conclude: func(t stages.Tally, _ []float64) []float64 {
			facts := make([]float64, count)
			for n := range facts {
				facts[n] = c.get(t.Maxima, n)
			}
			return facts
		},
	}
}

// horizons draws maps on the sections, which are the leading views of a collector.
func horizons(c *collector, inputs []stages.Field, names []string) overlay {
	var sections []*section
	width := 0
	for _, v := range c.views {
		if s, ok := v.(*section); ok {
			sections, width = append(sections, s), max(width, s.columns.kept)
		}
	}
	start := func(view, horizon int) int { return (view*len(inputs) + horizon) * width }
	add := func(maxima []int64, picks nearest, i, j int, maps [][]float32) {
		for view, s := range sections {
			column, distance, on := s.column(i, j)
			for horizon, value := range maps {
				if on && value != nil {
					picks.offer(maxima, start(view, horizon)+column, distance, value[0])
				}
			}
		}
	}
	mark := func(p *panel, view int, _ stages.Tally, facts []float64) {
		if view >= len(sections) {
			return
		}
		s := sections[view]
		for horizon := range inputs {
			line := track{colour: trackColours()[horizon], cased: true}
			for column, z := range facts[start(view, horizon):][:s.columns.kept] {
				line.points = append(line.points, point{c.axes[s.along].At(s.columns.index(column)), z})
			}
			p.marks = append(p.marks, line)
		}
	}
	return overlay{overlaySweep(inputs, start(len(sections), 0), add), names, mark}
}

// pick draws a volume of velocities on the panels of a scan, which are the views of a
// collector of gathers. The volume is sampled by the rule that chooses those.
func pick(c *collector, input stages.Field, name string) overlay {
	var gathers []*gather
	for _, v := range c.views {
		gathers = append(gathers, v.(*gather))
	}
	rows := gathers[0].rows
	size := 2 + rows.kept // its inline and crossline come first
	add := func(maxima []int64, picks nearest, i, j int, traces [][]float32) {
		for view, v := range gathers {
			if distance, inBand := v.distance(i, j); inBand && picks.accepts(maxima, view*size, distance) {
				picks.offer(maxima, view*size, distance, float32(i))
				picks.offer(maxima, view*size+1, distance, float32(j))
				for row := range rows.kept {
					picks.offer(maxima, view*size+2+row, distance, traces[0][rows.index(row)])
				}
			}
		}
	}
	mark := func(p *panel, view int, t stages.Tally, facts []float64) {
		if unit := c.geometry.Gathers.OffsetUnit; !isSpeed(unit) { // SEG-Y does not say that it holds a scan
			p.x.label = named("Velocity", unit+"/s")
		}
		if facts = facts[view*size:][:size]; math.IsNaN(facts[0]) {
			return
		}
		if i, j := gathers[view].position(t); i != int(facts[0]) || j != int(facts[1]) {
			p.note = "Pick from " + gathers[view].name(int(facts[0]), int(facts[1]))
		}
		line, vertical := track{colour: trackColours()[0], cased: true}, survey.Axes(c.geometry)[2]
		for row, speed := range facts[2:] {
			line.points = append(line.points, point{speed, vertical.At(rows.index(row))})
		}
		p.marks = append(p.marks, line)
	}
	return overlay{overlaySweep([]stages.Field{input}, len(gathers)*size, add), []string{name}, mark}
}
