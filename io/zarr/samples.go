package zarr

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/array"
)

const (
	// evenness is how far from its place a sample may lie, in intervals, which
	// allows for times that were rounded to float32.
	evenness = 0.01
	// minMilliseconds is the least interval with no unit that is believed to be
	// in milliseconds and not in seconds.
	minMilliseconds = 0.05
)

// readSamples describes the sample axis from its coordinates, if it has any.
// The axis that pipe recorded, if they still match it, is the more exact.
func (g *group) readSamples(axis *volume.Samples, recorded volume.Samples, opts volume.ReadOptions) error {
	if strings.EqualFold(g.main.Dimensions[slices.Index(g.axes, 2)], "depth") {
		axis.Unit = "" // metres or feet: the store or the user must say
	}
	axis.Unit = cmp.Or(opts.Unit, axis.Unit) // unless the store states one
	node, times, err := g.coordinates(2)
	if node == nil || err != nil {
		return err
	}
	if positive := ""; node.Attribute("positive", &positive) && strings.EqualFold(positive, "up") {
		g.infer("array %q is positive up, so its values are negated to count downwards", node.Name)
		for k, t := range times {
			times[k] = 0 - t // unlike -t, never a negative zero
		}
	}
	last := len(times) - 1
	if times[last] < times[0] {
		g.infer("array %q falls, and is read in rising order", node.Name)
		slices.Reverse(times)
		for n := range times {
			g.placings[2] = append(g.placings[2], int32(last-n))
		}
	}
	unit, scale, stated := unitOf(node)
	digits := 12
	if stored, err := node.Open(2); err == nil && stored.Type.Kind == dtype.Float && stored.Type.Size < 8 {
		digits = 6
	}
	axis.Unit, axis.First = cmp.Or(unit, axis.Unit), round(times[0]*scale, digits)
	if last > 0 {
		axis.Interval, axis.Assumed = round((times[last]-times[0])*scale/float64(last), digits), false
	}
	// The tolerance is for processors that fuse the multiplication in At.
	if recorded.Unit == unit && recorded.Count == axis.Count && times[0] == recorded.First &&
		math.Abs(times[last]-recorded.At(last)) < 1e-6*recorded.Interval {
		*axis = recorded
	}

	switch overridden := opts.SampleInterval != 0 && (opts.FirstSample != nil || axis.First == 0); {
	case unit != "" || overridden:
	case stated != "":
		return fmt.Errorf("array %q is in %.40q, which is not a known unit of time or length: set sample_interval and first_sample", node.Name, stated)
	case axis.Interval < minMilliseconds:
		return fmt.Errorf("array %q has no units, and its steps of %g may be seconds or kilometres: set sample_interval and first_sample", node.Name, axis.Interval)
	case opts.Unit == "" && opts.Domain == "":
		g.infer("array %q has no units, and is taken to be in %s: set unit if it is not", node.Name, axis.Unit)
	}
	for k, t := range times {
		if opts.SampleInterval == 0 && !(math.Abs(t*scale-axis.At(k)) <= evenness*axis.Interval) {
			return fmt.Errorf("array %q is not evenly spaced: it has %g where %g is due; resample it, or set sample_interval",
				node.Name, t, axis.At(k)/scale)
		}
	}
	return nil
}

// unitOf reads the units of the CF conventions or of MDIO. A coordinate times
// scale is in unit, which is "" if the stated one is not known.
func unitOf(node *array.Node) (unit volume.Unit, scale float64, stated string) {
	var mdio struct{ Time, Length string }
	node.Attribute("unitsV1", &mdio)
	node.Attribute("units", &stated)
	stated = cmp.Or(stated, mdio.Time, mdio.Length)
	switch strings.ToLower(stated) {
	case "s", "sec", "second", "seconds":
		return volume.Milliseconds, 1e3, stated
	case "ms", "msec", "millisecond", "milliseconds":
		return volume.Milliseconds, 1, stated
	case "us", "µs", "microsecond", "microseconds":
		return volume.Milliseconds, 1e-3, stated
	case "ns", "nanosecond", "nanoseconds":
		return volume.Milliseconds, 1e-6, stated
	case "km", "kilometres", "kilometers":
		return volume.Metres, 1e3, stated
	case "m", "metre", "metres", "meter", "meters":
		return volume.Metres, 1, stated
	case "ft", "foot", "feet":
		return volume.Feet, 1, stated
	}
	return "", 1, stated
}

// round keeps so many significant digits, so that 0.004 s is exactly 4 ms.
func round(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // it parses what it formats
	return rounded
}
