package structure

import (
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/smoothing"
)

const gst3dDoc = "The tensor is the window mean of the gradient's outer product. Its eigenvalues are " +
	"`λ1 ≥ λ2 ≥ λ3`, and the normal `v` is the eigenvector of `λ1` that points down. " +
	"On noisy data use a larger window, such as `[5, 5, 9]`. " +
	"Stages with the same input and size share one tensor.\n\n" +
	"The gradient along each axis is the central difference `(x[k+1] - x[k-1])/2`, smoothed along the other two by " +
	"`[17, 61, 17]/95`, which makes its direction nearly true at any frequency. It is in amplitude a sample or a trace.\n\n" +
	velocityDoc + " Only the dip depends on its value.\n\n" +
	"| Output | Value |\n|---|---|\n" +
	"| `dip` | degrees from the horizontal, 0 to 90; in index space unless `velocity` or `aspect` is set |\n" +
	"| `azimuth` | the down-dip direction in degrees, from rising inlines towards rising crosslines, and with `velocity` on the ground; 0 if flat |\n" +
	"| `bearing` | the down-dip direction in degrees clockwise from grid north; 0 if flat. Needs coordinates |\n" +
	"| `slope_il`, `slope_xl` | `-v0/v2` and `-v1/v2`, in samples a trace; with `velocity`, in ms/km along each axis |\n" +
	"| `coherence` | `(λ1-λ2)/(λ1+λ2)` |\n" +
	"| `planarity` | `(λ1-λ2)/λ1` |\n" +
	"| `chaos` | `2λ2/(λ1+λ3)`: 0 for a plane, 1 if isotropic, at most 2 |\n" +
	"| `eig1`, `eig2`, `eig3` | `λ1`, `λ2`, `λ3` |"

func gst3d() stages.Operator {
	return stages.Operator{
		Name:    "gst3d",
		Called:  []string{"dip", "azimuth", "chaos", "structure_tensor"},
		Family:  family,
		Summary: "Dip, azimuth, slopes or coherence from the gradient structure tensor",
		Doc:     gst3dDoc,
		Needs:   "half the window and one more on each side",
		Grid:    stages.SameGrid,
		Params: []stages.Param{
			{Name: "output", Doc: "the attribute", Kind: stages.Text, Default: "dip", Choices: []string{
				"dip", "azimuth", "bearing", "slope_il", "slope_xl", "coherence", "planarity", "chaos", "eig1", "eig2", "eig3",
			}},
			{Name: "size", Doc: "the window", Kind: stages.Window, Count: 3, Default: 3, Range: stages.Between(1, smoothing.MaxWindow)},
			{Name: "max_slope", Doc: "where slopes are clipped, in samples a trace", Default: 10, Range: stages.Above(0)},
			{
				Name: "aspect", Doc: "depth per sample over the spacing of inlines, and of crosslines",
				Count: 2, Default: []any{1, 1}, Range: stages.Between(1e-6, 1e6),
			},
			velocityParam("true dip, and slopes in ms/km"),
			stages.AbsentParam(),
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			attribute, err := chooseAttribute(a, s.Geometry.Map)
			if err != nil {
				return err
			}
			if a.Has("velocity") {
				return addTrueAttribute(s, a, attribute)
			}
			addTensor(s, stages.Input, a.Triple("size"), "", attribute)
			return nil
		},
	}
}

func chooseAttribute(a *stages.Args, grid volume.Map) (*kernels.Filter, error) {
	aspect := [2]float32{float32(a.Floats("aspect")[0]), float32(a.Floats("aspect")[1])}
	limit := float32(min(a.Float("max_slope"), math.MaxFloat32))
	switch a.Text("output") {
	case "dip":
		return kernels.NewDip(aspect), nil
	case "azimuth":
		return kernels.NewAzimuth([2][2]float32{{aspect[0], 0}, {0, aspect[1]}}), nil
	case "bearing":
		m, ok := toNorthEast(grid)
		if !ok {
			return nil, a.Errorf("output", "a bearing needs coordinates that span both inlines and crosslines, "+
				"and the survey has none: use azimuth, which is measured on the grid")
		}
		return kernels.NewAzimuth(m), nil
	case "slope_il":
		return kernels.NewSlopes(limit, 0), nil
	case "slope_xl":
		return kernels.NewSlopes(limit, 1), nil
	}
	invariant := map[string]kernels.Invariant{
		"coherence": kernels.InvariantCoherence, "planarity": kernels.InvariantPlanarity, "chaos": kernels.InvariantChaos,
		"eig1": kernels.InvariantEigenvalue1, "eig2": kernels.InvariantEigenvalue2, "eig3": kernels.InvariantEigenvalue3,
	}[a.Text("output")]
	return kernels.NewInvariant(invariant), nil
}

// toNorthEast returns the matrix that turns slopes per trace into a multiple of
// the slopes northward and eastward. Bins may be oblong, skewed or left-handed.
func toNorthEast(grid volume.Map) (m [2][2]float32, ok bool) {
	u, v := grid.Inline, grid.Crossline
	area, ok := binArea(u, v)
	if !ok {
		return m, false
	}
	scale := math.Copysign(math.Sqrt(math.Abs(area)), area)
	return [2][2]float32{
		{float32(-v[0] / scale), float32(u[0] / scale)},
		{float32(v[1] / scale), float32(-u[1] / scale)},
	}, true
}
