package external

import (
	"github.com/apache/arrow/go/v15/arrow/bitutil"

	"github.com/seispipe/pipe/io/volume"
)

// An outline remembers which traces of a box were present, while a program that
// knows nothing of them has the samples.
type outline struct {
	box  volume.Box
	bits []byte
}

func newOutline(box volume.Box) outline {
	return outline{box, make([]byte, bitutil.BytesForBits(box.Shape().Traces()))}
}

func (o outline) index(i, j int) int { return (i-o.box.Min[0])*o.box.Shape()[1] + j - o.box.Min[1] }

func (o outline) has(i, j int) bool { return bitutil.BitIsSet(o.bits, o.index(i, j)) }

// note takes over the presence of those traces of a block that lie in the box.
func (o outline) note(b volume.Block) {
	box := b.Box().Intersect(o.box)
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			bitutil.SetBitTo(o.bits, o.index(i, j), b.Live(i, j))
		}
	}
}
