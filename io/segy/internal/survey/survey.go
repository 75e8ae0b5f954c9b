// Package survey works out, from the trace headers of a file, the geometry of
// the survey in it and the cell of each trace.
package survey

import (
	"context"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// findings are what takes a scan of every header to learn.
type findings struct {
	numbering
	Rule     string         `json:"rule"`
	Grid     index.Grid     `json:"grid"`
	Samples  volume.Samples `json:"samples"`
	Decoding Decoding       `json:"decoding,omitzero"`
	tracefile.Notes
}

// A Survey is the meaning of a file's trace headers.
type Survey struct {
	Geometry volume.Geometry
	Words    Words
	Rule     string // that decided what the file holds
	Decoding Decoding
	Index    *index.Index
	tracefile.Notes
}

// Read scans the trace headers of f, unless opts.IndexDir keeps an earlier scan
// of the same version of the file. The caller closes the survey's index.
func Read(ctx context.Context, f *tracefile.File, version string, opts volume.ReadOptions) (*Survey, error) {
	r := &reader{File: f, opts: opts, limits: index.Limits{Memory: opts.Memory, Scratch: opts.Scratch}}
	kept := newCache(f.Path, version, opts)
	x := r.recall(ctx, kept)
	if x == nil {
		var err error
		if x, err = r.scan(ctx, kept); err != nil {
			return nil, err
		}
	}
	s := &Survey{Words: r.found.Words, Rule: r.found.Rule, Decoding: r.found.Decoding, Index: x}
	s.Geometry = volume.Geometry{Inline: r.found.Grid[0], Crossline: r.found.Grid[1], Samples: r.found.Samples}
	if !f.Unix {
		s.Geometry.LengthUnit = f.Header(f.Head).Lengths()
	}
	if err := s.Geometry.Check(); err != nil {
		x.Close()
		return nil, f.Bad("%w", err)
	}
	var err error
	if s.Geometry.Map, err = r.fitMap(); err != nil {
		x.Close()
		return nil, err
	}
	if dropped := f.Traces - x.Traces; dropped > 0 {
		r.found.Warn("%d traces that repeat a cell are left out; the %s of each cell is kept", dropped, opts.Duplicates)
	}
	s.Inferences = slices.Concat(f.Inferences, r.found.Inferences)
	s.Warnings = slices.Concat(f.Warnings, r.found.Warnings)
	return s, nil
}

type reader struct {
	*tracefile.File
	opts   volume.ReadOptions
	limits index.Limits
	found  findings

	evidence evidence
	inOrder  *candidate // numbers the traces as they lie
}

// recall returns the index of a kept scan, or nil if there is none to trust.
func (r *reader) recall(ctx context.Context, kept cache) *index.Index {
	var x *index.Index
	_ = kept.load(func(found findings, record index.Record) (err error) { // whatever is wrong, a scan mends it
		r.found = found
		// The scan was kept, so any cell that repeats was the user's to settle.
		x, err = index.Build(ctx, record, found.Grid, r.limits, func(_, _ int64) (bool, error) { return r.opts.Duplicates == "last", nil })
		return err
	})
	if x == nil {
		r.found = findings{}
	}
	return x
}

// scan reads every header once, following all the candidates for line numbers.
func (r *reader) scan(ctx context.Context, kept cache) (*index.Index, error) {
	r.inOrder = r.newCandidate(fileOrder, Words{})
	candidates, err := r.candidates()
	if err != nil {
		return nil, err
	}
	followed := slices.Compact(append([]*candidate{r.inOrder}, candidates...))
	defer func() {
		for _, c := range followed {
			c.log.Discard()
		}
	}()
	err = r.eachExamined(glimpsed, func(_ int64, h header.Header) {
		r.evidence.coded = r.evidence.coded || h.Int(header.TraceKind) == header.LiveKind
	})
	if err != nil {
		return nil, err
	}
	axis, running := r.newAxisScan(), slices.Clone(followed)
	err = r.Scan(ctx, r.opts, func(position int64, h header.Header) error {
		dead := h.Dead()
		axis.add(position, h, dead)
		r.evidence.add(position, h)
		for n := len(running) - 1; n >= 0; n-- {
			c := running[n]
			if err := c.add(position, h, dead, r.Traces); err != nil {
				return err
			}
			if c.out {
				running = slices.Delete(running, n, n+1)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Traces of several lengths can add up to a size that fits one length.
	if axis.counts.differ {
		if err := r.RefuseVariable(ctx, 0, r.Offset(r.Traces)); err != nil {
			return nil, err
		}
	}
	for _, c := range followed {
		if err := c.log.End(); err != nil {
			return nil, err
		}
	}
	v, err := r.classify(ctx, candidates)
	if err != nil {
		return nil, err
	} else if v.gathers != "" {
		return nil, r.refuseGathers(v)
	}
	chosen, x := v.by, v.index
	r.found.Rule, r.found.Decoding.Weighted = v.rule, r.weighted(axis.weights)
	if r.found.Samples, err = r.sampleAxis(axis); err != nil {
		x.Close()
		return nil, err
	}
	lasting := r.opts.IndexReader != ""
	if lasting && chosen.log.Bytes() > mostLasting {
		return x, nil
	}
	if err := kept.store(r.found, chosen.log.Record()); err != nil && !lasting {
		r.found.Warn("the header scan could not be kept for the next run: %v", err)
	}
	return x, nil
}
