package advise

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/target"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

const (
	// The five samples are three to seven chunks long. Even the smallest then has
	// a chunk with a full halo, so stages that run in chunks take the same memory
	// in them all.
	fewestChunks, mostChunks = 3, 7
	// allSamples is their length together, in units of the largest.
	allSamples = 25.0 / mostChunks

	firstVoxels = 1 << 17
	growth      = 4
	// hiccupSeconds is what a slow moment of the disk may add to a run. A run
	// outlasts start-up if it takes this much more than twice the first.
	hiccupSeconds = 0.05
	// plainBytes is a rise in memory that no noise explains.
	plainBytes = 32 << 20
)

// A Profile says how a workflow's memory grows with its input.
type Profile struct {
	Class planner.Class `json:"class"`
	// Need is the memory of a run on the whole input, if that grows linearly.
	Need int64 `json:"need_bytes,omitempty"`
	// OneNode is set if a stage takes its whole volume, which no number of nodes
	// can share.
	OneNode bool     `json:"one_node"`
	Samples []Sample `json:"samples"`
	// Note says what kept the samples small, or prevented them.
	Note string `json:"note,omitempty"`
}

// A Sample is one run on a part of the input.
type Sample struct {
	Bytes   int64   `json:"input_bytes"`
	Peak    int64   `json:"peak_bytes"` // less that of the idle process
	Seconds float64 `json:"seconds"`
}

// errNoSample is the cause when a workflow makes no sense on a part of its input.
var errNoSample = errors.New("the workflow cannot run on a sample")

// A sampler runs a job on windows that are a whole number of units long.
type sampler struct {
	job      *job.Job
	registry stages.Registry
	extent   volume.Shape // of what can be sampled
	long     int          // the axis along which the samples differ
	whole    bool         // a stage takes its whole volume
}

// profile runs five equally spaced samples, as large as is useful within limit.
func profile(ctx context.Context, j *job.Job, r stages.Registry, limit time.Duration) (*Profile, error) {
	s := &sampler{job: j, registry: r, extent: kept(j.Graph).largest(j.Graph), whole: slices.ContainsFunc(j.Graph.Nodes, takesWhole)}
	if s.extent[1] > s.extent[0] {
		s.long = 1
	}
	p := &Profile{Class: planner.Unclear, OneNode: s.whole, Samples: []Sample{}}
	if s.extent[s.long] < mostChunks {
		p.Note = "the input has too few lines to sample"
		return p, nil
	}
	unit, largest, note, err := s.grow(ctx, time.Now().Add(limit))
	var samples []Sample
	for chunks := fewestChunks; chunks < mostChunks && err == nil; chunks++ {
		var sample Sample
		sample, err = s.run(ctx, unit, chunks)
		samples = append(samples, sample)
	}
	if errors.Is(err, errNoSample) {
		p.Note = err.Error()
		return p, nil
	} else if err != nil {
		return nil, err
	}
	p.Samples, p.Note = append(samples, largest), note

	var sizes, peaks []float64
	for _, sample := range p.Samples {
		sizes, peaks = append(sizes, float64(sample.Bytes)), append(peaks, float64(sample.Peak))
	}
	if p.Class, p.Need = planner.Extrapolate(sizes, peaks, float64(drivingBytes(j.Graph))); p.Class == planner.Linear {
		p.Need = max(p.Need, largest.Peak)
	}
	return p, nil
}

// grow enlarges the largest sample until its run outlasts start-up. The note
// says why it stopped, if it stopped sooner.
func (s *sampler) grow(ctx context.Context, deadline time.Time) (unit [2]int, largest Sample, note string, err error) {
	unit = s.unit(firstVoxels)
	first, err := s.run(ctx, unit, mostChunks)
	largest = first
	for voxels := float64(firstVoxels * growth); err == nil; voxels *= growth {
		outlasts := largest.Seconds > 2*first.Seconds+hiccupSeconds && (!s.whole || largest.Peak > first.Peak+plainBytes)
		if outlasts || unit == s.unit(math.MaxInt64) {
			break
		}
		if s.unit(voxels) == unit {
			continue
		}
		if growth*allSamples*largest.Seconds > time.Until(deadline).Seconds() {
			return unit, largest, "larger samples would have taken longer than --profile-time", nil
		}
		next, err := s.run(ctx, s.unit(voxels), mostChunks)
		if errors.As(err, new(*planner.FitError)) || errors.As(err, new(*target.DiskError)) {
			return unit, largest, "larger samples would not fit on this machine", nil
		} else if err != nil {
			return unit, largest, "", err
		}
		unit, largest = s.unit(voxels), next
	}
	return unit, largest, "", err
}

// unit returns the traces of one chunk, for a largest sample of about so many
// voxels. It is no shorter than any halo, if the survey allows.
func (s *sampler) unit(voxels float64) (unit [2]int) {
	halo := 0
	for _, n := range s.job.Graph.Nodes {
		halo = max(halo, n.Stage.Footprint().Halo[s.long])
	}
	traces := voxels / float64(s.extent[2]*mostChunks)
	unit[s.long] = min(max(int(math.Sqrt(traces)), halo, 1), s.extent[s.long]/mostChunks)
	unit[1-s.long] = min(max(int(traces)/unit[s.long], 1), s.extent[1-s.long])
	if unit[1-s.long] == s.extent[1-s.long] {
		unit[s.long] = min(max(int(traces)/unit[1-s.long], unit[s.long]), s.extent[s.long]/mostChunks)
	}
	return unit
}

// run measures the job on a sample of so many units.
func (s *sampler) run(ctx context.Context, unit [2]int, units int) (Sample, error) {
	traces := unit
	traces[s.long] *= units
	g, err := sampleOf(s.job.Graph, s.registry, traces)
	if err != nil {
		return Sample{}, fmt.Errorf("%w: %w", errNoSample, err)
	}
	r, err := s.job.Rehearse(ctx, g, s.chunk(g, unit))
	if err != nil {
		return Sample{}, fmt.Errorf("on a sample of %d x %d traces: %w", traces[0], traces[1], err)
	}
	return Sample{Bytes: drivingBytes(g), Peak: r.Peak, Seconds: r.Seconds}, nil
}

// chunk returns the shape that one unit of a sample has in its most decimated
// result, with whole traces.
func (s *sampler) chunk(g *workflows.Graph, unit [2]int) volume.Shape {
	chunk := volume.Shape{unit[0], unit[1], 1}
	for _, n := range g.Nodes {
		for _, source := range sourcesOf(n) {
			chunk[s.long] = max(min(chunk[s.long], unit[s.long]/source.Under.Step[s.long]), 1)
		}
		chunk[2] = max(chunk[2], n.Stage.Geometry.Shape()[2])
	}
	return chunk
}
