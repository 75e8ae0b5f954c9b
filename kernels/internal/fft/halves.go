package fft

// Halves transforms 2n real samples as n elements: the first half of them is the real
// part, and the second the imaginary. That is their remainder modulo xⁿ - i, whose
// values are the spectrum midway between the bins of a DFT of length 2n, or its conjugate.
type Halves struct {
	// Bins says of each element of a transform that its frequency is (Bins[e] + ½)/2n.
	Bins   []int
	levels []level
}

// NewHalves returns the transform of n elements. n is [Smooth], and at least 2.
func NewHalves(n int) *Halves {
	const rightAngle = 0.25
	zeros, splits := make([]complex128, n), factorise(n)
	h := &Halves{levels: newProduct(zeros, rightAngle, splits).levels}
	s := splitter{modulus: rightAngle, splits: splits, twiddle: func(int, complex128) {}, value: func(root int, _ complex128) {
		h.Bins = append(h.Bins, min(2*root, 2*n-1-2*root))
	}}
	s.transform(zeros)
	return h
}

// Forward replaces samples by their spectrum.
func (h *Halves) Forward(data []float32) {
	for _, l := range h.levels {
		l.run(l.forward, data, l.twiddles, len(h.Bins)/l.radix/l.span)
	}
}

// Inverse undoes Forward, but for a factor of n.
func (h *Halves) Inverse(data []float32) {
	for depth := len(h.levels) - 1; depth >= 0; depth-- {
		l := &h.levels[depth]
		l.run(l.inverse, data, l.twiddles, len(h.Bins)/l.radix/l.span)
	}
}
