package engine

import "github.com/seispipe/pipe/io/volume"

// reflect fills the part of plane i of b that lies beyond the faces of a
// volume. Planes beyond the first and last inline are not stored at all: a
// window simply holds the plane that they mirror.
func reflect(b volume.Block, i int, shape volume.Shape) {
	extent, p := b.Box(), plane(b, i)
	inside := extent.Intersect(shape.Box())
	j0, k0 := extent.Min[1], extent.Min[2]
	if first, past := inside.Min[2]-k0, inside.Max[2]-k0; past-first < p.Cols {
		for j := inside.Min[1]; j < inside.Max[1]; j++ {
			reflectEnds(p.Row(j-j0), first, past)
		}
	}
	for _, side := range [2][2]int{{j0, inside.Min[1]}, {inside.Max[1], extent.Max[1]}} {
		for j := side[0]; j < side[1]; j++ {
			copy(p.Row(j-j0), p.Row(volume.Mirror(j, shape[1])-j0))
		}
	}
}

// reflectEnds fills a row from the part of it between first and past, mirrored as
// often as it takes.
func reflectEnds(row []float32, first, past int) {
	length := past - first
	for ; first > 0; first -= length {
		n := min(first, length)
		copyReversed(row[first-n:first], row[first:first+n])
	}
	for ; past < len(row); past += length {
		n := min(len(row)-past, length)
		copyReversed(row[past:past+n], row[past-n:past])
	}
}

func copyReversed(dst, src []float32) {
	src = src[:len(dst)]
	for to, from := 0, len(src)-1; to < len(dst) && from >= 0; to, from = to+1, from-1 {
		dst[to] = src[from]
	}
}
