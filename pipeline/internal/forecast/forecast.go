// Package forecast says how long a run has left. The pass under way goes by the pace of
// its workers, and those to come by their plans, scaled by how the run has kept to its plan.
package forecast

import (
	"sync"
	"time"
)

// Work is some voxels of a pass's results. Those of absent traces take less time.
type Work struct{ Present, Absent float64 }

func (w Work) plus(other Work) Work { return Work{w.Present + other.Present, w.Absent + other.Absent} }

// weigh returns the present voxels that take as long, given the cost of an absent one.
func (w Work) weigh(absent float64) float64 { return w.Present + absent*w.Absent }

// A Pass is what a run has to do of one.
type Pass struct {
	Work
	Columns float64
	Workers int
	Seconds float64 // that the plan gives it, if every trace were present
	Closing float64 // the seconds after that, in which its targets are synced and its inputs deleted
}

// planned returns the seconds of the plan, given the cost of an absent voxel.
func (p Pass) planned(absent float64) float64 {
	if p.weigh(1) == 0 {
		return 0
	}
	return p.Seconds * p.weigh(absent) / p.weigh(1)
}

// A Forecast follows the passes of a run, which it is told of in order. It is safe for
// concurrent use, and a nil one does nothing.
type Forecast struct {
	mu     sync.Mutex
	passes []Pass
	number int       // of the pass under way
	began  time.Time // that pass
	pace   pace
	// The seconds of the passes that are over, and those that were planned for them.
	spent, planned float64
}

// New returns the forecast of a run that is about to begin its first pass.
func New(passes []Pass, now time.Time) *Forecast {
	return &Forecast{passes: passes, began: now, pace: newPace(passes[0].Workers, usualAbsent)}
}

// NextPass notes that one is over.
func (f *Forecast) NextPass(now time.Time) {
	f.note(func() {
		if f.number+1 == len(f.passes) {
			return
		}
		absent := f.pace.absent()
		over := f.passes[f.number]
		f.spent, f.planned = f.spent+max(now.Sub(f.began).Seconds()-over.Closing, 0), f.planned+over.planned(absent)
		f.number++
		f.began, f.pace = now, newPace(f.passes[f.number].Workers, absent)
	})
}

// Start notes that a worker has begun a column.
func (f *Forecast) Start(worker int, now time.Time) { f.note(func() { f.pace.start(worker, now) }) }

// Advance notes what a worker has computed since it was last heard of.
func (f *Forecast) Advance(worker int, done Work, now time.Time) {
	f.note(func() { f.pace.advance(worker, done, now) })
}

// Stop notes that a worker has finished its column.
func (f *Forecast) Stop(worker int, now time.Time) { f.note(func() { f.pace.stop(worker, now) }) }

func (f *Forecast) note(change func()) {
	if f != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		change()
	}
}

// Left returns the time until the last pass ends.
func (f *Forecast) Left(now time.Time) time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	pass, absent, elapsed := f.passes[f.number], f.pace.absent(), now.Sub(f.began).Seconds()
	spent, planned := f.spent, f.planned
	left, measured := f.pace.left(pass, now)
	if measured {
		spent, planned = spent+elapsed+left, planned+pass.planned(absent)
	}
	later, closing := 0.0, pass.Closing
	for _, p := range f.passes[f.number+1:] {
		later, closing = later+p.planned(absent), closing+p.Closing
	}
	// A brief pass that missed its plan says little about long ones.
	doubt := planTrust * (later + pass.planned(absent))
	scale := 1.0
	if planned+doubt > 0 {
		scale = (spent + doubt) / (planned + doubt)
	}
	if !measured {
		// What is overdue is not about to end.
		left = max(scale*pass.planned(absent)-elapsed, elapsed)
	}
	return time.Duration((left + scale*later + closing) * float64(time.Second))
}

// planTrust is the share of what is to come that must be measured, to count as much as the plan.
const planTrust = 0.1
