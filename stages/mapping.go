package stages

import "github.com/seispipe/pipe/io/volume"

// A Mapping says what a result takes from one of its inputs. Each edge of a graph
// has one, and so does each input of a step. An operator never makes one: they
// follow from its steps, its selection or its program.
type Mapping interface {
	// Needs returns the box of the input that a box of the result depends on. It
	// may reach past the faces of the input.
	Needs(box volume.Box) volume.Box
	// Mask clears live[n] if the input lacks what trace (i, j+n) of the result
	// needs in order to be present.
	Mask(input Presence, i, j int, live []bool)
	// Under selects the traces of the input that lie under those of the result,
	// which carry their headers. Its sample axis means nothing where a stage
	// changes the length of a trace, and its Count may be zero.
	Under() volume.Selection

	// Only this package has mappings, so the interface is free to grow.
	sealed()
}

// A Presence says which traces of a volume are present, as a [volume.Block] does.
type Presence interface {
	Live(i, j int) bool
}

// halo maps each sample to a window around the same place.
type halo [3]int

func (h halo) Needs(box volume.Box) volume.Box { return box.Grow(h) }

func (h halo) Mask(input Presence, i, j int, live []bool) {
	selection(h.Under()).Mask(input, i, j, live)
}

func (halo) Under() volume.Selection { return volume.Selection{Step: [3]int{1, 1, 1}} }

func (halo) sealed() {}

// wholeTrace maps each sample to all those of the traces in its halo.
type wholeTrace struct {
	halo
	samples int // in a trace of the input
}

func (w wholeTrace) Needs(box volume.Box) volume.Box {
	box.Min[2], box.Max[2] = 0, w.samples
	return w.halo.Needs(box)
}

// wholeVolume maps each sample to all of the input.
type wholeVolume struct {
	halo
	input volume.Shape
}

func (w wholeVolume) Needs(volume.Box) volume.Box { return w.halo.Needs(w.input.Box()) }

// selection maps each sample to the one that it was picked from.
type selection volume.Selection

func (s selection) Needs(box volume.Box) volume.Box { return s.Under().Source(box) }

func (s selection) Mask(input Presence, i, j int, live []bool) {
	for n := range live {
		live[n] = live[n] && input.Live(s.Under().Trace(i, j+n))
	}
}

func (s selection) Under() volume.Selection { return volume.Selection(s) }

func (selection) sealed() {}

// mapping returns that of the footprint on an input of some shape.
func (f Footprint) mapping(input volume.Shape) Mapping {
	switch {
	case f.Volume:
		return wholeVolume{f.Halo, input}
	case f.Trace:
		return wholeTrace{f.Halo, input[2]}
	}
	return halo(f.Halo)
}

// Mapping returns what the step takes from an input of some shape.
func (s Step) Mapping(input volume.Shape) Mapping {
	return Footprint{Halo: s.reach(), Trace: s.Trace}.mapping(input)
}

// Mapping returns what the stage takes from one of the inputs that it reads,
// counted from 0.
func (s *Stage) Mapping(input int) Mapping {
	switch {
	case s.Select != nil && isGathers(s.Geometry):
		return gatherSelection{selection(*s.Select), s.Inputs[input].Shape()[2]}
	case s.Select != nil:
		return selection(*s.Select)
	case s.Derive != nil:
		return derived{s.Derive, input}
	}
	return s.footprint(func(f Field) bool { return f == Field(input) }).mapping(s.Inputs[input].Shape())
}

// Needs returns the box of the inputs that a box of the result depends on, where
// they have one grid.
func (s *Stage) Needs(box volume.Box) (needed volume.Box) {
	for input := range s.Read() {
		needed = needed.Union(s.Mapping(input).Needs(box))
	}
	return needed.Intersect(s.Inputs[0].Shape().Box())
}

// Read returns the inputs whose samples the stage reads.
func (s *Stage) Read() (inputs []Field) {
	switch {
	case s.Open != nil:
		return nil
	case s.Derive != nil:
		return s.Derive.Reads
	}
	for n := range s.Inputs {
		inputs = append(inputs, Field(n))
	}
	return inputs
}
