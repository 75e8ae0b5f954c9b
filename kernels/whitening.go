package kernels

import (
	"math"
	"sync"

	"github.com/seispipe/pipe/kernels/internal/fft"
	"github.com/seispipe/pipe/kernels/internal/simd"
)

// A Whitening divides a spectrum by its own smoothed amplitude, and keeps its energy.
// Frequencies are in cycles a sample.
type Whitening struct {
	// Window is an even number of samples, or 0 for the whole trace. Windows overlap by
	// half, and have a sine taper on the way in and out.
	Window int
	// Shape gives the amplitude that is wanted.
	Shape func(frequency float64) float64
	// Smooth is the half-width of the triangle that smooths the power; at most 0.5.
	Smooth float64
	// Floor is the share of the greatest smoothed power that is added to all.
	Floor float64
}

type whitener struct {
	Whitening
	lead, hop int // the first window starts lead samples before the trace
	bins      int // of the transform, which takes twice as many samples
	reach     int // of the triangle, in bins

	once                   sync.Once
	transform              *fft.Halves
	taper, shape, triangle []float32
}

// NewWhitening returns the filter that whitens traces of n samples.
func NewWhitening(n int, settings Whitening) *Filter {
	w := &whitener{Whitening: settings, lead: settings.Window / 2, hop: settings.Window / 2}
	if w.Window == 0 {
		w.hop = n // and as much padding
	}
	w.bins = fft.RealLength(w.hop)
	w.reach = int(w.Smooth * float64(2*w.bins))
	return traceFilter((2*(w.lead+n+2*w.bins)+5*w.bins+2*w.reach+2*spareRows)*lanes, w.apply)
}

func (w *whitener) makeTables() {
	w.transform, w.taper = fft.NewHalves(w.bins), make([]float32, 2*w.bins)
	for k := range w.hop + w.lead {
		if w.taper[k] = 1; w.Window > 0 {
			w.taper[k] = float32(math.Sin(math.Pi * (float64(k) + 0.5) / float64(w.Window)))
		}
	}
	for _, bin := range w.transform.Bins {
		w.shape = append(w.shape, float32(w.Shape((float64(bin)+0.5)/float64(2*w.bins))))
	}
	w.triangle = make([]float32, (2*w.reach+4)*lanes)
	for m := -w.reach; m <= w.reach; m++ {
		fillLanes(laneRow(w.triangle, w.reach+m), float32(1-math.Abs(float64(m))/float64(2*w.bins)/w.Smooth))
	}
}

func (w *whitener) apply(dst, src Plane, scratch []float32) {
	w.once.Do(w.makeTables)
	space, n := rowSpace(scratch), src.Cols
	padded, sum := space.zeros(w.lead+n+2*w.bins), space.take(w.lead+n+2*w.bins)
	data, power := space.take(2*w.bins), space.take(w.bins)
	ordered, smoothed := space.zeros(w.bins+2*w.reach+spareRows), space.take(w.bins+spareRows)
	in, out := padded[w.lead*lanes:][:n*lanes], sum[w.lead*lanes:]
	inLanes(dst, src, side{in, lanes}, side{out, lanes}, func() {
		gains, inverses := unitGains(in)
		simd.ScaleLanes(in, in, gains[:], n)
		clear(sum)
		for start := 0; start < w.lead+n; start += w.hop {
			simd.TaperHalves(data, padded[start*lanes:], w.taper, w.bins)
			w.transform.Forward(data)
			simd.PowerLanes(power, data, w.bins)
			w.smooth(power, ordered, smoothed)
			simd.WhitenLanes(gains[:], data, power, w.shape, float32(w.Floor))
			simd.Affine(gains[:], gains[:], 0, 1/float64(w.bins), 0)
			w.transform.Inverse(data)
			simd.AddHalves(sum[start*lanes:], data, w.taper, gains[:], w.bins)
		}
		simd.ScaleLanes(out, out, inverses[:], n)
	})
}

// smooth puts power, which is in the transform's order, under the triangle. A spectrum is
// its own mirror image at 0 and at the Nyquist frequency.
func (w *whitener) smooth(power, ordered, smoothed []float32) {
	for e, bin := range w.transform.Bins {
		copyLanes(laneRow(ordered, w.reach+bin), laneRow(power, e))
	}
	for m := range w.reach {
		copyLanes(laneRow(ordered, w.reach-1-m), laneRow(ordered, w.reach+m))
		copyLanes(laneRow(ordered, w.reach+w.bins+m), laneRow(ordered, w.reach+w.bins-1-m))
	}
	correlateRows(smoothed, w.triangle, ordered, 2*w.reach+1, w.bins)
	for e, bin := range w.transform.Bins {
		copyLanes(laneRow(power, e), laneRow(smoothed, bin))
	}
}

// copyLanes goes through a variable, so that the compiler need not call memmove in case the two overlap.
func copyLanes(dst, src *[lanes]float32) {
	row := *src
	*dst = row
}
