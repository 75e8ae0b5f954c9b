package simd

// Overreach is how many samples past the last start the routines here may load.
const Overreach = 2*Lanes + 8

// bulges has, for each sample after the middle of eight, what it weighs beyond its share
// of a straight line, over ¼ - u². That is a cubic in u, the position from the middle.
// The samples before the middle mirror them.
type bulges [4][4]float32

func (b *bulges) weights(part float32) (w [8]float32) {
	u := part - 0.5
	square := u * u
	for t := range b {
		even, odd := b[t][0]+b[t][2]*square, u*(b[t][1]+b[t][3]*square)
		w[3-t], w[4+t] = (0.25-square)*(even-odd), (0.25-square)*(even+odd)
	}
	w[3], w[4] = w[3]+(1-part), w[4]+part
	return w
}

// DelayWeights returns the weights of eight samples that give the value part of the way
// from the fourth to the fifth.
func DelayWeights(part float32) [8]float32 {
	b := fittedBulges()
	return b.weights(part)
}

// ReadLive sets dst[i] to a trace at at[i], by [DelayWeights]. The trace has so many
// samples from x[3] on, and then [Overreach] more. It gives 0 between two zeros, and more
// than slack outside the trace. It is quickest where positions rise by at most 1.
func ReadLive(dst, x, at []float32, samples int, slack float32) {
	const width = 8
	last := float32(samples - 1)
	if samples < 1 || len(x) < max(samples, int(last))+Overreach || len(at) < len(dst) {
		panic("simd: ReadLive would leave its slices")
	}
	switch {
	case !vectors || active == Go:
		readLiveGo(dst, x, at, last, slack)
	case len(dst) >= width:
		readLiveAVX2(dst, x, at, last, slack)
	default:
		var values, positions [width]float32
		copy(positions[:], at)
		readLiveAVX2(values[:], x, positions[:], last, slack)
		copy(dst, values[:])
	}
}

func readLiveGo(dst, x, at []float32, last, slack float32) {
	b := fittedBulges()
	for i, position := range at[:len(dst)] {
		if dst[i] = 0; !(-slack <= position && position-last <= slack) {
			continue
		}
		position = min(max(position, 0), last)
		k := int(position)
		if taps := x[k:][:8]; taps[3] != 0 || taps[4] != 0 {
			var sum float32
			for t, weight := range b.weights(position - float32(k)) {
				sum += weight * taps[t]
			}
			dst[i] = sum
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
