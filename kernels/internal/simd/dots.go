package simd

// DotsAtOnce is the number of results that [Dots] makes together.
const DotsAtOnce = 8

// Dots sets dst[i] to the sum of taps[i] samples of x, from starts[i], each times a
// weight. The weights lie blend[i] of the way from those at table[rows[i]] to the
// taps[i] that follow them. len(dst) and each of taps are multiples of 8. Both vector
// families run the AVX2 code.
func Dots(dst, x, table []float32, starts, rows, taps []int32, blend []float32) {
	n := len(dst)
	if n == 0 {
		return
	}
	if _ = blend[n-1]; n%DotsAtOnce != 0 || DotsStray(starts[:n], rows, taps, len(x), len(table)) {
		panic("simd: Dots would leave its slices")
	}
	if vectors && active >= AVX2 {
		dotsAVX2(dst, x, table, starts, rows, taps, blend)
		return
	}
	for i := range dst {
		samples := x[starts[i]:][:taps[i]]
		row, next := table[rows[i]:][:len(samples)], table[rows[i]+taps[i]:][:len(samples)]
		var low, high float32
		for t, v := range samples {
			low, high = low+v*row[t], high+v*next[t]
		}
		dst[i] = low + blend[i]*(high-low)
	}
}
