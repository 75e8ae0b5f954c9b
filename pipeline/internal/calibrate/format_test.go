package calibrate

import (
	"hash/crc32"
	"runtime"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

// A plan that takes such a chunk for free decodes it many times, and does not say so.
func TestAChunkThatFillsTheBudgetIsStillTimed(t *testing.T) {
	runtime.LockOSThread() // as cached does, for the thread's clock
	defer runtime.UnlockOSThread()
	const chunkBytes = 4 << 20
	shape := volume.Shape{64, 64, 256}
	decode := func(_ volume.Block, buf []byte) error {
		buf[0] = byte(crc32.ChecksumIEEE(buf))
		return nil
	}
	c, err := Bench{Room: chunkBytes * 3 / 2}.timeReads(volume.Numbered(shape), volume.Layout{Grain: shape, Buffer: chunkBytes}, decode, true)
	if err != nil || c.Voxel <= 0 {
		t.Errorf("got %+v, %v", c, err)
	}
}
