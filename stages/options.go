package stages

import (
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
)

// List returns the operators as [Registry.Lookup] does: with a parameter for
// each option that they take from the registry's formats.
func (r Registry) List() []Operator {
	list := make([]Operator, len(r.Operators))
	for n, op := range r.Operators {
		list[n] = op.withOptions(r.Formats)
	}
	return list
}

// withOptions adds the formats' options after the main parameter, those of the
// last format first. Formats that declare the same name share one parameter.
func (op Operator) withOptions(formats []volume.Format) Operator {
	if op.Options == nil {
		return op
	}
	op.Params = slices.Clone(op.Params)
	for _, format := range formats {
		if format.Options == nil {
			continue
		}
		var added []Param
		for _, option := range op.Options(*format.Options) {
			n := slices.IndexFunc(op.Params, func(p Param) bool { return p.Name == option.Name })
			if n < 0 {
				added = append(added, paramOf(option))
			} else if op.Params[n].isOption {
				op.Params[n] = op.Params[n].widen(paramOf(option), format.Name)
			}
		}
		op.Params = slices.Insert(op.Params, min(1, len(op.Params)), added...)
	}
	return op
}

func paramOf(o volume.Option) Param {
	p := Param{Name: o.Name, Doc: o.Doc, isOption: true}
	switch o.Type {
	case volume.BoolOption:
		p.Kind, p.Default = Bool, false
	case volume.IntegerOption:
		p.Kind = Integer
	case volume.NumberOption:
		p.Kind = Number
	case volume.ShapeOption:
		p.Kind, p.Count = Integer, 3
	case volume.FileOption:
		p.Kind, p.Access, p.Choices = Path, Reads, o.Choices
	default:
		p.Kind, p.Choices = Text, o.Choices
	}
	if o.Min != 0 || o.Max != 0 {
		p.Range = Range{bounded: true, min: o.Min, max: min(o.Max, unbounded), open: o.AboveMin}
	}
	return p
}

// widen makes p take what another format's option of its name does too; the
// format of a stage has the last word. If their types differ, the other wins.
func (p Param) widen(other Param, format string) Param {
	if p.Kind != other.Kind || p.Count != other.Count {
		return other
	}
	if !strings.Contains(p.Doc, other.Doc) {
		p.Doc += "; for " + format + ", " + other.Doc
	}
	p.Range = p.Range.union(other.Range)
	if p.Kind == Text && (len(p.Choices) == 0 || len(other.Choices) == 0) {
		p.Choices = nil // any text will do
		return p
	}
	for _, choice := range other.Choices {
		if !slices.Contains(p.Choices, choice) {
			p.Choices = append(slices.Clip(p.Choices), choice)
		}
	}
	return p
}

// union returns a range that holds both.
func (r Range) union(other Range) Range {
	if !r.bounded || !other.bounded {
		return Range{}
	}
	u := Range{bounded: true, min: min(r.min, other.min), max: max(r.max, other.max)}
	u.open = !r.holds(u.min) && !other.holds(u.min)
	return u
}

// Options returns the values that were given for the parameters that come from
// [Operator.Options].
func (a *Args) Options() volume.Values {
	given := volume.Values{}
	for _, name := range a.options {
		switch values := a.values[name]; {
		case len(values) == 3:
			given[name] = volume.Shape(a.Triple(name))
		case len(values) == 1 && values[0] != false:
			given[name] = values[0]
		}
	}
	return given
}
