package stages

import (
	"github.com/seispipe/pipe/io/volume"
)

// A Derive makes a stage a source that draws on other results, for a grid whose
// planes cross many of theirs. Those that are computed go to scratch first, and the
// stage then fuses with later ones as a read does. Its traces have new headers,
// unless its source has some.
type Derive struct {
	// Reads lists the inputs whose samples it draws on. The rest lend only their geometry.
	Reads []Field
	// Needs returns a box of Reads[n] that holds all that is read for a box of the
	// result. It may reach past the faces.
	Needs func(n int, box volume.Box) volume.Box
	// Open returns the result, given a source for each of Reads. It must read none
	// of their samples yet, nor close them, and its Layout must cover theirs.
	Open func(inputs []volume.Source) (volume.Source, error)
}

// derived maps a box to wherever a derived stage draws it from.
type derived struct {
	derive *Derive
	input  int
}

func (d derived) Needs(box volume.Box) volume.Box { return d.derive.Needs(d.input, box) }

// Its source says which traces are present, and none lies under another.
func (derived) Mask(Presence, int, int, []bool) {}
func (derived) Under() volume.Selection         { return volume.Selection{} }
func (derived) sealed()                         {}

// Adapt has an input pass through a derived stage on its way, which reads only that
// input. The steps of s then see it with the given geometry.
func (s *Stage) Adapt(input Field, g volume.Geometry, d *Derive) {
	s.adapt(input, &Stage{Geometry: g, Derive: d})
}

func (s *Stage) adapt(input Field, adapter *Stage) {
	if s.Adapters == nil {
		s.Adapters = map[Field]*Stage{}
	}
	adapter.Inputs = []volume.Geometry{s.Inputs[input]}
	s.Adapters[input], s.Inputs[input] = adapter, adapter.Geometry
}
