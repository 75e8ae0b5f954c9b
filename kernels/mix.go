package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// Mix sets dst to the sum of the first traces of a plane, each times its weight.
func Mix(dst []float32, traces Plane, weights []float32) {
	simd.Correlate(dst, traces.Data, traces.Stride, weights)
}

// AddMix adds that sum to dst, a trace at a time.
func AddMix(dst []float32, traces Plane, weights []float32) {
	simd.AddCorrelation(dst, traces.Data, traces.Stride, weights)
}
