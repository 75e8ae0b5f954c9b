package synthetic

import (
	"math"
	"math/rand/v2"
	"unsafe"
)

// Positions along a trace are fixed-point numbers. Stepping them is exact, so a
// sample does not depend on where its box starts.
const (
	fractionBits = 32
	one          = 1 << fractionBits
)

const earthBytes = int64(unsafe.Sizeof(earth{}))

// An earth is one column of strata, which every trace reads through its own
// bending and faulting.
type earth struct {
	strata strata
	noise  noise
	seed   uint64
	// Relief is in samples. Growth is the relief that is added over growthDepth
	// samples. Facies blends the two versions of the strata.
	relief, growth, facies surface
	growthDepth            float64
	faults                 [2]faultSet
}

func newEarth(seed uint64, noiseRMS float64, samples int) *earth {
	random := rand.New(rand.NewPCG(seed, 0))
	strike := 2 * math.Pi * random.Float64()
	e := &earth{
		seed:        random.Uint64(),
		relief:      newSurface(random, 0.12, 370, 170, 75),
		growth:      newSurface(random, 0.3, 290, 190, 110),
		facies:      newSurface(random, 0.025, 210, 90),
		growthDepth: float64(max(samples, 400)),
		faults:      [2]faultSet{newFaultSet(random, strike, 70, 0.2, 16), newFaultSet(random, strike+2, 150, 0.12, 9)},
	}
	e.strata.fill(random)
	e.noise.fill(random, noiseRMS)
	return e
}

// trace fills dst with the samples of trace (i, j) from index k on.
func (e *earth) trace(dst []float32, i, j, k int) {
	x, y := float64(i), float64(j)
	top := int64(e.relief.at(x, y) * one)
	step := int64((1 + e.growth.at(x, y)/e.growthDepth) * one)
	sin, cos := math.Sincos(e.facies.at(x, y))
	blend := [2]float32{float32(cos), float32(sin)}
	across := [2]int64{e.faults[0].across(x, y), e.faults[1].across(x, y)}
	offsets := hash(e.seed + uint64(i)<<32 + uint64(j))
	for len(dst) > 0 {
		position, n := top+int64(k)*step, len(dst)
		for set, faults := range e.faults {
			throw, samples := faults.block(across[set], k)
			position, n = position+throw, min(n, samples)
		}
		e.fill(dst[:n], position, step, blend, uint32(offsets)+uint32(k), uint32(offsets>>32)+uint32(k))
		dst, k = dst[n:], k+n
	}
}

// fill computes a run of samples that no fault cuts. The noise is the sum of
// two stretches of its table, from a and b, so that traces hardly ever repeat.
func (e *earth) fill(dst []float32, position, step int64, blend [2]float32, a, b uint32) {
	for n := range dst {
		layer := &e.strata[uint64(position)>>(fractionBits-phaseBits)%uint64(len(e.strata))]
		dst[n] = blend[0]*layer[0] + blend[1]*layer[1] + (e.noise[a%noiseSamples] + e.noise[b%noiseSamples])
		position, a, b = position+step, a+1, b+1
	}
}

// A surface is a smooth function of position: a sum of plane waves.
type surface []wave

type wave struct{ kx, ky, phase, height float64 }

// newSurface returns waves of the given lengths in traces, each with the given
// steepest slope, that run in well-spread directions.
func newSurface(random *rand.Rand, slope float64, lengths ...float64) surface {
	var s surface
	direction := 2 * math.Pi * random.Float64()
	for _, length := range lengths {
		direction += 0.8 + 0.6*random.Float64()
		k := 2 * math.Pi / length
		sin, cos := math.Sincos(direction)
		s = append(s, wave{kx: k * cos, ky: k * sin, phase: 2 * math.Pi * random.Float64(), height: slope / k})
	}
	return s
}

func (s surface) at(x, y float64) (height float64) {
	for _, w := range s {
		height += w.height * math.Sin(w.kx*x+w.ky*y+w.phase)
	}
	return height
}

// A faultSet is a family of dipping, gently curved faults. Its coordinate
// across them rises by one from each block to the next.
type faultSet struct {
	seed       uint64
	kx, ky     float64 // blocks a trace
	bend       surface // in blocks
	hade       int64   // blocks a sample, in fixed point
	throwRange uint64  // samples, in fixed point
}

// newFaultSet returns faults that lie spacing traces apart, move sideways by
// hade traces a sample, and shift the strata by up to throw samples.
func newFaultSet(random *rand.Rand, direction, spacing, hade, throw float64) faultSet {
	sin, cos := math.Sincos(direction)
	return faultSet{
		seed:       random.Uint64(),
		kx:         cos / spacing,
		ky:         sin / spacing,
		bend:       newSurface(random, 0.35/spacing, 3.3*spacing),
		hade:       int64(hade / spacing * one),
		throwRange: uint64(throw * one),
	}
}

// across returns the coordinate of the top of a trace, in fixed point.
func (f faultSet) across(x, y float64) int64 {
	return int64((f.kx*x + f.ky*y + f.bend.at(x, y)) * one)
}

// block returns the shift of the block that holds sample k of a trace, and the
// number of samples from there to the next fault.
func (f faultSet) block(across int64, k int) (throw int64, samples int) {
	across += int64(k) * f.hade
	block := across >> fractionBits
	// Alternate blocks are raised and dropped, so no fault has a throw near zero.
	throw = int64(hash(f.seed+uint64(block))%(f.throwRange/3)) + (block&1)*int64(f.throwRange/3*2)
	return throw, int((one - across&(one-1) + f.hade - 1) / f.hade)
}

// hash returns the first number that a generator with this seed draws.
func hash(seed uint64) uint64 {
	var generator rand.PCG
	generator.Seed(seed, seed)
	return generator.Uint64()
}
