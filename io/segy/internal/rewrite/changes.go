package rewrite

import (
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// Changes are what a user has done to the headers that an output inherits.
type Changes struct {
	Words      []header.Named // that were set
	Renumbered [2]bool        // the inline or the crossline number is among them
	NewFile    bool           // the file headers were made up to go with them
}

// ChangesOf returns the changes in some headers, if there are any.
func ChangesOf(h volume.Headers) Changes {
	if edited, ok := h.(interface{ Changes() Changes }); ok {
		return edited.Changes()
	}
	return Changes{}
}

func (c Changes) touch(fields ...header.Field) bool {
	return slices.ContainsFunc(c.Words, func(w header.Named) bool { return slices.ContainsFunc(fields, w.Overlaps) })
}

// placeLines settles which words hold the line numbers.
func (r *Rewriter) placeLines(options volume.Values) error {
	for axis, name := range [2]string{"inline", "crossline"} {
		if at := options.Int(name + "_byte"); at != 0 {
			r.chosen[axis] = header.Word(at)
		}
	}
	for axis, name := range [2]string{"inline", "crossline"} {
		f, other := r.chosen[axis], r.Lines()[1-axis]
		switch {
		case f.Byte == 0 && r.lines[axis].Byte == 0 && !r.gathers() && r.geometry.Shape()[axis] > 1 && len(r.changes.Words) > 0:
			r.warn("the word that held the %s numbers may not hold them after headers; set %[1]s_byte to write them somewhere", name)
		case f.Byte == 0:
		case f.Overlaps(other):
			return fmt.Errorf("%s_byte: bytes %v overlap the other line numbers, at %v; set both inline_byte and crossline_byte, "+
				"at least 4 apart", name, f, other)
		case r.changes.touch(f) && f != r.lines[axis]:
			r.warn("%s_byte overwrites what headers put in bytes %v", name, f)
		}
	}
	return nil
}

// Lines returns the words by which the output should be read.
func (r *Rewriter) Lines() (lines [2]header.Field) {
	for axis, f := range r.chosen {
		if lines[axis] = f; f.Byte == 0 {
			lines[axis] = r.lines[axis]
		}
	}
	return lines
}

// Renumbers reports whether the output's line numbers are not those of its grid.
func (r *Rewriter) Renumbers() bool { return r.changes.Renumbered != [2]bool{} }

// setLines stores the line numbers of a trace in those of the fields that are not zero.
func (r *Rewriter) setLines(h header.Header, fields [2]header.Field, original []byte, t Trace) {
	for axis, number := range [2]int{r.geometry.Inline.At(t.I), r.geometry.Crossline.At(t.J)} {
		// Gathers may be grouped by something else than the CMP that their headers give.
		if (r.changes.Renumbered[axis] || r.gathers() && r.fromLines[axis].Byte != 0) && original != nil {
			number = header.Header{Bytes: original, Little: r.from.LittleEndian}.Int(r.fromLines[axis])
		}
		if fields[axis].Byte != 0 {
			h.Set(fields[axis], number)
		}
	}
}

// keepChanges restores the words that the user set, which a change of format or of
// byte order may have cleared or swapped by other widths.
func (r *Rewriter) keepChanges(h header.Header, original []byte) {
	from := header.Header{Bytes: original, Little: r.from.LittleEndian}
	for _, w := range r.changes.Words {
		if w.Line() < 0 && (!r.unix || !w.OnlySEGY()) {
			h.Set(w.Field, from.Int(w.Field))
		}
	}
}

func (r *Rewriter) warnOfLostChanges() {
	for _, w := range r.changes.Words {
		if r.unix && w.OnlySEGY() {
			r.warn("Seismic Unix has no %s, which headers sets; write SEG-Y, or set another word", w.Name)
		}
	}
}

func (r *Rewriter) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}
