package planner

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/seispipe/pipe/io/volume"
)

// A Model predicts the memory and time that one worker needs for a chunk.
//
// Memory is Alpha*V + Beta*f + Gamma bytes, where V counts the resident voxels,
// halo included, and f is the area of one plane of them.
type Model struct {
	Alpha float64 `json:"alpha"`
	Beta  float64 `json:"beta"`
	Gamma float64 `json:"gamma"`
	// Shared is held once, however many workers there are.
	Shared int64 `json:"shared_bytes,omitempty"`
	// Facts, which sweeps found, are held once too, but only during a pass that uses them.
	Facts int64   `json:"facts_bytes,omitempty"`
	R2    float64 `json:"r2"`
	RMSE  float64 `json:"rmse_bytes"`
	Class Class   `json:"class"`
	// Probes is the number of slices fitted, and Largest the greatest peak.
	Probes  int   `json:"probes"`
	Largest int64 `json:"largest_probe_bytes"`
	// Points are those slices. They are too many for a stored plan.
	Points []Point `json:"-"`

	Time TimeModel `json:"time"`
}

// A Class says how memory grows with size.
type Class string

// The classes of growth.
const (
	Linear  Class = "linear"
	Flat    Class = "flat"
	Unclear Class = "unclear"
)

const (
	mebibyte = 1 << 20
	// Growth below either of these is noise, whatever line it happens to fit.
	flatBytes, flatShare = 4 * mebibyte, 0.05
	linearR2             = 0.99
	// unclearMargin widens the predictions of a model that fits badly.
	unclearMargin = 1.5
)

// Extrapolate says how peaks, in bytes, grow with the sizes of their inputs. If
// that is linearly, it also returns the peak for an input of another size.
func Extrapolate(sizes, peaks []float64, size float64) (class Class, peak int64) {
	intercept, slope := stat.LinearRegression(sizes, peaks, nil, false)
	if class = classify(peaks, stat.RSquared(sizes, peaks, nil, intercept, slope)); class != Linear {
		return class, 0
	}
	return class, int64(intercept + slope*size)
}

func classify(peaks []float64, r2 float64) Class {
	growth := slices.Max(peaks) - slices.Min(peaks)
	switch {
	case growth < flatBytes || growth < flatShare*slices.Max(peaks):
		return Flat
	case r2 > linearR2:
		return Linear
	}
	return Unclear
}

// bytes returns the predicted memory for V voxels and a plane of area f.
func (m Model) bytes(voxels, area float64) int64 {
	predicted := max(m.Alpha*voxels+m.Beta*area+m.Gamma, 0)
	if m.Class == Unclear {
		predicted = unclearMargin*predicted + 2*m.RMSE
	}
	return int64(min(predicted, math.MaxInt64/4))
}

// A Point is one measured slice.
type Point struct {
	Shape  volume.Shape `json:"shape"`
	Voxels float64      `json:"voxels"` // V
	Area   float64      `json:"area"`   // f
	Work   float64      `json:"work"`   // voxels computed in Seconds
	Measurement
}

// terms says which terms of a model to fit, besides its constants.
type terms struct {
	voxels, area bool // V and f, for memory
	caches       bool // time that rises as a chunk outgrows the caches
}

// fit returns the least-squares model of the points.
func fit(points []Point, use terms) Model {
	var memory [][]float64
	var peaks []float64
	m := Model{Probes: len(points), Points: points, Time: fitTime(points, use.caches)}
	for _, p := range points {
		memory = append(memory, []float64{p.Voxels * indicator(use.voxels), p.Area * indicator(use.area), 1})
		peaks = append(peaks, float64(p.Peak))
		m.Largest, m.Facts = max(m.Largest, p.Peak), max(m.Facts, p.Facts)
		if p.Shared > mebibyte { // less is within the reserve, and mostly noise
			m.Shared = max(m.Shared, p.Shared)
		}
	}

	// Memory never falls as a chunk grows. Beta may be negative beside Alpha,
	// since a stage's later steps hold fewer planes than V counts.
	c := regress(memory, peaks, []bool{true, !use.voxels, false})
	m.Alpha, m.Beta, m.Gamma = c[0], c[1], c[2]
	var fitted []float64
	for n, row := range memory {
		fitted = append(fitted, c[0]*row[0]+c[1]*row[1]+c[2])
		m.RMSE = math.Hypot(m.RMSE, (fitted[n]-peaks[n])/math.Sqrt(float64(len(peaks))))
	}
	if slices.Max(peaks) > slices.Min(peaks) {
		m.R2 = stat.RSquaredFrom(fitted, peaks, nil)
	}
	m.Class = classify(peaks, m.R2)
	return m
}

func indicator(on bool) float64 {
	if on {
		return 1
	}
	return 0
}
