package stages

import (
	"fmt"
	"math"
)

// A Param declares one parameter of an operator.
type Param struct {
	Name string
	Doc  string // one line
	Kind Kind
	// Default is in the form of [Spec.Args]; ints will do for float64s. With
	// none, the parameter is optional unless it is Required.
	Default  any
	Required bool
	// Count makes the parameter a list of that length, or of any length if it
	// is [Any]. One value stands for all three of a triple, and for a list of
	// one where any length will do.
	Count int
	// Range bounds each number, after its units are converted.
	Range Range
	// Choices, if set, are the only texts allowed. For a kind of number, they
	// are words that may stand in place of the whole value.
	Choices []string
	// Span marks a pair [first, last], which may not run backwards.
	Span bool
	// Access says whether the stage reads or writes the files of a Path. With a kind
	// of number, Reads lets a file stand in place of the number; see [IsFileName].
	Access Access
	// OrPoints lets a list of points stand in place of a Path. [Args.Text] is then empty.
	OrPoints bool
	// Takes says what the result that the parameter names may be; a volume, if it is
	// zero. With a kind of number, it lets the name of a result stand in place of the
	// number, and [Args.Field] tells the two apart.
	Takes Takes
	// Fit says how that result must lie against the stage's input.
	Fit Fit
	// Gives marks a list of texts that name the stage's results, of which the first is
	// its own. The stage is built once for each, and [Args.Output] says for which.
	Gives bool
	// OrURL lets an s3:// URL stand in place of a Path. The stage reads it through
	// package s3, or leaves it to a format.
	OrURL bool

	isOption bool // of a format
}

// onlyChoices reports whether p takes its Choices and nothing else. Otherwise
// they are words that may stand in place of a number, or of an option's file.
func (p Param) onlyChoices() bool {
	return len(p.Choices) > 0 && p.Kind.IsText() && (p.Kind != Path || !p.isOption)
}

// Any is the Count of a list of any length.
const Any = -1

// A Kind is the type of a parameter's value, or of each one in its list.
type Kind int

// The kinds of parameter. A Window, Distance or Offset counts samples or
// traces. One that is alone or the third of a triple lies along the trace, and
// may be given in the unit of the sample axis, such as 40ms.
const (
	Number     Kind = iota
	Integer         //
	Bool            //
	Text            //
	Path            // of a file
	Window          // a positive odd count
	Distance        // any real count, such as a sigma
	Offset          // a whole count, such as a step
	Frequency       // in Hz, with or without the unit; refused on depth data
	Position        // a time or a depth; read in the unit of the sample axis
	Duration        // of the wall clock, such as 90s; read in seconds
	Result          // the name of an earlier result
	Expression      // over samples; its stage reads its input only if it names x
	Length          // on the ground, such as 12.5m; read in [Args.LengthUnit]
	Speed           // such as 2500m/s; read in [Args.LengthUnit] a second
	Point           // an easting and a northing, as a list of two; read with [Args.Points]
)

// IsText reports whether values of kind k are read with [Args.Text].
func (k Kind) IsText() bool { return k == Text || k == Path || k == Result || k == Expression }

func (k Kind) isWhole() bool { return k == Integer || k == Window || k == Offset }

// noun says what a value of kind k is.
func (k Kind) noun() string {
	return [...]string{
		Number:     "a number",
		Integer:    "a whole number",
		Bool:       "true or false",
		Text:       "text",
		Path:       "a path",
		Window:     "an odd count, or a length such as 40ms",
		Distance:   "a count, or a length such as 8ms",
		Offset:     "a whole count, or a length such as 8ms",
		Frequency:  "a frequency in Hz",
		Position:   "a time or a depth",
		Duration:   "a duration such as 90s",
		Result:     "the name of a result",
		Expression: "an expression",
		Length:     "a length such as 12.5m",
		Speed:      "a speed such as 2500m/s",
		Point:      "a point [x, y]",
	}[k]
}

// A Range bounds a finite number. The zero value allows every one. Infinities
// are allowed only if the parameter's default is one.
type Range struct {
	bounded  bool
	min, max float64
	open     bool // min itself is not allowed
}

// AtLeast returns the range from low up.
func AtLeast(low float64) Range { return Range{bounded: true, min: low, max: unbounded} }

// Above returns the range of numbers greater than low.
func Above(low float64) Range { return Range{bounded: true, min: low, max: unbounded, open: true} }

// Between returns the range from low to high, both included.
func Between(low, high float64) Range { return Range{bounded: true, min: low, max: high} }

const unbounded = 1e308

func (r Range) holds(v float64) bool {
	return !r.bounded || (v > r.min || v == r.min && !r.open) && (v <= r.max || r.max == unbounded)
}

// describe completes "must be".
func (r Range) describe() string {
	switch {
	case !r.bounded:
		return ""
	case r.min == -math.MaxFloat32 && r.max == math.MaxFloat32:
		return "within the range of float32"
	case r.open:
		return "above " + literal(r.min)
	case r.max == unbounded:
		return "at least " + literal(r.min)
	}
	return fmt.Sprintf("from %.10g to %.10g", r.min, r.max)
}
