package report

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

// pageOf returns the report of stages on a synthetic survey named v0, as if
// they had been planned as nothing.
func pageOf(t *testing.T, stages ...string) *Page {
	t.Helper()
	text := "stages: [{synthetic: {shape: [8, 8, 50]}, as: v0}, " + strings.Join(stages, ", ") + "]"
	w, err := workflows.Parse("flow.yaml", []byte(text), builtin.Registry(), nil)
	if err != nil {
		t.Fatal(err)
	}
	g, err := w.Open(t.Context(), volume.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	return New(w, g, &job.Record{Plan: &planner.Plan{}})
}

func TestColoursSuitTheOperator(t *testing.T) {
	for stages, want := range map[string]string{
		"phase":                         "cyclic [-180 180]",
		"phase, crop: {inline: [2, 4]}": "cyclic [-180 180]",
		"gst3d: {output: azimuth}":      "cyclic [0 360]",
		"gst3d: bearing":                "cyclic [0 360]",
		"semblance":                     "grey <nil>",
		"gst3d":                         "<nil> <nil>",
		"phase, scale: 2":               "<nil> <nil>",
	} {
		style := pageOf(t, stages, "write: a.npy").Undrawn()[0].Style
		if got := fmt.Sprintf("%v %v", style["colours"], style["limits"]); got != want {
			t.Errorf("%s: got %s, want %s", stages, got, want)
		}
	}
}

func TestPageSaysWhyAPictureIsMissing(t *testing.T) {
	page := pageOf(t, "write: a.npy")
	page.Undrawn()[0].Fault = errors.New("no <room>")
	var text strings.Builder
	if err := page.Write(&text); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(text.String(), "It could not be drawn: no &lt;room&gt;") || strings.Contains(text.String(), "<img") {
		t.Errorf("the page does not give the fault in place of a picture:\n%s", &text)
	}
}

func TestEdgesJoinTheirBoxesAndCrossNone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		var stages []string
		for n := 1; n < 12; n++ {
			stages = append(stages, fmt.Sprintf("{expr: v%d + v%d, as: v%d}, write: %[3]d.npy", random.IntN(n), random.IntN(n), n))
		}
		page := pageOf(t, stages...)
		d := page.drawing()
		var frames []image.Rectangle
		for _, b := range d.Boxes {
			frame := image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height)
			for _, other := range frames {
				if frame.Overlaps(other) || !frame.In(image.Rect(0, 0, d.Width, d.Height)) {
					t.Fatalf("%v: the box %v is hidden", stages, frame)
				}
			}
			frames = append(frames, frame)
		}

		joined := map[[2]image.Point]bool{}
		for _, edge := range d.Edges {
			points := corners(t, edge)
			joined[[2]image.Point{points[0], points[len(points)-1]}] = true
			for n, to := range points[1:] {
				segment := image.Rectangle{Min: points[n], Max: to}.Canon().Inset(-1)
				for _, frame := range frames {
					if segment.Overlaps(frame.Inset(1)) {
						t.Fatalf("%v: the edge %s crosses the box %v", stages, edge, frame)
					}
				}
			}
		}
		for _, n := range page.Graph.Nodes {
			for _, input := range n.Inputs {
				from, to := frames[input.Index].Min.Add(image.Pt(boxWidth, boxHeight/2)), frames[n.Index].Min.Add(image.Pt(0, boxHeight/2))
				if !joined[[2]image.Point{from, to}] {
					t.Fatalf("%v: no edge runs from node %d to node %d", stages, input.Index, n.Index)
				}
			}
		}
	}
}

// corners follows an SVG path, and returns where each of its commands ends.
func corners(t *testing.T, path string) (points []image.Point) {
	t.Helper()
	var at image.Point
	for r := strings.NewReader(path); r.Len() > 0; points = append(points, at) {
		var step image.Point
		var err error
		switch command, _ := r.ReadByte(); command {
		case 'M':
			_, err = fmt.Fscanf(r, "%d %d", &at.X, &at.Y)
		case 'H':
			_, err = fmt.Fscanf(r, "%d", &at.X)
		case 'h':
			_, err = fmt.Fscanf(r, "%d", &step.X)
		case 'v':
			_, err = fmt.Fscanf(r, "%d", &step.Y)
		default:
			_, err = fmt.Fscanf(r, "%d %d %d %d", new(int), new(int), &step.X, &step.Y)
		}
		if at = at.Add(step); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
	}
	return points
}
