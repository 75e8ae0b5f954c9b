package survey

import (
	"math"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// pad lengthens an axis to hold traces that start at different times.
func (r *reader) pad(axis volume.Samples, starts agreement, clock clock) (volume.Samples, error) {
	extra := math.Round((starts.most - starts.least) / axis.Interval)
	if !(extra <= float64(volume.MaxSamples-axis.Count)) {
		return axis, r.Bad("the delays run from %g to %g %s, so one axis would pass the limit of %d samples; "+
			"set first_sample instead of delays if the headers are wrong", starts.least, starts.most, axis.Unit, volume.MaxSamples)
	}
	d := &r.found.Decoding
	d.Clock, d.Earliest, d.Interval = clock, starts.least, axis.Interval
	axis.Count += int(extra)
	r.found.Infer("the delays run from %g to %g %s, so zeros pad each trace of %d samples to %d", starts.least, starts.most, axis.Unit, r.Samples, axis.Count)
	var worst float64
	miss := func(start float64) { worst = max(worst, math.Abs(math.Remainder(start-starts.least, axis.Interval))) }
	miss(starts.most)
	miss(starts.other)
	err := r.eachExamined(examined, func(_ int64, h header.Header) {
		if !h.Dead() {
			miss(clock.read(h))
		}
	})
	if worst > axis.Interval/1000 {
		r.found.Warn("the delays are not whole samples apart: traces move to the nearest sample, by as much as %.3g %s", worst, axis.Unit)
	}
	return axis, err
}

// chooseClock says where the traces hold the time or depth of their first sample.
func (r *reader) chooseClock(said claims, badScalars agreement, axis volume.Samples) clock {
	switch {
	case said.steps.seen:
		return unixFirst
	case r.Unix || r.found.Words.overlap(header.TimeScalar):
		return plainDelay
	case !r.Header(r.Head).Revision0():
		if badScalars.seen {
			r.found.Warn("the time scalar %g at bytes %v of trace %d is not a power of ten up to 10000, and is ignored",
				badScalars.value, header.TimeScalar, badScalars.valueAt)
		}
		return scaledDelay
	}
	plain, scaled := said.starts[plainDelay].value, said.starts[scaledDelay].value
	if said.scalars.differ || plain == scaled {
		return plainDelay
	}
	// Cropping finely sampled traces gives a start that only a scalar can hold,
	// and programs, older versions of this one among them, then set one regardless.
	needed := scaled != math.Trunc(scaled) && axis.Interval != math.Trunc(axis.Interval)
	chosen, used, other := plainDelay, "is ignored", scaled
	if needed {
		chosen, used, other = scaledDelay, "is taken for one, since the samples are a fraction apart", plain
	}
	if r.opts.FirstSample == nil {
		r.found.Warn("revision 0 has no time scalar, and the %g at bytes %v %s; if that is wrong, set first_sample to %g%s",
			said.scalars.value, header.TimeScalar, used, other, axis.Unit)
	}
	return chosen
}
