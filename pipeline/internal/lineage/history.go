package lineage

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/workflows"
)

// History returns a numbered line for each stage that leads to a write, with the
// parameters that the workflow gave it. It goes to clients, so it names no folder.
func History(write *workflows.Node) (lines []string) {
	nodes := Of(write)
	for place, n := range nodes[:len(nodes)-1] {
		words := []string{fmt.Sprintf("%d. %s", place+1, n.Spec.Operator), strings.Join(settings(n), ", ")}
		if len(n.Inputs) > 1 || len(n.Inputs) == 1 && n.Inputs[0] != nodes[place-1] {
			var from []any
			for _, input := range n.Inputs {
				from = append(from, slices.Index(nodes, input)+1)
			}
			words = append(words, "from "+setting(n, from))
		}
		if n.Name != "" {
			words = append(words, "as "+n.Name)
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return lines
}

func settings(n *workflows.Node) (words []string) {
	for _, name := range slices.Sorted(maps.Keys(n.Spec.Args)) {
		if text := setting(n, n.Spec.Args[name]); name == "path" {
			words = slices.Insert(words, 0, text)
		} else {
			words = append(words, name+"="+text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.Spec.Params)) {
		words = append(words, "with "+name+"="+setting(n, n.Spec.Params[name]))
	}
	return words
}

// setting puts a list in parentheses, since kinds of EBCDIC disagree on brackets.
func setting(n *workflows.Node, v any) string {
	switch v := v.(type) {
	case []any:
		var items []string
		for _, item := range v {
			items = append(items, setting(n, item))
		}
		return "(" + strings.Join(items, ", ") + ")"
	case float64:
		return fmt.Sprintf("%.12g", v)
	case string:
		if slices.Contains(n.Files, v) || filepath.IsAbs(v) {
			return filepath.Base(v)
		}
	}
	return fmt.Sprint(v)
}
