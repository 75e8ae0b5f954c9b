package survey

import (
	"cmp"
	"math"

	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// sampleAxis settles the vertical axis. The fields that hold microseconds and
// milliseconds of time hold thousandths and whole units of depth.
func (r *reader) sampleAxis(scan *axisScan) (axis volume.Samples, err error) {
	said := scan.live
	if !said.starts[plainDelay].seen { // every trace is dead
		said = scan.dead
		said.intervals.differ, said.starts[plainDelay].differ, said.starts[scaledDelay].differ = false, false, false
	}
	if axis.Unit, err = r.unit(said.depth); err != nil {
		return axis, err
	}
	if axis.Unit == volume.Milliseconds {
		said.steps = agreement{}
	}
	if r.opts.SampleInterval == 0 {
		if axis.Interval, err = r.step(said, axis.Unit); err != nil {
			return axis, err
		}
	}
	clock := r.chooseClock(said, scan.badScalars, axis)
	starts, pad := said.starts[clock], r.opts.Values().Text("delays") == "pad"
	if axis.First, axis.Count = starts.value, r.Samples; pad && starts.differ {
		axis.First = starts.least
	}
	unit := axis.Unit
	if axis, err = options.Override(axis, r.opts); err != nil {
		return axis, r.Bad("%w", err)
	}
	switch {
	case !starts.differ:
	case pad:
		return r.pad(axis, starts, clock)
	case r.opts.FirstSample == nil:
		field := header.Delay
		if clock == unixFirst {
			field = header.UnixFirst
		}
		return axis, r.Bad("the delay differs between traces: bytes %v start trace %d at %g %s and trace %d at %g %[4]s; "+
			"set delays: pad to put them on one axis, or first_sample if the headers are wrong",
			field, starts.valueAt, starts.value, unit, starts.otherAt, starts.other)
	default:
		r.found.Warn("traces %d and %d have different delays, but first_sample starts them all together", starts.valueAt, starts.otherAt)
	}
	return axis, nil
}

// step returns the sample interval in the unit of the axis.
func (r *reader) step(said claims, unit volume.Unit) (float64, error) {
	const coarsest = 50 // whole units of depth; as thousandths, finer than any survey
	if d1 := said.steps; d1.differ {
		return 0, r.Bad("the sample intervals disagree: d1 (bytes %v) is %g in trace %d and %g in trace %d; set sample_interval to the true one",
			header.UnixInterval, d1.value, d1.valueAt, d1.other, d1.otherAt)
	} else if d1.seen {
		r.found.Infer("the depth axis comes from d1 and f1, at bytes %v", Words{header.UnixInterval, header.UnixFirst})
		return d1.value, nil
	}
	stored, err := r.interval(said.intervals)
	if err != nil || unit == volume.Milliseconds || stored > coarsest || r.writtenUnit() != "" {
		return stored / 1000, err
	}
	r.found.Warn("the sample interval of %g is read as %[1]g %[2]s, though the field usually holds thousandths; "+
		"if it is %[3]g %[2]s, set sample_interval", stored, unit, stored/1000)
	return stored, nil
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

// writtenUnit returns the unit of the sample axis, if pipe stated it in the text header.
func (r *reader) writtenUnit() volume.Unit {
	if r.Unix {
		return ""
	}
	text, _ := header.Text(r.Head[:header.TextBytes])
	return header.AxisUnit(text)
}

// unit returns the unit of the file's own numbers for the vertical axis,
// which the trace code may mark as depth.
func (r *reader) unit(marked bool) (volume.Unit, error) {
	domain, given := r.opts.Domain, r.opts.Unit
	written, stated := r.writtenUnit(), volume.Unit("")
	if !r.Unix {
		stated = r.Header(r.Head).Lengths()
	}
	if written == volume.Metres || written == volume.Feet {
		stated = written // the binary header's unit may be that of the coordinates alone
	}
	switch {
	case domain == "" && given == "" && written != "":
		r.found.Infer("the sample axis is in %s, as pipe stated in the text header", written)
		return written, nil
	case marked && domain != "time" && given != volume.Milliseconds:
		domain = "depth"
		r.found.Infer("the samples are in depth: the trace code at bytes %v says so", header.TraceKind)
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
