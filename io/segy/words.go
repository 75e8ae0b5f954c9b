package segy

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/gathers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// A Word is a whole number in a trace header.
type Word struct {
	Name  string `json:"name"`
	Alias string `json:"alias,omitempty"` // Seismic Unix's name
	Byte  int    `json:"byte"`            // the first, from 1
	Width int    `json:"width"`
}

func wordOf(w header.Named) Word { return Word{w.Name, w.Alias, w.Byte, w.Width} }

// Words returns the words that have names, in the order of their bytes.
func Words() (words []Word) {
	for _, w := range header.Standard() {
		words = append(words, wordOf(w))
	}
	return words
}

// LookupWord finds a word by its name or alias, or by its width and first byte as
// in i4_181 and i2_71. Letter case does not matter.
func LookupWord(name string) (Word, bool) {
	w, ok := header.Lookup(name)
	return wordOf(w), ok
}

// A WordRange is the least and the greatest raw value of a word.
type WordRange struct {
	Word
	Min int `json:"min"`
	Max int `json:"max"`
}

// VaryingWords reads every trace header of a source, in a fixed amount of memory,
// and returns the words that differ between its traces. Progress counts cells.
func VaryingWords(ctx context.Context, source volume.Source, progress func(done, total int64)) ([]WordRange, error) {
	info := source.Info()
	from := originOf(volume.Output{Origin: source, Geometry: info.Geometry})
	encoding, shape := info.Geometry.Gathers.Headers, info.Geometry.Shape()
	if from.Headers != nil {
		encoding = from.Encoding()
	} else if info.Listing == nil || info.Listing.Headers == nil {
		return nil, nil
	}
	words := wordsOf(encoding)
	ranges := make([]WordRange, len(words))
	for n, w := range words {
		ranges[n] = WordRange{wordOf(w), math.MaxInt, math.MinInt}
	}
	constant := func(r WordRange) bool { return r.Min >= r.Max }
	if from.Headers == nil {
		err := gathers.EachGather(ctx, info.Listing, shape.Box(), func(i, j int, entries []volume.Entry) error {
			progress(int64(i)*int64(shape[1])+int64(j)+1, shape.Traces())
			return gathers.EachHeader(entries, info.Listing, encoding, func(_ *volume.Entry, h header.Header) error {
				widen(ranges, words, h)
				return nil
			})
		})
		return slices.DeleteFunc(ranges, constant), err
	}
	buf, positions := make([]byte, 2*tileBytes), make([]int64, tileBytes/header.TraceBytes)
	var done int64
	for box := range tiles(volume.Shape{shape[0], shape[1], 1}.Box(), from.traceBytes, info.Layout.CrosslineSorted) {
		tile, width := headerTile{box, from.traceBytes, buf[:tileBytes]}, box.Shape()[1]
		if err := cmp.Or(context.Cause(ctx), from.read(tile, buf[tileBytes:])); err != nil {
			return nil, err
		}
		for i := box.Min[0]; i < box.Max[0]; i++ {
			if err := from.Positions(i, box.Min[1], positions[:width]); err != nil {
				return nil, err
			}
			for j, position := range positions[:width] {
				if position >= 0 {
					widen(ranges, words, header.Header{Bytes: tile.at(i, box.Min[1]+j), Little: encoding.LittleEndian})
				}
			}
		}
		done += box.Shape().Traces()
		progress(done, shape.Traces())
	}
	return slices.DeleteFunc(ranges, constant), nil
}

func widen(ranges []WordRange, words []header.Named, h header.Header) {
	for n := range ranges {
		r, v := &ranges[n], h.Int(words[n].Field)
		r.Min, r.Max = min(r.Min, v), max(r.Max, v)
	}
}

// wordsOf returns words that cover a trace header, each under a name that reads
// it in an expression.
func wordsOf(e volume.HeaderEncoding) []header.Named {
	words := header.Standard()
	next := 233
	if e.SeismicUnix {
		words, next = slices.DeleteFunc(words, func(w header.Named) bool { return w.Byte > header.LastShared }), header.LastShared+1
	}
	for ; next < header.TraceBytes; next += 4 {
		words = append(words, header.Placed(header.Word(next)))
	}
	lines := header.LinesOf(e)
	for n, w := range words {
		if axis := w.Line(); axis >= 0 && w.Field != lines[axis] {
			words[n] = header.Placed(w.Field)
		}
	}
	// Line numbers may straddle the standard's words, whose halves mean nothing then.
	for _, f := range lines {
		if f.Byte != 0 && !slices.ContainsFunc(words, func(w header.Named) bool { return w.Field == f }) {
			words = append(slices.DeleteFunc(words, func(w header.Named) bool { return w.Overlaps(f) && !slices.Contains(lines[:], w.Field) }), header.Placed(f))
		}
	}
	slices.SortStableFunc(words, func(a, b header.Named) int { return a.Byte - b.Byte })
	return words
}

// CheckAssignments returns an error if the named words cannot be set together.
func CheckAssignments(names []string) error {
	var words []header.Named
	for _, name := range names {
		w, ok := header.Lookup(name)
		if !ok {
			return fmt.Errorf("unknown header word %q", name)
		}
		if axis := sampleAxisWord(w.Field); axis != "" {
			return fmt.Errorf("%s cannot be set: %s; use resample or crop, or sample_interval and first_sample on read", name, axis)
		}
		if n := slices.IndexFunc(words, func(other header.Named) bool { return other.Overlaps(w.Field) && (other.Line() < 0) == (w.Line() < 0) }); n >= 0 {
			return clash(names[n], name, words[n].Field, w.Field)
		}
		words = append(words, w)
	}
	return nil
}

func clash(a, b string, at, other header.Field) error {
	return fmt.Errorf("%s (bytes %v) and %s (bytes %v) overlap; set only one of them", a, at, b, other)
}

// sampleAxisWord says what f would overwrite of the words that place the samples, if anything.
func sampleAxisWord(f header.Field) string {
	for n, own := range []header.Field{header.Delay, header.Samples, header.Interval} {
		if f.Overlaps(own) {
			return fmt.Sprintf("bytes %v must hold the true %s", own, []string{"first sample", "sample count", "sample interval"}[n])
		}
	}
	return ""
}
