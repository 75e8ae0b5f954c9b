package main

import "github.com/seispipe/pipe/kernels/internal/gen/vec"

// fault chooses among the planes of a fault scan.
func fault(f *vec.File) {
	f.Kernel("BestPlane", "finds the greatest means[t+1][i], whose plane has strikes[t] and leans[t][i]. The rows\n"+
		"on either side refine its strike. Where none is above 0, it gives 0, 0 and 90.", bestPlane)
}

func bestPlane(k *vec.Kernel) {
	scores, angles, dips := k.Floats("scores"), k.Floats("angles"), k.Floats("dips")
	means, leans, strikes := k.Rows("means"), k.Rows("leans"), k.Floats("strikes")
	strikeStep, leanStep, zero := k.Scalar("strikeStep", vec.F32), k.Scalar("leanStep", vec.F32), k.Const(vec.F32, 0)
	k.Unroll(2, 1)
	found := k.Loop(strikes.Len(), []vec.Value{zero, zero, zero, zero, zero}, func(t vec.Int, best []vec.Value) []vec.Value {
		mean := means.Row(t.Add(1)).At(0)
		wins := mean.Greater(best[0])
		for n, v := range []vec.Value{mean, means.Row(t).At(0), means.Row(t.Add(2)).At(0), strikes.Scalar(t), leans.Row(t).At(0)} {
			best[n] = wins.Select(v, best[n])
		}
		return best
	})
	best, before, after, strike, lean := found[0], found[1], found[2], found[3], found[4]
	curve := best.Sub(before).Add(best.Sub(after))
	strike = curve.Greater(0).Select(after.Sub(before).Div(curve).MulAdd(strikeStep.Mul(0.5), strike), strike)
	strike = lean.Less(0).Select(strike.Add(180), strike)
	scores.Set(0, best)
	angles.Set(0, strike.GreaterEq(360).Select(strike.Sub(360), strike))
	dips.Set(0, quadrantAngle(lean.Mul(leanStep).Abs(), k.Const(vec.F32, 1), 180))
}
