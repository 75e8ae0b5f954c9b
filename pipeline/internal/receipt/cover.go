package receipt

import (
	"context"
	"slices"
	"sort"
)

// maxSpans bounds the memory of [Book.Cover], which past it reads the logs again.
const maxSpans = 16 << 10

type span struct{ start, end int64 }

// Cover reports whether any byte of a file of some size was written twice. It calls
// gap with each range that was never written.
func (b Book) Cover(ctx context.Context, size int64, gap func(start, end int64) error) (twice bool, err error) {
	var spans []span // in order, and apart
	for from, to := int64(0), size; from < size; from, to, spans = to, size, spans[:0] {
		err := b.each(ctx, func(r Receipt) error {
			s := span{max(r.Offset, from), min(r.Offset+r.Size, to)}
			if s.start >= s.end {
				return nil
			}
			var overlaps bool
			spans, overlaps = insert(spans, s)
			if twice = twice || overlaps; len(spans) == maxSpans {
				spans, to = spans[:maxSpans/2], spans[maxSpans/2].start
			}
			return nil
		})
		if err != nil {
			return false, err
		}
		for _, s := range append(spans, span{to, to}) {
			if from < s.start {
				if err := gap(from, s.start); err != nil {
					return false, err
				}
			}
			from = s.end
		}
	}
	return twice, nil
}

// insert adds a span, joined with those that it touches.
func insert(spans []span, s span) (_ []span, overlaps bool) {
	first := sort.Search(len(spans), func(n int) bool { return spans[n].end >= s.start })
	past, joined := first, s
	for ; past < len(spans) && spans[past].start <= s.end; past++ {
		other := spans[past]
		overlaps = overlaps || other.start < s.end && s.start < other.end
		joined = span{min(joined.start, other.start), max(joined.end, other.end)}
	}
	return slices.Replace(spans, first, past, joined), overlaps
}
