package simd

// AddDots adds to dst[i] weights[i] times the sum of eight samples of x, from starts[i],
// each times one of table, from rows[i]. len(dst) is a multiple of [DotsAtOnce]. Both
// vector families run the AVX2 code.
func AddDots(dst, x, table []float32, starts, rows []int32, weights []float32) {
	n := len(dst)
	if n == 0 {
		return
	}
	if _ = weights[n-1]; n%DotsAtOnce != 0 || AnyOutside(starts[:n], int32(len(x)-8), rows, int32(len(table)-8)) {
		panic("simd: AddDots would leave its slices")
	}
	if vectors && active >= AVX2 {
		addDotsAVX2(dst, x, table, starts, rows, weights)
		return
	}
	for i := range dst {
		a, b := (*[8]float32)(x[starts[i]:]), (*[8]float32)(table[rows[i]:])
		dst[i] += weights[i] * (a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] + (a[4]*b[4] + a[5]*b[5] + a[6]*b[6] + a[7]*b[7]))
	}
}
