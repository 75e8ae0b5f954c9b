package files

import (
	"cmp"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// maxPatchVoxels keeps a patch to 4 GiB.
const maxPatchVoxels = 1 << 30

// axisParams describe the traces that a program gives, if they are not like its input's.
func axisParams() []string { return []string{"samples", "sample_interval", "first_sample"} }

// checkProgram finds the parameters of exec that contradict each other.
func checkProgram(a *stages.Args) error {
	for _, name := range axisParams() {
		if a.Has(name) && a.Text("gives") == "map" {
			return a.Errorf(name, "describes traces, but the program gives a map")
		}
	}
	switch {
	case a.Has("overlap") && !a.Has("patch"):
		return a.Errorf("overlap", "is that of patches; give `patch` too, or use `halo`")
	case a.Has("halo") && a.Has("patch"):
		return a.Errorf("halo", "is for chunks, and a program with `patch` gets nothing around its patch; use `overlap`")
	}
	return setAxis(new(volume.ReadOptions), a)
}

// programResult returns the geometry of what a program gives for an input.
func programResult(g volume.Geometry, a *stages.Args) (volume.Geometry, error) {
	if a.Text("gives") == "map" {
		return g.AsMap(""), nil
	}
	var axis volume.ReadOptions
	if err := setAxis(&axis, a); err != nil {
		return g, err
	}
	if a.Text("gives") == "volume" {
		g = g.Stacked()
	}
	if g.Kind == volume.MapKind && (a.Has("gives") || slices.ContainsFunc(axisParams(), a.Has)) {
		g.Kind, g.Samples = volume.VolumeKind, volume.Samples{}
	}
	if axis.Unit != "" && axis.Unit != g.Samples.Unit {
		g.Samples = volume.Samples{Unit: axis.Unit, Count: g.Samples.Count} // the old numbers mean nothing on this axis
	}
	if axis.FirstSample != nil {
		g.Samples.First = *axis.FirstSample
	}
	if axis.SampleInterval > 0 {
		g.Samples.Interval, g.Samples.Assumed = axis.SampleInterval, false
	}
	switch g.Samples.Count = cmp.Or(a.Int("samples"), g.Samples.Count); {
	case g.Samples.Interval == 0:
		return g, a.Errorf("sample_interval", "is required, with its unit: the input has no such axis")
	case g.Samples.Count == 0:
		return g, a.Errorf("samples", "is required to make traces from maps")
	}
	return g, nil
}

// chunkFootprint returns what a program needs around a chunk. Where its inputs and
// its result differ along the trace, only whole traces match up.
func chunkFootprint(s *stages.Stage, a *stages.Args) stages.Footprint {
	f := stages.Footprint{Halo: a.Triple("halo"), Trace: a.Text("halo") == "trace", Volume: a.Text("halo") == "volume"}
	unlike := func(g volume.Geometry) bool { return g.Kind != volume.VolumeKind }
	if unlike(s.Geometry) || slices.ContainsFunc(s.Inputs, unlike) || slices.ContainsFunc(axisParams(), a.Has) {
		f.Trace, f.Halo[2] = true, 0
	}
	return f
}

// patchLattice returns the size and the overlap of a program's patches, given the
// input that leads and the result.
func patchLattice(in, out volume.Geometry, a *stages.Args) (size volume.Shape, overlap [3]int, _ error) {
	size, overlap = a.Triple("patch"), a.Triple("overlap")
	if size[0] == 0 || size[1] == 0 {
		return size, overlap, a.Errorf("patch", "needs at least one inline and one crossline; only its samples may be 0, for whole traces")
	}
	if float64(size[0])*float64(size[1])*float64(cmp.Or(size[2], max(in.Samples.Count, out.Samples.Count))) > maxPatchVoxels {
		return size, overlap, a.Errorf("patch", "is past the limit of %d samples in all", maxPatchVoxels)
	}
	if in.Kind == volume.MapKind || out.Kind == volume.MapKind || slices.ContainsFunc(axisParams(), a.Has) {
		if size[2] != 0 && size[2] != in.Samples.Count {
			return size, overlap, a.Errorf("patch", "must have whole traces to give a map or another sample axis; write [%d, %d, 0]", size[0], size[1])
		}
		size[2] = 0
	}
	for axis, n := range size {
		if n <= 1 {
			overlap[axis] = 0 // so that one number serves patches of one line, or of whole traces
		} else if 2*overlap[axis] > n {
			return size, overlap, a.Errorf("overlap", "is %d where the patch has %d; it may be at most half", overlap[axis], n)
		}
	}
	return size, overlap, nil
}
