package zgy

import (
	"cmp"
	"context"
	"io"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
)

// writeLevels makes each level of detail from the one before, as the file has it. The
// finest is counted into the histogram on the way.
func (e *encoder) writeLevels(ctx context.Context, dst volume.Store, file io.ReaderAt, bins *histogram, buf []byte) error {
	fine, coarse := arrow.Float32Traits.CastFromBytes(buf[slabBytes:3*slabBytes]), arrow.Float32Traits.CastFromBytes(buf[:slabBytes])
	for n, l := range e.levels[:max(len(e.levels)-1, 1)] {
		// Each such box becomes one slab of a coarser brick.
		for box := range l.shape.Box().Tiles(volume.Shape{2 * slabInlines, 2 * edge, 2 * edge}) {
			clear(coarse)
			for part := range box.Tiles(volume.Shape{2 * slabInlines, edge, edge}) {
				_, err := file.ReadAt(buf[slabBytes:3*slabBytes], e.offset(l, part.Min[0], part.Min[1], part.Min[2]))
				if err := cmp.Or(context.Cause(ctx), err); err != nil {
					return err
				}
				if n == 0 {
					bins.count(fine, part.Shape())
				}
				halve(coarse[(part.Min[1]-box.Min[1])/2*edge+(part.Min[2]-box.Min[2])/2:], fine, part.Shape())
			}
			if len(e.levels) == 1 {
				continue
			}
			if _, err := dst.WriteAt(buf[:slabBytes], e.offset(e.levels[n+1], box.Min[0]/2, box.Min[1]/2, box.Min[2]/2)); err != nil {
				return err
			}
		}
	}
	return nil
}

// row returns one trace's samples in a slab.
func row(slab []float32, i, j, samples int) []float32 { return slab[(i*edge+j)*edge:][:samples] }

// halve sets each sample of one slab to the mean of up to eight in another, which holds a shape.
func halve(dst, src []float32, shape volume.Shape) {
	for i := 0; i < shape[0]; i += 2 {
		for j := 0; j < shape[1]; j += 2 {
			// A lone line or sample counts twice, which gives the same mean.
			nextI, nextJ := min(i+1, shape[0]-1), min(j+1, shape[1]-1)
			a, b := row(src, i, j, shape[2]), row(src, i, nextJ, shape[2])
			c, d := row(src, nextI, j, shape[2]), row(src, nextI, nextJ, shape[2])
			sum := func(k int) float64 { return (float64(a[k]) + float64(b[k])) + (float64(c[k]) + float64(d[k])) }
			means := row(dst, i/2, j/2, (shape[2]+1)/2)
			for k := range means {
				means[k] = float32((sum(2*k) + sum(min(2*k+1, shape[2]-1))) / 8)
			}
		}
	}
}

func (h *histogram) count(slab []float32, shape volume.Shape) {
	last := len(h.Bins) - 1
	low := float64(h.Centres[0])
	scale := float64(last) / (float64(h.Centres[1]) - low)
	for i := range shape[0] {
		for j := range shape[1] {
			for _, v := range row(slab, i, j, shape[2]) {
				h.Bins[min(max(int(float64((float64(v)-low)*scale)+0.5), 0), last)]++
			}
		}
	}
}
