package forecast

import (
	"math"
	"testing"
	"time"
)

// A script is a pass as it really goes, for two workers in step on columns of 100 planes.
type script struct {
	columns     int     // for each worker
	lead, plane float64 // seconds: at the start of a column, and for a plane of present traces
	absent      float64 // the cost of an absent trace, against that of a present one
	present     func(share float64) float64
	lump        int     // planes that come out at a time
	planned     float64 // against the true time of a full survey
	closing     float64
}

const planes, workers = 100, 2

func (s script) work(plane int) Work {
	present := 1.0
	if s.present != nil {
		present = s.present((float64(plane) + 0.5) / float64(s.columns*planes))
	}
	return Work{present, 1 - present}
}

// play runs some scripts on a clock of its own. It returns the relative error of the
// forecast at each plane after the first tenth of the run, short of the last.
func play(scripts ...script) (misses []float64) {
	var passes []Pass
	for _, s := range scripts {
		p := Pass{Columns: float64(workers * s.columns), Workers: workers, Closing: s.closing, Seconds: s.planned * float64(s.columns) * (s.lead + planes*s.plane)}
		for n := range workers * s.columns * planes {
			p.Work = p.plus(s.work(n / workers))
		}
		passes = append(passes, p)
	}
	var now float64
	clock := func() time.Time { return time.Time{}.Add(time.Duration(now * float64(time.Second))) }
	f, said := New(passes, clock()), map[float64]float64{}
	both := func(note func(worker int, now time.Time)) { note(0, clock()); note(1, clock()) }
	for _, s := range scripts {
		var done Work
		for n := range s.columns * planes {
			if n%planes == 0 {
				both(f.Start)
				now += s.lead
			}
			now, done = now+s.plane*s.work(n).weigh(s.absent), done.plus(s.work(n))
			if (n+1)%max(s.lump, 1) == 0 {
				both(func(worker int, now time.Time) { f.Advance(worker, done, now) })
				done = Work{}
			}
			if (n+1)%planes == 0 {
				both(f.Stop)
			}
			said[now] = f.Left(clock()).Seconds()
		}
		now += s.closing
		f.NextPass(clock())
	}
	for at, left := range said {
		if at >= 0.1*now && at <= 0.9*now {
			misses = append(misses, left/(now-at)-1)
		}
	}
	return misses
}

func TestTheTimeLeftIsCloseAfterATenthOfARun(t *testing.T) {
	ellipse := func(share float64) float64 { return 2 * math.Sqrt(share*(1-share)) }
	for name, scripts := range map[string][]script{
		"a plan that is far out":   {{columns: 3, plane: 1, planned: 0.2}},
		"a long lead":              {{columns: 2, lead: 20, plane: 1, planned: 2}},
		"chunks that come at once": {{columns: 12, plane: 1, lump: planes, planned: 3}},
		"batches of planes":        {{columns: 4, plane: 1, lump: 20, planned: 3}},
		"absent traces are free":   {{columns: 4, plane: 1, absent: 0.02, present: ellipse, planned: 1}},
		"absent traces cost all":   {{columns: 4, plane: 1, absent: 1, present: ellipse, planned: 1}},
		"a brief pass misses":      {{columns: 1, plane: 0.01, planned: 0.3}, {columns: 2, plane: 1, planned: 1}},
		"a slow machine":           {{columns: 8, plane: 1, planned: 0.7}, {columns: 1, plane: 0.1, planned: 0.7}, {columns: 2, plane: 3, planned: 0.7}},
		"a disk that syncs slowly": {{columns: 2, plane: 1, closing: 90, planned: 1}, {columns: 2, plane: 1, closing: 90, planned: 1}},
		"a pass that is done":      {{}, {columns: 2, plane: 1, planned: 1}, {}, {columns: 2, plane: 4, planned: 1}},
	} {
		misses, worst := play(scripts...), 0.0
		for _, miss := range misses {
			worst = max(worst, math.Abs(miss))
		}
		if len(misses) == 0 || !(worst <= 0.1) {
			t.Errorf("%s: the worst of %d forecasts is out by %.0f%%", name, len(misses), 100*worst)
		}
	}
}

func TestAPassThatIsOverdueIsNotAboutToEnd(t *testing.T) {
	var start time.Time
	f := New([]Pass{{Work: Work{Present: 1}, Columns: 1, Workers: 1, Seconds: 60}}, start)
	f.Start(0, start)
	if early, late := f.Left(start.Add(time.Second)), f.Left(start.Add(time.Hour)); early != 59*time.Second || late < time.Minute {
		t.Errorf("a plan of a minute has %v left after a second, and %v after an hour", early, late)
	}
}

func TestAStallAsAPassBeginsDoesNotSetItsPace(t *testing.T) {
	var start time.Time
	f := New([]Pass{{Work: Work{Present: 1000}, Columns: 1, Workers: 1, Seconds: 10}}, start)
	f.Start(0, start)
	f.Advance(0, Work{Present: 1}, start)
	f.Advance(0, Work{Present: 1}, start.Add(time.Second))
	if left := f.Left(start.Add(time.Second)); left != 9*time.Second {
		t.Errorf("a plan of 10 s has %v left after a second", left)
	}
}
