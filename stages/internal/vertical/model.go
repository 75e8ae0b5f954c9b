package vertical

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
)

// slowest is a velocity below which a trace is probably in km/s, if most of it is.
const slowest = 100

// A model relates time and depth by a trace of velocities.
type model struct {
	kernels.Velocity
	axis volume.Samples
}

// newModel takes the velocity's kind, and the size of its axis's unit in the model's.
func newModel(kind string, axis volume.Samples, size float64) *model {
	laws := map[string]kernels.Law{"interval": kernels.IntervalInDepth, "average": kernels.AverageInDepth}
	if isTime(axis.Unit) {
		laws = map[string]kernels.Law{"interval": kernels.IntervalInTime, "average": kernels.AverageInTime, "rms": kernels.RMSInTime}
	}
	return &model{kernels.Velocity{Law: laws[kind], First: axis.First * size, Step: axis.Interval * size}, axis}
}

// A fault is what is wrong with a sample of the velocity, if anything.
type fault struct {
	sample int
	what   string
}

// convert fills a line with the other domain. It does so even if the velocity has a fault.
func (m *model) convert(l kernels.Line, velocity, scratch []float32) (f fault) {
	if k := m.Convert(l, velocity, scratch); k > 0 {
		f = fault{k, "it changes so fast that depth does not rise with time; smooth it, or check its `kind`"}
	}
	if least, _ := kernels.Extremes(velocity); least >= slowest {
		return f
	}
	slow := 0
	for k, v := range velocity {
		if v >= slowest {
			continue
		}
		if !(v > 0) {
			return fault{k, "it must be above 0; fill its gaps, or crop it"}
		}
		if slow++; 2*slow > len(velocity) {
			return fault{k, "that is probably km/s; if so, `scale` it by 1000"}
		}
	}
	return f
}
