package stages

import "github.com/seispipe/pipe/io/volume"

// CheckParams runs [Operator.Check] on a spec that has passed [Registry.Check].
// A fault that may depend on the sample axis is left for [Registry.Build].
func (r Registry) CheckParams(spec Spec) error {
	op, a, err := r.bind(spec, volume.Geometry{})
	if err != nil {
		return err
	}
	if err := op.check(spec, a); !a.readUnconverted {
		return err
	}
	return nil
}

// Load finds the faults in what a checked spec needs from outside its workflow,
// and loads its files for [Registry.Build]. A file is read only if admit, which
// is given its size, returns nil.
func (r Registry) Load(spec Spec, admit func(path string, bytes int64) error) error {
	op, a, err := r.bind(spec, volume.Geometry{})
	if err != nil {
		return err
	}
	a.admit = admit
	return op.load(a)
}

func (op Operator) check(spec Spec, a *Args) error {
	for _, p := range op.Params {
		if given, _ := listOf(spec.Args[p.Name]); p.Span && len(given) == 2 && a.backwards(p, given) {
			return a.Errorf(p.Name, "the range runs backwards: write [%s, %s]", literal(given[1]), literal(given[0]))
		}
	}
	if op.Check == nil {
		return nil
	}
	return op.Check(a)
}

// backwards reports whether the first of a pair is known to be past the second.
func (a *Args) backwards(p Param, given []any) bool {
	if !a.unconverted[p.Name] {
		ends := a.Floats(p.Name)
		return len(ends) == 2 && ends[0] > ends[1]
	}
	first, _ := quantityOf(given[0])
	last, _ := quantityOf(given[1])
	end, alike := last.In(first.Unit)
	return first.Unit != "" && last.Unit != "" && alike && first.Value > end
}

func (op Operator) load(a *Args) (err error) {
	if op.Load != nil {
		a.loaded, err = op.Load(a)
	}
	return err
}
