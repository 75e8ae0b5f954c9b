package planner

import (
	"context"
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// A Profile is a stage's model, with the measurements behind it.
type Profile struct {
	Operator string  `json:"operator"`
	Line     int     `json:"line"`
	Model    Model   `json:"model"`
	Points   []Point `json:"points"`
	// Check is a larger slice that was not fitted, and Predicted the model's
	// peak for it.
	Check     Point `json:"check"`
	Predicted int64 `json:"check_predicted_bytes"`
}

// Profile measures each stage of a graph on 30 slices. Later plans use the
// models that it fits.
func (p *Planner) Profile(ctx context.Context, g *workflows.Graph) ([]Profile, error) {
	profiles := []Profile{}
	for _, n := range g.Nodes {
		if !planned(n) {
			continue
		}
		alone := stageGroup(n)
		points, err := p.measure(ctx, alone, true, thorough)
		if err != nil {
			return nil, err
		}
		fitted, check := points[:len(points)-1], points[len(points)-1]
		m := alone.fit(fitted, true)
		p.keep(alone, modelKey(alone, true), m)
		profiles = append(profiles, Profile{
			Operator: n.Spec.Operator, Line: n.Position.Line, Model: m, Points: fitted,
			Check: check, Predicted: m.bytes(check.Voxels, check.Area),
		})
	}
	return profiles, nil
}

// Correct raises the model of a program that reached peak bytes on a chunk and
// was stopped, so that later plans give it smaller chunks.
func (p *Planner) Correct(program *workflows.Node, chunk volume.Shape, peak int64) {
	g := stageGroup(program)
	key := modelKey(g, true)
	m, ok := p.models[key]
	if !ok {
		return
	}
	// It was still growing when it was stopped, so its true peak is higher.
	voxels, _ := g.reach().size(chunk, true)
	m.Alpha = max(m.Alpha, (unclearMargin*float64(peak)-m.Gamma)/voxels)
	m.Largest = max(m.Largest, peak)
	p.keep(g, key, m)
}

// planned reports whether a node has a model of its own.
func planned(n *workflows.Node) bool { return n.Stage.Computes() || len(n.Stage.Sweeps) > 0 }

// model returns a group's model for resident or for rolling chunks.
func (p *Planner) model(ctx context.Context, g group, resident bool) (Model, error) {
	key := modelKey(g, resident)
	m, ok := p.models[key]
	if ok {
		return m, nil
	}
	// A model from a cramped budget is fitted again once there is room.
	var stored cachedModel
	if p.Cache.Get(key, &stored) && stored.valid() && (stored.Limit >= p.limit(g)/2 || stored.Limit >= quick.enough(g)) {
		stored.Model.Points = stored.Points
		p.remember(key, stored.Model)
		return stored.Model, nil
	}
	points, err := p.measure(ctx, g, resident, quick)
	if err != nil {
		return Model{}, err
	}
	m = g.fit(points, resident)
	if m.Class == Unclear && g.program() == nil {
		// More points tell a passing disturbance from the stage's own nature.
		if points, err = p.measure(ctx, g, resident, careful); err != nil {
			return Model{}, err
		}
		m = g.fit(points, resident)
	}
	p.keep(g, key, m)
	return m, nil
}

// fit returns the group's model of the points.
func (g group) fit(points []Point, resident bool) Model {
	if r := g.reach(); r.program {
		return fit(points, resident, true).withoutJitter(r.input)
	}
	return fit(points, resident, false)
}

func (p *Planner) keep(g group, key string, m Model) {
	p.remember(key, m)
	p.Cache.Put(key, cachedModel{Model: m, Points: m.Points, Limit: p.limit(g)})
}

func (p *Planner) remember(key string, m Model) {
	if p.models == nil {
		p.models = map[string]Model{}
	}
	p.models[key] = m
}

// limit returns the bytes that a slice of a group may take.
func (p *Planner) limit(g group) int64 {
	return p.ProbeBudget - p.Prober.Overhead(smallest(g))
}

// slack returns the room for what a probe holds besides its declared buffers,
// such as tables that grow with its traces.
func (p *Planner) slack(g group) int64 { return mebibyte + p.Prober.Declared(smallest(g))/4 }

// measure runs the slices of a design, in rising order of size.
func (p *Planner) measure(ctx context.Context, g group, resident bool, d design) ([]Point, error) {
	if g.program() != nil {
		return p.grow(ctx, g, d)
	}
	if refusal := p.profilingRefusal(g); refusal.known() {
		return nil, refusal
	}
	var points []Point
	for _, s := range d.slices(p.Prober, g, resident, p.limit(g)-p.slack(g)) {
		point, err := p.point(ctx, g, s)
		if err != nil {
			return nil, err
		}
		points = append(points, point)
	}
	return points, nil
}

// grow measures a program, whose appetite nobody knows, on slices that grow
// from tiny until its memory has plainly grown too, or would not fit.
func (p *Planner) grow(ctx context.Context, g group, d design) ([]Point, error) {
	var points []Point
	whole := float64(g.reach().input.Voxels())
	for voxels := min(firstProgramVoxels, whole/64); ; {
		point, err := p.point(ctx, g, programSlice(g, len(points), voxels))
		if errors.Is(err, volume.ErrOverBudget) {
			if len(points) < leastProgramProbes {
				return nil, &FitError{What: g.String(), Budget: Shortfall{Given: p.ProbeBudget}}
			}
			break
		} else if err != nil {
			return nil, err
		}
		points, voxels = append(points, point), programGrowth*point.Voxels
		growth, seconds := programGrowth*(point.Peak-points[0].Peak), programGrowth*point.Seconds
		// The next would be needless, cost as much as the run, or not get through.
		timeout := g.program().Timeout.Seconds()
		if len(points) >= leastProgramProbes && (growth >= d.enough(g) || voxels > min(lastProgramVoxels, whole) ||
			seconds > programProbeSeconds || timeout > 0 && seconds > timeout || points[0].Peak+growth > p.limit(g)*3/4) {
			break
		}
	}
	// A design with more points fills in below the largest, which it checks on.
	largest := points[len(points)-1]
	points = points[:len(points)-1]
	for n, more := 0, d.count-len(points); d.check && n < more; n++ {
		point, err := p.point(ctx, g, programSlice(g, n, largest.Voxels*float64(n+1)/float64(2*more)))
		if err != nil {
			return nil, err
		}
		points = append(points, point)
	}
	return append(points, largest), nil
}

func (p *Planner) point(ctx context.Context, g group, s Slice) (Point, error) {
	m, err := p.Prober.Measure(ctx, s, p.limit(g))
	if err != nil {
		return Point{}, fmt.Errorf("profiling %v on %v: %w", g, s.Chunk, err)
	}
	point, r := Point{Shape: s.Chunk, Measurement: m}, g.reach()
	if r.program {
		r.input = s.Chunk
	}
	point.Voxels, point.Area = r.size(s.Chunk, s.Resident)
	point.Work = point.Voxels
	if span := r.span(s.Chunk); !r.program {
		point.Work = float64(span[1]+r.Halo[1]) * float64(span[2])
	}
	return point, nil
}
