package value

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/seispipe/pipe/stages"
)

// A Scope holds the values of the params and loop variables that can be named.
type Scope map[string]any

// Faulty is the value of a param whose own fault has been reported. Whatever
// uses it fails with [ErrFaulty].
type Faulty struct{}

// ErrFaulty is the error of a value that depends on a [Faulty] one.
var ErrFaulty = errors.New("depends on a param that is at fault")

// An UnknownError reports a name that is not in scope.
type UnknownError struct {
	Name  string
	Known []string
}

func (e *UnknownError) Error() string { return stages.Unknown("param", e.Name, e.Known).Error() }

func (s Scope) lookup(name string) (any, error) {
	v, ok := s[name]
	if !ok {
		return nil, &UnknownError{Name: name, Known: slices.Sorted(maps.Keys(s))}
	}
	if _, faulty := v.(Faulty); faulty {
		return nil, ErrFaulty
	}
	return v, nil
}

// Expand replaces each $name and ${expression} in text, once. If text is nothing
// else, the value keeps its type.
func (s Scope) Expand(work *Work, text string) (any, error) {
	if source, rest, err := cutReference(text); err == nil && source != "" && rest == "" {
		return s.evaluate(work, source)
	}
	return s.substitute(work, text, Text)
}

// ExpandExpression is [Scope.Expand] for the source of an expression, in which
// a number must keep its value and its sign.
func (s Scope) ExpandExpression(work *Work, text string) (string, error) {
	return s.substitute(work, text, func(v any) (string, error) {
		n, ok := v.(Number)
		switch {
		case !ok:
			return Text(v)
		case n.Value < 0:
			return "(" + n.String() + ")", nil
		}
		return n.String(), nil
	})
}

// Condition evaluates an expression to true or false. Dollars are allowed in
// it, and change nothing: a value is never read as source.
func (s Scope) Condition(work *Work, text string) (bool, error) {
	source, err := replaceReferences(text, func(source string) (string, error) { return "(" + source + ")", nil })
	if err != nil {
		return false, err
	}
	if b, ok := stages.ParseBool(source); ok && s[source] == nil {
		return b, nil
	}
	v, err := s.evaluate(work, source)
	if err != nil {
		return false, err
	}
	word, _ := Text(v) // what has no text is no truth value either
	b, ok := stages.ParseBool(word)
	if !ok {
		return false, fmt.Errorf("must be true or false, not %q; compare it with something", word)
	}
	return b, nil
}

func (s Scope) substitute(work *Work, text string, format func(any) (string, error)) (string, error) {
	return replaceReferences(text, func(source string) (string, error) {
		v, err := s.evaluate(work, source)
		if err != nil {
			return "", err
		}
		return format(v)
	})
}

func replaceReferences(text string, replace func(source string) (string, error)) (string, error) {
	var b strings.Builder
	for {
		at := strings.IndexByte(text, '$')
		if at < 0 {
			return b.String() + text, nil
		}
		b.WriteString(text[:at])
		source, rest, err := cutReference(text[at:])
		piece := "$"
		if err == nil && source != "" {
			piece, err = replace(source)
		}
		if err != nil {
			return "", err
		}
		if b.WriteString(piece); b.Len() > MaxText {
			return "", errTooLong
		}
		text = rest
	}
}

var errTooLong = fmt.Errorf("the text expands past the limit of %d KiB", MaxText>>10)

// cutReference takes $name or ${source} from the start of text. The source is
// empty if the text starts with a plain dollar, or with none.
func cutReference(text string) (source, rest string, err error) {
	text, found := strings.CutPrefix(text, "$")
	if !found || strings.HasPrefix(text, "$") {
		return "", strings.TrimPrefix(text, "$"), nil
	}
	if !strings.HasPrefix(text, "{") {
		name := leadingName(text)
		return name, text[len(name):], nil
	}
	depth := 0
	for at := range outsideQuotes(text) {
		switch text[at] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth > 0 {
			continue
		}
		if source = strings.TrimSpace(text[1:at]); source == "" {
			return "", "", errors.New("${} holds no expression")
		}
		return source, text[at+1:], nil
	}
	return "", "", errors.New("${ is never closed with }; write $$ for a plain dollar")
}

// outsideQuotes yields the offset of each character of an expression that is
// not part of a string.
func outsideQuotes(source string) iter.Seq[int] {
	return func(yield func(int) bool) {
		quote, escaped := rune(0), false
		for at, r := range source {
			switch {
			case quote == 0 && strings.ContainsRune("\"'`", r):
				quote = r
			case quote == 0:
				if !yield(at) {
					return
				}
			case r == quote && !escaped:
				quote = 0
			}
			escaped = r == '\\' && !escaped
		}
	}
}
