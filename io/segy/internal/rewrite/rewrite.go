// Package rewrite makes the headers of an output: those of its origin, byte for
// byte but for what changed or was stale, or new ones if it has none.
package rewrite

import (
	"cmp"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// A Rewriter makes the headers of one output. It is safe for concurrent use.
type Rewriter struct {
	Warnings []string

	geometry volume.Geometry
	from     volume.HeaderEncoding // zero if there are no headers to inherit
	head     []byte                // the inherited file headers, if any
	fromUnit volume.Unit           // of the origin's sample axis
	read     reading
	changes  Changes
	code     int
	scale    float64
	text     string // the option text_header
	history  []string
	adds     bool // traces to the origin's, whose line numbers may be floats

	unix, little, revision2 bool
	headerBytes             int
	// Line numbers lie in these words of the origin and of the output, and also in
	// any that the user chose.
	fromLines, lines, chosen [2]header.Field

	samples, interval  int // for the 2-byte fields; 0 if only revision 2's hold them
	delay, timeScalar  int
	coordinateScalar   int
	convert, reordered bool // between the two formats, and between byte orders

	// Settle finds these.
	file     []byte
	revision int
	lengths  volume.Unit // as the binary header gives it
}

// New returns the rewriter for an output, or the reason why the format cannot
// hold it. Origin may be nil.
func New(out volume.Output, origin volume.Headers, unix bool) (*Rewriter, error) {
	r := &Rewriter{
		geometry:    out.Geometry,
		code:        cmp.Or(out.Options.SampleFormat, header.IEEECode),
		scale:       out.Options.Scale,
		text:        cmp.Or(out.Options.Values().Text("text_header"), KeepText),
		history:     out.History,
		adds:        out.Options.FillHoles || out.Beyond,
		unix:        unix,
		headerBytes: header.TraceBytes,
		lines:       header.Lines,
	}
	if unix {
		r.lines = header.UnixLines
	}
	if origin != nil {
		r.inherit(origin)
		axis := out.Geometry.Samples
		if out.Origin != nil {
			axis = out.Origin.Info().Geometry.Samples
		}
		r.fromUnit, r.read = axis.Unit, readingOf(origin, axis)
	}
	if order := out.Options.ByteOrder; order != "" {
		r.little = order == "little"
	}
	r.reordered = origin != nil && r.little != r.from.LittleEndian
	if r.reordered && r.headerBytes > header.TraceBytes {
		r.Warnings = append(r.Warnings, "private extra trace headers keep their byte order: nothing says how wide their fields are")
	}
	if axis := out.Geometry.Samples; axis.Assumed {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the headers state a sample interval of %g %s, which was only assumed; "+
			"set sample_interval on read", axis.Interval, axis.Unit))
	}
	if err := cmp.Or(r.placeLines(out.Options.Values()), r.fitLines(), r.fitSamples(), r.fitDelay()); err != nil {
		return nil, err
	}
	if origin == nil || out.Options.FillHoles {
		return r, r.fitCoordinates()
	}
	return r, nil
}

func (r *Rewriter) inherit(origin volume.Headers) {
	r.from, r.changes = origin.Encoding(), ChangesOf(origin)
	r.fromLines = header.LinesOf(r.from)
	r.warnOfLostChanges()
	r.convert = r.unix != r.from.SeismicUnix
	// Seismic Unix is often little-endian, and much software takes no such SEG-Y.
	r.little = r.from.LittleEndian && (r.unix || !r.convert)
	if r.convert {
		if r.gathers() && r.from.InlineByte == 0 { // numbers there would claim a 3D grid
			r.lines = [2]header.Field{}
		}
		if r.from.TraceBytes > header.TraceBytes {
			r.Warnings = append(r.Warnings, "the extra trace headers are left out: Seismic Unix has no room for them")
		}
		return
	}
	r.headerBytes, r.lines = r.from.TraceBytes, r.fromLines
	if head := origin.File(); !r.unix && len(head) >= header.FileBytes && !r.changes.NewFile {
		r.head = head
		r.revision2 = header.Header{Bytes: head, Little: r.from.LittleEndian}.Revision2()
	}
}

func (r *Rewriter) gathers() bool { return r.geometry.Kind == volume.GatherKind }

// Frame returns where the output's traces lie.
func (r *Rewriter) Frame() tracefile.Frame {
	f := tracefile.Frame{HeaderBytes: r.headerBytes, Samples: r.geometry.Samples.Count, Type: header.SampleType(r.code, r.little)}
	if !r.unix {
		f.Start = int64(max(len(r.head), header.FileBytes))
	}
	return f
}

func (r *Rewriter) fitLines() error {
	for axis, lines := range [2]volume.Lines{r.geometry.Inline, r.geometry.Crossline} {
		for _, f := range []header.Field{r.lines[axis], r.chosen[axis]} {
			if f.Byte != 0 && (!f.Holds(lines.First) || !f.Holds(lines.Last())) {
				return fmt.Errorf("trace header bytes %v cannot hold line numbers from %d to %d; write .zarr or .arrow instead",
					f, lines.First, lines.Last())
			}
		}
	}
	return nil
}

func (r *Rewriter) fitSamples() error {
	axis := r.geometry.Samples
	if header.Samples.Holds(axis.Count) {
		r.samples = axis.Count
	} else if !r.revision2 {
		return fmt.Errorf("trace header bytes %v cannot hold a count of %d samples, past 65535; "+
			"crop or decimate the traces, or write .zarr or .arrow instead", header.Samples, axis.Count)
	}
	if interval, ok := whole(1000*axis.Interval, header.Interval); ok && interval > 0 {
		r.interval = interval
	} else if !r.revision2 {
		return fmt.Errorf("trace header bytes %v cannot hold a sample interval of %.9g %s, only whole thousandths up to 65.535; "+
			"resample, or write .zarr or .arrow instead", header.Interval, axis.Interval, axis.Unit)
	}
	return nil
}

// fitDelay finds the plainest time scalar with which the delay can be stored.
func (r *Rewriter) fitDelay() error {
	scalars := []int{1, -10, -100, -1000, -10000, 10, 100, 1000, 10000}
	if r.unix {
		scalars = scalars[:1]
	}
	axis := r.geometry.Samples
	for _, scalar := range scalars {
		if delay, ok := whole(axis.First/header.Scale(1, scalar), header.Delay); ok {
			r.delay, r.timeScalar = delay, scalar
			return nil
		}
	}
	return fmt.Errorf("trace header bytes %v cannot hold a first sample at %.9g %s; "+
		"crop to a rounder start, or write .zarr or .arrow instead", header.Delay, axis.First, axis.Unit)
}

// fitCoordinates finds the finest scalar with which new coordinates can be stored.
func (r *Rewriter) fitCoordinates() error {
	g, largest := r.geometry, 0.0
	for corner := range 4 {
		x, y := g.Map.At(corner/2*(g.Inline.Count-1), corner%2*(g.Crossline.Count-1))
		largest = max(largest, math.Abs(x), math.Abs(y))
	}
	for _, scalar := range []int{-100, -10, 1} {
		if largest/header.Scale(1, scalar) < math.MaxInt32 {
			r.coordinateScalar = scalar
			return nil
		}
	}
	return fmt.Errorf("trace header bytes %v cannot hold a coordinate of %g; write .zarr or .arrow instead", header.CDPXY[0], largest)
}

// whole returns v as an integer, if it is one but for rounding and f holds it.
func whole(v float64, f header.Field) (int, bool) {
	rounded := math.Round(v)
	return int(rounded), math.Abs(v) < 1<<31 && math.Abs(v-rounded) < 1e-6 && f.Holds(int(rounded))
}
