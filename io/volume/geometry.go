package volume

import (
	"fmt"
	"math"
)

// Limits on the size of a volume. A file that claims more is refused.
const (
	MaxLines   = 1 << 24 // on each lateral axis
	MaxSamples = 1 << 24 // in a trace
	MaxTraces  = 1 << 34 // in the grid
)

// Geometry places a volume in its survey.
type Geometry struct {
	Inline    Lines   `json:"inline"`
	Crossline Lines   `json:"crossline"`
	Samples   Samples `json:"samples"`
	// Map is the zero value if the survey has no usable coordinates.
	Map Map `json:"map,omitzero"`
	// LengthUnit measures lengths on the ground, those of Map among them. It is
	// Metres, Feet, or empty if the survey does not say. Depths may have the other.
	LengthUnit Unit `json:"length_unit,omitempty"`
	Kind       Kind `json:"kind,omitempty"`
	// Gathers is the zero value for any other kind.
	Gathers Gathers `json:"gathers,omitzero"`
}

// A Kind says what a result holds at each position of its grid.
type Kind string

// The kinds of result.
const (
	// VolumeKind has a trace at each position.
	VolumeKind Kind = ""
	// MapKind has one value, kept as a trace of one sample, which is absent where
	// the map has no value. Its Samples.Unit is that of its values, if they have one.
	MapKind Kind = "map"
	// GatherKind has several traces, kept one after another as a [Gather].
	GatherKind Kind = "gathers"
)

// AsMap returns the geometry of a map on the grid of g. The unit is that of its
// values, and may be empty.
func (g Geometry) AsMap(unit Unit) Geometry {
	g.Kind, g.Gathers, g.Samples = MapKind, Gathers{}, Samples{Interval: 1, Count: 1, Unit: unit}
	return g
}

// Lines numbers a lateral axis. Step is positive.
type Lines struct {
	First int `json:"first"`
	Step  int `json:"step"`
	Count int `json:"count"`
}

// At returns the number of the line at an index.
func (l Lines) At(index int) int { return l.First + index*l.Step }

// Last returns the number of the last line.
func (l Lines) Last() int { return l.At(l.Count - 1) }

// Samples describes the vertical axis. First and Interval are in Unit.
type Samples struct {
	First    float64 `json:"first"`
	Interval float64 `json:"interval"`
	Count    int     `json:"count"`
	Unit     Unit    `json:"unit"`
	// Assumed is set if neither the file nor the user gave the interval.
	Assumed bool `json:"assumed,omitempty"`
}

// At returns the time or depth of the sample at an index.
func (s Samples) At(index int) float64 { return s.First + float64(index)*s.Interval }

// A Unit measures the vertical axis, or lengths on the ground.
type Unit string

// The units of time data and of depth data.
const (
	Milliseconds Unit = "ms"
	Metres       Unit = "m"
	Feet         Unit = "ft"
)

// A Map gives the easting and northing of the trace at index (i, j) as
// Origin + i*Inline + j*Crossline.
type Map struct {
	Origin    [2]float64 `json:"origin"`
	Inline    [2]float64 `json:"inline"`
	Crossline [2]float64 `json:"crossline"`
}

// At returns the easting and northing of the trace at index (i, j).
func (m Map) At(i, j int) (x, y float64) {
	u, v := float64(i), float64(j)
	return m.Origin[0] + u*m.Inline[0] + v*m.Crossline[0], m.Origin[1] + u*m.Inline[1] + v*m.Crossline[1]
}

// Numbered returns the geometry of a bare array: lines numbered from 1 and an
// assumed interval of 4 ms.
func Numbered(s Shape) Geometry {
	return Geometry{
		Inline:    Lines{First: 1, Step: 1, Count: s[0]},
		Crossline: Lines{First: 1, Step: 1, Count: s[1]},
		Samples:   Samples{Interval: 4, Count: s[2], Unit: Milliseconds, Assumed: true},
	}
}

// Shape returns the counts of the three axes. That of gathers ends in the float32s
// that the greatest of them takes; [Geometry.Stacked] has the samples of a trace there.
func (g Geometry) Shape() Shape {
	if g.Kind == GatherKind {
		return Shape{g.Inline.Count, g.Crossline.Count, g.Gathers.Fold * g.Gather(nil).stride}
	}
	return Shape{g.Inline.Count, g.Crossline.Count, g.Samples.Count}
}

// Where names the sample at an index in the survey's own numbers.
func (g Geometry) Where(i, j, k int) string {
	if g.Kind == MapKind {
		return fmt.Sprintf("inline %d, crossline %d", g.Inline.At(i), g.Crossline.At(j))
	}
	return fmt.Sprintf("inline %d, crossline %d, %.7g %s", g.Inline.At(i), g.Crossline.At(j), g.Samples.At(k), g.Samples.Unit)
}

// Check reports a geometry that is empty, past the limits, or meaningless.
func (g Geometry) Check() error {
	s := g.Stacked().Shape()
	switch {
	case s.Box().Empty():
		return fmt.Errorf("the volume is empty: its shape is %v", s)
	case s[0] > MaxLines || s[1] > MaxLines || s[2] > MaxSamples || s.Traces() > MaxTraces:
		return fmt.Errorf("a shape of %v is past the limits of %d lines an axis, %d traces and %d samples a trace",
			s, MaxLines, int64(MaxTraces), MaxSamples)
	case g.Inline.Step < 1 || g.Crossline.Step < 1:
		return fmt.Errorf("line numbers must rise, but their steps are %d and %d", g.Inline.Step, g.Crossline.Step)
	case !(g.Samples.Interval > 0) || math.IsInf(g.Samples.Interval, 0):
		return fmt.Errorf("the sample interval must be positive, not %g", g.Samples.Interval)
	case math.IsNaN(g.Samples.First) || math.IsInf(g.Samples.First, 0):
		return fmt.Errorf("the first sample lies at %g", g.Samples.First)
	case g.Kind != VolumeKind && g.Kind != GatherKind && (g.Kind != MapKind || s[2] != 1):
		return fmt.Errorf("a %q with %d samples a trace is not a kind of result that this pipe knows", g.Kind, s[2])
	case g.Samples.Unit != Milliseconds && g.Samples.Unit != Metres && g.Samples.Unit != Feet && g != g.AsMap(""):
		return fmt.Errorf("the sample axis is in %q, not in ms, m or ft", g.Samples.Unit)
	case g.LengthUnit != "" && g.LengthUnit != Metres && g.LengthUnit != Feet:
		return fmt.Errorf("the coordinates are in %q, not in m or ft", g.LengthUnit)
	}
	return g.checkGathers()
}

// A Selection takes Count indices on each axis, Step apart, from Origin.
type Selection struct {
	Origin [3]int `json:"origin"`
	Step   [3]int `json:"step"`
	Count  Shape  `json:"count"`
}

// Source returns the smallest box of the original volume that holds box b of
// the selected one.
func (s Selection) Source(b Box) Box {
	for axis := range 3 {
		b.Min[axis] = s.Origin[axis] + b.Min[axis]*s.Step[axis]
		b.Max[axis] = s.Origin[axis] + (b.Max[axis]-1)*s.Step[axis] + 1
	}
	return b
}

// Trace returns the index in the original volume of trace (i, j) of the selected one.
func (s Selection) Trace(i, j int) (int, int) {
	return s.Origin[0] + i*s.Step[0], s.Origin[1] + j*s.Step[1]
}

// Select returns the geometry of the selected part of a volume.
func (g Geometry) Select(s Selection) Geometry {
	out := g
	out.Inline = Lines{g.Inline.At(s.Origin[0]), g.Inline.Step * s.Step[0], s.Count[0]}
	out.Crossline = Lines{g.Crossline.At(s.Origin[1]), g.Crossline.Step * s.Step[1], s.Count[1]}
	if g.Kind != MapKind {
		out.Samples.First = g.Samples.At(s.Origin[2])
		out.Samples.Interval *= float64(s.Step[2])
		out.Samples.Count = s.Count[2]
	}
	out.Map.Origin[0], out.Map.Origin[1] = g.Map.At(s.Origin[0], s.Origin[1])
	for c := range 2 {
		out.Map.Inline[c] *= float64(s.Step[0])
		out.Map.Crossline[c] *= float64(s.Step[1])
	}
	return out
}

// Locate returns the index in g of the trace at index (i, j) of part, a
// geometry that was selected from g. It goes by their line numbers.
func (g Geometry) Locate(part Geometry, i, j int) (int, int) {
	return (part.Inline.At(i) - g.Inline.First) / g.Inline.Step,
		(part.Crossline.At(j) - g.Crossline.First) / g.Crossline.Step
}
