package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// depth has what relates time and depth by a velocity. Its own axis is u, and the other w.
func depth(f *vec.File) {
	const perSpeed = 1.0 / 2000 // the depth of a two-way millisecond, at a velocity of 1

	f.Kernel("VelocityPoints", "sets u[i] to first + step*(from+i), and v[i] to velocity[i] or at least 1.", func(k *vec.Kernel) {
		u, v, velocity := k.Slice("u", vec.F64), k.Slice("v", vec.F64), k.Floats("velocity").At(0)
		first, step := k.Scalar("first", vec.F64), k.Scalar("step", vec.F64)
		u.Set(0, k.Index().Add(k.Broadcast(k.Int("from"))).To(vec.F64).MulAdd(step, first))
		v.Set(0, velocity.Greater(1).Select(velocity, 1).To(vec.F64))
	})
	f.Kernel("AnyBends", "reports whether any |end[i] - start[i]| is at least share * start[i].", func(k *vec.Kernel) {
		start, end := k.Slice("start", vec.F64).At(0), k.Slice("end", vec.F64).At(0)
		k.StopIf(start.NegMulAdd(k.Scalar("share", vec.F64), end.Sub(start).Abs()).To(vec.F32).GreaterEq(0))
	})
	f.Kernel("AnyLonger", "reports whether any end[i] - start[i] is above length.", func(k *vec.Kernel) {
		end, start := k.Slice("end", vec.F64).At(0), k.Slice("start", vec.F64).At(0)
		k.StopIf(end.Sub(start).Sub(k.Scalar("length", vec.F64)).To(vec.F32).Greater(0))
	})

	// slope gives dw/du from the velocity, and from u times the velocity's own slope.
	law := func(name string, slope func(k *vec.Kernel, v, gu vec.Value) vec.Value) {
		f.Kernel(name, "is a kernels.Law.", func(k *vec.Kernel) {
			rise, start, end := k.Slice("rise", vec.F64), k.Slice("start", vec.F64), k.Slice("end", vec.F64)
			u, v := k.Slice("u", vec.F64), k.Slice("v", vec.F64)
			u0, u1, v0, v1 := u.At(0), u.At(1), v.At(0), v.At(1)
			g := v1.Sub(v0).Div(u1.Sub(u0))
			s0, s1 := slope(k, v0, g.Mul(u0)), slope(k, v1, g.Mul(u1))
			middle := slope(k, v0.Add(v1).Mul(0.5), g.Mul(u0.Add(u1).Mul(0.5)))
			start.Set(0, s0)
			end.Set(0, s1)
			rise.Set(0, middle.Mul(4).Add(s0).Add(s1).Mul(u1.Sub(u0).Mul(1.0/6)))
		})
	}
	law("IntervalInTime", func(_ *vec.Kernel, v, _ vec.Value) vec.Value { return v.Mul(perSpeed) })
	law("IntervalInDepth", func(k *vec.Kernel, v, _ vec.Value) vec.Value { return k.Const(vec.F64, 1/perSpeed).Div(v) })
	law("AverageInTime", func(_ *vec.Kernel, v, gu vec.Value) vec.Value { return v.Add(gu).Mul(perSpeed) })
	law("AverageInDepth", func(_ *vec.Kernel, v, gu vec.Value) vec.Value { return v.Sub(gu).Div(v.Mul(v).Mul(perSpeed)) })
	law("RMSInTime", func(_ *vec.Kernel, v, gu vec.Value) vec.Value {
		return v.Add(gu).Add(gu).Mul(v).Max(0).Sqrt().Mul(perSpeed)
	})

	hermite := func(name, doc string, inverse bool) {
		f.Kernel(name, doc, func(k *vec.Kernel) {
			k.Unroll(2, 2)
			c1, c2, c3 := k.Slice("c1", vec.F64), k.Slice("c2", vec.F64), k.Slice("c3", vec.F64)
			rise, s0, s1 := k.Slice("rise", vec.F64).At(0), k.Slice("start", vec.F64).At(0), k.Slice("end", vec.F64).At(0)
			u, one := k.Slice("u", vec.F64), k.Const(vec.F64, 1)
			run := u.At(1).Sub(u.At(0))
			per := one.Div(run)
			if inverse { // one division gives three reciprocals
				both := s0.Mul(s1)
				all := one.Div(both.Mul(rise))
				perBoth := all.Mul(rise)
				per, rise, s0, s1 = all.Mul(both), run, s1.Mul(perBoth), s0.Mul(perBoth)
			}
			chord := rise.Mul(per)
			excess := s0.Add(s1).Sub(chord).Sub(chord)
			c1.Set(0, s0)
			c2.Set(0, chord.Sub(s0).Sub(excess).Mul(per))
			c3.Set(0, excess.Mul(per).Mul(per))
		})
	}
	hermite("Hermite", "finds the cubic that rises so much from u[i] to u[i+1], with these slopes at its ends.", false)
	hermite("InverseHermite", "is [Hermite] for u as a function of what rises.", true)

	f.Kernel("Cubic", "sets dst[i] to c0 + c1*x + c2*x² + c3*x³, where x is first + step*i.", func(k *vec.Kernel) {
		dst, first, step := k.Slice("dst", vec.F64), k.Scalar("first", vec.F64), k.Scalar("step", vec.F64)
		c0, c1, c2, c3 := k.Scalar("c0", vec.F64), k.Scalar("c1", vec.F64), k.Scalar("c2", vec.F64), k.Scalar("c3", vec.F64)
		x := k.Index().To(vec.F64).MulAdd(step, first)
		dst.Set(0, x.MulAdd(x.MulAdd(x.MulAdd(c3, c2), c1), c0))
	})
	f.Kernel("FirstPoints", "sets dst[i] to the least whole number above (x[i]-first)*per, kept from least to most.", func(k *vec.Kernel) {
		dst, x := k.Slice("dst", vec.I32), k.Slice("x", vec.F64).At(0)
		point := x.Sub(k.Scalar("first", vec.F64)).MulAdd(k.Scalar("per", vec.F64), 1)
		dst.Set(0, point.Max(k.Scalar("least", vec.F64)).Min(k.Scalar("most", vec.F64)).To(vec.I32))
	})
	f.Kernel("CubicsAt", "sets dst[i] to bias plus gain times the cubic that starts at (x[i], y[i]),\n"+
		"where x is first + step*points[i].", func(k *vec.Kernel) {
		of := func(name string) vec.Slice { return k.Slice(name, vec.F64) }
		dst, points, x, y, c1, c2, c3 := of("dst"), k.Slice("points", vec.I32), of("x"), of("y"), of("c1"), of("c2"), of("c3")
		first, step := k.Scalar("first", vec.F64), k.Scalar("step", vec.F64)
		d := points.At(0).To(vec.F64).MulAdd(step, first).Sub(x.At(0))
		value := c3.At(0).MulAdd(d, c2.At(0)).MulAdd(d, c1.At(0)).MulAdd(d, y.At(0))
		dst.Set(0, value.MulAdd(k.Scalar("gain", vec.F64), k.Scalar("bias", vec.F64)))
	})
}
