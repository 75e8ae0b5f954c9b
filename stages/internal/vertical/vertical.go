// Package vertical holds the operators that read traces between their samples:
// along horizons, against another survey, or in the other domain.
package vertical

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

const (
	family     = "Horizons and the vertical axis"
	wholeTrace = "whole trace"
)

// Operators returns the operators of this family.
func Operators() []stages.Operator {
	return []stages.Operator{extract(), flatten(), stratal(), shift(), align(), nrms(), toDepth(), toTime()}
}

// sincLobes is the half-width of the sinc down a trace.
const sincLobes = 8

func methodParam() stages.Param {
	return stages.Param{
		Name: "method", Doc: "how to read between samples; nearest is for classes and angles",
		Kind: stages.Text, Default: "sinc", Choices: []string{"sinc", "linear", "nearest"},
	}
}

func interpolator(a *stages.Args) *kernels.Interpolator {
	return kernels.NewInterpolator(map[string]int{"sinc": sincLobes, "linear": 1, "nearest": 0}[a.Text("method")], 1)
}

// levelParam declares a time or depth, which may be a map's.
func levelParam(name, doc string, required bool) stages.Param {
	return stages.Param{Name: name, Doc: doc, Kind: stages.Position, Takes: stages.Maps, Fit: stages.OneGrid, Required: required}
}

// A level gives a time or depth for row j of a step that reads each input in order.
type level func(c *stages.Call, j int) float64

// levelOf returns the map or constant that a parameter gives, or else the fallback.
func levelOf(a *stages.Args, name string, fallback level) level {
	if field, mapped := a.Field(name); mapped {
		return func(c *stages.Call, j int) float64 { return float64(c.In[field][0].Row(j)[0]) }
	} else if a.Has(name) {
		return constant(a.Float(name))
	}
	return fallback
}

func constant(v float64) level { return func(*stages.Call, int) float64 { return v } }

// index returns the position on an axis of a time or depth, in samples.
func index(axis volume.Samples, v float64) float64 { return (v - axis.First) / axis.Interval }

// traceStep returns the step that calls f for each present row, to make so many samples.
func traceStep(samples, scratch int, f func(c *stages.Call, j int, out, in []float32)) stages.Step {
	return stages.Step{Trace: true, Samples: samples, Scratch: func(_, _ int) int { return scratch }, Run: func(c *stages.Call) error {
		for j, live := range c.Live {
			if live {
				f(c, j, c.Out[0].Row(j), c.In[0][0].Row(j))
			} else {
				clear(c.Out[0].Row(j))
			}
		}
		return nil
	}}
}

// checkOrder refuses two constants of which the base is the higher.
func checkOrder(a *stages.Args) error {
	_, topMapped := a.Field("top")
	_, baseMapped := a.Field("base")
	if !topMapped && !baseMapped && a.Has("top") && a.Has("base") && a.Float("base") < a.Float("top") {
		return a.Errorf("base", "%g lies above the top, %g; swap them", a.Float("base"), a.Float("top"))
	}
	return nil
}
