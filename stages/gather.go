package stages

import (
	"cmp"

	"github.com/seispipe/pipe/io/volume"
)

// A GatherStep computes a stage's result one position at a time, from whole gathers.
// Its operator must say that it [Takes] them.
type GatherStep struct {
	// Scratch is the float32s of working space that Run needs.
	Scratch int
	// Run fills row of c.Out[0] from the stage's input there, which has at least one
	// trace. That row is a trace, the value of a map, or the words of a [volume.Gather]
	// of the stage's geometry. The stage's other inputs are at the same row of c.In.
	// The rules of [Step.Run] hold.
	Run func(c *Call, row int, in volume.Gather) error
}

// AddGathers makes a step the whole of a stage, whose Geometry must be final.
func (s *Stage) AddGathers(step GatherStep) {
	from := s.Inputs[Input]
	s.Add(Step{
		Trace: true, Samples: s.Geometry.Shape()[2], Scratch: func(int, int) int { return step.Scratch },
		Run: func(c *Call) (first error) {
			for row, live := range c.Live {
				in := from.Gather(c.In[Input][0].Row(row))
				if c.Live[row] = live && in.Fold() > 0; !c.Live[row] {
					continue
				}
				// A fault does not cut the plane short, so that a probe's nonsense is timed in full.
				first = cmp.Or(first, step.Run(c, row, in))
			}
			return first
		},
	}, s.Read()...)
}

// Lifted describes the gathers that the stage will be run on, if it is being built as
// for a volume on behalf of an operator that knows nothing of them.
func (s *Stage) Lifted() (volume.Gathers, bool) { return s.lifted, s.lifted.Fold > 0 }

// gatherSelection maps each gather to the whole of the one that it was picked from.
type gatherSelection struct {
	selection
	words int // in a gather of the input
}

func (s gatherSelection) Needs(box volume.Box) volume.Box {
	box = s.selection.Needs(box)
	box.Min[2], box.Max[2] = 0, s.words
	return box
}
