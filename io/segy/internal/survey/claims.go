package survey

import "github.com/seispipe/pipe/io/segy/internal/header"

// An agreement follows a value that all traces should share.
type agreement struct {
	seen, differ     bool
	value, other     float64
	valueAt, otherAt int64 // trace numbers, from 1
	least, most      float64
}

func (a *agreement) add(position int64, value float64) {
	switch {
	case !a.seen:
		*a = agreement{seen: true, value: value, valueAt: position + 1, least: value, most: value}
	case value == a.value:
	case !a.differ:
		a.differ, a.other, a.otherAt = true, value, position+1
		fallthrough
	default:
		a.least, a.most = min(a.least, value), max(a.most, value)
	}
}

// claims are what some traces say of the sample axis.
type claims struct {
	starts    [clocks]agreement
	intervals agreement
	scalars   agreement
	depth     bool      // a trace's code says so
	steps     agreement // d1, of Seismic Unix traces in depth
}

// An axisScan gathers what trace headers say of the samples.
type axisScan struct {
	unix      bool
	depthKind int // the trace code of depth data; 0 if the format has none

	live, dead claims
	counts     agreement
	weights    agreement // of live traces
	badScalars agreement
}

func (r *reader) newAxisScan() *axisScan {
	switch {
	case r.Unix:
		return &axisScan{unix: true, depthKind: header.UnixDepthKind}
	case r.Header(r.Head).Revision2():
		return &axisScan{depthKind: header.DepthKind}
	}
	return &axisScan{}
}

func (s *axisScan) add(position int64, h header.Header, dead bool) {
	s.counts.add(position, float64(h.Int(header.Samples)))
	said := &s.dead
	if !dead {
		said = &s.live
		s.weights.add(position, float64(h.Int(header.Weighting)))
	}
	if interval := h.Int(header.Interval); interval != 0 {
		said.intervals.add(position, float64(interval))
	}
	said.depth = said.depth || s.depthKind != 0 && h.Int(header.TraceKind) == s.depthKind
	said.starts[plainDelay].add(position, plainDelay.read(h))
	if !s.unix {
		scalar := h.Int(header.TimeScalar)
		if said.scalars.add(position, float64(scalar)); !header.ValidTimeScalar(scalar) {
			s.badScalars.add(position, float64(scalar))
		}
		said.starts[scaledDelay].add(position, scaledDelay.read(h))
	} else if d1 := h.Float(header.UnixInterval); said.depth && d1 > 1e-9 && d1 < 1e9 { // not a coordinate left from SEG-Y
		said.steps.add(position, decimal(d1))
		said.starts[unixFirst].add(position, unixFirst.read(h))
	}
}
