package external

import (
	"bytes"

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
	return outline{box, bytes.Repeat([]byte{0xff}, int(bitutil.BytesForBits(box.Shape().Traces())))}
}

func (o outline) index(i, j int) int { return (i-o.box.Min[0])*o.box.Shape()[1] + j - o.box.Min[1] }

func (o outline) has(i, j int) bool { return bitutil.BitIsSet(o.bits, o.index(i, j)) }

// note strikes out the traces that a block lacks.
func (o outline) note(b volume.Block) { o.keep(b.Box(), b.Live) }

// keep strikes out the traces of a box that are not live.
func (o outline) keep(box volume.Box, live func(i, j int) bool) {
	for i := max(box.Min[0], o.box.Min[0]); i < min(box.Max[0], o.box.Max[0]); i++ {
		for j := max(box.Min[1], o.box.Min[1]); j < min(box.Max[1], o.box.Max[1]); j++ {
			if !live(i, j) {
				bitutil.ClearBit(o.bits, o.index(i, j))
			}
		}
	}
}
