package rewrite

import (
	"math"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// A reading is what the reader made of words in the origin's trace headers,
// which would mislead if they were copied as they are.
type reading struct {
	integers   bool // so the weighting factors have been applied
	plainTimes bool // the bytes of the time scalar are private, as in revision 0
}

func readingOf(origin volume.Headers, axis volume.Samples) reading {
	head := header.Header{Bytes: origin.File(), Little: origin.Encoding().LittleEndian}
	if len(head.Bytes) < header.FileBytes {
		return reading{}
	}
	return reading{
		integers:   header.SampleType(head.Int(header.FormatCode), false).Integer(),
		plainTimes: head.Revision0() && axis.First == math.Trunc(axis.First),
	}
}

// dropStale resets the words that described the origin's samples and not the output's.
func (r *Rewriter) dropStale(h header.Header) {
	if h.Int(header.Weighting) != 0 && (r.read.integers || header.SampleType(r.code, false).Integer()) &&
		!r.linesOverlap(header.Weighting) && !r.changes.touch(header.Weighting) {
		h.Set(header.Weighting, 0)
	}
	kind := h.Int(header.TraceKind)
	if (kind == header.UnixDepthKind || kind == header.DepthKind) && r.geometry.Samples.Unit == volume.Milliseconds && r.fromUnit != volume.Milliseconds {
		h.Set(header.TraceKind, header.LiveKind)
	}
}

func (r *Rewriter) linesOverlap(f header.Field) bool {
	return r.lines[0].Overlaps(f) || r.lines[1].Overlaps(f)
}

// setPlainDelay stores the first sample's time in a trace that had no time scalar.
// Its private bytes give way only if they would now change that time.
func (r *Rewriter) setPlainDelay(h header.Header) error {
	h.Set(header.Delay, r.delay)
	if r.timeScalar != 1 {
		h.Set(header.TimeScalar, r.timeScalar)
		return rescaleTimes(h, 1, r.timeScalar)
	}
	if r.revision > 0 && r.delay != 0 && h.Int(header.TimeScalar) != 1 && !r.linesOverlap(header.TimeScalar) {
		h.Set(header.TimeScalar, 0)
	}
	return nil
}
