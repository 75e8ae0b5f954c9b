package job

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
)

const (
	// RecordVersion is that of the JSON form of a [Record].
	RecordVersion = 1
	// mostMarks bounds each series of a timeline, however long the run.
	mostMarks = 2048
)

// A Record says what one run did.
type Record struct {
	Version int           `json:"version"`
	Plan    *planner.Plan `json:"plan"`
	// MeasuredPeak is the high-water mark of the process, plus that of each
	// worker's program, as if they had all peaked at once.
	MeasuredPeak  int64   `json:"measured_peak_bytes"`
	Seconds       float64 `json:"seconds"`
	ChunksRun     int64   `json:"chunks_run"`
	ChunksResumed int64   `json:"chunks_resumed"`
	// Retries counts the chunks that were split because memory was refused.
	Retries int64 `json:"retries"`
	// Voxels counts those that the passes computed, without halos.
	Voxels int64 `json:"voxels"`
	// Outputs lists those that were written. The rest were up to date.
	Outputs []string `json:"outputs"`
	Kernels string   `json:"kernels"`

	// Probes counts the slices that had to be measured. ProbePeak is the most
	// that the process and a probe held together.
	Probes          int     `json:"probes"`
	ProbePeak       int64   `json:"probe_peak_bytes"`
	PlanningSeconds float64 `json:"planning_seconds"`

	Timeline Timeline `json:"-"`
}

// A Timeline follows a run through time, in seconds from its start.
type Timeline struct {
	Spans  []Span
	Memory []Reading
}

// A Span is a time for which a worker was busy.
type Span struct {
	Pass, Worker int // counted from 0
	Start, End   float64
}

// A Reading is the resident size of the process at one time.
type Reading struct {
	At    float64
	Bytes int64
}

// A meter collects a record while a run goes on.
type meter struct {
	chunksRun, chunksResumed, retries, voxels atomic.Int64

	started   time.Time
	published []string
	peak      int64
	working   int64 // the most held while a pass ran, whatever came before

	mu       sync.Mutex
	timeline Timeline
	latest   map[int]int // each worker's last span
	interval float64     // between readings
}

func newMeter(started time.Time) *meter {
	return &meter{started: started, latest: map[int]int{}, published: []string{}}
}

// ran notes a column that a worker has finished.
func (m *meter) ran(pass, worker int, start time.Time, chunks, voxels int64) {
	m.chunksRun.Add(chunks)
	m.voxels.Add(voxels)
	span := Span{pass, worker, start.Sub(m.started).Seconds(), time.Since(m.started).Seconds()}
	m.mu.Lock()
	defer m.mu.Unlock()
	spans := m.timeline.Spans
	if at, ok := m.latest[worker]; ok && len(spans) >= mostMarks && spans[at].Pass == pass {
		spans[at].End = span.End
		return
	}
	m.latest[worker], m.timeline.Spans = len(spans), append(spans, span)
}

// sample notes the resident size, at ever longer intervals.
func (m *meter) sample() {
	now, readings := time.Since(m.started).Seconds(), m.timeline.Memory
	if len(readings) > 0 && now-readings[len(readings)-1].At < m.interval {
		return
	}
	if len(readings) == mostMarks {
		for n := range mostMarks / 2 {
			readings[n] = Reading{readings[2*n].At, max(readings[2*n].Bytes, readings[2*n+1].Bytes)}
		}
		readings, m.interval = readings[:mostMarks/2], 2*now/mostMarks
	}
	m.timeline.Memory = append(readings, Reading{now, machine.RSS()})
}

// endPass notes the peak of a pass whose workers still hold their memory.
func (m *meter) endPass(workers []*worker) {
	var programs int64
	for _, w := range workers {
		programs += w.programPeak
	}
	m.working = max(m.working, machine.RSS()+programs)
	m.peak = max(m.peak, m.working, machine.PeakRSS())
}

func (r *run) record() *Record {
	m := r.meter
	record := &Record{
		Version: RecordVersion, Plan: r.plan, MeasuredPeak: max(m.peak, machine.PeakRSS()), Seconds: time.Since(r.started).Seconds(),
		ChunksRun: m.chunksRun.Load(), ChunksResumed: m.chunksResumed.Load(), Retries: m.retries.Load(), Voxels: m.voxels.Load(),
		Outputs: m.published, Kernels: r.family, Timeline: m.timeline,
		Probes: r.prober.Probes, ProbePeak: r.prober.Peak, PlanningSeconds: r.planning.Seconds(),
	}
	if r.hold == nil {
		for _, pass := range r.plan.Passes {
			record.ChunksResumed += pass.Chunks
		}
	}
	return record
}
