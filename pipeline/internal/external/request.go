package external

import (
	"fmt"
	"path/filepath"

	"github.com/seispipe/pipe/io/volume"
)

// A request tells a program which files to read and write, and where in the survey
// its input lies.
type request struct {
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	Offsets string   `json:"offsets,omitempty"` // the file of those of gathers

	FirstInline    int         `json:"first_inline"`
	InlineStep     int         `json:"inline_step"`
	FirstCrossline int         `json:"first_crossline"`
	CrosslineStep  int         `json:"crossline_step"`
	FirstSample    float64     `json:"first_sample"`
	SampleInterval float64     `json:"sample_interval"`
	SampleUnit     volume.Unit `json:"sample_unit"`
	Origin         [3]int      `json:"origin"`
	VolumeShape    [3]int      `json:"volume_shape"`
	Profiling      bool        `json:"profiling"`
}

func (r *Runner) newRequest(given volume.Box) request {
	whole := lead(r.Stage).Stacked()
	g := whole.Select(volume.Selection{Origin: given.Min, Step: [3]int{1, 1, 1}})
	req := request{
		Inputs: r.paths("input", len(r.Stage.Inputs)), Outputs: r.paths("output", r.Stage.Program.Outputs),
		FirstInline: g.Inline.First, InlineStep: g.Inline.Step, FirstCrossline: g.Crossline.First, CrosslineStep: g.Crossline.Step,
		FirstSample: g.Samples.First, SampleInterval: g.Samples.Interval, SampleUnit: g.Samples.Unit,
		Origin: given.Min, VolumeShape: whole.Shape(), Profiling: r.Probe,
	}
	if lead(r.Stage).Kind == volume.GatherKind {
		req.Offsets = filepath.Join(r.dir, "offsets.npy")
	}
	return req
}

// paths names at least one file.
func (r *Runner) paths(stem string, count int) []string {
	paths := []string{filepath.Join(r.dir, stem+".npy")}
	for n := 2; n <= count; n++ {
		paths = append(paths, filepath.Join(r.dir, fmt.Sprintf("%s%d.npy", stem, n)))
	}
	return paths
}

// environment returns the geometry as variables.
func (q request) environment() []string {
	return []string{
		"PIPE_OFFSETS=" + q.Offsets,
		fmt.Sprintf("PIPE_FIRST_INLINE=%d", q.FirstInline),
		fmt.Sprintf("PIPE_INLINE_STEP=%d", q.InlineStep),
		fmt.Sprintf("PIPE_FIRST_CROSSLINE=%d", q.FirstCrossline),
		fmt.Sprintf("PIPE_CROSSLINE_STEP=%d", q.CrosslineStep),
		fmt.Sprintf("PIPE_FIRST_SAMPLE=%g", q.FirstSample),
		fmt.Sprintf("PIPE_SAMPLE_INTERVAL=%g", q.SampleInterval),
		fmt.Sprintf("PIPE_SAMPLE_UNIT=%s", q.SampleUnit),
		fmt.Sprintf("PIPE_ORIGIN=%d,%d,%d", q.Origin[0], q.Origin[1], q.Origin[2]),
		fmt.Sprintf("PIPE_VOLUME_SHAPE=%d,%d,%d", q.VolumeShape[0], q.VolumeShape[1], q.VolumeShape[2]),
	}
}
