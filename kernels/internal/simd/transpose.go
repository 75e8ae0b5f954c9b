package simd

// Lanes is the number of traces that transforms and recursions take side by
// side, on every family.
const Lanes = 16

// Transpose sets dst[c*dstStride+r] to src[r*srcStride+c], for each r below rows
// and c below cols. The strides are positive, and the two must not overlap.
func Transpose(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	_, _ = dst[(cols-1)*dstStride+rows-1], src[(rows-1)*srcStride+cols-1]
	tiles, height := transposeGo, 4
	switch {
	case vectors && active == AVX512 && rows >= 16:
		tiles, height = transposeAVX512, 16
	case vectors && active >= AVX2 && rows >= 8:
		tiles, height = transposeAVX2, 8
	}
	if rows&(height-1) == 0 && cols&3 == 0 {
		tiles(dst, dstStride, src, srcStride, rows, cols)
		return
	}
	if rows < 4 || cols < 4 {
		for r := range rows {
			for c := range cols {
				dst[c*dstStride+r] = src[r*srcStride+c]
			}
		}
		return
	}
	for _, r := range cover(rows, height) {
		for _, c := range cover(cols, 4) {
			if r.count > 0 && c.count > 0 {
				tiles(dst[c.first*dstStride+r.first:], dstStride, src[r.first*srcStride+c.first:], srcStride, r.count, c.count)
			}
		}
	}
}

type extent struct{ first, count int }

// cover returns the whole tiles in n, and one that overlaps them if any is left.
func cover(n, tile int) [2]extent {
	whole := extent{0, n &^ (tile - 1)}
	if whole.count == n {
		return [2]extent{whole}
	}
	return [2]extent{whole, {n - tile, tile}}
}

func transposeGo(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	for r := 0; r < rows; r += 4 {
		row := func(n int) []float32 { return src[(r+n)*srcStride:][:cols] }
		a, b, c, d := row(0), row(1), row(2), row(3)
		for k := range a {
			column := (*[4]float32)(dst[k*dstStride+r:])
			column[0], column[1], column[2], column[3] = a[k], b[k], c[k], d[k]
		}
	}
}
