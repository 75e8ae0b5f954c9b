package qc

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// A gather keeps the one that is nearest a target, of those in a band of lines.
type gather struct {
	geometry volume.Geometry
	target   [2]int
	along    int // the axis that the bands divide
	from, to int // the band
	rows     thinning
	// place holds its inline, crossline and fold. The other two are thinned.
	place, offsets, samples nearest
}

// newGathers returns views that are spread along a line.
func newGathers(l *layout, g volume.Geometry, c cut, d detail) (views []view) {
	along := c.along(survey.Axes(g))
	lines := g.Shape()[along]
	bands := min(d.gathers, lines)
	traces := min(g.Gathers.Fold, d.across*4/5/bands)
	for band := range bands {
		v := &gather{geometry: g, target: [2]int(c.at[:2]), along: along, from: band * lines / bands, to: (band + 1) * lines / bands}
		if at := c.at[along]; !c.given[along] || at < v.from || at >= v.to {
			v.target[along] = (v.from + v.to) / 2
		}
		v.rows = thin(g.Samples.Count, d.down)
		v.place, v.offsets, v.samples = l.nearest(3), l.nearest(traces), l.nearest(traces*v.rows.kept)
		views = append(views, v)
	}
	return views
}

// distance ranks the positions of the band, with those on the target's own line first.
// No two share a rank, so all the cells come to hold the same gather.
func (v *gather) distance(i, j int) (distance int64, inBand bool) {
	position := [2]int{i, j}
	rank := func(axis int) int64 {
		off := int64(position[axis] - v.target[axis])
		return max(2*off, -2*off-1)
	}
	return rank(1-v.along)*int64(2*(v.to-v.from)) + rank(v.along), position[v.along] >= v.from && position[v.along] < v.to
}

func (v *gather) add(t stages.Tally, i, j int, words []float32) {
	distance, inBand := v.distance(i, j)
	if !inBand || !v.place.accepts(t.Maxima, 0, distance) {
		return
	}
	in := v.geometry.Gather(words)
	for n, number := range [...]int{i, j, in.Fold()} {
		v.place.offer(t.Maxima, n, distance, float32(number))
	}
	traces := thin(in.Fold(), v.offsets.count)
	for column := range traces.kept {
		trace := in.Trace(traces.index(column))
		v.offsets.offer(t.Maxima, column, distance, in.Offset(traces.index(column)))
		for row := range v.rows.kept {
			v.samples.offer(t.Maxima, column*v.rows.kept+row, distance, trace[v.rows.index(row)])
		}
	}
}

func (v *gather) position(t stages.Tally) (i, j int) {
	return int(v.place.get(t.Maxima, 0)), int(v.place.get(t.Maxima, 1))
}

// name says which gather lies at a position.
func (v *gather) name(i, j int) string {
	if g := v.geometry; !isUnnumbered(g) {
		return fmt.Sprintf("Inline %d, crossline %d", g.Inline.At(i), g.Crossline.At(j))
	}
	return fmt.Sprint(groupName(v.geometry), " ", v.geometry.Crossline.At(j))
}

// isSpeed reports whether the offsets of some gathers are the velocities of a scan.
func isSpeed(unit volume.Unit) bool { return strings.HasSuffix(string(unit), "/s") }

func groupName(g volume.Geometry) string {
	if by := g.Gathers.By; by != volume.ByCMP && by != "" {
		return capitalise(string(by))
	}
	return "CMP"
}

func (v *gather) panel(t stages.Tally, mix blender) (panel, bool) {
	fold := v.place.get(t.Maxima, 2)
	if math.IsNaN(fold) {
		return panel{}, false
	}
	traces, vertical := thin(int(fold), v.offsets.count), survey.Axes(v.geometry)[2]
	places := make([]float64, traces.kept)
	for n := range places {
		places[n] = v.offsets.get(t.Maxima, n)
	}
	p := panel{heading: v.name(v.position(t)), y: rulerOf(vertical), downwards: true}
	switch unit := v.geometry.Gathers.OffsetUnit; {
	case unit == "" || !slices.IsSorted(places) || len(places) > 1 && places[0] == places[len(places)-1]:
		p.x = ruler{label: "Trace", whole: true}
		for n := range places {
			places[n] = float64(traces.index(n) + 1)
		}
	case unit == volume.Degrees:
		p.x.label = "Angle (degrees)"
	case isSpeed(unit):
		p.x.label = named("Velocity", unit)
	default:
		p.x.label = named("Offset", unit)
	}
	step := cmp.Or(usualStep(places), v.geometry.Gathers.Farthest/float64(v.geometry.Gathers.Fold), 1)
	p.x.interval = interval{places[0] - step/2, places[len(places)-1] + step/2}
	// A missing trace leaves a gap, but one that thinning dropped must not.
	reach := 0.75 * step
	if traces.kept < traces.count {
		reach = 1.25 * step
	}
	p.value = func(x, y float64) float64 {
		n, _ := slices.BinarySearch(places, x)
		if n == len(places) || n > 0 && x-places[n-1] < places[n]-x {
			n--
		}
		if math.Abs(x-places[n]) > reach {
			return math.NaN()
		}
		above, below, weight := v.rows.between(vertical.Index(y))
		return mix(v.samples.get(t.Maxima, n*v.rows.kept+above), v.samples.get(t.Maxima, n*v.rows.kept+below), weight)
	}
	return p, true
}

// usualStep returns a step between rising numbers that few exceed, or 0 if there is none.
func usualStep(numbers []float64) float64 {
	var steps []float64
	for n := range numbers[1:] {
		if step := numbers[n+1] - numbers[n]; step > 0 {
			steps = append(steps, step)
		}
	}
	if slices.Sort(steps); len(steps) == 0 {
		return 0
	}
	return steps[(len(steps)-1)*3/4]
}
