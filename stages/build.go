package stages

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// Lookup returns the operator of a name. Of several, the last one added wins.
func (r Registry) Lookup(name string) (Operator, error) {
	for _, op := range slices.Backward(r.Operators) {
		if op.Name == name {
			return op.withOptions(r.Formats), nil
		}
	}
	return Operator{}, r.unknownOperator(name)
}

// Check holds each value of spec to its declaration, as far as it can without
// any geometry. It returns spec with only the Params and Results that the stage reads, and
// the names of the results that it reads besides its first input.
func (r Registry) Check(spec Spec) (checked Spec, names []string, err error) {
	op, a, err := r.bind(spec, volume.Geometry{})
	if err != nil {
		return spec, nil, err
	}
	inputs, err := op.namedInputs(a)
	spec.Params, spec.Results = a.asked, a.hiding
	return spec, namesOf(inputs), err
}

// Build checks spec and builds its stage on inputs of the given geometry: the
// stage's own input first, then those that the operator's Uses names. The error
// joins a [*ParamError] for each parameter at fault.
func (r Registry) Build(spec Spec, inputs ...volume.Geometry) (*Stage, error) {
	s := &Stage{Inputs: slices.Clone(inputs)}
	if len(inputs) > 0 {
		s.Geometry = inputs[0]
	}
	op, a, err := r.bind(spec, s.Geometry)
	if err != nil {
		return nil, err
	}
	if a.inputs, err = op.namedInputs(a); err != nil {
		return nil, err
	}
	if s.Names = namesOf(a.inputs); !op.Source {
		if err := s.fitInputs(op.Takes, a.inputs); err != nil {
			return nil, err
		}
		a.samples = s.Geometry.Samples
	}
	if err := op.check(spec, a); err != nil {
		return nil, err
	}
	if err := op.load(a); err != nil {
		return nil, err
	}
	build := op.build
	if op.Takes&Gathers == 0 && slices.ContainsFunc(inputs, isGathers) {
		build = op.buildLifted
	}
	if err := build(s, a); err != nil {
		return nil, err
	}
	if a.timed && a.samples.Assumed {
		s.Warnings = append(s.Warnings, fmt.Sprintf("uses an assumed sample interval of %g %s; "+
			"give the true one to read as sample_interval", a.samples.Interval, a.samples.Unit))
	}
	return s, nil
}

// build runs the operator's Build, and checks what it made.
func (op Operator) build(s *Stage, a *Args) error {
	if err := op.Build(s, a); err != nil || op.Source {
		return err
	}
	op.readAbsentAsZero(s, a)
	return s.checkGrid()
}

// bind finds the operator of spec, and checks and converts its values. The geometry
// is zero if it is not known yet.
func (r Registry) bind(spec Spec, g volume.Geometry) (Operator, *Args, error) {
	op, err := r.Lookup(spec.Operator)
	if err != nil {
		return op, nil, err
	}
	a := &Args{values: map[string][]any{}, written: spec.Args, params: spec.Params, results: spec.Results, output: spec.Output, formats: r.Formats, samples: g.Samples, ground: g.LengthUnit, unconverted: map[string]bool{}}
	var errs []error
	var known []string
	for _, p := range op.Params {
		known = append(known, p.Name)
		if p.isOption {
			a.options = append(a.options, p.Name)
		}
	}
	var misspelt []string
	for _, key := range slices.Sorted(maps.Keys(spec.Args)) {
		switch {
		case op.ParamFor != nil && !slices.Contains(known, key):
			if p, err := op.ParamFor(key); err != nil {
				errs = append(errs, &ParamError{Param: key, Err: err})
			} else {
				op.Params = append(slices.Clip(op.Params), p)
			}
		case len(known) == 0:
			errs = append(errs, a.Errorf(key, "unknown parameter %q; it takes none", key))
		case !slices.Contains(known, key):
			errs = append(errs, &ParamError{Param: key, Err: Unknown("parameter", key, known)})
			misspelt = append(misspelt, Nearest(key, known))
		}
	}
	for _, p := range op.Params {
		v := spec.Args[p.Name]
		if v == nil {
			v = p.Default
		}
		var err error
		if v != nil {
			a.values[p.Name], err = a.convert(p, v)
		} else if p.Required && !slices.Contains(misspelt, p.Name) {
			err = errors.New("is required")
		}
		if err != nil {
			errs = append(errs, &ParamError{Param: p.Name, Err: err})
		}
	}
	return op, a, errors.Join(errs...)
}
