package rewrite

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/segy/internal/header"
)

// revisionOf returns 0, 1 or 2. A number that is junk counts as 1.
func revisionOf(h header.Header) int {
	switch {
	case h.Revision2():
		return 2
	case h.Revision0():
		return 0
	}
	return 1
}

// needs returns what the output has that each revision was the first to offer.
func (r *Rewriter) needs() (needs [3][]string) {
	need := func(revision int, needed bool, format string, args ...any) {
		if needed {
			needs[revision] = append(needs[revision], fmt.Sprintf(format, args...))
		}
	}
	first := map[int]int{1: 0, 2: 0, 3: 0, 5: 1, 8: 1}
	revision, old := first[r.code]
	if !old {
		revision = 2
	}
	need(revision, true, "sample format %d", r.code)
	need(1, r.timeScalar != 1, "a first sample at %.9g %s", r.geometry.Samples.First, r.geometry.Samples.Unit)
	need(2, r.samples > math.MaxInt16, "a count of %d samples", r.samples)
	need(2, r.interval > math.MaxInt16, "a sample interval of %.9g %s", r.geometry.Samples.Interval, r.geometry.Samples.Unit)
	need(2, r.little, "little-endian byte order")
	return needs
}

// markRevision raises the revision in a binary header to one that offers what the
// output needs, unless the bytes to which that gives a meaning are in use.
func (r *Rewriter) markRevision(h header.Header) {
	had, needs := revisionOf(h), r.needs()
	marked := h.Int(header.OrderMark) == header.Mark
	if had == 2 {
		if r.little && !marked {
			h.Set(header.OrderMark, header.Mark)
			r.warn("the input is little-endian without a mark, so the output is given one at bytes %v", header.OrderMark)
		}
		r.revision = 2
		return
	}
	free := unused(h, 3261, 3296) && unused(h, 3507, 3532) && (marked || h.Int(header.OrderMark) == 0)
	r.revision = had
	switch {
	case len(needs[2]) > 0 && free:
		r.revision = 2
	case len(needs[1]) > 0:
		r.revision = 1
	}
	if r.revision > had {
		h.Set(header.Major, r.revision)
		h.Set(header.Minor, 0)
		h.Set(header.FixedLength, 1)
		r.warn("SEG-Y revision %d does not offer %s, so the output is marked as revision %d",
			had, strings.Join(slices.Concat(needs[had+1:r.revision+1]...), " or "), r.revision)
	}
	if r.revision == 2 {
		h.Set(header.OrderMark, header.Mark)
	} else if len(needs[2]) > 0 {
		r.warn("SEG-Y revision %d does not offer %s, and other programs may misread the output; it cannot be marked as revision 2, "+
			"whose fields at bytes 3261-3300 and 3507-3532 hold other data", r.revision, strings.Join(needs[2], " or "))
	}
}

func unused(h header.Header, first, last int) bool { return slices.Max(h.Bytes[first-1:last]) == 0 }
