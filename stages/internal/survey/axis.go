// Package survey gives operators the three axes of a volume in the numbers and
// under the names that users know them by.
package survey

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// An Axis is evenly spaced line numbers, times or depths.
type Axis struct {
	Name        string      // inline, crossline, time or depth
	Unit        volume.Unit // empty on a lateral axis
	First, Step float64
	Count       int
}

// Axes returns the axes of g.
func Axes(g volume.Geometry) [3]Axis {
	vertical := "depth"
	if g.Samples.Unit == volume.Milliseconds {
		vertical = "time"
	}
	return [3]Axis{
		{Name: "inline", First: float64(g.Inline.First), Step: float64(g.Inline.Step), Count: g.Inline.Count},
		{Name: "crossline", First: float64(g.Crossline.First), Step: float64(g.Crossline.Step), Count: g.Crossline.Count},
		{Name: vertical, Unit: g.Samples.Unit, First: g.Samples.First, Step: g.Samples.Interval, Count: g.Samples.Count},
	}
}

// AxesFor returns the axes of g for a stage whose parameters are named after
// them. It refuses a time on depth data, and a depth on time data.
func AxesFor(g volume.Geometry, a *stages.Args) ([3]Axis, error) {
	axes := Axes(g)
	for _, name := range []string{"time", "depth"} {
		if a.Has(name) && g.Kind == volume.MapKind {
			return axes, a.Errorf(name, "the input is a map, which has no sample axis")
		}
		if a.Has(name) && name != axes[2].Name {
			return axes, a.Errorf(name, "the input is in %s (%s): write %[1]s instead", axes[2].Name, axes[2].Unit)
		}
	}
	return axes, nil
}

// CheckDomain refuses a time and a depth together, which no survey has.
func CheckDomain(a *stages.Args) error {
	if a.Has("time") && a.Has("depth") {
		return a.Errorf("depth", "a survey is in time or in depth, so give only one of the two")
	}
	return nil
}

// At returns the number at an index.
func (a Axis) At(index int) float64 { return a.First + float64(index)*a.Step }

// Index is the inverse of At, and may be fractional or lie beyond the axis. It
// forgives rounding: 0.3 ms is sample 3 of those that lie 0.1 ms apart.
func (a Axis) Index(number float64) float64 {
	index := (number - a.First) / a.Step
	if whole := math.Round(index); math.Abs(index-whole) < 1e-6 {
		return whole
	}
	return index
}

// Label returns the number at an index, with its unit.
func (a Axis) Label(index int) string {
	if a.Unit == "" {
		return fmt.Sprintf("%.0f", a.At(index))
	}
	return fmt.Sprintf("%.7g %s", a.At(index), a.Unit)
}

// String describes the extent of the axis.
func (a Axis) String() string {
	return fmt.Sprintf("%ss %s to %s in steps of %.7g", a.Name, a.Label(0), a.Label(a.Count-1), a.Step)
}
