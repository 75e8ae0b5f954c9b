package stages

import (
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
)

// Patches makes a step compute a patch at a time, in place of a plane.
//
// The patches lie on a lattice that starts at the volume's origin, whatever the
// chunks. Where they overlap, the engine blends their results in a fixed order,
// under tapers of sin² that sum to one. A patch with no present trace is not run.
type Patches struct {
	// Size is the shape of a patch. With no samples, a patch has whole traces, and
	// the step may change their length.
	Size volume.Shape
	// Overlap is what neighbours share on each axis: at most half of Size.
	Overlap [3]int
	// Zeros fills what lies beyond the faces with zeros, where it would be reflected.
	Zeros bool
	// Scratch is the float32s of working space that Run needs.
	Scratch int
	// Run fills p.Out, from nothing but p. Many goroutines call it at once. It may
	// change its input, and must not allocate. It is nil for the stage's [Program].
	Run func(p *Patch) error
}

// A Patch holds the arguments of one run of a step's [Patches].
type Patch struct {
	// In has a cube for each input, larger than the patch by the step's Halo on every
	// side. That of a map has one sample.
	In []Cube
	// Out has a cube for each output, which holds anything on entry.
	Out []Cube
	// At is the index in the volume of Out's first sample.
	At [3]int
	// Weights are those by which Out will be blended, along each axis. They are positive,
	// and 1 towards a face, where no other patch overlaps. Run must not change them.
	Weights [3][]float32
	// Live says, for each trace of In in order, whether every input has it.
	Live []bool
	// Scratch starts on a cache line and holds anything on entry.
	Scratch []float32
	// Facts are what the stage's sweeps found, in order.
	Facts []float64
}

// A Cube is a small volume in C order, with nothing between its traces.
type Cube struct {
	Data  []float32
	Shape volume.Shape
}

// Trace returns trace (i, j) of c.
func (c Cube) Trace(i, j int) []float32 { return c.Data[(i*c.Shape[1]+j)*c.Shape[2]:][:c.Shape[2]] }

// reach returns the halo of a step, with the most that a patch adds to it.
func (s Step) reach() [3]int {
	halo := s.Halo
	if s.Patches != nil {
		halo = [3]int{halo[0] + s.Patches.Size[0] - 1, halo[1] + s.Patches.Size[1] - 1, 0}
	}
	return halo
}

func (p *Patches) check(step Step) error {
	for axis, size := range p.Size {
		if whole := axis == 2 && size == 0; size < 1 && !whole || p.Overlap[axis] < 0 || 2*p.Overlap[axis] > size {
			return fmt.Errorf("has patches of %v that overlap by %v; an overlap may be at most half of a patch", p.Size, p.Overlap)
		}
	}
	if step.Samples > 0 && p.Size[2] > 0 {
		return errors.New("changes the length of a trace, so its patches must have whole traces")
	}
	return nil
}
