package planner

import (
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

func TestReachFollowsTheMappings(t *testing.T) {
	unit := [3]int{1, 1, 1}
	for stages, want := range map[string]reach{
		"crop: {inline: [5, 9]}":                             {stride: unit},
		"mean: [3, 5, 7]; decimate: {step: [2, 3, 4]}":       {stride: [3]int{2, 3, 4}, halo: [3]int{1, 2, 3}},
		"decimate: {step: [2, 3, 4]}; mean: [3, 5, 7]":       {stride: [3]int{2, 3, 4}, halo: [3]int{2, 6, 12}},
		"mean: [3, 5, 1]; resample: {}":                      {stride: unit, halo: [3]int{1, 2, 0}, whole: [3]bool{2: true}},
		"mean: [3, 1, 1]; expr: x - survey; mean: [3, 3, 1]": {stride: unit, halo: [3]int{2, 1, 0}},
		"exec: {command: [sh], halo: volume}":                {stride: unit, whole: [3]bool{true, true, true}},
	} {
		want.input = volume.Shape{40, 50, 60}
		nodes := newFixture(t, want.input, 0, 1, append(strings.Split(stages, "; "), "write: out.npy")...).graph.Nodes
		last := len(nodes) - 1
		if got := reachOf(nodes[:1], nodes[1:last], nodes[last].Inputs); got != want {
			t.Errorf("%s: got %+v, want %+v", stages, got, want)
		}
	}
}
