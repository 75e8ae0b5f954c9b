package stages

import (
	"slices"
	"strings"
)

// An Access is what a stage does with the files that a [Path] parameter names.
type Access int

// A Path parameter with none of these still works, but pipe must then build its
// stage on a stand-in survey to see whether it writes the file.
const (
	// Reads marks an input. No output may overwrite it, and a change to it makes
	// the stage run again.
	Reads Access = iota + 1
	// WritesReport marks the path of the stage's [Report].
	WritesReport
	// WritesVolume marks the path of the stage's [Write], whose format is the
	// one that [FormatOf] gives.
	WritesVolume
)

// IsFileName reports whether text that stands in place of a number names a file, and
// not a result: it has a dot or a slash.
func IsFileName(text string) bool {
	_, numeric := ParseQuantity(text)
	return !numeric && strings.ContainsAny(text, "./")
}

// namesFile reports whether v is a file that stands in place of a number of parameter p.
func (p Param) namesFile(v any) bool {
	text, _ := v.(string)
	return p.Access == Reads && !p.Kind.IsText() && IsFileName(text)
}

// Paths returns the files that p names in spec, or else by default.
func (p Param) Paths(spec Spec) (paths []string) {
	v := spec.Args[p.Name]
	if v == nil {
		v = p.Default
	}
	if p.namesFile(v) {
		p.Kind = Path
	}
	if p.Kind != Path || v == nil {
		return nil
	}
	items, _ := listOf(v)
	for _, item := range items {
		if path, err := p.text(item); err == nil && (p.onlyChoices() || !slices.Contains(p.Choices, path)) {
			paths = append(paths, path)
		}
	}
	return paths
}
