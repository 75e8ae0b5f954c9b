// Package segy reads and writes post-stack SEG-Y, revisions 0 to 2.1, and
// Seismic Unix.
//
// Headers in the field often lie, so each claim is tested against the file,
// each inference is reported, and what the evidence does not settle is refused.
// An output keeps the headers, trace order and outline of the survey that it
// came from.
package segy

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// Format returns the SEG-Y format.
func Format() volume.Format { return format(false, ".sgy", ".segy") }

// SeismicUnix returns the Seismic Unix format: SEG-Y's traces without its file
// headers.
func SeismicUnix() volume.Format { return format(true, ".su") }

func format(unix bool, extensions ...string) volume.Format {
	return volume.Format{
		Name:       formatName(unix),
		Extensions: extensions,
		Open: func(ctx context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
			return open(ctx, path, unix, opts)
		},
		Create: func(ctx context.Context, out volume.Output) (volume.Sink, error) {
			s, err := newSink(ctx, out, unix)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", out.Path, err)
			}
			return s, nil
		},
	}
}

func formatName(unix bool) string {
	if unix {
		return "Seismic Unix"
	}
	return "SEG-Y"
}

func open(ctx context.Context, path string, unix bool, opts volume.ReadOptions) (volume.Source, error) {
	if err := checkReadOptions(opts, unix); err != nil {
		return nil, volume.BadData(path, "%w", err)
	}
	f, size, err := flat.Open(path)
	if err != nil {
		return nil, err
	}
	version, err := versionOf(f, opts.IndexReader != "", time.Now())
	if err != nil {
		f.Close()
		return nil, flat.Unreadable(path, err)
	}
	if version == "" {
		opts.IndexDir = ""
	}
	version += fmt.Sprintf(" %t", unix)
	s, err := newSource(ctx, tracefile.Input{ReaderAt: f, Path: path, Size: size, Unix: unix}, version, opts)
	if err != nil {
		f.Close()
		return nil, err
	}
	s.closer = f
	return s, nil
}

func checkReadOptions(o volume.ReadOptions, unix bool) error {
	for axis, word := range [2][2]int{{o.InlineByte, o.InlineWidth}, {o.CrosslineByte, o.CrosslineWidth}} {
		name, at, width := [2]string{"inline", "crossline"}[axis], word[0], cmp.Or(word[1], 4)
		if width != 2 && width != 4 {
			return fmt.Errorf("%s_width must be 2 or 4, not %d", name, width)
		}
		if last := header.TraceBytes - width + 1; at < 0 || at > last {
			return fmt.Errorf("%s_byte must be from 1 to %d for a number of %d bytes, not %d", name, last, width, at)
		}
	}
	switch {
	case o.SampleCount < 0 || o.SampleCount > volume.MaxSamples:
		return fmt.Errorf("sample_count must be from 1 to %d, not %d", volume.MaxSamples, o.SampleCount)
	case o.Duplicates != "" && o.Duplicates != "error" && o.Duplicates != "first" && o.Duplicates != "last":
		return fmt.Errorf("duplicates must be error, first or last, not %q", o.Duplicates)
	}
	return cmp.Or(checkEncoding(o.SampleFormat, o.ByteOrder), options.CheckRead(formatName(unix), o, "inline_byte",
		"crossline_byte", "inline_width", "crossline_width", "sample_format", "sample_count", "byte_order", "duplicates", "salvage"))
}

func checkEncoding(code int, order string) error {
	switch {
	case code != 0 && !header.SampleType(code, false).Valid():
		return fmt.Errorf("sample_format must be %s, not %d", header.FormatCodes, code)
	case order != "" && order != "big" && order != "little":
		return fmt.Errorf("byte_order must be big or little, not %q", order)
	}
	return nil
}
