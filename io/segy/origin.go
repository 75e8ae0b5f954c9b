package segy

import (
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// An origin is the headers that an output inherits. It is zero if there are
// none. Its own methods take the output's indices.
type origin struct {
	volume.Headers
	under volume.Selection
	// entire is set if the output has every trace position of the origin.
	entire     bool
	traceBytes int
}

func originOf(out volume.Output) origin {
	if out.Origin == nil {
		return origin{}
	}
	info := out.Origin.Info()
	if info.Headers == nil {
		return origin{}
	}
	entire := info.Geometry.Shape().Traces() == out.Geometry.Shape().Traces()
	return origin{info.Headers, out.Inherited(), entire, info.Headers.Encoding().TraceBytes}
}

// ranks orders the output's traces as the original file did.
func (o origin) ranks() index.Ranks {
	scratch := make([]int64, 4096)
	return func(i, j int, dst []int64) error { return gather(o, o.Positions, i, j, dst, scratch, 1) }
}

// read fills a tile. Scratch has room for at least one header.
func (o origin) read(dst headerTile, scratch []byte) error {
	box := dst.box
	if own, ok := o.Headers.(*headers); ok && o.under.Step[0] == 1 && o.under.Step[1] == 1 {
		i, j := o.under.Trace(box.Min[0], box.Min[1])
		dst.box = volume.Box{Min: [3]int{i, j}, Max: [3]int{i + box.Shape()[0], j + box.Shape()[1]}}
		return own.from.readHeaders(dst, scratch)
	}
	size := box.Shape()[1] * dst.size
	for i := box.Min[0]; i < box.Max[0] && size > 0; i++ {
		if err := gather(o, o.Traces, i, box.Min[1], dst.bytes[(i-box.Min[0])*size:][:size], scratch, dst.size); err != nil {
			return err
		}
	}
	return nil
}

// gather fills dst with size items for each output trace from (i, j) on. It
// gets the crosslines that the output skips too, because a call may cost the
// decoding of a whole storage chunk.
func gather[T any](o origin, get func(i, j int, dst []T) error, i, j int, dst, scratch []T, size int) error {
	i, j = o.under.Trace(i, j)
	step := o.under.Step[1]
	if step == 1 {
		return get(i, j, dst)
	}
	for len(dst) > 0 {
		count := min(len(dst)/size, (len(scratch)/size-1)/step+1)
		if err := get(i, j, scratch[:((count-1)*step+1)*size]); err != nil {
			return err
		}
		for n := range count {
			copy(dst[n*size:][:size], scratch[n*step*size:])
		}
		dst, j = dst[count*size:], j+count*step
	}
	return nil
}
