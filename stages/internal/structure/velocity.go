package structure

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

const velocityDoc = "`velocity` is the interval velocity of the layers that matter, so a sample is `velocity·interval/2` deep. " +
	"It needs time data with coordinates, which give the bins: they may be oblong, turned or skewed, and are in metres " +
	"unless the survey says feet."

func velocityParam(gives string) stages.Param {
	return stages.Param{Name: "velocity", Doc: "such as 2500m/s; gives " + gives, Kind: stages.Speed, Range: stages.Between(1, 1e5)}
}

// trueCell returns the size in kilometres of a step along each axis, by `velocity`.
func trueCell(a *stages.Args, g volume.Geometry) (cell kernels.Cell, err error) {
	dt, _, err := a.Time()
	if err != nil {
		return cell, a.Errorf("velocity", "%w; leave it out, and for true dip give gst3d `aspect`", err)
	}
	u, v := g.Map.Inline, g.Map.Crossline
	// Nothing slopes across a single line, so any width will do for its bins.
	if g.Inline.Count == 1 {
		u = [2]float64{v[1], -v[0]}
	} else if g.Crossline.Count == 1 {
		v = [2]float64{u[1], -u[0]}
	}
	area, ok := binArea(u, v)
	if !ok {
		return cell, a.Errorf("velocity", "needs the size of the bins, but the survey has no coordinates that give it; "+
			"leave it out, and for true dip give gst3d `aspect`")
	}
	km, _ := stages.Quantity{Value: 1e-3, Unit: string(a.LengthUnit())}.In("m")
	side := math.Hypot(u[0], u[1])
	return kernels.Cell{
		Inline:    km * side,
		Crossline: [2]float64{km * (u[0]*v[0] + u[1]*v[1]) / side, km * math.Abs(area) / side},
		Depth:     km * a.Float("velocity") * dt / 2,
	}, nil
}

// binArea returns the signed area between two sides of a bin, and whether they span one.
func binArea(u, v [2]float64) (area float64, ok bool) {
	area = u[0]*v[1] - u[1]*v[0]
	return area, math.Abs(area) > 1e-6*math.Hypot(u[0], u[1])*math.Hypot(v[0], v[1])
}

// addTrueAttribute adds the steps of a gst3d that has a velocity.
func addTrueAttribute(s *stages.Stage, a *stages.Args, onGrid *kernels.Filter) error {
	if aspect := a.Floats("aspect"); aspect[0] != 1 || aspect[1] != 1 {
		return a.Errorf("aspect", "follows from velocity and the survey's bins; give only one of the two")
	}
	cell, err := trueCell(a, s.Geometry)
	if err != nil {
		return err
	}
	add := func(attribute *kernels.Filter) stages.Field {
		return addTensor(s, stages.Input, a.Triple("size"), "", attribute)[0]
	}
	addSlope := func(spacing float64) {
		gain := s.Geometry.Samples.Interval / spacing
		s.Add(stages.Step{Run: func(c *stages.Call) error {
			kernels.Affine(c.Out[0], c.In[0][0], 0, gain, 0)
			return nil
		}}, add(onGrid))
	}
	switch a.Text("output") {
	case "dip":
		add(kernels.NewTrueDip(cell))
	case "azimuth":
		add(kernels.NewTrueAzimuth(cell))
	case "slope_il":
		addSlope(cell.Inline)
	case "slope_xl":
		addSlope(math.Hypot(cell.Crossline[0], cell.Crossline[1]))
	default:
		add(onGrid)
	}
	return nil
}
