package simd

// Overreach is how many samples past the last start the routines here may load.
const Overreach = 2*Lanes + 8

// Taps sets dst[t*stride+i] to x[starts[i]+t], for t below 8. It is quickest where starts
// rise by at most 2. len(starts) is a multiple of [Lanes]. A start that is negative or
// leaves no room for [Overreach] counts as the last that does.
func Taps(dst []float32, stride int, x []float32, starts []int32) {
	last := int32(len(x) - Overreach)
	if len(starts) == 0 || len(starts)%Lanes != 0 || stride < 0 || last < 0 || len(dst) < 7*stride+len(starts) {
		panic("simd: Taps would leave its slices")
	}
	switch {
	case vectors && active == AVX512:
		tapsAVX512(dst, stride, x, starts, last)
	case vectors && active == AVX2:
		tapsAVX2(dst, stride, x, starts, last)
	default:
		for i, start := range starts {
			for t, v := range x[min(uint32(start), uint32(last)):][:8] {
				dst[t*stride+i] = v
			}
		}
	}
}

// AddMovedOut reads x linearly at each position from `from` on. It adds the value to sums,
// its square to squares, and 1 to counts unless it is 0. Positions are above -1, never
// fall, and rise by at most 1.5. len(at) is a multiple of [Lanes], and x ends in
// [Overreach] zeros.
func AddMovedOut(sums, squares, counts, x, at []float32, from float32) {
	last := len(x) - Overreach
	if n := len(at); n == 0 || n%Lanes != 0 || last < 0 || min(len(sums), len(squares), len(counts)) < n {
		panic("simd: AddMovedOut would leave its slices")
	}
	switch {
	case vectors && active == AVX512:
		addMovedOutAVX512(sums, squares, counts, x, at, from, 1, last)
	case vectors && active == AVX2:
		addMovedOutAVX2(sums, squares, counts, x, at, from, 1, last)
	default:
		for i, position := range at {
			if k := int(position); position >= from && k >= 0 && k < last {
				y := x[k] + (position-float32(k))*(x[k+1]-x[k])
				sums[i], squares[i], counts[i] = sums[i]+y, squares[i]+y*y, counts[i]+choose32(y != 0, 1, 0)
			}
		}
	}
}
