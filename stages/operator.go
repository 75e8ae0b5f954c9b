package stages

import "github.com/seispipe/pipe/io/volume"

// An Operator is the one declaration of something that a stage can do.
type Operator struct {
	Name    string
	Family  string // the heading under which the reference lists it
	Summary string // one line
	Doc     string // the formula and what else a user must know, as Markdown
	// Called lists its common names. A workflow that uses one is pointed to Name.
	Called []string
	// Needs is the footprint in words, such as "whole trace".
	Needs string
	// Params lists the parameters. A scalar in a workflow sets the first.
	Params []Param
	// ParamFor, if set, declares any other parameter that a workflow names, or says
	// why there is no such one. [Args.Names] lists those that were given.
	ParamFor func(name string) (Param, error)
	// Options, if set, picks the options of a format that are parameters too.
	// [Registry.Lookup] adds those of every format, and [Args.Options] reads them.
	Options func(volume.Options) []volume.Option
	// Source is set if the operator takes no input. A [Result] that one of its
	// parameters names lends it only a geometry.
	Source bool
	// Uses, if set, returns the names of the earlier results that the stage
	// reads besides its first input.
	Uses func(a *Args) ([]string, error)
	// Build fills in s. It runs after Check and Load have passed, and may run
	// several times in a process. A parameter's fault is best returned from
	// [Args.Errorf].
	Build func(s *Stage, a *Args) error

	// Takes says what its input, and each that Uses names, may be; a volume, if it
	// is zero. Any other kind is refused.
	Takes Takes
	// Grid says what the operator does to its input's grid. A source needs none.
	Grid Grid
	// Check, if set, finds the faults that lie in the parameters alone, such as
	// a low corner above the high one. It runs when the workflow is read, and
	// again before Build. If it reads a value that depends on the sample axis,
	// such as a window of 40ms, only its second verdict counts; so it
	// should look at such values last.
	Check func(a *Args) error
	// Load, if set, fetches what the stage needs from outside the workflow; Build
	// finds it in [Args.Loaded]. It runs when the workflow is opened, whether or
	// not the stage's input could be, and again before each Build. So it should
	// read files through a [Loader], and use no value that needs the sample axis.
	Load func(a *Args) (any, error)
}

// A Grid is how the grid of an operator's result relates to that of its input.
// It says how far the stages after a faulty one can still be checked.
type Grid int

// An operator with none of these still works, but when its stage is at fault
// pipe must build it with its defaults to see which it is.
const (
	SameGrid   Grid = iota + 1 // the input's lines and samples
	PartOfGrid                 // some of them
	NewGrid                    // other lines, or another sample axis
)

// A Registry is the operators and formats that a workflow may use. It is a
// value: append to it to add your own.
type Registry struct {
	Operators []Operator
	Formats   []volume.Format
}

// A Spec is a stage as plain data, from which any process can build it. It
// survives a round trip through JSON.
type Spec struct {
	Operator string `json:"operator"`
	// Args holds the parameters that the workflow set: strings (quantities
	// too, such as "8Hz"), float64s, bools, and lists of them.
	Args map[string]any `json:"args,omitempty"`
	// Params holds the workflow's params that the stage's expression uses.
	Params map[string]any `json:"params,omitempty"`
	// Results holds the names of earlier results that hide built-in names in that expression.
	Results []string `json:"results,omitempty"`
	// Output says which of several results the stage gives, counted from 0. See [Param.Gives].
	Output int `json:"output,omitempty"`
}
