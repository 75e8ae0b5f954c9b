package planner

import (
	"context"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
)

// batchCost is the seconds that a voxel loses if its batch outgrows the caches.
const batchCost = 1.5e-9

// steps is the executor of stages that run in the engine. They declare their
// buffers, so their memory is roughly known before any probe.
type steps struct{}

func (steps) fuses() bool { return true }

func (steps) workers(c Config) int { return c.Workers }

func (steps) subject(g group, resident bool) (group, bool) { return g, resident }

func (steps) key(r reach) string {
	if r.thin() {
		return fmt.Sprintf("%d inlines; ", r.input[0])
	}
	return ""
}

func (steps) room(p *Planner, g group) probeRoom {
	least := smallest(g)
	declared := p.Prober.Declared(least)
	slack := mebibyte + declared/4 // for such things as tables that grow with a trace
	return probeRoom{least: p.overhead(g) + declared + leastRange + slack, slack: slack, ample: quick.bytes}
}

// If a first fit is unclear, more points show whether that was only noise.
func (steps) designs() []design { return []design{quick, careful} }

func (e steps) measure(ctx context.Context, p *Planner, g group, resident bool, d design) ([]Point, error) {
	if refusal := p.profilingRefusal(g); refusal.known() {
		return nil, refusal
	}
	var points []Point
	for _, s := range d.slices(p.Prober, g, resident, p.limit(g)-e.room(p, g).slack) {
		point, err := p.probe(ctx, g, s)
		if err != nil {
			return nil, err
		}
		span := g.reach.span(s.Chunk)
		point.Voxels, point.Area = e.size(g.reach, s.Chunk, s.Resident)
		point.Work = float64(span[1]+g.reach.halo[1]) * float64(span[2])
		points = append(points, point)
	}
	return points, nil
}

// While planes roll, V is a multiple of f, so only f is fitted.
func (steps) fit(_ reach, points []Point, resident bool) Model {
	return fit(points, terms{voxels: resident, area: true, caches: true})
}

// Memory comes from the declared buffers, and time from the stages' own models.
func (e steps) estimate(p *planning, pass *draft, resident bool) Model {
	var points []Point
	for _, chunk := range []volume.Shape{{1, 1}, {1, 64}, {64, 64}} {
		chunk[2] = pass.region.extent()[2]
		point := Point{Measurement: Measurement{Peak: p.Prober.Declared(pass.slice(chunk, resident))}}
		point.Voxels, point.Area = e.size(pass.reach, chunk, resident)
		points = append(points, point)
	}
	declared := e.fit(pass.reach, points, resident)
	m := Model{Alpha: declared.Alpha, Beta: declared.Beta, Gamma: math.Ceil(declared.Gamma)}
	for _, n := range pass.stages {
		t := p.stageModels[n].Time
		m.Facts += p.stageModels[n].Facts
		m.Time.call += t.call
		m.Time.voxel += t.voxel
		m.Time.uncached += t.uncached
	}
	return m
}

func (steps) resident(c Chunking) bool { return c.Cubic }

func (steps) batched(resident bool) bool { return !resident }

func (steps) size(r reach, chunk volume.Shape, resident bool) (voxels, area float64) {
	if !resident {
		chunk[0] = 1
	}
	held := r.withHalo(chunk)
	if r.thin() {
		held[0] = r.span(chunk)[0]
	}
	area = float64(held[1]) * float64(volume.Stride(held[2]))
	return float64(held[0]) * area, area
}

func (steps) buffers(_ *sizer, _ choice, _, own, _ int64) int64 { return own }

// The first step computes nearly all of the halo and the last none of it, so on
// average they compute half.
func (steps) seconds(s *sizer, c choice, mean meanChunk, crowd float64) float64 {
	memory, buffers := s.memory(c)
	planes, area := mean.own[0]+mean.halo[0], (mean.span[1]+mean.halo[1])*(mean.span[2]+mean.halo[2])
	batches := product(mean.own) * batchCost * pressure(buffers-s.buffers)
	return planes*s.model.Time.seconds(area, int64(crowd*float64(memory))) + batches
}

func (steps) choose(s *sizer, workers int) (choice, bool) { return s.roll(workers) }
