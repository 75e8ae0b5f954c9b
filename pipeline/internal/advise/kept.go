package advise

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/workflows"
)

// parts holds a box of whole traces for each source of a graph.
type parts map[*workflows.Node]volume.Box

// kept returns the part of each source that all the stages after it have lines in.
func kept(g *workflows.Graph) parts {
	p := parts{}
	for _, n := range g.Nodes {
		if n.Source != nil {
			p[n] = n.Stage.Geometry.Shape().Box()
		}
		for _, source := range sourcesOf(n) {
			p.narrow(source, n.Stage.Geometry.Shape().Box())
		}
	}
	p.match(g)
	return p
}

// largest returns the shape of the first part that has the most samples. Another may
// be a coarse velocity, or a line.
func (p parts) largest(g *workflows.Graph) (largest volume.Shape) {
	for _, n := range g.Nodes {
		if shape := p[n].Shape(); shape.Voxels() > largest.Voxels() {
			largest = shape
		}
	}
	return largest
}

// middles returns the middle of each part, of at most so many lines on each axis.
func (p parts) middles(g *workflows.Graph, lines [2]int) parts {
	middles := parts{}
	for source, box := range p {
		for axis, count := range lines {
			box.Min[axis] += max(box.Shape()[axis]-count, 0) / 2
			box.Max[axis] = min(box.Min[axis]+count, box.Max[axis])
		}
		middles[source] = box
	}
	middles.match(g)
	return middles
}

// match narrows the parts of sources that a stage combines, until they all give
// that stage the same traces.
func (p parts) match(g *workflows.Graph) {
	for changed := true; changed; {
		changed = false
		for _, n := range g.Nodes {
			sources, common := sourcesOf(n), n.Stage.Geometry.Shape().Box()
			if len(sources) < 2 {
				continue
			}
			for _, source := range sources {
				common = common.Intersect(over(source.Under, p[source.Node]))
			}
			for _, source := range sources {
				changed = p.narrow(source, common) || changed
			}
		}
	}
}

// narrow cuts a source's part to the traces under a box of a result, and reports
// whether that changed it. It never leaves a part empty: branches may keep
// different ends of a survey, and then the first has its way.
func (p parts) narrow(source lineage.Ancestor, box volume.Box) bool {
	part, under := p[source.Node], source.Under.Source(box)
	under.Min[2], under.Max[2] = part.Min[2], part.Max[2]
	if under = under.Intersect(part); under.Empty() || under == part {
		return false
	}
	p[source.Node] = under
	return true
}

// over returns the traces of a selection that are picked from within a box.
func over(s volume.Selection, box volume.Box) volume.Box {
	picked := s.Count.Box()
	for axis, step := range s.Step[:2] {
		before := func(line int) int { return (max(line-s.Origin[axis], 0) + step - 1) / step }
		picked.Min[axis], picked.Max[axis] = before(box.Min[axis]), before(box.Max[axis])
	}
	return picked
}

func sourcesOf(n *workflows.Node) []lineage.Ancestor {
	return slices.DeleteFunc(lineage.Beneath(n), func(a lineage.Ancestor) bool { return a.Source == nil })
}
