package rewrite

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// WriteFile writes what comes before the first of so many traces.
func (r *Rewriter) WriteFile(w io.WriterAt, traces int64) error {
	if r.unix {
		return nil
	}
	var h header.Header
	if r.head == nil {
		h = r.newFile()
	} else {
		h = r.inheritedFile(traces)
	}
	h.Set(header.FormatCode, r.code)
	h.Set(header.FileSamples, r.samples)
	h.Set(header.FileInterval, r.interval)
	unit := r.geometry.Samples.Unit
	if unit == volume.Milliseconds {
		unit = r.geometry.LengthUnit
	}
	switch unit {
	case volume.Metres:
		h.Set(header.LengthUnit, header.Metres)
	case volume.Feet:
		h.Set(header.LengthUnit, header.Feet)
	}
	_, err := w.WriteAt(h.Bytes, 0)
	if err == nil && len(r.head) > header.FileBytes {
		_, err = w.WriteAt(r.head[header.FileBytes:], header.FileBytes)
	}
	return err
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
	g, domain := r.geometry, "DEPTH"
	if g.Samples.Unit == volume.Milliseconds {
		domain = "TIME"
	}
	unit := strings.ToUpper(string(g.Samples.Unit))
	h := header.Header{Bytes: make([]byte, header.FileBytes), Little: r.little}
	copy(h.Bytes, header.NewText([]string{
		"POST-STACK " + domain + " VOLUME WRITTEN BY PIPE",
		fmt.Sprintf("INLINES %d TO %d, STEP %d", g.Inline.First, g.Inline.Last(), g.Inline.Step),
		fmt.Sprintf("CROSSLINES %d TO %d, STEP %d", g.Crossline.First, g.Crossline.Last(), g.Crossline.Step),
		fmt.Sprintf("%d SAMPLES, %.9g %s APART, FROM %.9g %[3]s", g.Samples.Count, g.Samples.Interval, unit, g.Samples.First),
		fmt.Sprintf("INLINE AT BYTES %v, CROSSLINE AT %v", header.Lines[0], header.Lines[1]),
		fmt.Sprintf("X AT BYTES %v, Y AT %v, THEIR SCALAR AT %v", header.CDPXY[0], header.CDPXY[1], header.CoordinateScalar),
	}))
	const stacked = 4
	h.Set(header.EnsembleTraces, 1)
	h.Set(header.EnsembleFold, 1)
	h.Set(header.Sorting, stacked)
	h.Set(header.Major, 1)
	h.Set(header.FixedLength, 1)
	return h
}
