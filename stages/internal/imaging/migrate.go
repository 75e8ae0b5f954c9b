package imaging

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/grids"
	"github.com/seispipe/pipe/stages/internal/velocity"
)

// maxApertureTraces bounds the table of an aperture's traces to about 16 MiB.
const maxApertureTraces = 4_000_000

func migrate() stages.Operator {
	speed := velocity.Param("the RMS velocity", true)
	speed.Takes, speed.Range = stages.Volumes|stages.Maps, stages.Between(0, 1e6)
	return stages.Operator{
		Name:    "migrate",
		Called:  []string{"kirchhoff", "migration"},
		Family:  family,
		Summary: "Post-stack Kirchhoff time migration, of a volume or a line",
		Doc: "Sums the traces at each distance `r` at the time `t = sqrt(τ² + 4r²/v²)`, where `v` is the velocity at the output point, " +
			"with the weights and the filter that keep a plane's amplitude and phase. Steep parts of the curve are filtered against aliasing, " +
			"and the last fifths of the aperture and of `sin(max_dip)` are tapered. The velocity may be on any grid, in time; it is linear " +
			"between its samples and traces, and constant above and below. An absent trace between present ones is first filled with their mean. " +
			"See [processing](processing.md#migrate).",
		Needs: "whole traces, as far as the aperture and one more",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			speed,
			{Name: "aperture", Doc: "the radius within which traces are summed", Kind: stages.Length, Default: "1000m", Range: stages.Above(0)},
			{Name: "max_dip", Doc: "the steepest dip that is imaged, in degrees", Default: 60, Range: stages.Between(1, 90)},
			{
				Name: "spacing", Doc: "between inlines and between crosslines, or one length for both; by default the survey's bins",
				Kind: stages.Length, Count: stages.Any, Range: stages.Between(1e-3, 1e6),
			},
		},
		Check: func(a *stages.Args) error {
			if n := len(a.Floats("spacing")); n > 2 {
				return a.Errorf("spacing", "takes one length or two, not %d", n)
			}
			return nil
		},
		Load:  velocity.NewLoad(),
		Build: buildMigration,
	}
}

func buildMigration(s *stages.Stage, a *stages.Args) (err error) {
	m := kernels.Migration{Shape: s.Geometry.Shape(), Aperture: a.Float("aperture"), MaxDip: a.Float("max_dip"), VelocityInterval: 1}
	if m.Interval, m.First, err = a.Time(); err != nil {
		return fmt.Errorf("%w; migrate before `to_depth`", err)
	}
	if m.Spacing, err = spacing(s, a); err != nil {
		return err
	}
	if err := checkAperture(m, a); err != nil {
		return err
	}
	speeds, check, err := useVelocity(&m, s, a)
	if err != nil {
		return err
	}
	filtered := s.Add(stages.FilterStep("", kernels.NewRho(m)), stages.Input)
	filled := s.Add(stages.PresentStep("", kernels.NewGapFill(m.Shape)), filtered...)
	step := stages.PresentStep("", kernels.NewMigration(m))
	step.Anywhere, step.Centred = false, len(speeds)
	sum := step.Run
	// A fault does not cut the plane short, so that a probe's nonsense is timed in full.
	step.Run = func(c *stages.Call) error { return errors.Join(sum(c), check(c)) }
	s.Add(step, append(filled, speeds...)...)
	return nil
}

// spacing returns the distances between inlines and between crosslines. On a line both are that of its traces.
func spacing(s *stages.Stage, a *stages.Args) (sides [2]float64, err error) {
	g := s.Geometry
	u, v := g.Map.Inline, g.Map.Crossline
	sides = [2]float64{math.Hypot(u[0], u[1]), math.Hypot(v[0], v[1])}
	if given := a.Floats("spacing"); len(given) > 0 {
		sides = [2]float64{given[0], given[len(given)-1]}
	}
	switch {
	case g.Inline.Count == 1 && g.Crossline.Count == 1:
		return sides, errors.New("needs a line or a volume, but its input is a single trace")
	case g.Inline.Count == 1:
		sides[0] = sides[1]
	case g.Crossline.Count == 1:
		sides[1] = sides[0]
	default:
		if skew := math.Asin(math.Abs(u[0]*v[0]+u[1]*v[1])/sides[0]/sides[1]) * 180 / math.Pi; skew > 2 && !a.Has("spacing") {
			s.Warnings = append(s.Warnings, fmt.Sprintf("the bins are skewed by %.0f degrees, but are taken for rectangles; `regrid` the survey first", skew))
		}
	}
	if min(sides[0], sides[1]) == 0 {
		return sides, a.Errorf("spacing", "is required, since the survey has no coordinates that give the size of its bins; give it, such as 25m or [25m, 12.5m]")
	}
	return sides, nil
}

func checkAperture(m kernels.Migration, a *stages.Args) error {
	reach, bins := m.Reach(), fmt.Sprintf("bins of %.4g by %.4g %s", m.Spacing[0], m.Spacing[1], a.LengthUnit())
	if m.Aperture <= max(m.Spacing[0], m.Spacing[1]) {
		return a.Errorf("aperture", "%.6g %s must reach past the next trace, with %s; widen it, or give the true `spacing`", m.Aperture, a.LengthUnit(), bins)
	}
	if (2*reach[0]+1)*(2*reach[1]+1) > maxApertureTraces {
		return a.Errorf("aperture", "spans %d by %d traces, with %s, past the limit of %d in all; narrow it, or give the true `spacing`",
			2*reach[0]+1, 2*reach[1]+1, bins, maxApertureTraces)
	}
	return nil
}

// useVelocity describes the velocity in m, and returns the field that holds it, if any, and
// what checks it for a plane of the result.
func useVelocity(m *kernels.Migration, s *stages.Stage, a *stages.Args) (fields []stages.Field, check func(*stages.Call) error, err error) {
	sound := func(*stages.Call) error { return nil }
	if a.Loaded() != nil {
		picked, err := velocity.Of(s, a)
		if err != nil {
			return nil, nil, err
		}
		m.VelocityFirst, m.VelocityInterval = m.First, m.Interval
		return []stages.Field{velocity.AddStep(s, picked)}, sound, nil
	}
	field, named := a.Field("velocity")
	g, unit := s.Geometry, a.LengthUnit()
	if !named {
		if m.Constant = float32(a.Float("velocity")); m.Constant < kernels.Slowest {
			return nil, nil, a.Errorf("velocity", "%g %s/s is too slow for rock; if it is in km/s, write %[1]gkm/s", m.Constant, unit)
		}
		return nil, sound, nil
	}
	name, axis, isMap := a.Text("velocity"), s.Inputs[field].Samples, s.Inputs[field].Kind == volume.MapKind
	if !isMap {
		if axis.Unit != volume.Milliseconds {
			return nil, nil, a.Errorf("velocity", "an RMS velocity must be in time, but %s is in %s", name, axis.Unit)
		}
		if m.VelocityFirst, m.VelocityInterval = axis.First/1000, axis.Interval/1000; axis.Assumed {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s has an assumed sample interval of %g ms; give the true one to read as sample_interval", name, axis.Interval))
		}
	}
	if err := grids.Adapt(s, field); err != nil {
		return nil, nil, &stages.ParamError{Param: "velocity", Err: err}
	}
	return []stages.Field{field}, func(c *stages.Call) error {
		for j, live := range c.Live {
			speeds := c.In[1][0].Row(j)
			k := slices.IndexFunc(speeds, func(v float32) bool { return v < kernels.Slowest })
			if !live || k < 0 {
				continue
			}
			place, remedy := fmt.Sprintf("inline %d, crossline %d", g.Inline.At(c.At[0]), g.Crossline.At(c.At[1]+j)), "fill its gaps, or crop it"
			if !isMap {
				place += fmt.Sprintf(", %.7g ms", axis.At(k))
			}
			if speeds[k] > 0 {
				remedy = "if it is in km/s, `scale` it by 1000"
			}
			return volume.BadData("migrate", "at %s, the velocity is %.6g %s/s, which is too slow for rock: %s", place, speeds[k], unit, remedy)
		}
		return nil
	}, nil
}
