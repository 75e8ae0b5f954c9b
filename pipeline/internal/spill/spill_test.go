package spill

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

func sample(i, j, k int) float32 {
	if !present(i, j) {
		return 0
	}
	return float32(10000*i + 100*j + k)
}

func present(i, j int) bool { return (i+j)%3 != 0 }

// What is written in tiles of one shape reads back in tiles of another, through
// buffers of any size.
func TestRoundTrip(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data")
	rapid.Check(t, func(t *rapid.T) {
		check := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		shape := func() volume.Shape { return volume.Shape(rapid.SliceOfN(rapid.IntRange(1, 7), 3, 3).Draw(t, "shape")) }
		v := Volume{}
		v.Region.Min = shape()
		for axis, n := range shape() {
			v.Region.Max[axis] = v.Region.Min[axis] + n
		}
		file, err := store.CreateFile(path, v.Info().Bytes, true)
		check(err)
		defer file.Close()
		check(os.Remove(path))

		// tiles calls use with a block for each tile, and a buffer.
		tiles := func(use func(b volume.Block, buf []byte)) {
			tile, buf := shape(), make([]byte, rapid.IntRange(0, 200).Draw(t, "buffer"))
			buffer, err := volume.NewBuffer(volume.NewAllocator(math.MaxInt64), tile)
			check(err)
			defer buffer.Release()
			for box := range v.Region.Tiles(tile) {
				use(buffer.Block(box), buf)
			}
		}
		tiles(func(b volume.Block, buf []byte) {
			for at := range b.Box().Tiles(volume.Shape{1, 1, 1}) {
				b.Trace(at.Min[0], at.Min[1])[at.Min[2]-b.Box().Min[2]] = sample(at.Min[0], at.Min[1], at.Min[2])
				b.SetLive(at.Min[0], at.Min[1], present(at.Min[0], at.Min[1]))
			}
			_, err := v.Write(file, b, buf)
			check(err)
		})
		tiles(func(b volume.Block, buf []byte) {
			check(v.Read(file, b, buf))
			for at := range b.Box().Tiles(volume.Shape{1, 1, 1}) {
				i, j, k := at.Min[0], at.Min[1], at.Min[2]
				if got := b.Trace(i, j)[k-b.Box().Min[2]]; got != sample(i, j, k) || b.Live(i, j) != present(i, j) {
					t.Fatalf("at %v: %v, present %v", at.Min, got, b.Live(i, j))
				}
			}
		})
	})
}

func TestInlinesShareNoBlock(t *testing.T) {
	v, next := Volume{Region: volume.Box{Min: [3]int{2, 3, 4}, Max: [3]int{7, 90, 300}}}, int64(0)
	for band := range v.Region.Tiles(volume.Shape{2, 90, 300}) {
		start, end := v.Extent(band)
		if start != next || end%store.Block != 0 || end-start < 4*band.Shape().Voxels() {
			t.Errorf("%v lies from %d to %d", band, start, end)
		}
		next = end
	}
	if next != v.Info().Bytes {
		t.Errorf("the bands end at %d of %d bytes", next, v.Info().Bytes)
	}
}
