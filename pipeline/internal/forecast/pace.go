package forecast

import "time"

const (
	// usualAbsent is the cost of an absent voxel against a present one, until it is measured.
	usualAbsent = 0.3
	// absentTrust is the weight of such a guess against the measurements.
	absentTrust = 0.01
	// Until so much of a pass is done, or the workers have taken so long, one stall would set the pace.
	enoughShare, enoughSeconds = 0.03, 5
)

// A pace measures the workers of one pass. A stretch is the time between two words from a
// worker. The first of a column is kept apart from the steady ones, since it includes the
// lead of the halo, or all of a chunk that is computed at once.
type pace struct {
	workers       []worker
	first, steady stretches
	stopped       bool    // some column is finished
	guess         float64 // at the cost of an absent voxel
	fit           fit
}

type worker struct {
	heard   time.Time  // last
	stretch *stretches // the kind that it is in, or nil if it is idle
}

type stretches struct {
	count, seconds float64
	work           Work
}

func newPace(workers int, absent float64) pace {
	return pace{workers: make([]worker, workers), guess: absent}
}

func (p *pace) start(id int, now time.Time) { p.workers[id] = worker{now, &p.first} }

func (p *pace) advance(id int, done Work, now time.Time) {
	s, seconds := p.workers[id].stretch, now.Sub(p.workers[id].heard).Seconds()
	s.count, s.seconds, s.work = s.count+1, s.seconds+seconds, s.work.plus(done)
	if s == &p.steady {
		p.fit.add(done, seconds)
	}
	p.workers[id] = worker{now, &p.steady}
}

// stop counts the last write of a column with its start, as a cost that each column has.
func (p *pace) stop(id int, now time.Time) {
	p.first.seconds += now.Sub(p.workers[id].heard).Seconds()
	p.workers[id], p.stopped = worker{}, true
}

// absent returns the cost of an absent voxel against a present one.
func (p *pace) absent() float64 { return p.fit.ratio(p.guess) }

// left returns the seconds that the pass has left, if enough of it has been seen.
func (p *pace) left(pass Pass, now time.Time) (seconds float64, measured bool) {
	absent := p.absent()
	first, steady := p.first.work.weigh(absent), p.steady.work.weigh(absent)
	work := max(pass.weigh(absent)-first-steady, 0)
	switch {
	case first+steady < enoughShare*pass.weigh(absent) && p.first.seconds+p.steady.seconds < enoughSeconds:
		return 0, false
	case steady > 0:
		rate := p.steady.seconds / steady
		perColumn := max(p.first.seconds-rate*first, 0) / p.first.count
		seconds = rate*work + perColumn*max(pass.Columns-p.first.count, 0)
	case first > 0 && p.stopped:
		seconds = p.first.seconds / first * work
	default:
		return 0, false
	}
	for _, w := range p.workers {
		if s := w.stretch; s != nil && s.count > 0 {
			seconds -= min(now.Sub(w.heard).Seconds(), s.seconds/s.count) // of a stretch that is under way
		}
	}
	return max(seconds, 0) / float64(len(p.workers)), true
}

// A fit finds by least squares the seconds of a present and of an absent voxel. It holds
// the sums of the products of their counts and the times.
type fit struct{ pp, pa, aa, pt, at float64 }

func (f *fit) add(w Work, seconds float64) {
	*f = fit{f.pp + w.Present*w.Present, f.pa + w.Present*w.Absent, f.aa + w.Absent*w.Absent, f.pt + w.Present*seconds, f.at + w.Absent*seconds}
}

// ratio returns that of the two costs, drawn to a guess as far as the stretches leave it open.
func (f fit) ratio(guess float64) float64 {
	pull := absentTrust * (f.pp + f.aa)
	pp, pa, aa := f.pp+pull*guess*guess, f.pa-pull*guess, f.aa+pull
	present, absent := f.pt*aa-f.at*pa, f.at*pp-f.pt*pa
	if present <= 0 {
		return guess
	}
	const least = 0.02 // so that absent traces alone still show a pace
	return min(max(absent/present, least), 1)
}
