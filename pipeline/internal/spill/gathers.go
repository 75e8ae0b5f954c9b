package spill

import (
	"cmp"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
)

// Each gather has the room of the largest, but only its own traces are written or read.
// The rest stays a hole in the file.

// Divisible reports whether each position starts on a block, so that nodes can share
// the one inline on which shots lie.
func (v Volume) Divisible() bool {
	return v.Geometry.Kind == volume.GatherKind && v.Region.Shape()[0] == 1
}

func (v Volume) writeGathers(dst volume.Store, src volume.Block, buf []byte) error {
	empty := buf[:arrow.Float32SizeBytes]
	clear(empty)
	for box := range src.Box().Tiles(volume.Shape{1, 1, v.Region.Shape()[2]}) {
		i, j, data := box.Min[0], box.Min[1], empty
		if src.Live(i, j) {
			data = arrow.Float32Traits.CastToBytes(v.Geometry.Gather(src.Trace(i, j)).Words())
		}
		if _, err := dst.WriteAt(data, v.offset(i, j, 0)); err != nil {
			return err
		}
	}
	return nil
}

// readGathers also reads part of a gather, whose first word then holds no fold.
func (v Volume) readGathers(file io.ReaderAt, dst volume.Block) error {
	for box := range dst.Box().Tiles(volume.Shape{1, 1, v.Region.Shape()[2]}) {
		i, j := box.Min[0], box.Min[1]
		words := dst.Trace(i, j)
		_, err := file.ReadAt(arrow.Float32Traits.CastToBytes(words[:1]), v.offset(i, j, 0))
		gather := v.Geometry.Gather(words)
		switch dst.SetLive(i, j, gather.Fold() > 0); {
		case err != nil || gather.Fold() == 0:
		case gather.Fold() > v.Geometry.Gathers.Fold:
			err = fmt.Errorf("a gather claims %d traces", gather.Fold())
		case len(words) < v.Region.Shape()[2]:
			_, err = file.ReadAt(arrow.Float32Traits.CastToBytes(words), v.offset(i, j, dst.Box().Min[2]))
		default:
			_, err = file.ReadAt(arrow.Float32Traits.CastToBytes(gather.Words()), v.offset(i, j, 0))
		}
		if err != nil {
			return fmt.Errorf("reading an intermediate: %w", err)
		}
	}
	return nil
}

// Taken returns about how much disk the whole intermediate takes.
func (v Volume) Taken() int64 {
	if v.Geometry.Kind != volume.GatherKind {
		return v.Info().Bytes
	}
	const page = 4 << 10 // that each gather may leave partly used
	shape := v.Region.Shape()
	return min(int64(cmp.Or(v.Geometry.Gathers.Fill, 1)*float64(int64(arrow.Float32SizeBytes)*shape.Voxels()))+page*shape.Traces(), v.Info().Bytes)
}
