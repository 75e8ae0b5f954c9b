package stages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Help returns the plain-text reference of one operator.
func (op Operator) Help() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", op.Name, op.Summary)
	if doc := strings.TrimSpace(op.Doc); doc != "" {
		fmt.Fprintf(&b, "\n%s\n", wrap(doc, ""))
	}
	if op.Needs != "" {
		fmt.Fprintf(&b, "\nNeeds: %s\n", op.Needs)
	}
	if op.Takes != 0 {
		fmt.Fprintf(&b, "\nTakes: %s\n", op.Takes.noun())
	}
	if len(op.Params) > 0 {
		b.WriteString("\nParameters (a bare value sets the first):\n")
	}
	const indent = "      "
	for _, p := range op.Params {
		fmt.Fprintf(&b, "  %s (%s)\n%s\n%s\n", p.Name, p.fallback("default %s"),
			wrap(sentence(p.Doc), indent), wrap("Takes "+p.values("%s")+".", indent))
	}
	return b.String()
}

// Help returns a plain-text list of the operators, by family.
func (r Registry) Help() string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 22, 0, 2, ' ', 0)
	for _, family := range r.families() {
		fmt.Fprintln(table, family.name)
		for _, op := range family.operators {
			fmt.Fprintf(table, "  %s\t%s\n", op.Name, op.Summary)
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // a strings.Builder never fails
	return b.String() + "`pipe ops NAME` describes one operator.\n"
}

type family struct {
	name      string
	operators []Operator
}

// families groups the operators, in order of first appearance.
func (r Registry) families() (families []family) {
	for _, op := range r.List() {
		name := cmp.Or(op.Family, "Other")
		n := slices.IndexFunc(families, func(f family) bool { return f.name == name })
		if n < 0 {
			n, families = len(families), append(families, family{name: name})
		}
		families[n].operators = append(families[n].operators, op)
	}
	return families
}

// fallback says what happens if p is left out. The format is for its default.
func (p Param) fallback(format string) string {
	switch {
	case p.Default != nil:
		return fmt.Sprintf(format, literal(p.Default))
	case p.Required:
		return "required"
	}
	return "optional"
}

// values says what p takes. The format is for each of its choices.
func (p Param) values(format string) string {
	var choices []string
	for _, choice := range p.Choices {
		choices = append(choices, fmt.Sprintf(format, choice))
	}
	text := p.Kind.noun()
	if p.Count == 3 {
		text, _, _ = strings.Cut(text, ",") // only the third may be a length
	}
	if p.onlyChoices() {
		text, choices = either(choices), nil
	}
	if p.Range.bounded {
		text += ", " + p.Range.describe()
	}
	if p.Access == Reads && !p.Kind.IsText() {
		text += "; or a file"
	}
	if p.Takes != 0 && p.Kind == Result {
		text = "the name of " + p.Takes.noun()
	} else if p.Takes != 0 {
		text += "; or the name of " + p.Takes.noun()
	}
	if p.OrPoints {
		text += ", or a list of points"
	}
	switch p.Count {
	case 0:
	case 3:
		text = "one value or three, each " + text
		if p.Kind == Window || p.Kind == Distance || p.Kind == Offset {
			text += "; the third may be a time or a depth"
		}
	case Any:
		text = "a list, each " + text
	default:
		text = fmt.Sprintf("a list of %d, each %s", p.Count, text)
	}
	if len(choices) > 0 {
		text += "; or " + either(choices)
	}
	return text
}

func sentence(text string) string {
	if text = strings.TrimSuffix(text, "."); text == "" {
		return ""
	}
	if text[0] >= 'a' && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return text + "."
}

// wrap breaks long lines of prose for a terminal, and indents every line.
func wrap(text, indent string) string {
	const width = 100
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for len(indent)+len(line) > width && line[0] != '|' && line[0] != ' ' {
			space := strings.LastIndexByte(line[:width-len(indent)+1], ' ')
			if space < 0 {
				break
			}
			lines, line = append(lines, indent+line[:space]), line[space+1:]
		}
		lines = append(lines, indent+line)
	}
	return strings.Join(lines, "\n")
}
