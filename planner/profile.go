package planner

import (
	"context"
	"fmt"
	"io"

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
		if !planned(n) || firstOfRun(g, n) != n {
			continue
		}
		alone := stageGroup(n)
		points, err := alone.executor.measure(ctx, p, alone, true, thorough)
		if err != nil {
			return nil, err
		}
		fitted, check := points[:len(points)-1], points[len(points)-1]
		m := alone.executor.fit(alone.reach, fitted, true)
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
	voxels, _ := g.executor.size(g.reach, chunk, true)
	m.Alpha = max(m.Alpha, (unclearMargin*float64(peak)-m.Gamma)/voxels)
	m.Largest = max(m.Largest, peak)
	p.keep(g, key, m)
}

// planned reports whether a node has a model of its own.
func planned(n *workflows.Node) bool { return n.Stage.Computes() || len(n.Stage.Sweeps) > 0 }

// model returns a group's model for resident or for rolling chunks.
func (p *Planner) model(ctx context.Context, g group, resident bool) (Model, error) {
	g, resident = g.executor.subject(g, resident)
	key := modelKey(g, resident)
	m, ok := p.models[key]
	if ok {
		return m, nil
	}
	// A model whose probes were short of room is fitted again once there is twice as much.
	var stored cachedModel
	if p.Cache.Get(key, &stored) && stored.valid() && (stored.Limit >= p.limit(g)/2 || stored.Limit >= g.executor.room(p, g).ample) {
		stored.Model.Points = stored.Points
		p.remember(key, stored.Model)
		return stored.Model, nil
	}
	for _, d := range g.executor.designs() {
		points, err := g.executor.measure(ctx, p, g, resident, d)
		if err != nil {
			return Model{}, err
		}
		if m = g.executor.fit(g.reach, points, resident); m.Class != Unclear {
			break
		}
	}
	p.keep(g, key, m)
	return m, nil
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
func (p *Planner) limit(g group) int64 { return p.ProbeBudget - p.overhead(g) }

// overhead returns the bytes that are resident besides a slice of a group. The room
// of a probe allows for the tables and facts of one stage, but not of a whole pass.
func (p *Planner) overhead(g group) int64 {
	bytes := p.Prober.Overhead(smallest(g))
	if len(g.stages) > 1 {
		for _, n := range g.stages {
			m := p.models[modelKey(stageGroup(n), true)]
			bytes += m.Shared + m.Facts
		}
	}
	return bytes
}

// endSeries tells the prober that a program has had its last slice.
func (p *Planner) endSeries() {
	if closer, ok := p.Prober.(io.Closer); ok {
		_ = closer.Close() // what was measured stands
	}
}

// probe measures a slice. The executor fills in the point's sizes.
func (p *Planner) probe(ctx context.Context, g group, s Slice) (Point, error) {
	m, err := p.Prober.Measure(ctx, s, p.limit(g))
	if err != nil {
		return Point{}, fmt.Errorf("profiling %v on %v: %w", g, s.Chunk, err)
	}
	return Point{Shape: s.Chunk, Measurement: m}, nil
}
