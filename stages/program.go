package stages

import (
	"math"
	"time"

	"github.com/seispipe/pipe/io/volume"
)

// A Program makes a stage run a user's command on each chunk, or on each patch if
// [Stage.AddPatchedProgram] adds it.
type Program struct {
	Command   []string
	Footprint Footprint     // of a chunk
	Timeout   time.Duration // for one chunk or patch; 0 means none
	Files     []string      // whose change forces a rerun

	// Outputs is the number of files that it writes; 0 means 1. Each is the result
	// of a stage of its own, and Output is this stage's, counted from 0.
	Outputs, Output int
	// Key, if set, names the program and its settings. Stages with equal keys and
	// inputs can share a run.
	Key string
	// Persistent keeps one process for each worker, which takes requests on its input.
	Persistent bool
	// Threads and GPUs are what each process is given, unless they are 0.
	Threads, GPUs int
}

// AddPatchedProgram makes the stage run a program on patches of all its inputs, to
// give a result of the stage's Geometry. Size and overlap are as in [Patches].
func (s *Stage) AddPatchedProgram(p *Program, size volume.Shape, overlap [3]int) {
	s.Program = p
	step := Step{Key: p.Key, Outputs: p.Outputs, Patches: &Patches{Size: size, Overlap: overlap}}
	if size[2] == 0 {
		step.Samples = s.Geometry.Samples.Count
	}
	outputs := s.Add(step, s.Read()...)
	if s.Geometry.Kind == volume.MapKind {
		s.Add(Step{Trace: true, Run: copyValues}, outputs[p.Output])
	} else if len(outputs) > 1 {
		s.Add(Step{Run: copyInput}, outputs[p.Output])
	}
}

// ProgramPatches returns the patches of the stage's program, or nil if it has none.
func (s *Stage) ProgramPatches() *Patches {
	if s.Program == nil || len(s.Steps) == 0 {
		return nil
	}
	return s.Steps[0].Patches
}

// copyValues copies a map, and gives it no value where it has NaN.
func copyValues(c *Call) error {
	for j := range c.Live {
		c.Live[j] = c.Live[j] && !math.IsNaN(float64(c.In[0][0].Row(j)[0]))
	}
	return copyInput(c)
}
