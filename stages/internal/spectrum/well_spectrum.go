package spectrum

import (
	"errors"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/seispipe/pipe/stages/internal/band"
)

// A powerLaw is the amplitude spectrum scale·f^slope, for f in cycles a sample. Its square
// is a density over positive and negative frequencies.
type powerLaw struct{ scale, slope float64 }

const (
	// cellsPerSample is how much finer than the seismic a log is sampled.
	cellsPerSample = 4
	mostCells      = 1 << 19
)

// fitWells fits one law to the spectra of wells, each of which counts by its length. The
// seismic's samples are dt seconds apart.
func fitWells(wells []well, b band.Band, dt float64) (powerLaw, error) {
	var logFrequency, logPower, weights []float64
	for _, w := range wells {
		if w.duration()/dt*cellsPerSample > mostCells {
			return powerLaw{}, errors.New("the data is sampled too finely for so long a log; `resample` it")
		}
		cells := w.cells(dt / cellsPerSample)
		power := powerDensity(cells)
		size := float64(2 * (len(power) - 1))
		for bin, p := range power {
			// Detrending takes away what has less than a cycle in the log.
			if f := float64(bin) / size * cellsPerSample; b.Gain(f) > 0 && float64(bin*len(cells)) >= size && p > 1e-20 {
				logFrequency, logPower = append(logFrequency, math.Log(f)), append(logPower, math.Log(p/cellsPerSample))
				weights = append(weights, float64(len(cells))/size)
			}
		}
	}
	if floats.Sum(weights) < 4 {
		return powerLaw{}, errors.New("the logs are too short or too even to have a spectrum across the band; widen it, add wells, or use `slope`")
	}
	_, exponent := stat.LinearRegression(logFrequency, logPower, weights, false)
	// The line's own height would be low: it fits the mean of a logarithm.
	for n, p := range logPower {
		logPower[n] = math.Exp(p - exponent*logFrequency[n])
	}
	return powerLaw{scale: math.Sqrt(stat.Mean(logPower, weights)), slope: exponent / 2}, nil
}

// cells returns the mean of the log in each interval of time. Picking samples instead would
// alias thin beds into the band.
func (w well) cells(interval float64) []float64 {
	cells, row := make([]float64, int(w.duration()/interval)), 0
	for n := range cells {
		from, to := float64(n)*interval, float64(n+1)*interval
		for ; row+1 < len(w.times); row++ {
			if start, end := max(w.times[row], from), min(w.times[row+1], to); end > start {
				along := ((start+end)/2 - w.times[row]) / (w.times[row+1] - w.times[row])
				cells[n] += (w.impedance[row] + along*(w.impedance[row+1]-w.impedance[row])) * (end - start) / interval
			}
			if w.times[row+1] >= to {
				break
			}
		}
	}
	return cells
}

// powerDensity detrends and tapers x, and returns its periodogram at a power of two.
func powerDensity(x []float64) (power []float64) {
	if len(x) < 2 {
		return nil
	}
	along := floats.Span(make([]float64, len(x)), -1, 1)
	mean, trend := stat.LinearRegression(along, x, nil, false)
	padded, energy := make([]float64, 1<<bits.Len(uint(len(x)))), 0.0
	for n, v := range x {
		weight := tukey(along[n]*float64(len(x)-1)/float64(len(x)), 0.2)
		padded[n], energy = (v-mean-trend*along[n])*weight, energy+weight*weight
	}
	for _, z := range fourier.NewFFT(len(padded)).Coefficients(nil, padded) {
		power = append(power, (real(z)*real(z)+imag(z)*imag(z))/energy)
	}
	return power
}
