package kernels

import "github.com/seispipe/pipe/kernels/internal/simd"

// A LiveMean averages the samples of some traces that are not zero.
type LiveMean struct{ sums, counts []float32 }

// NewLiveMean starts a mean in dst. It takes as much scratch.
func NewLiveMean(dst, scratch []float32) LiveMean {
	m := LiveMean{dst, scratch[:len(dst)]}
	clear(m.sums)
	clear(m.counts)
	return m
}

// Add counts a trace.
func (m LiveMean) Add(trace []float32) { simd.AddLive(m.sums, m.counts, trace) }

// Finish leaves the mean in dst, and zero where no sample was live.
func (m LiveMean) Finish() { simd.OverOrZero(m.sums, m.sums, m.counts) }
