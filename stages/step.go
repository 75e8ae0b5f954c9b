package stages

import "github.com/seispipe/pipe/kernels"

// A Step computes one plane of each of its outputs from the planes around it.
//
// Each output sample must be a function of its neighbourhood and position
// alone, by the same arithmetic wherever in the plane it lies. That is what
// makes chunks invisible.
type Step struct {
	// Key, if set, names the computation, parameters included. Steps with equal
	// keys and inputs run once, whichever stages they belong to.
	Key string
	// Halo is the input needed on each side, on each axis. Beyond the faces of
	// the volume the engine fills it by reflection.
	Halo [3]int
	// Centred is how many inputs, the last ones, are needed only in the output's own traces,
	// as a velocity is. They get no lateral halo. It does not go with Merged or Patches.
	Centred int
	// Trace asks for whole traces, in and out.
	Trace bool
	// Samples is the length of an output trace, if a Trace step changes it.
	Samples int
	// Outputs is the number of volumes that the step makes; 0 means 1.
	Outputs int
	// Scratch, if set, returns the float32s of working space that Run needs for
	// an output plane of at most this size.
	Scratch func(rows, cols int) int
	// Run fills c.Out. Many goroutines call it at once. It must not change its
	// input, touch anything outside its planes, or allocate.
	Run func(c *Call) error
	// Merged, if set, does the work of this step and of the one before it, whose
	// outputs must be all that this one reads. It takes that one's inputs, and gives
	// the same bits. The engine runs it where nothing else needs those outputs.
	Merged *Step
	// Patches, if set, takes the place of Scratch and Run. The step has whole traces.
	Patches *Patches
	// Anywhere is set if Run never asks at which inline or crossline a row lies. It
	// can then be given many traces of a gather at once, where it would get one.
	Anywhere bool
}

// FilterStep returns the step that applies f, to absent traces as to any others;
// [PresentStep] leaves them out. The key may be empty.
func FilterStep(key string, f *kernels.Filter) Step {
	return Step{Key: key, Halo: f.Halo(), Trace: f.Trace(), Outputs: f.Outputs(), Scratch: f.Scratch, Anywhere: true, Run: func(c *Call) error {
		f.Apply(c.Out, c.In, c.At, c.Scratch)
		return nil
	}}
}

// A Call holds the arguments of one run of a step.
type Call struct {
	// In[n] is the window on input n: 2*Halo[0]+1 planes in order of inline,
	// each Halo[1] rows and Halo[2] columns larger than Out on every side.
	In [][]kernels.Plane
	// Out has one plane for each output.
	Out []kernels.Plane
	// At is the index in the volume of Out's first sample.
	At [3]int
	// Live says which rows of Out are present. The engine zeroes the others
	// after a stage's last step, so most steps need not look. A step that takes
	// whole traces may clear more, if its stage says that it [Stage.Drops] them.
	Live []bool
	// Scratch starts on a cache line and holds anything on entry.
	Scratch []float32
	// Facts are what the stage's sweeps found, in order.
	Facts []float64
	// Present[n] says which traces of In[n] are present, reflected at the faces as
	// the samples are. A stage's input is zero in the others; the output of an
	// earlier step holds whatever that step left there.
	Present []kernels.Presence
	// Offsets holds the offset of each row if they are traces of one gather, which
	// lies at At. It is nil for a volume.
	Offsets []float32

	lifted *liftedCall
}

// A Field is a volume inside a stage: an input, or an output of a step. Fields
// are numbered in that order.
type Field int

// A Wired step is a step with the fields that it reads.
type Wired struct {
	Step
	Inputs []Field
}

// Reading returns the step as it reads its nth input: with the halo that this one gets.
func (w Wired) Reading(n int) Step {
	if n >= len(w.Inputs)-w.Centred {
		w.Halo[0], w.Halo[1] = 0, 0
	}
	return w.Step
}
