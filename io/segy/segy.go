// Package segy reads and writes stacks and gathers in SEG-Y, revisions 0 to 2.1, and
// Seismic Unix.
//
// Headers in the field often lie, so each claim is tested against the file,
// each inference is reported, and what the evidence does not settle is refused.
// An output keeps the headers, trace order and outline of the survey that it
// came from.
package segy

import (
	"context"
	"fmt"
	"time"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// Format returns the SEG-Y format.
func Format() volume.Format { return format(false, ".sgy", ".segy", ".seg") }

// SeismicUnix returns the Seismic Unix format: SEG-Y's traces without its file
// headers.
func SeismicUnix() volume.Format { return format(true, ".su") }

func format(unix bool, extensions ...string) volume.Format {
	return options.Enforce(volume.Format{
		Name:       formatName(unix),
		Extensions: extensions,
		Kinds:      []volume.Kind{volume.VolumeKind, volume.GatherKind},
		Options:    declareOptions(unix),
		Open: func(ctx context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
			return open(ctx, path, unix, opts)
		},
		Create: func(ctx context.Context, out volume.Output) (volume.Sink, error) {
			create := newSink
			if out.Geometry.Kind == volume.GatherKind {
				create = newGatherSink
			}
			s, err := create(ctx, out, unix)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", out.Path, err)
			}
			return s, nil
		},
	})
}

func formatName(unix bool) string {
	if unix {
		return "Seismic Unix"
	}
	return "SEG-Y"
}

func open(ctx context.Context, path string, unix bool, opts volume.ReadOptions) (volume.Source, error) {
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
	s, err := newSource(ctx, tracefile.Input{ReaderAt: f, Path: path, Size: size, Unix: unix, Distant: opts.Distant != nil && opts.Distant(path)}, f, version, opts)
	if err != nil {
		defer f.Close()
		return nil, nameForeign(f, path, err)
	}
	return s, nil
}
