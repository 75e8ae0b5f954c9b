package ahead

import (
	"errors"
	"math"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
)

func value(i, j, k int) float32 { return float32(i*1000 + j + k) }

func TestAWorkerGetsWhatItWouldHaveRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		between := func(least, most int) int { return rapid.IntRange(least, most).Draw(t, "n") }
		shape, batch := volume.Shape{between(1, 12), between(1, 90), []int{3, 5000}[between(0, 1)]}, between(1, 4)
		layout := volume.Layout{Buffer: 100, Grain: []volume.Shape{{}, {batch, 7, shape[2]}}[between(0, 1)]}
		bad := between(0, 40) // the inline that cannot be read, if there is one
		var traces atomic.Int64
		r := New(func(dst volume.Block, buf []byte) error {
			box := dst.Box()
			if traces.Add(box.Shape().Traces()); box.Min[0] <= bad && bad < box.Max[0] || len(buf) < layout.Buffer {
				return errors.ErrUnsupported
			}
			for trace := range box.Tiles(volume.Shape{1, 1, shape[2]}) {
				i, j := trace.Min[0], trace.Min[1]
				dst.SetLive(i, j, (i+j)%3 > 0)
				dst.Trace(i, j)[0], dst.Trace(i, j)[shape[2]-1] = value(i, j, 0), value(i, j, 1)
			}
			return nil
		}, volume.Numbered(shape), layout, batch, make([]byte, []int{0, 3 << 20, 8 << 20}[between(0, 2)]))
		defer r.Wait()
		buffer, err := volume.NewBuffer(volume.NewAllocator(math.MaxInt64), shape)
		if err != nil {
			t.Fatal(err)
		}
		defer buffer.Release()

		for range 3 {
			rest := shape.Box()
			rest.Min[0], rest.Min[1] = between(0, shape[0]-1), between(0, shape[1]-1)
			end := between(rest.Min[0]+1, shape[0]) // where its claim is cut
			r.Wait()
			r.box = volume.Box{}
			traces.Store(0)
			var needed int64
			for rest.Min[0] < end {
				box := rest
				box.Max[0] = min((box.Min[0]/batch+between(1, 2))*batch, shape[0])
				r.Expect(rest, end)
				block := buffer.Block(box)
				err := r.Read(block, make([]byte, layout.Buffer))
				if fails := box.Min[0] <= bad && bad < box.Max[0]; fails != (err != nil) {
					t.Fatalf("%v gave %v", box, err)
				} else if fails {
					return
				}
				for trace := range box.Tiles(volume.Shape{1, 1, shape[2]}) {
					i, j := trace.Min[0], trace.Min[1]
					if got := block.Trace(i, j); got[0] != value(i, j, 0) || got[shape[2]-1] != value(i, j, 1) || block.Live(i, j) != ((i+j)%3 > 0) {
						t.Fatalf("trace (%d, %d) is wrong", i, j)
					}
				}
				rest.Min[0], needed = box.Max[0], needed+box.Shape().Traces()
			}
			if r.Wait(); traces.Load() != needed {
				t.Fatalf("read %d traces for %d", traces.Load(), needed)
			}
		}
	})
}
