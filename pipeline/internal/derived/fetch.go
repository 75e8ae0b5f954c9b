package derived

import (
	"cmp"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/pipeline/internal/finite"
	"github.com/seispipe/pipe/workflows"
)

// bitmapRoom is what [volume.BlockIn] needs besides the words of one gather.
const bitmapRoom = 64

// Info adds room for a whole gather if the source cannot read single traces.
func (s screened) Info() volume.Info {
	info := s.Source.Info()
	if _, ok := s.Source.(volume.Fetcher); !ok && info.Geometry.Kind == volume.GatherKind {
		info.Layout.Buffer += arrow.Float32SizeBytes*info.Geometry.Shape()[2] + bitmapRoom
	}
	return info
}

// Fetch implements [volume.Fetcher].
func (s screened) Fetch(entries []volume.Entry, into func(n int) volume.Gather, buf []byte) error {
	source, ok := s.Source.(volume.Fetcher)
	if !ok {
		return fetch(s.node, s.Read, false, entries, into, buf)
	}
	// Any NaN that is left is refused once the regrouped gathers are read.
	err := source.Fetch(entries, into, buf)
	for n := 0; n < len(entries) && finite.Zeroes(s.node); n++ {
		kernels.ZeroNonFinite(into(n).Trace(0))
	}
	return err
}

// Fetch implements [volume.Fetcher].
func (c *Computed) Fetch(entries []volume.Entry, into func(n int) volume.Gather, buf []byte) error {
	if c.read != nil {
		return fetch(c.node, c.read, true, entries, into, buf)
	}
	for n := range entries {
		clear(into(n).Header(0))
		clear(into(n).Trace(0))
	}
	return nil
}

// fetch takes traces from a node's result by their places, in its order. If read can be
// asked for parts of a gather, only those that are wanted are read.
func fetch(node *workflows.Node, read func(volume.Block, []byte) error, parts bool, entries []volume.Entry, into func(n int) volume.Gather, buf []byte) error {
	g, order := node.Stage.Geometry, make([]int32, len(entries))
	for n := range order {
		order[n] = int32(n)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(entries[a].Place, entries[b].Place) })
	fold := int64(g.Gathers.Fold)
	stride, room := g.Shape()[2]/g.Gathers.Fold, g.Gathers.Fold
	if parts {
		room = (len(buf) - bitmapRoom) / (arrow.Float32SizeBytes * stride)
	}
	memory := arrow.Float32SizeBytes*room*stride + bitmapRoom
	load := func(cell int64, first, count int) (volume.Gather, bool, error) {
		i, j := int(cell/int64(g.Crossline.Count)), int(cell%int64(g.Crossline.Count))
		block := volume.BlockIn(buf[:memory], volume.Box{Min: [3]int{i, j, first * stride}, Max: [3]int{i + 1, j + 1, (first + count) * stride}})
		err := read(block, buf[memory:])
		return g.Gather(block.Trace(i, j)), block.Live(i, j), err
	}
	for len(order) > 0 {
		cell, first, count, wanted := entries[order[0]].Place/fold, 0, g.Gathers.Fold, 1
		const gap = 2 // traces that are cheaper to read than to skip
		for ; wanted < len(order); wanted++ {
			next := entries[order[wanted]].Place
			if next/fold != cell || parts && (next-entries[order[wanted-1]].Place > gap+1 || next-entries[order[0]].Place >= int64(room)) {
				break
			}
		}
		if parts {
			first = int(entries[order[0]].Place % fold)
			count = int(entries[order[wanted-1]].Place%fold) - first + 1
		}
		gather, live, err := load(cell, first, count)
		for _, n := range order[:wanted] {
			dst, at := into(int(n)), int(entries[n].Place%fold)-first
			switch {
			case err != nil:
				return err
			case !live: // a stage left the gather out, for want of another input there
				clear(dst.Trace(0))
				err = node.Listing.Headers(dst.Header(0), entries[n:n+1])
			case gather.ID(at) != entries[n].ID:
				return errors.New(node.Label() + " gave other traces than were listed; an operator that adds, drops or reorders traces must set Relist")
			default:
				copy(dst.Header(0), gather.Header(at))
				copy(dst.Trace(0), gather.Trace(at))
			}
		}
		if order = order[wanted:]; err != nil {
			return err
		}
	}
	return nil
}
