package kernels

import (
	"math/rand/v2"
	"testing"
)

// BenchmarkGather times each routine on 40 traces of 500 samples.
func BenchmarkGather(b *testing.B) {
	const fold, samples = 40, 500
	traces, offsets := sampledGather(fold, samples, 0, func(_, _ float64) float64 { return rand.NormFloat64() })
	out, _ := sampledGather(fold, samples, 0, func(_, _ float64) float64 { return 0 })
	speeds, scratch := make([]float32, samples), make([]float32, 1<<20)
	AddRamp(speeds, 1800, 2.4)
	scan := &VelocityScan{Samples: samples, Interval: 0.004, Window: 11, Stretch: 0.5}
	for n := range 50 {
		scan.Velocities = append(scan.Velocities, float64(1400+40*n))
	}
	for n := range offsets {
		offsets[n] = float32(100 + 50*n)
	}
	moveout, fit := Moveout{Samples: samples, Interval: 0.004, Stretch: 0.5}, NewAngleFit(samples, 0, 0.004, 0, 30)
	for name, run := range map[string]func(){
		"moveout": func() {
			moveout.SetVelocity(speeds, scratch)
			for n, x := range offsets {
				moveout.Apply(out.Row(n), traces.Row(n), x, scratch)
			}
		},
		"angles": func() {
			fit.Sum(traces, offsets, speeds, scratch)
			fit.Intercept(out.Row(0), scratch)
		},
		"trim": func() { Trimmer{Samples: samples, To: samples, Limit: 3}.Apply(out, traces, scratch) },
		"pick": func() { scan.Pick(out.Row(0), traces, offsets, scratch) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
