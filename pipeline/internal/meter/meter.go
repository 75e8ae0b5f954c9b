// Package meter measures a run while it goes on.
package meter

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/machine"
)

// mostMarks bounds each series of a timeline, however long the run.
const mostMarks = 2048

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

// A Meter collects the figures of one run.
type Meter struct {
	ChunksRun, ChunksResumed atomic.Int64
	Retries                  atomic.Int64 // chunks that were split because memory was refused
	Voxels                   atomic.Int64 // computed, without halos

	// The nanoseconds for which workers were busy, and of those, reading or writing.
	busy, moving atomic.Int64

	started time.Time
	working int64 // the most held while a pass ran, whatever came before
	data    int64 // the same, without code

	mu       sync.Mutex
	timeline Timeline
	latest   map[int]int // each worker's last span
	interval float64     // between readings
}

// New returns the meter of a run that started at some time.
func New(started time.Time) *Meter { return &Meter{started: started, latest: map[int]int{}} }

// Ran notes a column that a worker has finished.
func (m *Meter) Ran(pass, worker int, start time.Time, chunks, voxels int64) {
	m.ChunksRun.Add(chunks)
	m.Voxels.Add(voxels)
	m.busy.Add(int64(time.Since(start)))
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

// Moved notes a read or a write that a worker has finished.
func (m *Meter) Moved(start time.Time) { m.moving.Add(int64(time.Since(start))) }

// Seconds returns those for which workers were busy, and of those, reading or writing.
func (m *Meter) Seconds() (busy, moving float64) {
	return time.Duration(m.busy.Load()).Seconds(), time.Duration(m.moving.Load()).Seconds()
}

// Sample notes the resident size, at ever longer intervals.
func (m *Meter) Sample() {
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

// EndPass notes the peak of a pass whose workers still hold their memory, and whose
// programs held so many bytes at their greatest.
func (m *Meter) EndPass(programs int64) {
	m.working, m.data = max(m.working, machine.RSS()+programs), max(m.data, machine.OwnRSS()+programs)
}

// Data returns the most that any pass held, without the pages of pipe's code.
func (m *Meter) Data() int64 { return m.data }

// Peak returns the high-water mark of the process, or of a pass with its programs.
func (m *Meter) Peak() int64 { return max(m.working, machine.PeakRSS()) }

// Timeline returns what has been noted. No pass may be running.
func (m *Meter) Timeline() Timeline { return m.timeline }

// Delayed returns the timeline of a run that began so many seconds later.
func (t Timeline) Delayed(seconds float64) (later Timeline) {
	for _, s := range t.Spans {
		later.Spans = append(later.Spans, Span{s.Pass, s.Worker, s.Start + seconds, s.End + seconds})
	}
	for _, r := range t.Memory {
		later.Memory = append(later.Memory, Reading{r.At + seconds, r.Bytes})
	}
	return later
}

// Then returns t joined with the timeline of another run, whose passes come after so many.
func (t Timeline) Then(other Timeline, passes int) Timeline {
	for _, s := range other.Spans {
		s.Pass += passes
		t.Spans = append(t.Spans, s)
	}
	t.Memory = append(t.Memory, other.Memory...)
	slices.SortStableFunc(t.Memory, func(a, b Reading) int { return cmp.Compare(a.At, b.At) })
	return t
}
