package vertical

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/grids"
)

// warpSinc has a megabyte of tables, so all stages share it.
var warpSinc = sync.OnceValue(func() *kernels.Interpolator { return kernels.NewWarpInterpolator(sincLobes) })

func conversionParams(example, unit string) []stages.Param {
	return []stages.Param{
		{Name: "velocity", Doc: "how fast", Kind: stages.Speed, Takes: stages.Volumes | stages.Maps, Fit: stages.AnyGrid, Required: true, Range: stages.Above(0)},
		{Name: "kind", Doc: "of the velocity", Kind: stages.Text, Default: "interval", Choices: []string{"interval", "average", "rms"}},
		{Name: "interval", Doc: "between the result's samples, such as " + example + "; required for a volume", Kind: stages.Text},
		{Name: "last", Doc: "where the result ends; required for a volume", Kind: stages.Text},
		{Name: "first", Doc: "where it starts", Kind: stages.Text, Default: "0"},
		{Name: "unit", Doc: unit, Kind: stages.Text, Choices: []string{"m", "ft"}},
		methodParam(),
	}
}

// checkAxis refuses what is no number. The result's axis is given as text, since
// it is not in the input's domain.
func checkAxis(a *stages.Args) error {
	for _, name := range []string{"interval", "last", "first"} {
		if q, ok := stages.ParseQuantity(a.Text(name)); a.Has(name) && (!ok || math.IsInf(q.Value, 0)) {
			return a.Errorf(name, "takes a time or a depth, such as 4ms or 2.5m, not %q", a.Text(name))
		}
	}
	return nil
}

// resultAxis returns the samples that the parameters ask for.
func resultAxis(a *stages.Args, unit volume.Unit) (axis volume.Samples, err error) {
	var v [3]float64
	for n, name := range []string{"interval", "last", "first"} {
		q, given := stages.ParseQuantity(a.Text(name))
		if !given {
			return axis, a.Errorf(name, "is required for a volume: give the result's interval and last, in %s", unit)
		}
		var fits bool
		if v[n], fits = q.In(string(unit)); !fits {
			return axis, a.Errorf(name, "the result is in %s, so it cannot be %v", unit, q)
		}
	}
	interval, last, first := v[0], v[1], v[2]
	switch count := math.Floor((last-first)/interval+1e-6) + 1; {
	case interval <= 0:
		return axis, a.Errorf("interval", "must be above 0, not %g", interval)
	case last < first:
		return axis, a.Errorf("last", "%g lies above first, which is %g", last, first)
	case count > volume.MaxSamples:
		return axis, a.Errorf("interval", "gives %.0f samples a trace, past the limit of %d", count, volume.MaxSamples)
	default:
		return volume.Samples{First: first, Interval: interval, Count: int(count), Unit: unit}, nil
	}
}

func isTime(unit volume.Unit) bool { return unit == volume.Milliseconds }

// convert builds a stage from one unit to another, with velocities in length a second.
func convert(s *stages.Stage, a *stages.Args, name string, from, to, length volume.Unit) error {
	in := s.Geometry.Samples
	if in.Unit != "" && isTime(in.Unit) != isTime(from) {
		return fmt.Errorf("its input is in %s already; if that is wrong, give read the true `domain`", in.Unit)
	}
	model, velocity, err := velocityOf(s, a, length)
	if err != nil {
		return err
	}
	// inModel is the size of a unit in the model's, which are ms and length.
	inModel := func(unit volume.Unit) float64 { return cmp.Or(sizeIn(unit, length), 1) }
	var scratch int
	var trace func(c *stages.Call, j int, out, in []float32) fault
	if s.Geometry.Kind == volume.MapKind {
		s.Geometry.Samples.Unit, scratch = to, model.Scratch()+2
		target := kernels.Line{Step: 1, InTime: isTime(from), Gain: 1 / inModel(to)}
		size := inModel(from)
		trace = func(c *stages.Call, j int, out, in []float32) fault {
			l := target
			l.Dst, l.First = kernels.Float64s(c.Scratch[model.Scratch():], 1), float64(in[0])*size
			f := model.convert(l, velocity(c, j), c.Scratch)
			out[0] = float32(l.Dst[0])
			return f
		}
	} else {
		axis, err := resultAxis(a, to)
		if err != nil {
			return err
		}
		p := interpolator(a)
		if a.Text("method") == "sinc" {
			p = warpSinc()
		}
		if isTime(from) {
			_, _, _ = a.Time() // warns if the interval was assumed
		}
		own := max(p.Scratch(in.Count), model.Scratch()) // which they use in turn
		s.Geometry.Samples, scratch = axis, own+2*axis.Count
		target := kernels.Line{
			First: axis.First * inModel(to), Step: axis.Interval * inModel(to), InTime: isTime(to),
			Gain: 1 / (inModel(from) * in.Interval), Bias: -in.First / in.Interval,
		}
		trace = func(c *stages.Call, j int, out, in []float32) fault {
			l := target
			l.Dst = kernels.Float64s(c.Scratch[own:], len(out))
			f := model.convert(l, velocity(c, j), c.Scratch)
			p.Read(out, in, l.Dst, c.Scratch)
			return f
		}
	}
	g := s.Geometry
	s.Add(stages.Step{Trace: true, Samples: g.Samples.Count, Scratch: func(_, _ int) int { return scratch }, Run: func(c *stages.Call) (err error) {
		// A fault does not cut the plane short, so that a probe's nonsense is timed in full.
		for j, live := range c.Live {
			if !live {
				continue
			}
			if f := trace(c, j, c.Out[0].Row(j), c.In[0][0].Row(j)); f.what != "" && err == nil {
				err = volume.BadData(name, "at inline %d, crossline %d, %.7g %s, the velocity is %.6g %s/s: %s", g.Inline.At(c.At[0]),
					g.Crossline.At(c.At[1]+j), model.axis.At(f.sample), model.axis.Unit, velocity(c, j)[f.sample], length, f.what)
			}
		}
		return err
	}}, s.Read()...)
	return nil
}

// sizeIn returns the size of one unit in another, or 0 if they measure different things.
func sizeIn(unit, other volume.Unit) float64 {
	size, _ := stages.Quantity{Value: 1, Unit: string(unit)}.In(string(other))
	return size
}

// velocityOf returns the model of a stage's velocity, and what gives its trace for a row.
func velocityOf(s *stages.Stage, a *stages.Args, length volume.Unit) (*model, func(c *stages.Call, j int) []float32, error) {
	uniform := newModel("interval", volume.Samples{Interval: 1, Count: 1, Unit: volume.Milliseconds}, 1)
	field, named := a.Field("velocity")
	if !named {
		v := []float32{float32(a.Float("velocity"))}
		if !a.Bare("velocity") {
			v[0] = float32(a.Float("velocity") * sizeIn(a.LengthUnit(), length))
		}
		if v[0] < slowest {
			return nil, nil, a.Errorf("velocity", "%g %s/s is too slow for rock; if it is in km/s, write %[1]gkm/s", v[0], length)
		}
		return uniform, func(*stages.Call, int) []float32 { return v }, nil
	}
	if err := grids.Adapt(s, field); err != nil {
		return nil, nil, &stages.ParamError{Param: "velocity", Err: err}
	}
	row := func(c *stages.Call, j int) []float32 { return c.In[field][0].Row(j) }
	axis, kind := s.Inputs[field].Samples, a.Text("kind")
	switch {
	case s.Inputs[field].Kind == volume.MapKind:
		return uniform, row, nil
	case kind == "rms" && !isTime(axis.Unit):
		return nil, nil, a.Errorf("kind", "an rms velocity must be in time, but %s is in %s", a.Text("velocity"), axis.Unit)
	case axis.Assumed:
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s has an assumed sample interval of %g %s; give the true one to read as sample_interval",
			a.Text("velocity"), axis.Interval, axis.Unit))
	}
	return newModel(kind, axis, cmp.Or(sizeIn(axis.Unit, length), 1)), row, nil
}
