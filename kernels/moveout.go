package kernels

import (
	"unsafe"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A Moveout corrects the traces of a gather for normal moveout, or undoes that. It reads
// between samples with 8 taps that are fitted to a pure delay up to 0.6 of the Nyquist
// frequency, and gives zero outside a trace and between two zero samples.
type Moveout struct {
	Samples int
	// First is the time of the first sample, and Interval that between two, in seconds.
	First, Interval float64
	// Stretch is the limit of Δt0/Δt - 1. All above the first sample within it is muted.
	Stretch float64
	Inverse bool
}

// Scratch returns the float32s of working space that its methods need.
func (m Moveout) Scratch() int {
	return 4*wholeLines(m.Samples) + wholeLines(tableMargin+simd.Overreach)
}

// SetVelocity keeps in scratch the RMS velocity of each sample, for calls of Apply.
func (m Moveout) SetVelocity(velocity, scratch []float32) {
	simd.Slowness(scratch[:m.Samples], velocity, float32(1/m.Interval))
}

// Apply sets dst to a trace of some offset, moved out.
func (m Moveout) Apply(dst, trace []float32, offset float32, scratch []float32) {
	slowness, at, back := take(&scratch, m.Samples), take(&scratch, m.Samples), take(&scratch, m.Samples)
	simd.Arrival(at, slowness, offset*offset, float32(m.First/m.Interval))
	first := m.firstUnstretched(at)
	if m.Inverse {
		first, at = invertArrivals(back, at, first), back
	}
	clear(dst[:first])
	readLive(dst[first:], trace, at[first:], scratch)
}

// firstUnstretched returns the first sample within the limit. The first of all, which
// has none above it, goes with the second.
func (m Moveout) firstUnstretched(at []float32) int {
	least := float32(1/(1+m.Stretch)) - 1e-6
	const stride = 32
	k := 1
	for k+stride <= len(at) && !simd.AnyRise(stride, at[k-1:], least) {
		k += stride
	}
	for ; k < len(at); k++ {
		if at[k]-at[k-1] >= least {
			if k == 1 {
				return 0
			}
			return k
		}
	}
	return len(at)
}

// invertArrivals sets dst[k] to the position whose arrival is k, among those from first
// on, made non-decreasing. It returns the first k that has one.
func invertArrivals(dst, at []float32, first int) int {
	if first == len(at) {
		return first
	}
	early, k := at[first], 0
	for k < len(dst) && float32(k) < early-Snap {
		k++
	}
	start := k
	for n := first + 1; n < len(at); n++ {
		late := max(at[n], early)
		for ; k < len(dst) && float32(k) <= late && late > early; k++ {
			dst[k] = float32(n) - (late-float32(k))/(late-early)
		}
		early = late
	}
	for ; k < len(dst); k++ {
		dst[k] = float32(len(dst) - 1)
		if float32(k) > early+Snap {
			dst[k]++
		}
	}
	return start
}

// readLive sets dst[k] to the trace at at[k].
func readLive(dst, trace, at, scratch []float32) {
	padded := take(&scratch, tableMargin+len(trace)+simd.Overreach)
	pad(padded, trace, tableMargin)
	simd.ReadLive(dst, padded[tableMargin-3:], at, len(trace), Snap)
}

// pad copies a trace into dst after a margin, and zeroes the rest.
func pad(dst, trace []float32, margin int) {
	clear(dst[:margin])
	clear(dst[margin+copy(dst[margin:], trace):])
}

// take cuts n float32s from scratch, which then starts on a cache line again.
func take(scratch *[]float32, n int) []float32 {
	part := (*scratch)[:n]
	*scratch = (*scratch)[wholeLines(n):]
	return part
}

func int32s(scratch []float32) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(scratch))), len(scratch))
}

// AddRamp adds first + k·step to dst[k].
func AddRamp(dst []float32, first, step float32) { simd.AddRamp(dst, first, step) }
