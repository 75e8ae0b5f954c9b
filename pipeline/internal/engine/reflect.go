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
	for ; len(dst) >= 4 && len(src) >= 4; dst, src = dst[4:], src[:len(src)-4] {
		last := (*[4]float32)(src[len(src)-4:])
		dst[0], dst[1], dst[2], dst[3] = last[3], last[2], last[1], last[0]
	}
	for n := range dst {
		dst[n] = src[len(src)-1-n]
	}
}
