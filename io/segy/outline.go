package segy

import (
	"context"
	"errors"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// An outline says which cells of an output have a trace, and in what order.
type outline struct {
	*index.Index
	borrowed bool // the index is the origin's
	filled   bool // it has traces where the origin had none
}

func newOutline(ctx context.Context, out volume.Output, from origin) (outline, error) {
	shape := index.Cell{out.Geometry.Inline.Count, out.Geometry.Crossline.Count}
	limits := index.Limits{Memory: out.Memory, Scratch: out.Scratch}
	var o outline
	var err error
	switch own, ok := from.Headers.(*headers); {
	case out.Beyond && from.Headers != nil && out.Origin.Info().LiveTraces < out.Origin.Info().Geometry.Shape().Traces():
		o.filled = true
		o.Index, err = index.Follow(ctx, shape, liveRanks(out.Live, shape), limits)
	case ok && own.index.Traces == own.file.Traces && from.entire:
		o = outline{Index: own.index, borrowed: true}
	case ok && own.index.Regular(): // a selection keeps the order
		o.Index, err = index.Full(ctx, shape, own.index.Order, limits)
	case from.Headers != nil:
		o.Index, err = index.Follow(ctx, shape, from.ranks(), limits)
	case out.Full || allLive(ctx, out.Live, shape):
		o.Index, err = index.Full(ctx, shape, index.Order{Along: 1}, limits)
	default:
		o.Index, err = index.Follow(ctx, shape, liveRanks(out.Live, shape), limits)
	}
	switch {
	case err != nil:
		return o, err
	case out.Options.FillHoles && o.Traces < out.Geometry.Shape().Traces():
		order := o.Order
		o.close()
		o = outline{filled: true}
		o.Index, err = index.Full(ctx, shape, order, limits)
	case o.Traces == 0:
		o.close()
		err = errors.New("the volume has no traces; set fill_holes to write dead ones")
	}
	return o, err
}

// allLive reports whether every trace is known to be live. It leaves a fault to
// be met again, and reported, by whatever then follows the cells.
func allLive(ctx context.Context, live func(i, j int, dst []bool) error, shape index.Cell) bool {
	if live == nil {
		return true
	}
	buffer := make([]bool, min(shape[1], 4096))
	for i := range shape[0] {
		for j := 0; j < shape[1]; j += len(buffer) {
			marks := buffer[:min(len(buffer), shape[1]-j)]
			if ctx.Err() != nil || live(i, j, marks) != nil || slices.Contains(marks, false) {
				return false
			}
		}
	}
	return true
}

// liveRanks orders the live traces by inline, then by crossline.
func liveRanks(live func(i, j int, dst []bool) error, shape index.Cell) index.Ranks {
	var marks []bool
	return func(i, j int, dst []int64) error {
		marks = slices.Grow(marks[:0], len(dst))[:len(dst)]
		if err := live(i, j, marks); err != nil {
			return err
		}
		for n := range dst {
			if dst[n] = int64(i*shape[1] + j + n); !marks[n] {
				dst[n] = -1
			}
		}
		return nil
	}
}

// inherited returns a trace's original header, or nil if it had none.
func (o outline) inherited(original []byte) []byte {
	if len(original) == 0 || o.filled && slices.Max(original) == 0 {
		return nil
	}
	return original
}

func (o outline) resident() int64 {
	if o.borrowed {
		return 0
	}
	return o.Resident()
}

func (o outline) close() {
	if !o.borrowed {
		o.Close()
	}
}
