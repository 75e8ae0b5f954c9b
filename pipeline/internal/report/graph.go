package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// The layout of the graph, in pixels. It runs from left to right.
const (
	boxWidth, boxHeight = 150, 58
	columnGap, rowGap   = 28, 12
	lineLetters         = 21
)

// A drawing is the workflow's graph, laid out.
type drawing struct {
	Width, Height int
	Boxes         []box
	Edges         []string // SVG paths
}

type box struct {
	X, Y, Width, Height  int
	Name, Detail, Passes string
	Tip, Colour          string
	File                 bool
}

// Narrowest returns the width below which the graph scrolls and shrinks no more.
func (d *drawing) Narrowest() int { return d.Width * 2 / 3 }

// drawing lays out the graph. A node stands one column after its deepest input,
// and shares a row with the first node that follows it. An edge that skips
// columns has a row to itself, so that it crosses no box.
func (p *Page) drawing() *drawing {
	nodes := p.Graph.Nodes
	columns, rows := make([]int, len(nodes)), make([]int, len(nodes))
	parents, readers := make([]*workflows.Node, len(nodes)), make([][]*workflows.Node, len(nodes))
	for _, n := range nodes {
		for _, input := range n.Inputs {
			if !slices.Contains(readers[input.Index], n) {
				readers[input.Index] = append(readers[input.Index], n)
			}
			if columns[input.Index] >= columns[n.Index] {
				columns[n.Index], parents[n.Index] = columns[input.Index]+1, input
			}
		}
	}

	used, lanes := 0, map[[2]int]int{} // the row of each edge that skips columns
	var place func(n *workflows.Node)
	place = func(n *workflows.Node) {
		rows[n.Index] = used
		for _, reader := range readers[n.Index] {
			if parents[reader.Index] == n {
				place(reader)
			} else if columns[reader.Index] > columns[n.Index]+1 {
				lanes[[2]int{n.Index, reader.Index}] = used
				used++
			}
		}
		used = max(used, rows[n.Index]+1)
	}
	for _, n := range nodes {
		if len(n.Inputs) == 0 {
			place(n)
		}
	}

	x := func(column int) int { return 1 + column*(boxWidth+columnGap) }
	y := func(row int) int { return 1 + row*(boxHeight+rowGap) }
	d := &drawing{Width: x(slices.Max(columns)) + boxWidth + 1, Height: y(used-1) + boxHeight + 1}
	for _, n := range nodes {
		b := p.box(n)
		b.X, b.Y = x(columns[n.Index]), y(rows[n.Index])
		d.Boxes = append(d.Boxes, b)
		for _, reader := range readers[n.Index] {
			path, row := fmt.Sprintf("M%d %d", b.X+boxWidth, b.Y+boxHeight/2), rows[n.Index]
			if lane, ok := lanes[[2]int{n.Index, reader.Index}]; ok {
				path += bend(y(lane)-y(row)) + fmt.Sprintf("H%d", x(columns[reader.Index])-columnGap)
				row = lane
			}
			d.Edges = append(d.Edges, path+bend(y(rows[reader.Index])-y(row)))
		}
	}
	return d
}

// bend returns the path that crosses the gap between two columns, and drops.
func bend(drop int) string {
	if drop == 0 {
		return fmt.Sprintf("h%d", columnGap)
	}
	const radius = 8
	turn := radius * drop / max(drop, -drop)
	return fmt.Sprintf("h3q%d 0 %[1]d %dv%dq0 %[2]d %[1]d %[2]dh%[4]d", radius, turn, drop-2*turn, columnGap-3-2*radius)
}

func (p *Page) box(n *workflows.Node) box {
	b := box{Width: boxWidth, Height: boxHeight, Name: n.Spec.Operator}
	b.File = n.Source != nil || n.Stage.Write != nil || n.Stage.Report != nil
	tip, values := []string{fmt.Sprintf("%s, line %d", b.Name, n.Position.Line)}, []string{}
	for _, f := range settings(n.Spec.Args) {
		tip, values = append(tip, f.Name+": "+f.Value), append(values, f.Name+" "+f.Value)
	}
	if label := n.Label(); label != b.Name {
		values = []string{filepath.Base(label)}
	} else if args := settings(n.Spec.Args); len(args) == 1 && len(values[0]) > lineLetters {
		values = []string{args[0].Value}
	}
	if n.Name != "" {
		tip = append(tip, "as: "+n.Name)
	}

	passes, spilled := []string{}, false
	for number, pass := range p.Plan.Passes {
		target := slices.IndexFunc(pass.Targets, func(t planner.Target) bool { return t.Node == n.Index })
		read := n.Source != nil && slices.ContainsFunc(pass.Reads, func(r planner.Read) bool { return r.Node == n.Index })
		if target < 0 && !read && !slices.Contains(pass.Stages, n.Index) {
			continue
		}
		if passes = append(passes, fmt.Sprint(number+1)); len(passes) == 1 {
			b.Colour = passColour(number)
		}
		spilled = spilled || target >= 0 && pass.Targets[target].Kind == planner.Spill
	}
	if b.Passes = "not needed"; len(passes) > 0 {
		b.Passes = "pass " + strings.Join(passes, ", ")
	}
	if spilled {
		b.Passes += " → scratch"
	}
	b.Tip = strings.Join(append(tip, b.Passes), "\n")
	b.Name, b.Detail, b.Passes = shorten(b.Name), shorten(strings.Join(values, ", ")), shorten(b.Passes)
	return b
}

// shorten cuts a text that is too long for a box.
func shorten(text string) string {
	letters := []rune(text)
	if len(letters) <= lineLetters {
		return text
	}
	return string(letters[:lineLetters-1]) + "…"
}
