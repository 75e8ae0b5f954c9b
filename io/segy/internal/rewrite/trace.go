package rewrite

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// A Trace is a trace of the output.
type Trace struct {
	I, J         int
	Position, Of int64 // its place among so many
	Live         bool
}

// Trace fills dst with the header of t, from an original unless that is nil.
func (r *Rewriter) Trace(dst, original []byte, t Trace) error {
	h := header.Header{Bytes: dst, Little: r.little}
	if original == nil {
		r.newTrace(h, t)
	} else if err := r.inheritTrace(h, original); err != nil {
		return err
	}
	// The user's words need not lie where the standard has fields of their width.
	if original == nil || r.convert || r.reordered || r.adds {
		r.setLines(h, r.lines, original, t)
	}
	if original != nil {
		r.keepChanges(h, original)
		r.dropStale(h)
	}
	if !t.Live {
		h.Set(header.TraceKind, header.DeadKind)
	} else if original == nil || h.Dead() {
		h.Set(header.TraceKind, header.LiveKind)
	}
	if r.unix {
		r.correctUnix(h, t)
	}
	h.Set(header.Samples, r.samples)
	h.Set(header.Interval, r.interval)
	if h.Extended() {
		if h.Int(header.ExtensionSamples) != 0 {
			h.Set(header.ExtensionSamples, r.geometry.Samples.Count)
		}
		if h.Float(header.ExtensionInterval) != 0 {
			h.SetFloat(header.ExtensionInterval, r.longInterval())
		}
	}
	err := r.correctDelay(h)
	if r.chosen[0].Byte != 0 || r.chosen[1].Byte != 0 {
		r.setLines(h, r.chosen, original, t)
	}
	return err
}

func (r *Rewriter) newTrace(h header.Header, t Trace) {
	clear(h.Bytes)
	if header.FileSequence.Holds(int(t.Of)) {
		h.Set(header.LineSequence, t.J+1)
		h.Set(header.FileSequence, int(t.Position)+1)
	}
	if r.from.TraceBytes == 0 && r.unix { // the keys by which its programs select traces
		h.Set(header.FieldRecord, r.geometry.Inline.At(t.I))
		h.Set(header.CDP, r.geometry.Crossline.At(t.J))
	}
	if r.geometry.Map == (volume.Map{}) {
		h.Set(header.CoordinateScalar, 1)
		return
	}
	const length = 1
	h.Set(header.CoordinateUnit, length)
	h.Set(header.CoordinateScalar, r.coordinateScalar)
	x, y := r.geometry.Map.At(t.I, t.J)
	quantum := header.Scale(1, r.coordinateScalar)
	xy := [2]int{int(math.Round(x / quantum)), int(math.Round(y / quantum))}
	h.SetPair(header.SourceXY, xy)
	if !r.unix {
		h.SetPair(header.CDPXY, xy)
	}
}

func (r *Rewriter) inheritTrace(h header.Header, original []byte) error {
	copy(h.Bytes, original)
	if r.reordered {
		(&header.Header{Bytes: h.Bytes}).SwapTrace(r.from.SeismicUnix)
	}
	if !r.convert {
		return nil
	}
	// The formats disagree on the meaning of these bytes.
	disputed, cdp := h.Bytes[180:232], h.Pair(header.CDPXY)
	if !r.unix {
		clear(disputed)
		xy, receiver := h.Pair(header.SourceXY), h.Pair(header.ReceiverXY)
		if r.gathers() {
			xy = [2]int{(xy[0] + receiver[0]) / 2, (xy[1] + receiver[1]) / 2}
		}
		h.SetPair(header.CDPXY, xy)
		return nil
	}
	if h.Pair(header.SourceXY) == [2]int{} && !r.gathers() && r.from.InlineByte != header.CDPXY[0].Byte {
		h.SetPair(header.SourceXY, cdp)
	}
	if r.read.plainTimes {
		h.Set(header.TimeScalar, 0)
	}
	err := rescaleTimes(h, timeScalar(h), 1)
	clear(disputed)
	return err
}

// correctUnix updates the copies of the sample axis and the count of traces
// that a Seismic Unix header may have. They are in seconds, or in depth units.
func (r *Rewriter) correctUnix(h header.Header, t Trace) {
	if h.Int(header.UnixTraces) != 0 && header.UnixTraces.Holds(int(t.Of)) && !r.holdsLine(header.UnixTraces) {
		h.Set(header.UnixTraces, int(t.Of))
	}
	axis, scale := r.geometry.Samples, 1.0
	if axis.Unit == volume.Milliseconds {
		scale = 1e-3
	}
	// Whole numbers here are SEG-Y's coordinates, left by a conversion.
	if d1 := h.Float(header.UnixInterval); d1 > 1e-9 && !r.holdsLine(header.UnixInterval) &&
		(h.Int(header.TraceKind) == header.UnixDepthKind || r.fromUnit != axis.Unit || h.Int(header.Interval) != r.interval || h.Int(header.Delay) != r.delay) {
		h.SetFloat(header.UnixInterval, scale*axis.Interval)
		h.SetFloat(header.UnixFirst, scale*axis.First)
	}
}

func (r *Rewriter) holdsLine(f header.Field) bool { return r.lines[0] == f || r.lines[1] == f }

// correctDelay stores the first sample's time, with the trace's own scalar if
// that will do.
func (r *Rewriter) correctDelay(h header.Header) error {
	if r.unix {
		h.Set(header.Delay, r.delay)
		return nil
	}
	if r.read.plainTimes || r.linesOverlap(header.TimeScalar) {
		return r.setPlainDelay(h)
	}
	first, scalar := header.Scale(r.delay, r.timeScalar), timeScalar(h)
	if header.Scale(h.Int(header.Delay), scalar) == first {
		return nil
	}
	if delay, ok := whole(first/header.Scale(1, scalar), header.Delay); ok {
		h.Set(header.Delay, delay)
		h.Set(header.TimeScalar, scalar)
		return nil
	}
	h.Set(header.Delay, r.delay)
	h.Set(header.TimeScalar, r.timeScalar)
	return rescaleTimes(h, scalar, r.timeScalar)
}

func timeScalar(h header.Header) int {
	if scalar := h.Int(header.TimeScalar); header.ValidTimeScalar(scalar) {
		return scalar
	}
	return 0
}

// rescaleTimes keeps the meaning of the statics and mutes, which share the
// delay's scalar, when that changes.
func rescaleTimes(h header.Header, from, to int) error {
	for _, f := range header.Times {
		time := header.Scale(h.Int(f), from)
		stored := int(math.Round(time / header.Scale(1, to)))
		if !f.Holds(stored) {
			return fmt.Errorf("header bytes %v cannot hold a time of %g with the scalar %d that the first sample needs; "+
				"crop to a rounder start, or write .zarr or .arrow instead", f, time, to)
		}
		h.Set(f, stored)
	}
	return nil
}
