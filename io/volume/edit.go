package volume

// A HeaderEdit sets some words of every trace header. All its assignments read
// the header as it was before any of them.
type HeaderEdit struct {
	Where       string // the stage that asked for it, for messages
	Assignments []Assignment
}

// An Assignment computes one word of a trace header from others. Words go by
// the names that package segy gives them.
type Assignment struct {
	Word       string
	Expression string // as the user wrote it, for messages
	Reads      []string
	// Compile returns a function of the raw values of Reads. Each goroutine needs its own.
	Compile func() func(words []float64) float64
}
