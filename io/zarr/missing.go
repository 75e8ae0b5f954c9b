package zarr

import (
	"encoding/json"
	"fmt"

	"github.com/seispipe/pipe/io/internal/carry"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/array"
)

// To Zarr, a chunk that is not stored holds the fill value, and most writers leave
// such chunks out. pipe leaves out only the samples of a chunk whose traces are all
// absent, so any other that its stores lack has been lost.

const missingOption = "missing_chunks"

var errMissing = fmt.Errorf("%w: copy the store again, or set %s: zero to read zeros in its place", array.ErrMissing, missingOption)

// whole reports whether an array should have every chunk.
func (g *group) whole(node *array.Node) bool {
	if g.missing != "" {
		return g.missing == "error"
	}
	return g.root.Attribute(carry.Key, new(json.RawMessage)) && node.AsEncoded()
}

// missingSamples returns an error if any trace of a chunk that is not stored is live.
func (s *source) missingSamples(chunk volume.Box) (err error) {
	rows, columns := s.samples.placings[0], s.samples.placings[1]
	first, last := columns.at(chunk.Min[1]), columns.at(chunk.Max[1]-1)
	for i := chunk.Min[0]; i < chunk.Max[0] && err == nil; i++ {
		s.outline.each(rows.at(i), min(first, last), max(first, last)+1, func(_ int, live bool) {
			if live {
				err = errMissing
			}
		})
	}
	return err
}
