// Package velocity gives operators an RMS velocity from a pick file, a volume or a
// constant, and holds the stage that makes a volume from picks.
package velocity

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/grids"
	"github.com/seispipe/pipe/stages/internal/survey"
)

const (
	param = "velocity"
	// tooSlow is above any velocity in km/s or kft/s, and below any in m/s.
	tooSlow = 30
	// standIn takes the place of a velocity that is refused, so that a probe, whose
	// velocities are noise, times all the work.
	standIn = 2500
)

// Param declares an operator's `velocity`. Its Load must come from [NewLoad].
func Param(doc string, required bool) stages.Param {
	return stages.Param{
		Name: param, Doc: doc, Kind: stages.Speed, Required: required, Range: stages.Above(0),
		Access: stages.Reads, Takes: stages.Volumes, Fit: stages.AnyGrid,
	}
}

// NewLoad returns the Load function of operators that have [Param].
func NewLoad() func(*stages.Args) (any, error) {
	files := &stages.Loader[*picks]{Limit: maxBytes, Parse: func(data []byte) (*picks, error) {
		t, err := parse(data)
		if err != nil {
			return nil, err
		}
		return t.picks(reading{})
	}}
	return func(a *stages.Args) (any, error) {
		if !stages.IsFileName(a.Text(param)) {
			return nil, nil
		}
		loaded, err := files.Load(a, param)
		if err != nil {
			return nil, err
		}
		return loaded[0], nil
	}
}

// A Field is the velocity under a stage's input, on its time axis and in the unit of
// its offsets.
type Field interface {
	// Read fills dst for a row of a step that reads each input in order, with whole
	// traces. It does so even if it returns an error.
	Read(dst []float32, c *stages.Call, row int) error
}

// A TraceField is a Field that differs among the traces of a shot or receiver gather.
type TraceField interface {
	Field
	// ReadTrace fills dst for the CMP in a trace's header, even if it returns an error.
	ReadTrace(dst []float32, header []byte) error
}

// Of returns the field that a stage's [Param] gives. Its input must be in time.
func Of(s *stages.Stage, a *stages.Args) (Field, error) {
	if _, _, err := a.Time(); err != nil {
		return nil, err
	}
	field, err := fieldOf(s, a)
	if err != nil {
		return nil, &stages.ParamError{Param: param, Err: err}
	}
	return field, nil
}

func fieldOf(s *stages.Stage, a *stages.Args) (Field, error) {
	g := s.Inputs[stages.Input]
	if input, named := a.Field(param); named {
		return newStored(s, input)
	}
	if p, isFile := a.Loaded().(*picks); isFile {
		field := newPicked(s, a, p, param)
		if !onCMPs(g) && len(p.functions) > 1 {
			return pickedByHeader{field}, nil
		}
		return field, nil
	}
	speed, err := survey.InOffsetUnit(g, a, param)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if speed[0] < tooSlow {
		return nil, fmt.Errorf("%g %s/s is too slow for rock; if it is in km/s, write %[1]gkm/s", speed[0], survey.OffsetUnit(g, a))
	}
	return constant(speed[0]), nil
}

// onCMPs reports whether the positions of g are midpoints.
func onCMPs(g volume.Geometry) bool {
	return g.Kind != volume.GatherKind || g.Gathers.By == volume.ByCMP
}

type constant float32

func (v constant) Read(dst []float32, _ *stages.Call, _ int) error {
	for k := range dst {
		dst[k] = float32(v)
	}
	return nil
}

// stored is a velocity that an earlier stage gives.
type stored struct {
	name       string
	input      stages.Field
	from, onto volume.Geometry
}

func newStored(s *stages.Stage, input stages.Field) (Field, error) {
	g, name, axis := s.Inputs[stages.Input], s.Names[input-1], s.Inputs[input].Samples
	switch {
	case !onCMPs(g):
		return nil, fmt.Errorf("%s lies on the CMP grid, but the input is grouped by %s; put `sort: cmp` before this stage, or give a pick file", name, g.Gathers.By)
	case axis.Unit != volume.Milliseconds:
		return nil, fmt.Errorf("an RMS velocity must be in time, but %s is in %s", name, axis.Unit)
	case axis.Assumed:
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s has an assumed sample interval of %g ms; give the true one to read as sample_interval", name, axis.Interval))
	}
	err := grids.Adapt(s, input)
	return &stored{name, input, s.Inputs[input], g}, err
}

func (v *stored) Read(dst []float32, c *stages.Call, row int) (err error) {
	trace, from, onto := c.In[v.input][0].Row(row), v.from.Samples, v.onto.Samples
	if k := slices.IndexFunc(trace, func(speed float32) bool { return !(speed >= tooSlow) }); k >= 0 {
		remedy := "it must be above 0; fill its gaps, or crop it"
		if trace[k] > 0 {
			remedy = "if that is km/s, `scale` it by 1000"
		}
		_ = constant(standIn).Read(dst, c, row)
		return volume.BadData(v.name, "at %s the velocity is %.6g: %s", v.from.Where(c.At[0], c.At[1]+row, k), trace[k], remedy)
	}
	if from.First == onto.First && from.Interval == onto.Interval && len(trace) >= len(dst) {
		copy(dst, trace)
		return nil
	}
	first, step, last := (onto.First-from.First)/from.Interval, onto.Interval/from.Interval, len(trace)-1
	for k := range dst {
		at := min(max(first+step*float64(k), 0), float64(last))
		n := int(at)
		dst[k] = trace[n] + float32(at-float64(n))*(trace[min(n+1, last)]-trace[n])
	}
	return nil
}

// AddStep adds a step that gives a field as a volume, for an operator whose own steps
// then read it as they would a named one.
func AddStep(s *stages.Stage, field Field) stages.Field {
	return s.Add(stages.Step{Trace: true, Run: func(c *stages.Call) (err error) {
		for row := range c.Out[0].Rows {
			err = cmp.Or(err, field.Read(c.Out[0].Row(row), c, row))
		}
		return err
	}}, s.Read()...)[0]
}
