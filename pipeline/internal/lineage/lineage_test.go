package lineage

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// holed is a source that lacks the traces whose line numbers add up to a multiple of period.
type holed struct {
	volume.Source
	geometry volume.Geometry
	period   int
}

func (h holed) Info() volume.Info { return volume.Info{Geometry: h.geometry} }

func (h holed) has(g volume.Geometry, i, j int) bool {
	return (g.Inline.At(i)+g.Crossline.At(j))%h.period != 0
}

func (h holed) Live(i, j int, dst []bool) error {
	for n := range dst {
		dst[n] = h.has(h.geometry, i, j+n)
	}
	return nil
}

// Line numbers are a witness that owes nothing to the mappings.
func TestAncestryAgreesWithLineNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var roots []*workflows.Node
		read := func(g volume.Geometry) *workflows.Node {
			roots = append(roots, &workflows.Node{Stage: &stages.Stage{Geometry: g}, Source: holed{geometry: g, period: 5 + 2*len(roots)}})
			return roots[len(roots)-1]
		}
		n := read(volume.Numbered(volume.Shape{40, 40, 1}))
		for range rapid.IntRange(1, 5).Draw(t, "stages") {
			g := n.Stage.Geometry
			if rapid.Bool().Draw(t, "combine") {
				n = &workflows.Node{Inputs: []*workflows.Node{n, read(g)}, Stage: &stages.Stage{Inputs: []volume.Geometry{g, g}, Geometry: g}}
				continue
			}
			var s volume.Selection
			for axis, count := range g.Shape() {
				s.Origin[axis], s.Step[axis] = rapid.IntRange(0, count/3).Draw(t, "origin"), rapid.IntRange(1, 3).Draw(t, "step")
				s.Count[axis] = (count-s.Origin[axis]-1)/s.Step[axis] + 1
			}
			n = &workflows.Node{Inputs: []*workflows.Node{n}, Stage: &stages.Stage{Select: &s, Geometry: g.Select(s)}}
		}

		g := n.Stage.Geometry
		if Origin(n).Source != roots[0].Source {
			t.Fatal("the origin is not the first source")
		}
		i, first := rapid.IntRange(0, g.Inline.Count-1).Draw(t, "i"), rapid.IntRange(0, g.Crossline.Count-1).Draw(t, "j")
		live := make([]bool, g.Crossline.Count-first)
		if err := Live(n)(i, first, live); err != nil {
			t.Fatal(err)
		}
		for place, got := range live {
			j, want := first+place, true
			for _, root := range roots {
				want = want && root.Source.(holed).has(g, i, j)
				under, _ := Under(n, root)
				if u, v := under.Trace(i, j); root.Stage.Geometry.Where(u, v, 0) != g.Where(i, j, 0) {
					t.Fatalf("%s lies under %s", root.Stage.Geometry.Where(u, v, 0), g.Where(i, j, 0))
				}
			}
			if got != want {
				t.Fatalf("%s: present is %t", g.Where(i, j, 0), got)
			}
		}
	})
}
