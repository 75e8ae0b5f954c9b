package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// Affine sets dst to (src-origin)*gain + bias, computed in float64.
func Affine(dst, src Plane, origin, gain, bias float64) {
	for j := range dst.Rows {
		simd.Affine(dst.Row(j), src.Row(j), origin, gain, bias)
	}
}

// Clip sets dst to src limited to the range from low to high.
func Clip(dst, src Plane, low, high float32) {
	for j := range dst.Rows {
		simd.Clip(dst.Row(j), src.Row(j), low, high)
	}
}

// LookUp sets dst to table at the position (src-origin)*scale, which is computed
// in float64. It interpolates linearly, and gives no useful value off the table.
func LookUp(dst, src Plane, table []float32, origin, scale float64) {
	for j := range dst.Rows {
		simd.LookUp(dst.Row(j), src.Row(j), table, origin, scale)
	}
}

// Blend adds src, times a taper along it and one weight, to dst.
func Blend(dst, src, taper []float32, weight float32) { simd.Blend(dst, src, taper, weight) }
