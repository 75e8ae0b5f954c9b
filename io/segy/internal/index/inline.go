package index

import (
	"cmp"
	"context"

	"github.com/seispipe/pipe/io/volume"
)

// EachTrace visits the traces inline by inline, each as a span of its own.
func (x *Index) EachTrace(visit func(Span) error) error {
	for i := range x.shape[0] {
		err := x.Walk(volume.Box{Min: [3]int{i, 0}, Max: [3]int{i + 1, x.shape[1]}}, 1, func(s Span) error {
			if s.Position < 0 {
				return nil
			}
			return visit(s)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ByInline returns the index of a file that holds the same traces, inline by inline.
func (x *Index) ByInline(ctx context.Context, limits Limits) (*Index, error) {
	log := NewLog(limits)
	defer log.Discard()
	err := x.EachTrace(func(s Span) error { return cmp.Or(ctx.Err(), log.Add(s.First[0], s.First[1], s.Dead)) })
	if err := cmp.Or(err, log.End()); err != nil {
		return nil, err
	}
	return Build(ctx, log.Record(), Grid{{Step: 1, Count: x.shape[0]}, {Step: 1, Count: x.shape[1]}}, limits, nil)
}

// Spans returns about how many reads it takes to get every trace, line by line.
func (x *Index) Spans() (count int64, err error) {
	if x.table == nil {
		return int64(len(x.runs.items)), nil
	}
	err = x.Walk(volume.Box{Max: [3]int{x.shape[0], x.shape[1]}}, piece, func(s Span) error {
		if s.Position >= 0 {
			count++
		}
		return nil
	})
	return count, err
}
