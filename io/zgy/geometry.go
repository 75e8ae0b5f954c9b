package zgy

import (
	"fmt"
	"math"
	"strconv"

	"github.com/seispipe/pipe/io/volume"
)

var axisNames = [3]string{"inline", "crossline", "sample"}

// describe fills in the geometry that a header gives, and returns the axes that the
// file holds backwards.
func (h *header) describe(info *volume.Info) (reversed [3]bool, err error) {
	g, shape := &info.Geometry, shapeOf(h.Shape)
	var first, step [3]float64
	for axis := range first {
		if first[axis], step[axis] = decimal(h.First[axis]), decimal(h.Step[axis]); step[axis] == 0 {
			step[axis] = 1
			info.Warnings = append(info.Warnings, fmt.Sprintf("the %s step is 0, and is taken as 1", axisNames[axis]))
		}
		if reversed[axis] = step[axis] < 0; reversed[axis] {
			first[axis], step[axis] = first[axis]+step[axis]*float64(shape[axis]-1), -step[axis]
		}
	}
	for axis, lines := range []*volume.Lines{&g.Inline, &g.Crossline} {
		if !whole(first[axis]) || !whole(step[axis]) {
			return reversed, fmt.Errorf("its %ss run from %g in steps of %g, but line numbers must be whole; renumber them where it was made",
				axisNames[axis], first[axis], step[axis])
		}
		*lines = volume.Lines{First: int(first[axis]), Step: int(step[axis]), Count: shape[axis]}
	}
	unit, scale := h.sampleUnit(info)
	// Scaling must not turn 0.002 s into anything but 2 ms.
	g.Samples = volume.Samples{First: tidy(first[2]*scale) + 0, Interval: tidy(step[2] * scale), Count: shape[2], Unit: unit}
	if g.Map = h.fitMap(g.Inline, g.Crossline); g.Map != (volume.Map{}) && h.MapUnit == lengths {
		g.LengthUnit = lengthUnit(h.MapFactor)
	}
	return reversed, nil
}

func whole(v float64) bool { return v == math.Trunc(v) && math.Abs(v) < 1<<31 }

// decimal returns the number that was rounded to give a float32.
func decimal(v float32) float64 {
	number, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', -1, 32), 64) // it parses what it formats
	return number
}

func tidy(v float64) float64 {
	number, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 12, 64), 64) // likewise
	return number
}

func lengthUnit(metres float64) volume.Unit {
	const slack = 1e-5 // which admits the survey foot
	switch {
	case math.Abs(metres-1) < slack:
		return volume.Metres
	case math.Abs(metres-metresPerFoot) < slack:
		return volume.Feet
	}
	return ""
}

// sampleUnit returns the unit of the sample axis, and what turns the file's numbers into it.
func (h *header) sampleUnit(info *volume.Info) (volume.Unit, float64) {
	known := h.AxisFactor > 0 && !math.IsInf(h.AxisFactor, 0)
	switch {
	case known && h.Axis == depth && lengthUnit(h.AxisFactor) != "":
		return lengthUnit(h.AxisFactor), 1
	case known && h.Axis == depth:
		return volume.Metres, h.AxisFactor
	case known && h.Axis == oneWayTime:
		info.Warnings = append(info.Warnings, "the samples are in one-way time, which is not doubled; set sample_interval and first_sample if it should be")
		fallthrough
	case known && h.Axis == twoWayTime:
		return volume.Milliseconds, h.AxisFactor / secondsPerMilli
	}
	info.Inferences = append(info.Inferences, "the file does not say what its sample axis measures, so it is taken to be in ms; set domain and unit if it is depth")
	return volume.Milliseconds, 1
}

// fitMap returns the map through the first three control points, or zero if they give none.
func (h *header) fitMap(inline, crossline volume.Lines) (m volume.Map) {
	var u, v, x, y [3]float64 // of each point, from the first
	for n := range u {
		u[n] = (float64(h.Inlines[n]) - float64(h.Inlines[0])) / float64(inline.Step)
		v[n] = (float64(h.Crosslines[n]) - float64(h.Crosslines[0])) / float64(crossline.Step)
		x[n], y[n] = h.Eastings[n]-h.Eastings[0], h.Northings[n]-h.Northings[0]
	}
	cells, area := u[1]*v[2]-u[2]*v[1], x[1]*y[2]-x[2]*y[1]
	const inARow = 1e-9
	if h.MapUnit == angles || !(math.Abs(cells) > inARow) || !(math.Abs(area) > inARow*math.Hypot(x[1], y[1])*math.Hypot(x[2], y[2])) {
		return m
	}
	i, j := (float64(h.Inlines[0])-float64(inline.First))/float64(inline.Step), (float64(h.Crosslines[0])-float64(crossline.First))/float64(crossline.Step)
	for c, d := range [2][3]float64{x, y} {
		m.Inline[c], m.Crossline[c] = (d[1]*v[2]-d[2]*v[1])/cells, (d[2]*u[1]-d[1]*u[2])/cells
		m.Origin[c] = [2]float64{h.Eastings[0], h.Northings[0]}[c] - i*m.Inline[c] - j*m.Crossline[c]
		if sum := m.Origin[c] + m.Inline[c] + m.Crossline[c]; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return volume.Map{}
		}
	}
	return m
}

// newHeader returns the header of a volume, short of what depends on its samples,
// and the strings that follow it.
func newHeader(g volume.Geometry) (h header, text string, err error) {
	const version, threePoints, exact = 3, 3, 1 << 24
	h = header{Magic: [4]byte([]byte(magic)), Version: version, Type: float32Type, SourceType: float32Type, GridKind: threePoints, MapFactor: 1}
	h.First = [3]float32{float32(g.Inline.First), float32(g.Crossline.First), float32(g.Samples.First)}
	h.Step = [3]float32{float32(g.Inline.Step), float32(g.Crossline.Step), float32(g.Samples.Interval)}
	for axis, count := range g.Shape() {
		h.Brick[axis], h.Shape[axis], h.Extent[axis] = edge, int32(count), h.Step[axis]*float32(count)
	}
	h.FirstAgain, h.ShapeAgain = h.First, h.Shape
	for _, l := range []volume.Lines{g.Inline, g.Crossline} {
		if max(-l.First, l.At(l.Count)) > exact {
			return h, "", fmt.Errorf("ZGY cannot hold line numbers from %d to %d, past %d; write .zarr or SEG-Y instead", l.First, l.Last(), exact)
		}
	}
	m := spanning(g.Map)
	for n := range h.Inlines {
		i, j := n%2*max(g.Inline.Count-1, 1), n/2*max(g.Crossline.Count-1, 1)
		h.Inlines[n], h.Crosslines[n] = float32(g.Inline.At(i)), float32(g.Crossline.At(j))
		h.Eastings[n], h.Northings[n] = m.At(i, j)
	}
	factors := map[volume.Unit]float64{volume.Metres: 1, volume.Feet: metresPerFoot, volume.Milliseconds: secondsPerMilli}
	var ground volume.Unit
	if m != (volume.Map{}) && g.LengthUnit != "" {
		ground, h.MapUnit, h.MapFactor = g.LengthUnit, lengths, factors[g.LengthUnit]
	}
	if h.Axis, h.AxisFactor = depth, factors[g.Samples.Unit]; g.Samples.Unit == volume.Milliseconds {
		h.Axis = twoWayTime
	}
	text = fmt.Sprintf("\x00\x00\x00%s\x00%s\x00", ground, g.Samples.Unit) // after a name, a description and a projection
	h.StringBytes = uint32(len(text))
	return h, text, nil
}

// spanning gives the map of a single line square bins, since three points in a row are no map.
func spanning(m volume.Map) volume.Map {
	if m.Inline == [2]float64{} {
		m.Inline = [2]float64{-m.Crossline[1], m.Crossline[0]}
	} else if m.Crossline == [2]float64{} {
		m.Crossline = [2]float64{m.Inline[1], -m.Inline[0]}
	}
	return m
}
