package rewrite

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// Contents is what a file's headers say of its traces.
type Contents struct {
	Traces int64
	// Example is the header that the output gives a live trace, or nil.
	Example []byte
	// Regrouped is set for gathers that go one after another, whatever their origin's order.
	Regrouped bool
}

// Settle makes the text and binary headers. It comes before any call of File or
// WriteFile, and before the output's trace headers are made.
func (r *Rewriter) Settle(c Contents) error {
	if r.unix {
		return nil
	}
	var h header.Header
	if r.head == nil {
		h = r.newFile()
	} else {
		h = r.inheritedFile(c.Traces)
	}
	h.Set(header.FormatCode, r.code)
	h.Set(header.FileSamples, r.samples)
	h.Set(header.FileInterval, r.interval)
	if r.gathers() && (c.Regrouped || r.head == nil) {
		r.setEnsembles(h, c.Regrouped)
	}
	r.setLengths(h, c)
	r.markRevision(h)
	r.file = h.Bytes
	return r.setText(h.Bytes[:header.TextBytes], c)
}

// setEnsembles states the largest fold of gathers, and their order if that is known.
func (r *Rewriter) setEnsembles(h header.Header, regrouped bool) {
	g, order := r.geometry.Gathers, 0
	if regrouped {
		order = map[volume.Grouping]int{volume.ByCMP: 2, volume.ByShot: 5, volume.ByReceiver: 6}[g.By]
	}
	h.Set(header.Sorting, order)
	if h.Set(header.EnsembleTraces, min(g.Fold, math.MaxInt16)); r.head == nil {
		h.Set(header.EnsembleFold, 0)
	}
}

// File returns the text and binary headers.
func (r *Rewriter) File() []byte { return r.file }

// WriteFile writes what comes before the first trace.
func (r *Rewriter) WriteFile(w io.WriterAt) error {
	if r.unix {
		return nil
	}
	_, err := w.WriteAt(r.file, 0)
	if err == nil && len(r.head) > header.FileBytes {
		_, err = w.WriteAt(r.head[header.FileBytes:], header.FileBytes)
	}
	return err
}

// setLengths fills in the one unit that depths and coordinates must share.
func (r *Rewriter) setLengths(h header.Header, c Contents) {
	ground, depth := cmp.Or(r.geometry.LengthUnit, h.Lengths()), r.geometry.Samples.Unit
	_, located := r.coordinates(c)
	r.lengths = depth
	switch {
	case depth == volume.Milliseconds:
		r.lengths = ground
	case located && ground != "" && ground != depth:
		r.lengths = ground
		r.warn("the depths are in %s and the coordinates in %s, but bytes %v give one unit for both; they keep the coordinates' "+
			"unit, so tell other programs that of the depths", depth, ground, header.LengthUnit)
	case located && ground == "" && depth == volume.Feet:
		r.warn("bytes %v now say feet, for the depths; other programs will take the coordinates to be in feet too, "+
			"though the input did not give their unit", header.LengthUnit)
	}
	if r.lengths != "" {
		h.Set(header.LengthUnit, map[volume.Unit]int{volume.Metres: header.Metres, volume.Feet: header.Feet}[r.lengths])
	}
}

// coordinates returns the words that hold X and Y, if any do.
func (r *Rewriter) coordinates(c Contents) ([2]header.Field, bool) {
	for _, xy := range [][2]header.Field{header.CDPXY, header.SourceXY} {
		made := r.from.TraceBytes == 0 && r.geometry.Map != volume.Map{} // its origin may be at zero
		if !r.holdsAny(xy) && (made || c.Example != nil && (header.Header{Bytes: c.Example, Little: r.little}).Pair(xy) != [2]int{}) {
			return xy, true
		}
	}
	return [2]header.Field{}, false
}

// holdsAny reports whether line numbers lie in either of two fields.
func (r *Rewriter) holdsAny(fields [2]header.Field) bool {
	return slices.ContainsFunc(slices.Concat(r.lines[:], r.chosen[:]), func(f header.Field) bool {
		return f.Overlaps(fields[0]) || f.Overlaps(fields[1])
	})
}

func (r *Rewriter) inheritedFile(traces int64) header.Header {
	h := header.Header{Bytes: slices.Clone(r.head[:header.FileBytes]), Little: r.from.LittleEndian}
	extra := r.headerBytes/header.TraceBytes - 1
	if r.revision2 && h.Int(header.ExtraHeaders) != extra { // it was a 4-byte count
		h.Set(header.WideExtraHeaders, 0)
		h.Set(header.ExtraHeaders, extra)
	}
	if r.reordered {
		h.SwapFile()
	}
	if extended := len(r.head) - header.FileBytes; extended%header.TextBytes == 0 {
		h.Set(header.ExtendedText, extended/header.TextBytes)
	}
	if !r.revision2 {
		return h
	}
	// An unset field stays unset, unless the output needs it.
	if h.Int(header.LongSamples) != 0 || r.samples == 0 {
		h.Set(header.LongSamples, r.geometry.Samples.Count)
	}
	if h.Float(header.LongInterval) != 0 || r.interval == 0 {
		h.SetFloat(header.LongInterval, r.longInterval())
	}
	if h.Int(header.TraceCount) != 0 {
		h.Set(header.TraceCount, int(traces))
	}
	if h.Int(header.FirstTrace) != 0 {
		h.Set(header.FirstTrace, len(r.head))
	}
	if r.reordered {
		h.Set(header.OrderMark, header.Mark)
	}
	h.Set(header.Trailers, 0)
	return h
}

func (r *Rewriter) longInterval() float64 {
	if r.interval != 0 {
		return float64(r.interval)
	}
	return 1000 * r.geometry.Samples.Interval
}

func (r *Rewriter) newFile() header.Header {
	h := header.Header{Bytes: make([]byte, header.FileBytes), Little: r.little}
	h.Set(header.EnsembleTraces, 1)
	h.Set(header.EnsembleFold, 1)
	h.Set(header.Sorting, header.Stacked)
	h.Set(header.Major, 1)
	h.Set(header.FixedLength, 1)
	return h
}
