package stages

import (
	"fmt"
	"strings"
)

// Reference returns the reference of every operator, as Markdown: a table of
// contents, then a second-level heading for each family.
func (r Registry) Reference() string {
	var contents, body strings.Builder
	contents.WriteString("| Family | Operators |\n|---|---|\n")
	for _, family := range r.families() {
		fmt.Fprintf(&body, "\n## %s\n", family.name)
		var links []string
		for _, op := range family.operators {
			links = append(links, fmt.Sprintf("[%s](#%[1]s)", op.Name))
			body.WriteString(op.reference())
		}
		fmt.Fprintf(&contents, "| %s | %s |\n", family.name, strings.Join(links, ", "))
	}
	return contents.String() + body.String()
}

func (op Operator) reference() string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n### %s\n\n%s\n", op.Name, sentence(op.Summary))
	if doc := strings.TrimSpace(op.Doc); doc != "" {
		fmt.Fprintf(&b, "\n%s\n", doc)
	}
	if op.Needs != "" {
		fmt.Fprintf(&b, "\nNeeds: %s.\n", strings.TrimSuffix(op.Needs, "."))
	}
	if op.Takes != 0 {
		fmt.Fprintf(&b, "\nTakes %s.\n", op.Takes.noun())
	}
	if len(op.Params) > 0 {
		b.WriteString("\n| Parameter | Default | Takes | Meaning |\n|---|---|---|---|\n")
	}
	for _, p := range op.Params {
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", p.Name, p.fallback("`%s`"), p.values("`%s`"),
			strings.ReplaceAll(sentence(p.Doc), "|", `\|`))
	}
	return b.String()
}
