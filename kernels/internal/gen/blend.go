package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// blend joins the results of overlapping patches.
func blend(f *vec.File) {
	f.Kernel("Blend", "adds x * taper * weight to dst.", func(k *vec.Kernel) {
		dst, x, taper, weight := k.Floats("dst"), k.Floats("x"), k.Floats("taper"), k.Scalar("weight", vec.F32)
		k.Unroll(2, 2)
		dst.Set(0, x.At(0).MulAdd(taper.At(0).Mul(weight), dst.At(0)))
	})
}
