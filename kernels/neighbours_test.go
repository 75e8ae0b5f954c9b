package kernels

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func neighbourCases() []struct {
	name   string
	filter windowCase
} {
	on := func(measure func([3]int, Steering) *Filter, size [3]int, maxSlope int) windowCase {
		return func(rows, cols int) func(Plane) {
			f, window := measure(size, Steering{MaxSlope: maxSlope, Samples: cols}), size
			window[2] = 2*f.Halo()[2] + 1
			// Whole eighths shift alike whether or not a multiply-add rounds twice.
			slopes := windowPlanes([3]int{2 * size[0], size[1], window[2]}, rows, cols, func(r *rand.Rand) float64 { return float64(r.IntN(33)-16) / 8 })
			return bound(f, rows, cols, windowPlanes(window, rows, cols, (*rand.Rand).NormFloat64), slopes[:size[0]], slopes[size[0]:])
		}
	}
	return []struct {
		name   string
		filter windowCase
	}{
		{"mean3", on(NewNeighbourMean, [3]int{3, 3, 1}, 2)},
		{"mean7", on(NewNeighbourMean, [3]int{7, 7, 1}, 2)},
		{"median3", on(NewNeighbourMedian, [3]int{3, 3, 1}, 2)},
		{"median7", on(NewNeighbourMedian, [3]int{7, 7, 1}, 2)},
		{"semblance3x3x9", on(NewSemblance, [3]int{3, 3, 9}, 0)},
		{"semblance3x3x9steered", on(NewSemblance, [3]int{3, 3, 9}, 2)},
		{"semblance5x5x15", on(NewSemblance, [3]int{5, 5, 15}, 0)},
		{"eigen3x3x9", on(NewEigenCoherence, [3]int{3, 3, 9}, 0)},
		{"eigen5x5x9", on(NewEigenCoherence, [3]int{5, 5, 9}, 0)},
		{"eigen5x5x25steered", on(NewEigenCoherence, [3]int{5, 5, 25}, 2)},
	}
}

func TestNeighboursAgreeAcrossFamilies(t *testing.T) {
	for _, c := range neighbourCases() {
		t.Run(c.name, func(t *testing.T) { checkFamilies(t, c.filter) })
	}
}

// withSpectrum returns traces whose Gram matrix has the given eigenvalues, and
// eigenvectors that lie further from the axes as mixing grows.
func withSpectrum(random *rand.Rand, spectrum []float64, mixing float64) Plane {
	n := len(spectrum)
	basis := mat.NewDense(n, n, nil)
	basis.Apply(func(r, c int, _ float64) float64 { return mixing*random.NormFloat64() + float64(1-min(1, r^c)) }, basis)
	var qr mat.QR
	qr.Factorize(basis)
	qr.QTo(basis)
	traces := blankTraces(n, n)
	for r := range n {
		for c, value := range spectrum {
			traces.Row(r)[c] = float32(basis.At(r, c) * math.Sqrt(value))
		}
	}
	return traces
}

func TestEigenCoherenceWithCloseEigenvalues(t *testing.T) {
	onEachFamily(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 4))
		for trial := range 600 {
			// Some eigenvalues crowd just below 1, and the rest fade towards 0.
			spectrum := make([]float64, []int{3, 9, 9, 25, 9, 9, 25, 3, 9, 49}[trial%10])
			gap, crowd, total := math.Pow(10, -8*random.Float64()), 1+random.IntN(len(spectrum)), 0.0
			for n := range spectrum {
				spectrum[n] = 1 / (1 + gap*float64(n))
				if n >= crowd {
					spectrum[n] = math.Pow(10, -30*random.Float64())
				}
				total += spectrum[n]
			}
			random.Shuffle(len(spectrum), func(a, b int) { spectrum[a], spectrum[b] = spectrum[b], spectrum[a] })
			traces := withSpectrum(random, spectrum, math.Pow(100, float64(1-random.IntN(12))))
			coherence, dst := NewEigenCoherence([3]int{1, traces.Rows, traces.Cols}, Steering{}), blankTraces(1, 1)
			applyFilter(coherence, dst, []Plane{traces})
			if got := float64(dst.Row(0)[0]); !(math.Abs(got*total-1) <= 3e-6) {
				t.Fatalf("got %g, want %g, for eigenvalues %g", got, 1/total, spectrum)
			}
		}
	})
}

// The quick method must be right where it is used, and know where it is not: these have a second
// eigenvalue of every size, and a first eigenvector that may lie far from its guess.
func TestEigenCoherenceWithOneLeadingEigenvalue(t *testing.T) {
	onEachFamily(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 6))
		for trial := range 2000 {
			spectrum, total := make([]float64, 9), 1.0
			spectrum[0] = 1
			for n := range 1 + trial%8 {
				spectrum[1+n] = math.Pow(random.Float64(), float64(2+n))
				total += spectrum[1+n]
			}
			square := withSpectrum(random, spectrum, math.Pow(100, float64(1-random.IntN(4))))
			// Zeros make the gate the longer side, so that the matrix is that of the traces.
			traces, size := blankTraces(9, 9+trial%3/2*2), math.Pow(10, float64(random.IntN(20)-9))
			for r := range 9 {
				clear(traces.Row(r))
				for c, v := range square.Row(r) {
					traces.Row(r)[c] = v * float32(size)
				}
			}
			dst := blankTraces(1, 1)
			applyFilter(NewEigenCoherence([3]int{1, 9, traces.Cols}, Steering{}), dst, []Plane{traces})
			if got := float64(dst.Row(0)[0]); !(math.Abs(got*total-1) <= 3e-6) {
				t.Fatalf("got %g, want %g, for eigenvalues %g", got, 1/total, spectrum)
			}
		}
	})
}

func BenchmarkNeighbours(b *testing.B) {
	for _, c := range neighbourCases() {
		benchmarkWindow(b, c.name, c.filter)
	}
}
