package stages

import (
	"context"

	"github.com/seispipe/pipe/io/volume"
)

// A Stage is one operator with its parameters settled, on inputs of known
// geometry. An operator's Build function fills it in: with steps, and perhaps
// sweeps, or else with one of Open, Write, Select, Program and Derive. A stage
// that makes no result passes its input on.
type Stage struct {
	// Inputs holds the geometry of each input. They share their lines, unless the
	// stage is derived. A step that reads inputs with different sample axes, such
	// as a volume and a map, takes whole traces.
	Inputs []volume.Geometry
	// Names holds the name of each input after the first.
	Names []string
	// Geometry is that of the result. It starts as that of the first input
	// that is a volume, or else as that of the first.
	Geometry volume.Geometry

	// Steps run in order. The first output of the last one is the result.
	Steps  []Wired
	Sweeps []Sweep
	Report *Report
	// NonFinite is set if the stage accepts NaN and Inf.
	NonFinite bool

	Open    *Open
	Write   *Write
	Select  *volume.Selection
	Program *Program
	Derive  *Derive

	// Outline, if set, says which traces of the result are present, in place of the
	// rule that every input must have them. It clears live[n] if trace (i, j+n) is
	// absent, and must not allocate. The inputs answer by the result's indices. The
	// stage must be a selection, or one step that reads each input in order.
	Outline func(inputs []Presence, i, j int, live []bool)
	// Drops is set if a step makes traces absent because of their samples, by
	// clearing [Call.Live]. The outline is then not known until they are computed.
	Drops bool
	// Adapters holds the stages that some inputs pass through first, to fit the others.
	Adapters map[Field]*Stage
	// Segment is set by [Stage.Cut], and never by an operator.
	Segment *Segment

	// Relist is for a stage whose gathers hold other traces than its input's, or that needs
	// to know those. It is given their listing when the workflow is opened, and may change
	// it and return it. A derived stage may settle its Geometry then. Only the Memory and
	// Scratch of opts are set.
	Relist func(ctx context.Context, in *volume.Listing, opts volume.ReadOptions) (*volume.Listing, error)

	// Headers sets words of the trace headers that the result carries. The stage must
	// compute a result, if only by selecting all of its input.
	Headers []volume.Assignment

	Warnings []string
	// Misfit refuses the input for the extent of its grid, as an error from Build would. The
	// stage must be whole all the same, since a probe builds it on a larger survey.
	Misfit error

	lifted volume.Gathers
}

// Input is the field of a stage's first input. Input+n is that of Names[n-1].
const Input Field = 0

// Add appends a step that reads the given fields, and returns its outputs.
func (s *Stage) Add(step Step, inputs ...Field) []Field {
	next := Field(len(s.Inputs))
	for _, earlier := range s.Steps {
		next += Field(earlier.Outputs)
	}
	step.Outputs, step.Trace = max(step.Outputs, 1), step.Trace || step.Patches != nil
	s.Steps = append(s.Steps, Wired{Step: step, Inputs: inputs})
	outputs := make([]Field, step.Outputs)
	for n := range outputs {
		outputs[n] = next + Field(n)
	}
	return outputs
}

// Computes reports whether s makes a new volume from its inputs.
func (s *Stage) Computes() bool { return len(s.Steps) > 0 || s.Select != nil || s.Program != nil }

// Open makes a stage a source. Its geometry is known once it is opened. If its
// operator takes inputs, they lend only their geometry.
type Open struct {
	// Path is the file that is read, or empty if the volume is computed.
	Path    string
	Options volume.ReadOptions
	// ZeroNonFinite replaces NaN and Inf with zero, where they would be errors.
	ZeroNonFinite bool
	// Like is set if the volume takes the outline and the headers of the stage's
	// first input, whose lines it must have.
	Like bool
	// Source opens the volume, given Options with the run's settings added.
	Source func(ctx context.Context, opts volume.ReadOptions) (volume.Source, error)
}

// Write makes a stage store its input.
type Write struct {
	Path    string
	Format  volume.Format
	Options volume.WriteOptions
}
