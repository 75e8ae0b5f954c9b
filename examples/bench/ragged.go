package main

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
)

// raggedTarget is the most that a live sample of a ragged survey should cost, against one of a full survey.
const raggedTarget = 1.15

// inOutline reports whether a ragged survey has trace n. Its outline is a wavy
// ellipse, and it has one hole.
func inOutline(shape volume.Shape, n int) bool {
	u, v := 2*(float64(n/shape[1])+0.5)/float64(shape[0])-1, 2*(float64(n%shape[1])+0.5)/float64(shape[1])-1
	return math.Hypot(u, v) < 1.05+0.05*math.Cos(8*math.Atan2(v, u)) && math.Hypot(u-0.3, v) > 0.1
}

func raggedOutline(b *bench) error {
	full := survey{shape: sized(b, volume.Shape{200, 250, 400}, cube(32)), form: ieee}
	cut, corner := survey{shape: full.shape, form: ragged}, survey{shape: volume.Shape{2, 2, full.shape[2]}, form: ieee}
	share := 0.0
	for n := range int(full.shape.Traces()) {
		if inOutline(full.shape, n) {
			share += 1 / float64(full.shape.Traces())
		}
	}
	t := newTable("Stage", "Full", "Ragged", "Ratio", "Target")
	for _, stage := range sized(b, []string{gaussian, dip, "median", "semblance", "structure_smooth", "curvature", "glcm"}, []string{gaussian}) {
		on := func(s survey) contender { return b.timed(job{input: s, stages: stage, workers: 1}) }
		c, err := b.interleave(on(full), on(cut), on(corner))
		if err != nil {
			return err
		}
		voxels, verdict := float64(full.shape.Voxels()), "met"
		whole, part := (c[0].cpu-c[2].cpu)/voxels, (c[1].cpu-c[2].cpu)/(share*voxels)
		if part > raggedTarget*whole {
			verdict = "**missed**"
		}
		t.row("`"+stage+"`", nanoseconds(whole), nanoseconds(part), times(part/whole), verdict)
	}
	b.show(t, "CPU nanoseconds a live sample on one core, from SEG-Y to SEG-Y on %v, less start-up. The ragged survey has\n"+
		"%.0f%% of the traces, within a wavy outline and round one hole. The target is a ratio of at most %g.", full.shape, 100*share, raggedTarget)
	return nil
}
