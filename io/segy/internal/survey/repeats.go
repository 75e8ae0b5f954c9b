package survey

import (
	"errors"
	"fmt"
)

var errRepeats = errors.New("a cell repeats")

// patience is how many duplicates are passed over in search of a gather.
const patience = 4096

// repeats judges the traces that share a cell while an index is built.
type repeats struct {
	*reader
	guessed bool   // so any repeat ends the attempt
	keep    string // "first" or "last", if the user chose
	passed  int

	duplicate, gathers string // describe the first repeat of each kind
}

func (r *reader) newRepeats(guessed, trusted bool) *repeats {
	p := &repeats{reader: r, guessed: guessed}
	if trusted && r.opts.Duplicates != "error" {
		p.keep = r.opts.Duplicates
	}
	return p
}

// decide is an [index.Repeat].
func (p *repeats) decide(earlier, later int64) (keepLater bool, err error) {
	if p.guessed || p.passed == patience {
		return false, errRepeats
	}
	a, err := p.TraceHeader(earlier)
	if err != nil {
		return false, err
	}
	b, err := p.TraceHeader(later)
	if err != nil {
		return false, err
	}
	both := func() string {
		cell := p.found.cell(earlier, a)
		return fmt.Sprintf("traces %d and %d are both at inline %d, crossline %d (bytes %v)", earlier+1, later+1, cell[0], cell[1], p.found.Words)
	}
	if x, y := a.Int(p.evidence.offset), b.Int(p.evidence.offset); x != y && p.evidence.seismic(a) && p.evidence.seismic(b) {
		p.gathers = fmt.Sprintf("%s, with offsets %d and %d (bytes %v)", both(), x, y, p.evidence.offset)
		return false, errRepeats
	}
	if p.keep != "" {
		return p.keep == "last", nil
	}
	if p.passed++; p.passed == 1 {
		p.duplicate = both()
	}
	if !p.evidence.offsetsVary() {
		return false, errRepeats
	}
	return !p.evidence.seismic(a), nil
}
