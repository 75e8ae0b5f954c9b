package advise

import (
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/builtin"
)

func TestSamplesOfCombinedSurveysMatch(t *testing.T) {
	const a, b = "{synthetic: {shape: [40, 9, 16]}, as: a}, ", "synthetic: {shape: [60, 9, 16]}, "
	for stages, want := range map[string]struct {
		inlines volume.Lines // of the last output
		chunk   int          // for a unit of 4 inlines
	}{
		a + b + "crop: {inline: [1, 40]}, expr: x - a":                           {volume.Lines{First: 17, Step: 1, Count: 8}, 4},
		a + b + "crop: {inline: [1, 40]}, expr: x - a, crop: {inline: [21, 30]}": {volume.Lines{First: 22, Step: 1, Count: 8}, 4},
		// The crop of one survey moves the sample of the other.
		a + "crop: {inline: [31, 40]}, write: c.npy, " + b + "crop: {inline: [1, 40]}, expr: x - a": {volume.Lines{First: 32, Step: 1, Count: 8}, 4},
		// Unless nothing combines them.
		a + "crop: {inline: [31, 40]}, write: c.npy, " + b + "scale: 2":                          {volume.Lines{First: 27, Step: 1, Count: 8}, 4},
		a + "{decimate: {}, as: d}, " + b + "decimate: {}, crop: {inline: [1, 40]}, expr: x - d": {volume.Lines{First: 17, Step: 2, Count: 4}, 2},
	} {
		g, err := sampleOf(open(t, stages+", write: out.npy").Graph, builtin.Registry(), [2]int{8, 9})
		if err != nil {
			t.Errorf("%s: %v", stages, err)
			continue
		}
		inlines, chunk := g.Nodes[len(g.Nodes)-1].Stage.Geometry.Inline, new(sampler).chunk(g, [2]int{4, 9})
		if inlines != want.inlines || chunk != (volume.Shape{want.chunk, 9, 16}) {
			t.Errorf("%s: got inlines %+v in chunks of %v, want %+v", stages, inlines, chunk, want)
		}
	}
}

func TestOver(t *testing.T) {
	s := volume.Selection{Origin: [3]int{4, 0, 0}, Step: [3]int{3, 1, 1}, Count: volume.Shape{9, 9, 9}}
	for from := range 20 {
		for to := from; to < 20; to++ {
			got := over(s, volume.Box{Min: [3]int{from}, Max: [3]int{to, 9, 9}})
			for i := range s.Count[0] {
				if line, _ := s.Trace(i, 0); (from <= line && line < to) != (got.Min[0] <= i && i < got.Max[0]) {
					t.Fatalf("lines [%d:%d] give %v, which is wrong about line %d", from, to, got, line)
				}
			}
		}
	}
}
