package checksum

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/s3"
)

// ErrKind is the cause when a file stands for a folder, or the reverse.
var ErrKind = errors.New("it is not the kind of file or folder that its provenance describes")

// A Difference is a place where a file or a folder is not as its sum says.
type Difference struct {
	Kind Kind `json:"kind"`
	// Bytes are the offsets of the first and the last byte of a range of a file,
	// and Inlines the first and the last that it holds.
	Bytes   []int64 `json:"bytes,omitempty"`
	Inlines []int   `json:"inlines,omitempty"`
	// File is a file of a folder. If Before is set, the difference is in some of
	// those from there up to that one; if Onward is, up to the end.
	File   string `json:"file,omitempty"`
	Before string `json:"before,omitempty"`
	Onward bool   `json:"onward,omitempty"`
}

// A Kind says how a place differs.
type Kind string

// The kinds of difference.
const (
	Changed Kind = "changed"
	Missing Kind = "missing"
	Added   Kind = "added"
)

func (d Difference) String() string {
	var place string
	switch {
	case d.Before != "":
		place = fmt.Sprintf("files from %q and before %q", d.File, d.Before)
	case d.Onward:
		place = fmt.Sprintf("files from %q on", d.File)
	case d.Bytes == nil:
		place = fmt.Sprintf("%q", d.File)
	case d.Kind == Changed:
		place = fmt.Sprintf("within bytes %d to %d", d.Bytes[0], d.Bytes[1])
	default:
		place = fmt.Sprintf("bytes %d to %d", d.Bytes[0], d.Bytes[1])
	}
	if d.Inlines != nil && d.Inlines[0] == d.Inlines[1] {
		place += fmt.Sprintf(" (inline %d)", d.Inlines[0])
	} else if d.Inlines != nil {
		place += fmt.Sprintf(" (inlines %d to %d)", d.Inlines[0], d.Inlines[1])
	}
	return fmt.Sprintf("%s: %s", d.Kind, place)
}

// Compare reads a file or a folder, and returns where it differs from a sum that
// has passed [Sum.Check].
func (s *Sum) Compare(ctx context.Context, path string, progress func(bytes int64)) ([]Difference, error) {
	info, err := s3.Stat(path)
	if err != nil {
		return nil, err
	}
	r := NewReader(ctx, path)
	r.Progress = progress
	defer r.Close()
	switch {
	case s.isFolder() && info.IsDir():
		return s.compareFolder(r)
	case !s.isFolder() && info.Mode().IsRegular():
		return s.compareFile(r, info.Size())
	}
	return nil, ErrKind
}

func (s *Sum) compareFile(r *Reader, size int64) (found []Difference, err error) {
	note := func(kind Kind, start, end int64, inlines []int) {
		if n := len(found) - 1; n < 0 || found[n].Kind != kind || found[n].Bytes[1]+1 != start {
			found = append(found, Difference{Kind: kind, Bytes: []int64{start, 0}})
		}
		d := &found[len(found)-1]
		if d.Bytes[1] = end - 1; len(inlines) == 2 {
			d.Inlines = []int{append(d.Inlines, inlines[0])[0], inlines[1]}
		}
	}
	for n, part := range s.Parts {
		span := s.span(n)
		if end := span.Offset + span.Size; size < end {
			note(Missing, max(size, span.Offset), end, part.Inlines)
		} else if now, err := r.Read(span); err != nil {
			return nil, err
		} else if standard(now.Remainder, now.Size) != part.CRC32 {
			note(Changed, span.Offset, end, part.Inlines)
		}
	}
	if size > s.Bytes {
		note(Added, s.Bytes, size, nil)
	}
	return found, nil
}

func (s *Sum) compareFolder(r *Reader) (found []Difference, err error) {
	now := &Sum{Parts: make([]Part, len(s.Parts))}
	for n, part := range s.Parts {
		now.Parts[n].First = part.First
	}
	if err := r.addFiles(now); err != nil {
		return nil, err
	}
	// If one file of a part has changed, the two sums have moved in the ratio of its weight.
	changed := make([]string, len(s.Parts))
	err = Walk(r.ctx, r.path, func(name string) error {
		n := s.partOf(name)
		if was, is := s.Parts[n], now.Parts[n]; (is.CRC32-was.CRC32)*weight(name) == is.Weighted-was.Weighted {
			changed[n] = name
		}
		return nil
	})
	for n, was := range s.Parts {
		if is := now.Parts[n]; is.Files != was.Files || is.CRC32 != was.CRC32 || is.Weighted != was.Weighted {
			found = append(found, s.explain(n, is, changed[n]))
		}
	}
	return found, err
}

// explain names the file of a part that differs, or its range if there are several.
func (s *Sum) explain(n int, is Part, changed string) Difference {
	was := s.Parts[n]
	d := Difference{Kind: Changed, File: changed}
	if is.Files != was.Files {
		d = Difference{Kind: Added, File: string(bytes.TrimRight(xor(slices.Clone(is.Names), was.Names), "\x00"))}
	}
	if is.Files < was.Files {
		d.Kind = Missing
	}
	if d.File != "" && !strings.Contains(d.File, "\x00") && (is.CRC32-was.CRC32)*weight(d.File) == is.Weighted-was.Weighted {
		return d
	}
	if d.File, d.Onward = was.First, n+1 == len(s.Parts); !d.Onward {
		d.Before = s.Parts[n+1].First
	}
	return d
}
