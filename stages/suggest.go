package stages

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word that a mistyped one most likely stands for,
// or "" if none is close.
func Nearest(word string, known []string) string {
	nearest, least := "", float64((len(word)+2)/3+1)
	for _, candidate := range known {
		if d := distance(strings.ToLower(word), strings.ToLower(candidate)); d < least {
			nearest, least = candidate, d
		}
	}
	return nearest
}

// distance counts the edits between two words, going easy on swapped letters
// and on a word that is part of the other.
func distance(a, b string) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	edits := float64(levenshtein.ComputeDistance(a, b))
	switch {
	case edits == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))):
		return 1
	case len(a) >= 3 && strings.Contains(b, a):
		return min(edits, 1.5)
	case edits == float64(len(b)):
		return math.Inf(1) // nothing in common
	}
	return edits
}

// Unknown returns the error for a word that is not among the known ones. It
// suggests the nearest, or else lists them if they are few.
func Unknown(what, word string, known []string) error {
	const few = 16
	if nearest := Nearest(word, known); nearest != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, word, nearest)
	}
	if len(known) == 0 || len(known) > few {
		return fmt.Errorf("unknown %s %q", what, word)
	}
	return fmt.Errorf("unknown %s %q; expected %s", what, word, either(known))
}

// either joins words as "a, b or c".
func either(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// unknownOperator suggests the operators whose own or common names are nearest. It is
// stricter than [Nearest], since a word such as "migrate" is no slip for "integrate".
func (r Registry) unknownOperator(word string) error {
	least := 2.0
	if len(word) <= 5 {
		least = 1.5
	}
	var meant []string
	for _, op := range r.Operators {
		for n, name := range append([]string{op.Name}, op.Called...) {
			d := distance(strings.ToLower(word), strings.ToLower(name))
			if n > 0 {
				d += 0.6 // an operator's own name comes first, and a part of a common one is not enough
			}
			if d < least {
				least, meant = d, nil
			}
			if d == least {
				meant = append(meant, fmt.Sprintf("%q", op.Name))
			}
		}
	}
	if len(meant) == 0 {
		return fmt.Errorf("unknown operator %q; `pipe ops` lists them", word)
	}
	slices.Sort(meant)
	return fmt.Errorf("unknown operator %q; did you mean %s?", word, either(slices.Compact(meant)))
}
