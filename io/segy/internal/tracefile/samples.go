package tracefile

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/io/internal/numbers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// checkSamples tests what the headers say of the samples against some of them.
func (f *File) checkSamples(opts volume.ReadOptions) error {
	count := min(f.Samples, 512)
	raw, err := f.readEach(f.Spread(32), f.HeaderBytes+(f.Samples-count)/2*f.Type.Size, count*f.Type.Size)
	if err != nil {
		return err
	}
	if f.Stored = f.Type; opts.ByteOrder == "" && swapped(raw, f.Type) {
		f.Stored.BigEndian = !f.Type.BigEndian
		f.Warn("the headers are %s, but the samples make sense only in the other byte order, and are read so; "+
			"set byte_order to read both alike", header.OrderName(!f.Type.BigEndian))
	}
	if f.Code == header.IBMCode {
		f.checkIBM(raw)
	}
	return nil
}

// swapped reports whether samples are nonsense as t and sound in the other byte
// order. Swapping makes floats extreme, and turns integers into white noise.
func swapped(raw []byte, t numbers.Type) bool {
	stated, other := make([]float32, len(raw)/t.Size), make([]float32, len(raw)/t.Size)
	t.Decode(stated, raw)
	t.BigEndian = !t.BigEndian
	t.Decode(other, raw)
	if t.Integer() {
		const fewest, nearlyWhite = 256, 1.2 // white noise scores 1.3 to 1.4
		return len(stated) >= fewest && roughness(stated) > nearlyWhite && roughness(other) < nearlyWhite*2/3
	}
	var nonzero, extremeOther, denormal int
	var extremes []uint32
	for n, v := range stated {
		if other[n] == 0 && (v == 0 || extreme(v)) { // a zero of either sign
			continue
		}
		if nonzero++; other[n] == 0 || extreme(other[n]) {
			extremeOther++
		} else if v == 0 || extreme(v) { // IBM floats underflow to zero
			extremes = append(extremes, math.Float32bits(other[n]))
		}
		if math.Abs(float64(v)) < 0x1p-126 {
			denormal++
		}
	}
	if 5*len(extremes) <= nonzero || 10*extremeOther > len(extremes) {
		return false
	}
	// A few extreme values that recur are null markers, unless they are all there is.
	const markers = 8
	slices.Sort(extremes)
	return denormal == nonzero && t.Kind == numbers.Float || len(slices.Compact(extremes)) > markers
}

// extreme reports whether v is too large or too small to be an amplitude.
func extreme(v float32) bool {
	size := math.Abs(float64(v))
	return size != 0 && !(size > 1e-20 && size < 1e20)
}

// roughness returns the mean step between samples over their mean deviation.
// Mutes are left out.
func roughness(samples []float32) float64 {
	var mean, steps, deviations float64
	for _, v := range samples {
		mean += float64(v) / float64(len(samples))
	}
	for n := 1; n < len(samples); n++ {
		if v, before := float64(samples[n]), float64(samples[n-1]); v != 0 && before != 0 {
			steps, deviations = steps+math.Abs(v-before), deviations+math.Abs(v-mean)
		}
	}
	return steps / deviations
}

// checkIBM warns of IEEE samples that are labelled IBM. Writers of IBM floats
// normalise them, whereas one IEEE number in 16 looks unnormalised.
func (f *File) checkIBM(raw []byte) {
	var nonzero, unnormalised int
	for at := 0; at < len(raw); at += 4 {
		word := f.Stored.Bits(raw[at:])
		// A zero fraction under the exponents that IBM zeros are given is a zero.
		if word&0x3fffffff == 0 {
			continue
		}
		nonzero++
		if word&0xf00000 == 0 {
			unnormalised++
		}
	}
	if unnormalised >= 3 && 100*unnormalised > nonzero {
		f.Warn("%d of %d IBM samples examined are unnormalised (their fractions begin with a zero hex digit), "+
			"as IEEE floats labelled IBM would be; if the amplitudes look wrong, set sample_format to 5", unnormalised, nonzero)
	}
}
