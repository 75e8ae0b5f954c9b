package stages

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// Args are the parameters of one stage: checked against their declarations,
// with defaults filled in and units converted. An optional parameter that was
// not given reads as the zero value.
type Args struct {
	values          map[string][]any
	written         map[string]any // as [Spec.Args] has them
	params          map[string]any
	asked           map[string]any // those of params that Param has returned
	formats         []volume.Format
	options         []string       // the parameters that are formats' options
	samples         volume.Samples // zero until the stage is built
	ground          volume.Unit    // of the coordinates, if it is known
	timed           bool           // the stage depends on the sample interval
	results, hiding []string       // in reach, and those of them that HasResult has found
	inputs          []named
	output          int
	loaded          any
	admit           func(path string, bytes int64) error // see [Registry.Load]

	// Until the sample axis is known, a length such as 40ms cannot be converted.
	unconverted     map[string]bool // by parameter
	readUnconverted bool
}

// Has reports whether the parameter was given or has a default.
func (a *Args) Has(name string) bool { return a.values[name] != nil }

// Names returns the parameters that were given or have defaults, sorted.
func (a *Args) Names() []string { return slices.Sorted(maps.Keys(a.values)) }

// Float returns a number.
func (a *Args) Float(name string) float64 { return first[float64](a, name) }

// Bare reports whether a number, or each of a list, was written without a unit.
func (a *Args) Bare(name string) bool {
	items, _ := listOf(a.written[name])
	return !slices.ContainsFunc(items, func(item any) bool {
		q, ok := quantityOf(item)
		return !ok || q.Unit != ""
	})
}

// Int returns a whole number.
func (a *Args) Int(name string) int { return int(a.Float(name)) }

// Bool returns a truth value.
func (a *Args) Bool(name string) bool { return first[bool](a, name) }

// Text returns a text, path, name or expression.
func (a *Args) Text(name string) string { return first[string](a, name) }

// Floats returns a list of numbers.
func (a *Args) Floats(name string) []float64 { return all[float64](a, name) }

// Texts returns a list of texts.
func (a *Args) Texts(name string) []string { return all[string](a, name) }

// Points returns a list of points.
func (a *Args) Points(name string) [][2]float64 { return all[[2]float64](a, name) }

// Ints returns a list of whole numbers.
func (a *Args) Ints(name string) []int {
	var ints []int
	for _, v := range a.Floats(name) {
		ints = append(ints, int(v))
	}
	return ints
}

// Triple returns three whole numbers, one for each axis.
func (a *Args) Triple(name string) (triple [3]int) {
	copy(triple[:], a.Ints(name))
	return triple
}

// Across returns the first two of a triple, which count inlines and crosslines.
// Unlike the third they never depend on the sample axis, so [Operator.Check] can
// always judge them.
func (a *Args) Across(name string) (pair [2]float64) {
	for axis, v := range a.values[name][:min(len(a.values[name]), 2)] {
		pair[axis], _ = v.(float64)
	}
	return pair
}

// Output returns which of the results that [Param.Gives] names is being built.
func (a *Args) Output() int { return a.output }

// Loaded returns what [Operator.Load] gave.
func (a *Args) Loaded() any { return a.loaded }

// Param returns one of the workflow's params, in the form of [Spec.Args]. Only
// those that [Operator.Uses] asks for are kept for the stage's Build.
func (a *Args) Param(name string) (any, bool) {
	v, ok := a.params[name]
	if !ok {
		return nil, false
	}
	if a.asked == nil {
		a.asked = map[string]any{}
	}
	a.asked[name] = v
	if q, ok := quantityOf(v); ok && math.IsInf(q.Value, 0) {
		return q.Value, true // JSON has no infinities, so a Spec holds them as text
	}
	return v, true
}

// HasResult reports whether an earlier result has a name, which then hides a built-in
// one. Only those that [Operator.Uses] asks about are kept for the stage's Build.
func (a *Args) HasResult(name string) bool {
	found := slices.Contains(a.results, name)
	if found && !slices.Contains(a.hiding, name) {
		a.hiding = append(a.hiding, name)
	}
	return found
}

// Formats returns those of the registry that builds the stage.
func (a *Args) Formats() []volume.Format { return a.formats }

// Time returns the sample interval and the time of the first sample, in
// seconds. It is an error on depth data, and the stage warns if the interval
// was assumed.
func (a *Args) Time() (dt, t0 float64, err error) {
	if a.samples.Unit != volume.Milliseconds {
		a.readUnconverted = true
		return 0, 0, fmt.Errorf("needs time data, but its input is in depth (%s)", a.samples.Unit)
	}
	a.timed = true
	return a.samples.Interval / 1000, a.samples.First / 1000, nil
}

// LengthUnit returns the survey's unit of length, in which a [Length] or a [Speed]
// is read: that of its coordinates, or else of its depths, or else metres.
func (a *Args) LengthUnit() volume.Unit {
	if a.ground == "" && a.samples.Unit == volume.Feet {
		return volume.Feet
	}
	return cmp.Or(a.ground, volume.Metres)
}

// Errorf returns an error that a workflow reports at the named parameter.
func (a *Args) Errorf(name, format string, args ...any) error {
	return &ParamError{Param: name, Err: fmt.Errorf(format, args...)}
}

// A ParamError is a fault in one parameter of a stage.
type ParamError struct {
	Param string
	Err   error
}

func (e *ParamError) Error() string { return e.Param + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *ParamError) Unwrap() error { return e.Err }

func all[T any](a *Args, name string) []T {
	a.readUnconverted = a.readUnconverted || a.unconverted[name]
	var list []T
	for _, v := range a.values[name] {
		if v, ok := v.(T); ok {
			list = append(list, v)
		}
	}
	return list
}

func first[T any](a *Args, name string) (v T) {
	if list := all[T](a, name); len(list) > 0 {
		v = list[0]
	}
	return v
}
