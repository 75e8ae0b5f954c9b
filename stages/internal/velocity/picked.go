package velocity

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// picked is the velocity of a pick file on a grid.
type picked struct {
	*picks
	path string
	grid volume.Geometry
	gain float64 // from the file's unit to that of the offsets
}

// newPicked takes the name of the parameter that gave the file.
func newPicked(s *stages.Stage, a *stages.Args, p *picks, name string) *picked {
	g, path := s.Inputs[stages.Input], a.Text(name)
	unit := string(survey.OffsetUnit(g, a)) + "/s"
	if p.byCDP && onCMPs(g) && g.Inline.Count > 1 && g.Crossline.Count > 1 {
		s.Misfit = a.Errorf(name, "%w", volume.BadData(path,
			"line %d: its picks are placed by CDP, but the survey is a 3D grid; give columns of inline, crossline, time and velocity", p.firstLine))
	}
	v := &picked{picks: p, path: path, grid: g}
	v.gain, _ = stages.Quantity{Value: 1, Unit: p.unit}.In(unit)
	if metric, _ := (stages.Quantity{Value: v.gain, Unit: unit}).In("m/s"); p.slowest*metric < 300 || p.fastest*metric > 8000 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the velocities of %s run from %.6g to %.6g %s, which is unlike rock; "+
			"if they are in another unit, read them with a `velocities` stage and give it the `unit`", path, p.slowest*v.gain, p.fastest*v.gain, unit))
	}
	if len(p.functions) > 1 && onCMPs(g) && !v.overlaps() {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the picks of %s all lie to one side of the survey, whose inlines are %d to %d and crosslines or CDPs %d to %d; "+
			"check that they are numbered alike", path, g.Inline.First, g.Inline.Last(), g.Crossline.First, g.Crossline.Last()))
	}
	return v
}

// place returns a position of the grid in the numbers that the picks use.
func (v *picked) place(i, j int) (inline, crossline float64) {
	inline, crossline = float64(v.grid.Inline.At(i)), float64(v.grid.Crossline.At(j))
	switch {
	case v.byCDP && v.grid.Inline.Count > 1:
		return 0, inline
	case v.byCDP:
		return 0, crossline
	}
	return inline, crossline
}

func (v *picked) overlaps() bool {
	var picks, grid survey.Extent
	for _, f := range v.functions {
		picks.Add(f.inline, f.crossline)
	}
	grid.Add(v.place(0, 0))
	grid.Add(v.place(v.grid.Inline.Count-1, v.grid.Crossline.Count-1))
	meet := func(axis int) bool {
		return math.Max(picks.Low[axis], grid.Low[axis]) <= math.Min(picks.High[axis], grid.High[axis])
	}
	return meet(0) && meet(1)
}

func (v *picked) Read(dst []float32, c *stages.Call, row int) error {
	inline, crossline := v.place(c.At[0], c.At[1]+row)
	v.read(dst, v.grid.Samples, inline, crossline, v.gain)
	return nil
}

// pickedByHeader is a pick file under gathers whose traces have CMPs of their own.
type pickedByHeader struct{ *picked }

func (v pickedByHeader) ReadTrace(dst []float32, header []byte) error {
	e, order := v.grid.Gathers.Headers, binary.ByteOrder(binary.BigEndian)
	if e.LittleEndian {
		order = binary.LittleEndian
	}
	word := func(first, width int) float64 {
		switch {
		case first < 1 || len(header) < first+3:
			return 0
		case width == 2:
			return float64(int16(order.Uint16(header[first-1:])))
		}
		return float64(int32(order.Uint32(header[first-1:])))
	}
	inline, crossline, lacks := word(189, 4), word(193, 4), "inline and crossline"
	if v.byCDP {
		inline, crossline, lacks = 0, word(21, 4), "CDP at byte 21"
	} else if e.InlineByte != 0 {
		inline, crossline = word(e.InlineByte, e.InlineWidth), word(e.CrosslineByte, e.CrosslineWidth)
	}
	if v.read(dst, v.grid.Samples, inline, crossline, v.gain); inline == 0 && crossline == 0 {
		return volume.BadData(v.path, "a trace has no %s, by which to look up these picks; set it with `bin` or `headers`, or put `sort: cmp` first", lacks)
	}
	return nil
}
