package stages

import (
	"cmp"
	"errors"
	"go/token"
	"slices"
	"unicode"

	"github.com/seispipe/pipe/io/volume"
)

// Takes is a set of the kinds of result that an input may be.
type Takes uint

// The members of such a set.
const (
	Volumes Takes = 1 << iota
	Maps
	// Gathers is for an operator that works on whole gathers. One that takes only
	// Volumes is given their traces instead, unless it needs neighbouring ones.
	Gathers
)

// A Fit says how a result that a parameter names must lie against the stage's input.
type Fit int

// With none of these it must have the same lines and samples, and a warning says if
// it lies elsewhere on the ground. A map always may have more lines, and is cut to fit.
const (
	// OneGrid refuses what would be warned of, and a map in another unit than the
	// sample axis.
	OneGrid Fit = iota + 1
	// AnyGrid leaves it to the operator, which must [Stage.Adapt] the input unless
	// its stage is derived.
	AnyGrid
)

// A named input is one after the first, with what its parameter declares.
type named struct {
	name, param string
	takes       Takes
	fit         Fit
}

// namesResult reports whether v is the name of a result that stands in place of a
// number of parameter p.
func (p Param) namesResult(v any) bool {
	word, isText := v.(string)
	_, numeric := quantityOf(v)
	return p.Takes != 0 && !p.Kind.IsText() && isText && !numeric && word != "" && token.IsIdentifier("_"+word) && !unicode.IsDigit(rune(word[0]))
}

// namedInputs returns the results that a stage reads besides its own input.
func (op Operator) namedInputs(a *Args) (inputs []named, err error) {
	if op.Uses != nil {
		names, err := op.Uses(a)
		for _, name := range names {
			inputs = append(inputs, named{name: name, takes: op.Takes})
		}
		return inputs, err
	}
	for _, p := range op.Params {
		if p.Kind != Result && (p.Takes == 0 || p.Kind.IsText()) {
			continue
		}
		for _, name := range a.Texts(p.Name) {
			if !slices.Contains(p.Choices, name) && !p.namesFile(name) {
				inputs = append(inputs, named{name, p.Name, p.Takes, p.Fit})
			}
		}
	}
	return inputs, nil
}

func namesOf(inputs []named) (names []string) {
	for _, input := range inputs {
		names = append(names, input.name)
	}
	return names
}

// Field returns the input that a parameter names, and whether it names one and not
// a constant. Those of a list follow one another from there.
func (a *Args) Field(param string) (Field, bool) {
	n := slices.IndexFunc(a.inputs, func(input named) bool { return input.param == param })
	return Input + 1 + Field(n), n >= 0
}

// check returns an error, which follows the input's name, unless t holds a kind.
func (t Takes) check(kind volume.Kind) error {
	t = cmp.Or(t, Volumes)
	switch {
	case kind == volume.MapKind && t == Gathers:
		return errors.New("is a map, where gathers are needed")
	case kind == volume.MapKind && t&Maps == 0:
		return errors.New("is a map, where a volume is needed; a stage reads the result above it unless `from` names another, " +
			"and `expr` spreads a map down the traces of a volume")
	case kind == volume.GatherKind && t&Gathers == 0:
		return errors.New("is gathers, where " + t.noun() + " is needed; `stack` makes a volume from gathers")
	case kind == volume.VolumeKind && t&(Volumes|Maps) == 0:
		return errors.New("is a volume, where gathers are needed; `read` prestack data, with `gathers: cmp` if it was taken for a stack")
	case kind == volume.VolumeKind && t&Volumes == 0:
		return errors.New("is a volume, where a map is needed; `extract` makes a map from a volume")
	}
	return nil
}

// noun says what t holds, for the manual.
func (t Takes) noun() string {
	var nouns []string
	for n, noun := range []string{"a volume", "a map", "gathers"} {
		if cmp.Or(t, Volumes)&(1<<n) != 0 {
			nouns = append(nouns, noun)
		}
	}
	return either(nouns)
}
