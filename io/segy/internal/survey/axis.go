package survey

import (
	"cmp"
	"math"

	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// An agreement follows a value that all traces should share.
type agreement struct {
	seen, differ     bool
	value, other     float64
	valueAt, otherAt int64 // trace numbers, from 1
}

func (a *agreement) add(position int64, value float64) {
	switch {
	case !a.seen:
		a.seen, a.value, a.valueAt = true, value, position+1
	case value != a.value && !a.differ:
		a.differ, a.other, a.otherAt = true, value, position+1
	}
}

// An axisScan gathers what trace headers say of the sample axis.
type axisScan struct {
	live, dead struct{ delays, intervals agreement }
	counts     agreement
	badScalars agreement
}

func (s *axisScan) add(position int64, h header.Header, dead, unix bool) {
	s.counts.add(position, float64(h.Int(header.Samples)))
	kind := &s.live
	if dead {
		kind = &s.dead
	}
	if interval := h.Int(header.Interval); interval != 0 {
		kind.intervals.add(position, float64(interval))
	}
	scalar := 0
	if !unix {
		scalar = h.Int(header.TimeScalar)
	}
	if !header.ValidTimeScalar(scalar) {
		s.badScalars.add(position, float64(scalar))
		scalar = 0
	}
	kind.delays.add(position, header.Scale(h.Int(header.Delay), scalar))
}

// sampleAxis settles the vertical axis. The fields that hold microseconds and
// milliseconds of time hold thousandths and whole units of depth.
func (r *reader) sampleAxis(scan axisScan) (volume.Samples, error) {
	unit, err := r.unit()
	if err != nil {
		return volume.Samples{}, err
	}
	said := scan.live
	if !said.delays.seen { // every trace is dead
		said = scan.dead
		said.delays.differ, said.intervals.differ = false, false
	}
	delays := said.delays
	axis := volume.Samples{First: delays.value, Count: r.Samples, Unit: unit}
	if r.opts.SampleInterval == 0 {
		thousandths, err := r.interval(said.intervals)
		if err != nil {
			return axis, err
		}
		axis.Interval = thousandths / 1000
	}
	if bad := scan.badScalars; bad.seen {
		r.found.Warn("the time scalar %g at bytes %v of trace %d is not a power of ten up to 10000, and is ignored",
			bad.value, header.TimeScalar, bad.valueAt)
	}
	if delays.differ && r.opts.FirstSample == nil {
		return axis, r.Bad("the delay differs between traces: bytes %v start trace %d at %g %s and trace %d at %g %[4]s; "+
			"shift the traces to one start, or set first_sample if the headers are wrong",
			header.Delay, delays.valueAt, delays.value, axis.Unit, delays.otherAt, delays.other)
	}
	if delays.differ {
		r.found.Warn("traces %d and %d have different delays, but first_sample starts them all together",
			delays.valueAt, delays.otherAt)
	}
	if axis, err = options.Override(axis, r.opts); err != nil {
		return axis, r.Bad("%w", err)
	}
	return axis, nil
}

// interval reconciles the binary header's sample interval with the traces'.
func (r *reader) interval(traces agreement) (float64, error) {
	const remedy = "set sample_interval to the true one, such as 4ms"
	var stated float64
	if !r.Unix {
		h := r.Header(r.Head)
		if long := h.Float(header.LongInterval); long != 0 && h.Revision2() {
			if !(long > 0) || math.IsInf(long, 0) {
				return 0, r.Bad("bytes %v give a sample interval of %g; %s", header.LongInterval, long, remedy)
			}
			return long, nil
		}
		stated = float64(h.Int(header.FileInterval))
	}
	switch {
	case traces.differ:
		return 0, r.Bad("the sample intervals disagree: bytes %v hold %g in trace %d and %g in trace %d; %s",
			header.Interval, traces.value, traces.valueAt, traces.other, traces.otherAt, remedy)
	case !traces.seen && r.Unix:
		return 0, r.Bad("no sample interval: bytes %v of every trace are zero; %s", header.Interval, remedy)
	case !traces.seen && stated == 0:
		return 0, r.Bad("no sample interval: bytes %v of the file and %v of every trace are zero; %s",
			header.FileInterval, header.Interval, remedy)
	case !traces.seen:
		r.found.Infer("the sample interval comes from bytes %v: bytes %v of the traces are zero", header.FileInterval, header.Interval)
	case stated == 0 && !r.Unix:
		r.found.Infer("the sample interval comes from bytes %v of the traces: bytes %v are zero", header.Interval, header.FileInterval)
	case stated != 0 && stated != traces.value:
		return 0, r.Bad("the sample intervals disagree: bytes %v of the file hold %g, and bytes %v of trace %d hold %g; %s",
			header.FileInterval, stated, header.Interval, traces.valueAt, traces.value, remedy)
	}
	return cmp.Or(stated, traces.value), nil
}

// unit returns the unit of the file's own numbers for the vertical axis.
func (r *reader) unit() (volume.Unit, error) {
	domain, given := r.opts.Domain, r.opts.Unit
	var written, stated volume.Unit
	if !r.Unix {
		text, _ := header.Text(r.Head[:header.TextBytes])
		written, stated = header.AxisUnit(text), r.Header(r.Head).Lengths()
	}
	if written == volume.Metres || written == volume.Feet {
		stated = written // the binary header's unit may be that of the coordinates alone
	}
	switch {
	case domain == "" && given == "" && written != "":
		r.found.Infer("the sample axis is in %s, as pipe stated in the text header", written)
		return written, nil
	case domain == "" && given == "":
		r.found.Infer("the samples are taken to be in time: nothing in the file marks depth data, for which set domain to depth")
	}
	if domain != "depth" && given != volume.Metres && given != volume.Feet {
		return volume.Milliseconds, nil
	}
	if stated == "" && given == "" {
		return "", r.Bad("the file does not say whether its depths are in metres or feet (SEG-Y would at bytes %v); "+
			"set unit to m or ft", header.LengthUnit)
	}
	return cmp.Or(stated, given), nil
}
