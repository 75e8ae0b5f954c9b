package tracefile

import (
	"context"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
)

// A reading is one way to take a file, and how well the file bears it out.
type reading struct {
	Frame
	Notes
	end       int64 // of the traces
	declared  int64 // traces, or 0
	openEnded bool  // an unknown amount of trailer follows the declared traces

	whole     int64 // traces that there is room for
	fit       fit
	confirmed bool // trace headers lie where this reading expects them
}

// A fit says what is left after the whole traces.
type fit int

const (
	misfit fit = iota
	padded     // zeros
	exact      // nothing
)

func (r reading) clone() reading {
	r.Inferences, r.Warnings = slices.Clone(r.Inferences), slices.Clone(r.Warnings)
	return r
}

func (r reading) remainder() int64 { return r.end - r.Offset(r.whole) }

// unwrapped returns the readings in which a count of samples overflowed its two
// bytes, and which the file then fits exactly.
func (r reading) unwrapped(count int) []reading {
	const wrap, mostWraps = 1 << 16, 15
	var fitting []reading
	for r.Samples = count + wrap; r.Samples <= count+mostWraps*wrap; r.Samples += wrap {
		if size := r.end - r.Start; size > 0 && size%int64(r.Stride()) == 0 {
			v := r.clone()
			v.Warn("%d samples a trace: the file fits that, and bytes %v, which cannot hold it, wrapped to %d; "+
				"set sample_count if it is wrong", r.Samples, header.Samples, count)
			fitting = append(fitting, v)
		}
	}
	return fitting
}

// beats reports whether the evidence favours r. Size alone can mislead: a file
// also fits a stale count that makes each trace as long as two true ones.
func (r reading) beats(other reading) bool {
	switch {
	case r.confirmed != other.confirmed:
		return r.confirmed
	case r.fit != other.fit:
		return r.fit > other.fit
	}
	return r.confirmed && r.whole > other.whole
}

// choose returns the best reading, and the earlier of two that are as good.
func (f *File) choose(readings []reading) (reading, error) {
	best := 0
	for n := range readings {
		if err := f.weigh(&readings[n]); err != nil {
			return reading{}, err
		}
		if readings[n].beats(readings[best]) {
			best = n
		}
	}
	return readings[best], nil
}

func (f *File) weigh(r *reading) error {
	r.whole = max(r.end-r.Start, 0) / int64(r.Stride())
	if r.openEnded && r.declared > 0 && r.declared <= r.whole {
		r.whole, r.end = r.declared, r.Offset(r.declared)
	}
	if r.whole == 0 {
		return nil
	}
	zero, err := f.allZero(r.Offset(r.whole), r.end)
	switch {
	case err != nil:
		return err
	case r.remainder() == 0:
		r.fit = exact
	case zero:
		r.fit = padded
	}
	var seen [3]signature
	for n, position := range []int64{0, 1, r.whole - 1} {
		if seen[n], err = f.signature(r.Frame, r.Offset(position)); err != nil {
			return err
		}
	}
	r.confirmed = r.whole > 1 && !seen[0].blank() && seen[0] == seen[1] && seen[0] == seen[2]
	return nil
}

func (f *File) allZero(from, to int64) (bool, error) {
	buf := make([]byte, min(to-from, 1<<16))
	for ; from < to; from += int64(len(buf)) {
		buf = buf[:min(int64(len(buf)), to-from)]
		if err := f.Fill(buf, from); err != nil || slices.Max(buf) != 0 {
			return false, err
		}
	}
	return true, nil
}

// A signature is the part of a trace header that all traces should share.
type signature struct{ samples, interval int }

// blank reports whether s is one byte four times, as in padding or text.
func (s signature) blank() bool { return s.samples == s.interval && s.samples%0x101 == 0 }

// signature reads the header at an offset. It is zero past the end of the file.
func (f *File) signature(frame Frame, at int64) (signature, error) {
	if at+header.TraceBytes > f.Size {
		return signature{}, nil
	}
	h := frame.Header(make([]byte, header.TraceBytes))
	err := f.Fill(h.Bytes, at)
	return signature{h.Int(header.Samples), h.Int(header.Interval)}, err
}

// countTraces settles the number of traces, or refuses the end of the file.
func (f *File) countTraces(ctx context.Context, r reading, salvage bool) error {
	f.Traces = r.whole
	var damage string
	switch {
	case r.Start == f.Size:
		return f.noTraces()
	case r.declared > r.whole:
		damage = fmt.Sprintf("bytes %v declare %d traces", header.TraceCount, r.declared)
	case r.declared > 0 && r.fit == misfit && (r.declared == r.whole || !r.confirmed):
		f.Traces = r.declared
		f.Warn("%d bytes after the %d traces that bytes %v declare are ignored",
			r.end-r.Offset(r.declared), r.declared, header.TraceCount)
	case r.fit == misfit:
		damage = fmt.Sprintf("it ends %d bytes into trace %d", max(r.remainder(), 0), r.whole+1)
	case r.declared > 0 && r.declared < r.whole:
		f.Warn("bytes %v declare %d traces, but the file holds %d; all are read", header.TraceCount, r.declared, r.whole)
	case r.fit == padded:
		f.Warn("%d zero bytes after the last trace are taken as padding", r.remainder())
	}
	if damage == "" {
		return nil
	}
	var from int64
	if r.confirmed {
		from = r.whole - 1
	}
	if err := f.RefuseVariable(ctx, from, r.end); err != nil {
		return err
	}
	held := fmt.Sprintf("%d whole traces of %d %v samples (%d bytes each)", r.whole, r.Samples, r.Type, r.Stride())
	switch {
	case r.whole == 0:
		return f.Bad("the file is truncated: %s, and holds %s; copy it again, or set sample_count, sample_format "+
			"or byte_order if its headers are wrong", damage, held)
	case !salvage:
		return f.Bad("the file is truncated: %s, and holds %s; copy it again, set salvage to read the whole traces, "+
			"or set sample_count or sample_format if its headers are wrong", damage, held)
	}
	f.Warn("the file is truncated: %s; salvaged %s", damage, held)
	return nil
}

// RefuseVariable returns an error if, from the trace at a position to the
// offset end, each header's own count leads to the next and the counts differ.
func (f *File) RefuseVariable(ctx context.Context, position, end int64) error {
	const proof = 16 // headers that must still chain after one that differs
	at := f.Offset(position)
	first, err := f.signature(f.Frame, at)
	if err != nil {
		return err
	}
	var refusal error
	start := position
	for chained := 0; at < end && chained < proof; position++ {
		s, err := f.signature(f.Frame, at)
		if err != nil || s.samples == 0 || s.interval != first.interval {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if refusal != nil {
			chained++
		} else if s.samples != first.samples {
			refusal = f.Bad("variable trace length: bytes %v give %d samples in trace %d and %d in trace %d; "+
				"export the file again with traces of one length", header.Samples, first.samples, start+1, s.samples, position+1)
		}
		at += int64(f.HeaderBytes + s.samples*f.Type.Size)
	}
	if at > end {
		return nil
	}
	return refusal
}
