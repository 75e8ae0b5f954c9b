package spill

import (
	"cmp"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
)

// gathers is the [Intermediate] of gathers. Each has the room of the largest, but only
// its own traces are written or read. The rest stays a hole in the file.
type gathers struct {
	Volume
	geometry volume.Geometry
}

// Divisible holds for the one inline on which shots lie. Each position then starts on a block.
func (g gathers) Divisible() bool { return g.Region.Shape()[0] == 1 }

func (g gathers) offset(i, j, k int) int64 {
	if g.Divisible() {
		return g.offsetBy(wholeBlocks(int64(g.pitch())), i, j, k)
	}
	return g.Volume.offset(i, j, k)
}

func (g gathers) Info() volume.SinkInfo {
	return volume.SinkInfo{Layout: Layout(), Bytes: g.offset(g.Region.Max[0], g.Region.Min[1], g.Region.Min[2])}
}

func (g gathers) Extent(box volume.Box) (start, end int64) {
	if i, k := g.Region.Min[0], g.Region.Min[2]; g.Divisible() {
		return g.offset(i, box.Min[1], k), g.offset(i, box.Max[1], k)
	}
	return g.Volume.Extent(box)
}

func (g gathers) Write(dst volume.Store, src volume.Block, buf []byte) (int64, error) {
	empty := buf[:arrow.Float32SizeBytes]
	clear(empty)
	for box := range src.Box().Tiles(volume.Shape{1, 1, g.Region.Shape()[2]}) {
		i, j, data := box.Min[0], box.Min[1], empty
		if src.Live(i, j) {
			data = arrow.Float32Traits.CastToBytes(g.geometry.Gather(src.Trace(i, j)).Words())
		}
		if _, err := dst.WriteAt(data, g.offset(i, j, 0)); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// Read also reads part of a gather, whose first word then holds no fold.
func (g gathers) Read(file io.ReaderAt, dst volume.Block, _ []byte) error {
	if err := g.holds(dst.Box()); err != nil {
		return err
	}
	for box := range dst.Box().Tiles(volume.Shape{1, 1, g.Region.Shape()[2]}) {
		i, j := box.Min[0], box.Min[1]
		words := dst.Trace(i, j)
		_, err := file.ReadAt(arrow.Float32Traits.CastToBytes(words[:1]), g.offset(i, j, 0))
		gather := g.geometry.Gather(words)
		switch dst.SetLive(i, j, gather.Fold() > 0); {
		case err != nil || gather.Fold() == 0:
		case gather.Fold() > g.geometry.Gathers.Fold:
			err = fmt.Errorf("a gather claims %d traces", gather.Fold())
		case len(words) < g.Region.Shape()[2]:
			_, err = file.ReadAt(arrow.Float32Traits.CastToBytes(words), g.offset(i, j, dst.Box().Min[2]))
		default:
			_, err = file.ReadAt(arrow.Float32Traits.CastToBytes(gather.Words()), g.offset(i, j, 0))
		}
		if err != nil {
			return fmt.Errorf("reading an intermediate: %w", err)
		}
	}
	return nil
}

func (g gathers) Taken() int64 {
	const page = 4 << 10 // that each gather may leave partly used
	shape := g.Region.Shape()
	return min(int64(cmp.Or(g.geometry.Gathers.Fill, 1)*float64(int64(arrow.Float32SizeBytes)*shape.Voxels()))+page*shape.Traces(), g.Info().Bytes)
}
