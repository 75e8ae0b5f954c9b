package probe

import (
	"errors"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/workflows"
)

// A sample is a few traces from the middle of a survey. Repeated on every axis,
// it gives slices of any shape at a cost that does not depend on the survey.
type sample struct {
	source volume.Source
	shape  volume.Shape
	data   []float32
	// gathers, if not 0, is how many of each inline are present.
	gathers int
}

// take reads the sample of the source that a node descends from, using at most
// room bytes.
func (s *sample) take(n *workflows.Node, room int64) error {
	for n.Source == nil {
		n = n.Inputs[0]
	}
	if s.source == n.Source {
		return nil
	}
	g := n.Stage.Geometry
	whole, box := g.Stacked().Shape(), volume.Box{}
	for axis, most := range (volume.Shape{6, 16, 512}) {
		box.Min[axis] = max(whole[axis]-most, 0) / 2
		box.Max[axis] = min(box.Min[axis]+most, whole[axis])
	}
	*s = sample{source: n.Source, shape: box.Shape(), data: make([]float32, box.Shape().Voxels())}
	first := box.Min[2]
	if g.Kind == volume.GatherKind {
		// The traces of the middle gather stand for them all.
		box = volume.Box{Min: [3]int{whole[0] / 2, whole[1] / 2, 0}, Max: [3]int{whole[0]/2 + 1, whole[1]/2 + 1, g.Shape()[2]}}
	}

	alloc, layout := volume.NewAllocator(room), n.Source.Info().Layout
	buf, err := alloc.Bytes(layout.Buffer)
	defer alloc.Free(buf)
	var buffer *volume.Buffer
	if err == nil {
		buffer, err = volume.NewBuffer(alloc, box.Shape())
	}
	if errors.Is(err, volume.ErrOverBudget) {
		return nil // zeros will do for a plan that is about to be refused
	} else if err != nil {
		return err
	}
	defer buffer.Release()
	defer volume.Shed(n.Source)
	block := buffer.Block(box)
	if err := n.Source.Read(block, buf); err != nil {
		return err
	}
	for trace := range s.shape[0] * s.shape[1] {
		i, j := min(box.Min[0]+trace/s.shape[1], box.Max[0]-1), min(box.Min[1]+trace%s.shape[1], box.Max[1]-1)
		if traces := g.Traces(block.Trace(i, j)); traces.Rows > 0 {
			copy(s.data[trace*s.shape[2]:][:s.shape[2]], traces.Row(trace % traces.Rows)[first-box.Min[2]:])
		}
	}
	kernels.ZeroNonFinite(s.data)
	return nil
}

// trace fills dst with trace (i, j) of the repeated sample, from sample k on.
func (s sample) trace(dst []float32, i, j, k int) {
	trace := s.data[(i%s.shape[0]*s.shape[1]+j%s.shape[1])*s.shape[2]:][:s.shape[2]]
	for dst = dst[copy(dst, trace[k%len(trace):]):]; len(dst) > 0; {
		dst = dst[copy(dst, trace):]
	}
}

// position fills what a result holds at (i, j). A gather is spread evenly out to the
// farthest offset. The first has the greatest fold, for memory, and the rest the mean, for time.
func (s sample) position(g volume.Geometry, dst []float32, i, j, k int) {
	if g.Kind != volume.GatherKind {
		s.trace(dst, i, j, k)
		return
	}
	gather, fold := g.Gather(dst), g.Gathers.Fold
	if fill := g.Gathers.Fill; fill > 0 && i+j > 0 {
		fold = min(int(math.Ceil(fill*float64(fold))), fold)
	}
	gather.SetFold(fold)
	for n := range fold {
		gather.Label(n, int64(n), float32(g.Gathers.Farthest*float64(n+1)/float64(fold)))
		s.trace(gather.Trace(n), i, j+n, 0)
	}
}

// fill makes every position of a block present, but for gathers past those wanted.
func (s sample) fill(g volume.Geometry, dst volume.Block) {
	box := dst.Box()
	dst.SetAllLive()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			if g.Kind == volume.GatherKind && s.gathers > 0 && j-box.Min[1] >= s.gathers {
				dst.SetEmpty(i, j)
			} else {
				s.position(g, dst.Trace(i, j), i, j, box.Min[2])
			}
		}
	}
}

// input gives the sample as a stored result of some geometry.
func (s sample) input(g volume.Geometry) engine.Input {
	return engine.Input{Read: func(dst volume.Block, _ []byte) error {
		s.fill(g, dst)
		return nil
	}}
}
