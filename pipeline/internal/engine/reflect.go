package engine

import "github.com/seispipe/pipe/io/volume"

// reflect fills the part of plane i of b that lies beyond the faces of a
// volume. Planes beyond the first and last inline are not stored at all: a
// window simply holds the plane that they mirror.
func reflect(b volume.Block, i int, shape volume.Shape) {
	extent, p := b.Box(), plane(b, i)
	inside := extent.Intersect(shape.Box())
	j0, k0 := extent.Min[1], extent.Min[2]
	// Columns go one at a time, so that each is mirrored once.
	for _, side := range [2][2]int{{k0, inside.Min[2]}, {inside.Max[2], extent.Max[2]}} {
		for k := side[0]; k < side[1]; k++ {
			to, from := k-k0, volume.Mirror(k, shape[2])-k0
			for row := (inside.Min[1] - j0) * p.Stride; row < (inside.Max[1]-j0)*p.Stride; row += p.Stride {
				p.Data[row+to] = p.Data[row+from]
			}
		}
	}
	for _, side := range [2][2]int{{j0, inside.Min[1]}, {inside.Max[1], extent.Max[1]}} {
		for j := side[0]; j < side[1]; j++ {
			copy(p.Row(j-j0), p.Row(volume.Mirror(j, shape[1])-j0))
		}
	}
}
