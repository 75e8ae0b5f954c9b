package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// fewTraces is the most in a window whose list stays off the heap.
const fewTraces = 11 * 11

// NewSemblance returns the energy of a window's mean trace over the mean energy
// of its traces.
func NewSemblance(size [3]int, steer Steering) *Filter {
	work := 2 * neighbourStride(size)
	if steer.MaxSlope == 0 {
		return windowFilter(size, fixed(work), func(dst Plane, window []Plane, present Presence, work []float32) {
			levelSemblance(dst, window, present, work[:2*neighbourStride(size)])
		})
	}
	return neighbourFilter(size, steer, work, func(dst []float32, u Plane, work []float32) {
		traces := make([][]float32, 0, fewTraces)
		for n := range u.Rows {
			traces = append(traces, u.Row(n))
		}
		semblance(dst, traces, work[:2*u.Stride])
	})
}

// levelSemblance reads each neighbour where it lies, since none is shifted.
func levelSemblance(dst Plane, window []Plane, present Presence, work []float32) {
	height, beyond := window[0].Rows-dst.Rows+1, window[0].Cols-dst.Cols
	traces := make([][]float32, 0, fewTraces)
	for k, cols := range strips(dst.Cols, neighbourBlock) {
		for j := range dst.Rows {
			if !present.Has(len(window)/2, j+height/2) {
				continue
			}
			traces = traces[:0]
			for i := range window {
				for row := j; row < j+height; row++ {
					if present.Has(i, row) {
						traces = append(traces, window[i].segment(row, k, cols+beyond))
					}
				}
			}
			semblance(dst.segment(j, k, cols), traces, work)
		}
	}
}

// semblance has a gate that is as long as the traces allow. work holds two of them.
func semblance(dst []float32, traces [][]float32, work []float32) {
	samples := len(traces[0])
	coherent, total, gate, run := work[:samples], work[len(work)/2:][:samples], samples-len(dst)+1, 1
	simd.Energies(coherent, total, traces, len(traces))
	if gate%3 == 0 && gate > 3 {
		run = 3
		simd.SumThree(coherent[:samples-2], coherent)
		simd.SumThree(total[:samples-2], total)
	}
	simd.Semblance(dst, coherent, total, run, gate/run, float32(len(traces)))
}
