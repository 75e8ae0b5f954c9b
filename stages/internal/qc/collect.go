package qc

import (
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/statistics"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// A detail limits what is kept of one input, and so bounds the tally for any survey.
type detail struct {
	sections, gathers int // how many are shown
	across, down      int // cells across all the sections or gathers, and down each
	slice, whole      int // cells in a plan beside sections, and in one by itself
	scatter           int
}

// A cut says where the user wants a result to be cut.
type cut struct {
	at    [3]int // the index on each axis
	given [3]bool
}

// along returns the lateral axis that a lone section, or a row of gathers, runs along.
func (c cut) along(axes [3]survey.Axis) int {
	if axes[0].Count > 1 && (axes[1].Count == 1 || c.given[1] && !c.given[0]) {
		return 0
	}
	return 1
}

// A view keeps what one panel shows of one input.
type view interface {
	// add is given what the input holds at each position where it is present.
	add(t stages.Tally, i, j int, words []float32)
	// panel reports false if there is nothing to show.
	panel(t stages.Tally, mix blender) (panel, bool)
}

// A collector keeps all that a picture needs of one input.
type collector struct {
	geometry volume.Geometry
	axes     [3]survey.Axis
	views    []view
	fold     *plan // of gathers
	scatter  scatter
	spectrum *spectrum
	extremes stages.Sweep
	// The places in the tally of the extremes, and of the count of present positions.
	extremesAt, presentAt int
}

func newCollector(l *layout, g volume.Geometry, at cut, d detail) *collector {
	c := &collector{geometry: g, axes: survey.Axes(g), extremes: statistics.Range(), presentAt: l.takeSums(1)}
	c.extremesAt = l.takeMaxima(c.extremes.Maxima)
	switch along := at.along(c.axes); {
	case g.Kind == volume.GatherKind:
		c.views, c.fold = newGathers(l, g, at, d), newPlan(l, g, "Fold", d.slice/2)
	case g.Kind == volume.MapKind:
		c.views = []view{newPlan(l, g, "", d.whole)}
	case isLine(g):
		c.views = []view{newSection(l, g, at, along, d.across*3/2, d.down)}
	default:
		heading, size := fmt.Sprintf("%s slice %s", capitalise(c.axes[2].Name), c.axes[2].Label(at.at[2])), d.whole
		var cuts []int
		if g.Samples.Count > 1 {
			if size, cuts = d.slice, []int{1, 0}; d.sections == 1 {
				cuts = []int{along}
			}
		}
		slice := newPlan(l, g, heading, size)
		slice.sample = at.at[2]
		for _, axis := range cuts {
			c.views = append(c.views, newSection(l, g, at, axis, d.across/len(cuts), d.down))
			slice.markLine(1-axis, at.at[1-axis])
		}
		c.views = append(c.views, slice)
	}
	traces := g.Shape().Traces() * int64(max(g.Gathers.Fold, 1))
	c.scatter = l.scatter(traces*int64(g.Samples.Count), d.scatter)
	c.spectrum = newSpectrum(l, traces, g.Samples.Count)
	return c
}

func isLine(g volume.Geometry) bool { return g.Inline.Count == 1 || g.Crossline.Count == 1 }

func (c *collector) add(t stages.Tally, i, j int, words []float32) {
	traces := c.geometry.Traces(words)
	if traces.Rows == 0 {
		return
	}
	t.Sums[c.presentAt]++
	for _, v := range c.views {
		v.add(t, i, j, words)
	}
	if c.fold != nil {
		c.fold.set(t, i, j, float32(traces.Rows))
	}
	first := (int64(i)*int64(c.axes[1].Count) + int64(j)) * int64(max(c.geometry.Gathers.Fold, 1))
	for n := range traces.Rows {
		c.extremes.Add(stages.Tally{Maxima: t.Maxima[c.extremesAt:]}, i, j, traces.Row(n), nil)
		c.scatter.add(t.Sums, first+int64(n), traces.Row(n))
		c.spectrum.add(t.Sums, first+int64(n), traces.Row(n))
	}
}

// collect returns a collector for each of some inputs of one geometry, and the sweep
// that fills them.
func collect(g volume.Geometry, at cut, d detail, inputs ...stages.Field) ([]*collector, stages.Sweep) {
	var l layout
	var collectors []*collector
	for range inputs {
		collectors = append(collectors, newCollector(&l, g, at, d))
	}
	lacking := func(words []float32) bool { return words == nil }
	return collectors, stages.Sweep{
		Inputs: inputs, Sums: l.sums, Maxima: l.maxima,
		AddAll: func(t stages.Tally, i, j int, traces [][]float32, _ []float64, _ []float32) {
			if g.Kind == volume.GatherKind && slices.ContainsFunc(traces, lacking) {
				return // or each input might come to show another gather
			}
			for n, words := range traces {
				if words != nil {
					collectors[n].add(t, i, j, words)
				}
			}
		},
	}
}

// population returns what is known of the values. A map's zeros are values like any other.
func (c *collector) population(t stages.Tally) population {
	ends := c.extremes.Conclude(stages.Tally{Maxima: t.Maxima[c.extremesAt:]}, nil)
	p := newPopulation(c.scatter.cells.count, func(n int) float64 { return c.scatter.cells.get(t.Sums, n) }, c.geometry.Kind == volume.MapKind)
	p.extremes = interval{ends[0], ends[1]}
	return p
}

// summary describes the input's size and place, in a few phrases.
func (c *collector) summary(t stages.Tally) (parts []string) {
	g, present, axes := c.geometry, t.Sums[c.presentAt], c.axes[:]
	switch positions := g.Shape().Traces(); {
	case g.Kind == volume.GatherKind:
		parts = []string{fmt.Sprintf("%s gathers: %d, of up to %d traces × %d samples", groupName(g), present, g.Gathers.Fold, g.Samples.Count)}
	case g.Kind == volume.MapKind:
		parts, axes = []string{fmt.Sprintf("%d × %d cells, %d with a value", g.Inline.Count, g.Crossline.Count, present)}, axes[:2]
	case isLine(g):
		parts = []string{fmt.Sprintf("2D line of %d traces × %d samples", positions, g.Samples.Count)}
	default:
		parts = []string{fmt.Sprintf("%d × %d × %d samples", g.Inline.Count, g.Crossline.Count, g.Samples.Count)}
	}
	if isUnnumbered(g) {
		axes = axes[2:]
	}
	for _, axis := range axes {
		if axis.Count == 1 {
			parts = append(parts, axis.Name+" "+axis.Label(0))
		} else {
			parts = append(parts, fmt.Sprintf("%s %s to %s", axis.Name, axis.Label(0), axis.Label(axis.Count-1)))
		}
	}
	if hasGround(g) {
		length := func(v [2]float64) float64 { return math.Hypot(v[0], v[1]) }
		parts = append(parts, withUnit(fmt.Sprintf("bins %.4g × %.4g", length(g.Map.Inline), length(g.Map.Crossline)), g.LengthUnit))
	}
	return parts
}

func withUnit(number string, unit volume.Unit) string {
	if unit == "" {
		return number
	}
	return number + " " + string(unit)
}
