package workflows

import (
	"context"
	"errors"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// list returns the listing of a stage's result, given the nodes of its inputs. It is nil
// unless the result is gathers whose traces are known. The stage's geometry and warnings
// may change.
func (b *builder) list(ctx context.Context, stage *stages.Stage, inputs []*Node) (*volume.Listing, error) {
	place := slices.IndexFunc(stage.Inputs, func(g volume.Geometry) bool { return g.Kind == volume.GatherKind })
	if place < 0 {
		return nil, nil
	}
	if inputs[place] == nil || inputs[place].Listing == nil {
		if stage.Relist != nil && stage.Derive != nil {
			return nil, errors.New("needs gathers whose source lists its traces, as those of `read` do")
		}
		return nil, nil
	}
	listing := new(*inputs[place].Listing)
	if listing.Close, listing.Resident = nil, 0; stage.Relist != nil {
		opts := volume.ReadOptions{Scratch: b.base.Scratch}
		if b.base.Memory > 0 {
			opts.Memory = max(b.base.Memory/(b.unopened+2), 1) // it leaves a share for another like it
		}
		var err error
		if listing, err = stage.Relist(ctx, listing, opts); err != nil || listing == nil {
			return nil, err
		}
		if b.base.Memory > 0 {
			b.base.Memory = max(b.base.Memory-listing.Resident, 1)
		}
		if listing.Close != nil {
			b.graph.closers = append(b.graph.closers, listing.Close)
		}
	}
	switch {
	case stage.Geometry.Kind != volume.GatherKind:
		return nil, nil
	case stage.Derive != nil:
		return listing, nil
	case stage.Geometry.Shape().Traces() < stage.Inputs[place].Shape().Traces():
		listing.Aside.Each = nil // they lie in no gather, so in no part
	}
	return placed(listing, stage.Geometry, stage.Mapping(place).Under()), nil
}

// placed returns the listing of a result whose gathers are a selection of a listing's,
// with the place of each trace in that result.
func placed(from *volume.Listing, g volume.Geometry, under volume.Selection) *volume.Listing {
	if from == nil {
		return nil
	}
	listing := *from
	listing.List = func(dst []volume.Entry, i, j int) ([]volume.Entry, error) {
		had, first := len(dst), (int64(i)*int64(g.Crossline.Count)+int64(j))*int64(g.Gathers.Fold)
		i, j = under.Trace(i, j)
		dst, err := from.List(dst, i, j)
		for n := range dst[had:] {
			dst[had+n].Place = first + int64(n)
		}
		return dst, err
	}
	return &listing
}
