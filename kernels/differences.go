package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// differences adds up weighted differences between rows, as [rowSum] adds up rows.
// It subtracts before it weights, so equal traces give exactly zero.
type differences struct {
	after, before [batchRows][]float32
	weights       [batchRows]float32
	dst           []float32
	count         int     // of the differences that wait in the batch
	weight        float32 // of all so far
}

func (d *differences) begin(dst []float32) { d.dst, d.count, d.weight = dst, 0, 0 }

// add adds one of at most batchRows differences.
func (d *differences) add(after, before []float32, weight float32) {
	d.after[d.count], d.before[d.count], d.weights[d.count] = after, before, weight
	d.count++
	d.weight += weight
}

// addPair adds the step from row j of plane i to the next trace along a lateral
// axis, from sample k, if both are present.
func (d *differences) addPair(planes []Plane, present Presence, i, j, k, axis int, weight float32) {
	if i1, j1 := i+1-axis, j+axis; present[i][j] && present[i1][j1] {
		d.add(planes[i1].segment(j1, k, len(d.dst)), planes[i].segment(j, k, len(d.dst)), weight)
	}
}

// endScaled fills dst with the sum, its weights scaled to a total; or with zeros if it has none.
func (d *differences) endScaled(total float32) {
	if d.count == 0 {
		clear(d.dst)
		return
	}
	for n := range d.count {
		d.weights[n] *= total / d.weight
	}
	simd.CombineDifferences(d.dst, d.after[:], d.before[:], d.weights[:d.count])
}

// sumDifferences sets dst to the sum, over the planes, of the weighted steps from
// trace j to the next along a lateral axis. It returns the weight of those that are present.
func sumDifferences(dst, spare []float32, planes []Plane, present Presence, j, k, axis int, weights []float32) float32 {
	var d differences
	d.begin(dst)
	for i, weight := range weights {
		d.addPair(planes, present, i, j, k, axis, weight)
		if d.count == 0 || d.count < batchRows && i < len(weights)-1 {
			continue
		}
		simd.CombineDifferences(d.dst, d.after[:], d.before[:], d.weights[:d.count])
		if &d.dst[0] != &dst[0] {
			simd.CombineRows(dst, [][]float32{dst, spare}, []float32{1, 1})
		}
		d.dst, d.count = spare[:len(dst)], 0
	}
	return d.weight
}
