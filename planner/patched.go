package planner

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

const (
	// patchProbes is two because the first includes the start of a persistent program.
	patchProbes = 2
	// patchFileBytes is enough for the buffer through which a patch's files go.
	patchFileBytes = 512 << 10
	// cutGainOfPatches is the share of the time that more chunks must save, since
	// the patches on each cut are run twice.
	cutGainOfPatches = 0.02
)

// patched is the executor of a program that takes patches, which the engine cuts and
// blends. Its model is that of the program on one patch, whatever the chunk; what the
// engine declares counts as buffers.
type patched struct {
	program
	patches *stages.Patches
}

func (e patched) key(reach) string { return e.stamps() }

// shape returns that of a patch.
func (e patched) shape(r reach) volume.Shape {
	shape := e.patches.Size
	shape[2] = cmp.Or(shape[2], r.input[2])
	return shape
}

func (e patched) measure(ctx context.Context, p *Planner, g group, _ bool, _ design) (points []Point, _ error) {
	defer p.endSeries()
	for range patchProbes {
		point, err := p.probe(ctx, g, g.slice(e.shape(g.reach), true))
		if errors.Is(err, volume.ErrOverBudget) {
			return nil, &FitError{What: g.String(), Budget: Shortfall{Given: p.ProbeBudget}}
		} else if err != nil {
			return nil, err
		}
		point.Voxels = float64(point.Shape.Voxels())
		point.Work = point.Voxels
		points = append(points, point)
	}
	return points, nil
}

func (patched) fit(_ reach, points []Point, _ bool) Model {
	m := Model{Class: Flat, Probes: len(points), Points: points, Time: TimeModel{voxel: math.Inf(1)}}
	for _, p := range points {
		m.Largest, m.Time.voxel = max(m.Largest, p.Peak), min(m.Time.voxel, p.Seconds/p.Work)
	}
	m.Gamma = float64(m.Largest)
	return m
}

func (patched) resident(c Chunking) bool { return c.Cubic }

func (patched) batched(resident bool) bool { return !resident }

func (e patched) size(r reach, chunk volume.Shape, resident bool) (voxels, area float64) {
	_, area = steps{}.size(r, chunk, resident)
	return float64(e.shape(r).Voxels()), area
}

func (e patched) buffers(s *sizer, c choice, _, own, _ int64) int64 {
	shape := e.shape(s.reach)
	planes := volume.BufferBytes(volume.Shape{max(e.Outputs, 1), shape[1], max(shape[2], s.extent[2])})
	return own + s.Prober.Declared(s.slice(c.chunk, c.resident)) + planes + patchFileBytes
}

// Each cut between chunks runs through a patch, or through two where they overlap.
func (e patched) seconds(s *sizer, c choice, _ meanChunk, _ float64) float64 {
	shape, voxels := e.shape(s.reach), 1.0
	for axis, chunks := range s.counts(c.chunk) {
		size, overlap := shape[axis], e.patches.Overlap[axis]
		patches := float64(max(ceilDiv(s.reach.span(s.extent)[axis]-overlap, size-overlap), 1))
		again := min(float64(size-1)/float64(size-overlap), patches)
		voxels *= (patches + float64(chunks-1)*again) / float64(chunks) * float64(size)
	}
	return voxels * (s.model.Time.voxel + e.fileSeconds(s))
}

func (patched) choose(s *sizer, workers int) (best choice, fits bool) {
	limit, heights := byWorkers, s.lengths(0)
	for _, width := range slices.Backward(s.lengths(1)) {
		c := choice{chunk: volume.Shape{1, width, s.extent[2]}, batch: s.preferredBatch, workers: workers}
		for c.batch > 1 && !s.fits(c) {
			c.batch /= 2
		}
		if !s.fits(c) {
			limit = byBudget
			continue
		}
		for _, c.chunk[0] = range slices.Backward(heights) {
			if c.seconds, _ = s.seconds(c, workers); !fits || c.seconds < (1-cutGainOfPatches)*best.seconds {
				best, fits = c, true
			}
		}
	}
	if best.limit = limit; best.chunk == s.extent {
		best.limit = byVolume
	}
	return best, fits
}
