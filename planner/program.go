package planner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

const (
	// A program's slices start small, and each is programGrowth times the last.
	firstProgramVoxels, lastProgramVoxels = 1 << 11, 1 << 25
	programGrowth                         = 4
	leastProgramProbes                    = 3
	programProbeSeconds                   = 40
	// programNoise is how much further than that of steps a program's memory must
	// grow across its slices, since its peak is noisier.
	programNoise = 16
	// On a survey of tinyVoxels, a program's peaks may scatter by jitterBytes.
	tinyVoxels, jitterBytes = 1 << 18, 32 * mebibyte
)

// A program is the executor that gives a user's command each chunk, through files.
// Its memory is unknown until it has run.
type program struct{ *stages.Program }

func (program) fuses() bool { return false }

func (e program) workers(c Config) int {
	most := c.Workers
	if e.Threads > 0 {
		most = min(most, c.CPUs/e.Threads)
	}
	if e.GPUs > 0 && c.GPUs > 0 {
		most = min(most, c.GPUs/e.GPUs)
	}
	return max(most, 1)
}

// One run gives all the outputs, however many of them a pass has.
func (program) subject(g group, _ bool) (group, bool) { return stageGroup(g.stages[0]), true }

func (e program) key(r reach) string {
	if r.input.Voxels() < lastProgramVoxels {
		return fmt.Sprintf("%sa survey of %v; ", e.stamps(), r.input) // no slice was larger
	}
	return e.stamps()
}

// stamps spells out the state of the program's files.
func (e program) stamps() string {
	var key strings.Builder
	for _, name := range slices.Concat(e.Command, e.Files) {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			fmt.Fprintf(&key, "%s of %d bytes at %d; ", name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return key.String()
}

func (program) room(*Planner, group) probeRoom { return probeRoom{ample: programNoise * quick.bytes} }

func (program) designs() []design { return []design{quick} }

func (e program) measure(ctx context.Context, p *Planner, g group, _ bool, d design) ([]Point, error) {
	defer p.endSeries()
	points, err := e.grow(ctx, p, g, programNoise*d.bytes)
	if err != nil || !d.check {
		return points, err
	}
	// The largest slice becomes the check, and the design's other points lie below it.
	largest := points[len(points)-1]
	points = points[:len(points)-1]
	for n, more := 0, d.count-len(points); n < more; n++ {
		point, err := e.probe(ctx, p, g, n, largest.Voxels*float64(n+1)/float64(2*more))
		if err != nil {
			return nil, err
		}
		points = append(points, point)
	}
	return append(points, largest), nil
}

// grow probes ever larger slices, until the next would add enough bytes to the
// first, or would take too much time or memory.
func (e program) grow(ctx context.Context, p *Planner, g group, enough int64) (points []Point, _ error) {
	whole, timeout := float64(g.reach.input.Voxels()), e.Timeout.Seconds()
	for voxels := min(firstProgramVoxels, whole/64); ; {
		point, err := e.probe(ctx, p, g, len(points), voxels)
		switch outgrown := errors.Is(err, volume.ErrOverBudget); {
		case outgrown && len(points) >= leastProgramProbes:
			return points, nil
		case outgrown:
			return nil, &FitError{What: g.String(), Budget: Shortfall{Given: p.ProbeBudget}}
		case err != nil:
			return nil, err
		}
		points, voxels = append(points, point), programGrowth*point.Voxels

		growth, seconds := programGrowth*(point.Peak-points[0].Peak), programGrowth*point.Seconds
		needless := growth >= enough || voxels > min(lastProgramVoxels, whole)
		tooSlow := seconds > programProbeSeconds || timeout > 0 && seconds > timeout
		tooLarge := points[0].Peak+growth > p.limit(g)*3/4
		if len(points) >= leastProgramProbes && (needless || tooSlow || tooLarge) {
			return points, nil
		}
	}
}

// probe measures the nth slice, of about so many voxels. It is no larger than the
// survey, since a program may look up other data by position.
func (e program) probe(ctx context.Context, p *Planner, g group, n int, voxels float64) (Point, error) {
	r, shares := g.reach, proportions(n)
	shares[0] = max(shares[0], 1) // a program may not expect a single plane
	shape := func(edge int) (s volume.Shape) {
		for axis, share := range shares {
			s[axis] = min(int(math.Ceil(float64(edge)*share)), r.input[axis])
		}
		if r.wholeTraces() {
			s[2] = r.input[2]
		}
		return s
	}
	edge := 1
	for float64(shape(edge).Voxels()) < voxels && shape(edge) != r.input {
		edge += 1 + edge/32
	}
	// The slice is all that the program is given: no halo is added to it.
	r.input = shape(edge)
	point, err := p.probe(ctx, g, Slice{Reads: g.reads, Stages: g.stages, Results: g.results, Chunk: r.input, Resident: true})
	point.Voxels, point.Area = e.size(r, r.input, true)
	point.Work = point.Voxels
	return point, err
}

// On a tiny survey the probes are so brief that sampling catches their peaks only
// by chance. That scatter is not growth, and no chunk is much larger than the
// slices were, so the model need only pass above them all.
func (program) fit(r reach, points []Point, _ bool) Model {
	m := fit(points, terms{voxels: true})
	least, above := m.Largest, 0.0
	for _, p := range points {
		least, above = min(least, p.Peak), max(above, float64(p.Peak)-m.Alpha*p.Voxels-m.Gamma)
	}
	if m.Class == Unclear && r.input.Voxels() <= tinyVoxels && m.Largest-least < jitterBytes {
		m.Class, m.Gamma = Flat, math.Ceil(m.Gamma+above)
	}
	return m
}

// A program is alone in its pass, so the model of its stage is that of the pass.
func (program) estimate(p *planning, pass *draft, _ bool) Model { return p.stageModels[pass.stages[0]] }

func (program) resident(Chunking) bool { return true }

func (program) batched(bool) bool { return true }

// A program's halo is clipped at the faces, and its traces are not padded.
func (program) size(r reach, chunk volume.Shape, _ bool) (voxels, area float64) {
	given := r.withHalo(chunk).Box().Intersect(r.input.Box()).Shape()
	area = float64(given[1]) * float64(given[2])
	return float64(given[0]) * area, area
}

// The worker holds its buffers and a plane of each output only while it writes and
// reads the program's files. So they and a program that has ended can use the same memory.
func (e program) buffers(_ *sizer, _ choice, model, own, plane int64) int64 {
	own += int64(max(e.Outputs, 1)) * plane
	if e.Persistent {
		return own
	}
	return max(own-model, 0)
}

func (e program) seconds(s *sizer, c choice, mean meanChunk, _ float64) float64 {
	memory, _ := s.memory(c)
	voxels := product(mean.read())
	return s.model.Time.seconds(voxels, memory) + voxels*e.fileSeconds(s)
}

// fileSeconds returns the time for a voxel of each of the program's files to be
// written to scratch and read back.
func (e program) fileSeconds(s *sizer) float64 {
	return float64(len(s.reads)+max(e.Outputs, 1)) * (s.Scratch.Read.Voxel + s.Scratch.Write.Voxel)
}

func (program) choose(s *sizer, workers int) (choice, bool) { return s.busyCube(workers) }
