package probe

import (
	"errors"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/workflows"
)

// A sample is a few traces from the middle of a survey. Repeated on every axis,
// it gives slices of any shape at a cost that does not depend on the survey.
type sample struct {
	source volume.Source
	shape  volume.Shape
	data   []float32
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
	whole, box := n.Stage.Geometry.Shape(), volume.Box{}
	for axis, most := range (volume.Shape{6, 16, 512}) {
		box.Min[axis] = max(whole[axis]-most, 0) / 2
		box.Max[axis] = min(box.Min[axis]+most, whole[axis])
	}
	*s = sample{source: n.Source, shape: box.Shape(), data: make([]float32, box.Shape().Voxels())}

	alloc, layout := volume.NewAllocator(room), n.Source.Info().Layout
	buf, err := alloc.Bytes(layout.Buffer)
	defer alloc.Free(buf)
	var buffer *volume.Buffer
	if err == nil {
		buffer, err = volume.NewBuffer(alloc, s.shape)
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
		copy(s.data[trace*s.shape[2]:], block.Trace(box.Min[0]+trace/s.shape[1], box.Min[1]+trace%s.shape[1]))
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

func (s sample) read(dst volume.Block, _ []byte) error {
	box := dst.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			s.trace(dst.Trace(i, j), i, j, box.Min[2])
			dst.SetLive(i, j, true)
		}
	}
	return nil
}
