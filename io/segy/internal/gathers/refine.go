package gathers

import (
	"context"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// Entries returns those of a listing, each with its keys.
func Entries(ctx context.Context, g volume.Geometry, l *volume.Listing) index.Entries {
	return func(visit func(*volume.Entry) error) error {
		return EachGather(ctx, l, g.Shape().Box(), func(_, _ int, entries []volume.Entry) error {
			err := DigestAll(entries, l, g.Gathers.Headers)
			for n := 0; n < len(entries) && err == nil; n++ {
				err = visit(&entries[n])
			}
			return err
		})
	}
}

// Refine indexes those traces of a listing that keep accepts, in the gathers that they
// are in. Keep may change an entry.
func Refine(ctx context.Context, g volume.Geometry, l *volume.Listing, limits index.Limits, keep func(*volume.Entry, header.Header) (bool, error)) (*Index, error) {
	var traces int64
	box := g.Shape().Box()
	err := EachGather(ctx, l, box, func(_, _ int, entries []volume.Entry) error {
		traces += int64(len(entries))
		return nil
	})
	if err != nil {
		return nil, err
	}
	x, err := newIndex(traces, box.Shape().Traces(), limits)
	x.Grid = index.Grid{g.Inline, g.Crossline}
	var kept []volume.Entry
	refine := func(i, j int, entries []volume.Entry) error {
		kept = kept[:0]
		err := EachHeader(entries, l, g.Gathers.Headers, func(e *volume.Entry, h header.Header) error {
			Digest(e, h, header.LinesOf(g.Gathers.Headers))
			ok, err := keep(e, h)
			if ok {
				kept = append(kept, *e)
			}
			return err
		})
		sortGather(kept)
		for n := 0; n < len(kept) && err == nil; n++ {
			err = x.add(&kept[n], x.cell(i, j))
		}
		return err
	}
	if err == nil {
		err = EachGather(ctx, l, box, refine)
	}
	if err != nil {
		x.Close()
		return nil, err
	}
	return x.seal()
}
