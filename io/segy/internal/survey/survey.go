// Package survey works out, from the trace headers of a file, the geometry of
// the survey in it and the cell of each trace.
package survey

import (
	"cmp"
	"context"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/gathers"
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
	Prestack *prestack      `json:"prestack,omitempty"`
	tracefile.Notes
}

// A Survey is the meaning of a file's trace headers.
type Survey struct {
	Geometry volume.Geometry
	Words    Words
	Rule     string // that decided what the file holds
	Decoding Decoding
	Presumed *Presumption // unless every header has been scanned
	// A stack has an Index. Gathers have their own, and the positions of the traces that
	// join none.
	Index   *index.Index
	Gathers *gathers.Index
	Aside   *index.Rows[int64]
	tracefile.Notes
}

// Read scans the trace headers of f, unless opts.IndexDir keeps an earlier scan
// of the same version of the file. The caller closes the survey.
func Read(ctx context.Context, f *tracefile.File, version string, opts volume.ReadOptions) (*Survey, error) {
	r := &reader{File: f, opts: opts, limits: index.Limits{Memory: opts.Memory, Scratch: opts.Scratch}}
	kept := newCache(f.Path, version, opts)
	defer r.dropLedger()
	defer f.Forget()
	x, ok := r.recall(ctx, kept)
	var presumed *Presumption
	if !ok {
		x, presumed = r.presume(ctx)
	}
	if !ok && presumed == nil {
		var err error
		if x, err = r.scan(ctx, kept); err != nil {
			return nil, err
		}
	}
	s := &Survey{Words: r.found.Words, Rule: r.found.Rule, Decoding: r.found.Decoding, Index: x, Presumed: presumed}
	s.Geometry = volume.Geometry{Inline: r.found.Grid[0], Crossline: r.found.Grid[1], Samples: r.found.Samples}
	if !f.Unix {
		s.Geometry.LengthUnit = f.Header(f.Head).Lengths()
	}
	settle := r.place
	if r.found.Prestack != nil {
		settle = r.group
	}
	if err := settle(ctx, s); err != nil {
		s.Close()
		return nil, err
	}
	s.Inferences = slices.Concat(f.Inferences, r.found.Inferences)
	s.Warnings = slices.Concat(f.Warnings, r.found.Warnings)
	return s, nil
}

// place puts a stack on the map.
func (r *reader) place(_ context.Context, s *Survey) (err error) {
	if err := s.Geometry.Check(); err != nil {
		return r.Bad("%w", err)
	}
	s.Geometry.Map, err = r.fitMap()
	if dropped := r.Traces - s.Index.Traces; dropped > 0 {
		r.found.Warn("%d traces that repeat a cell are left out; the %s of each cell is kept", dropped, r.opts.Duplicates)
	}
	return err
}

// Close frees the survey's indexes.
func (s *Survey) Close() {
	if s.Index != nil {
		s.Index.Close()
	}
	if s.Gathers != nil {
		s.Gathers.Close()
	}
	s.Aside.Close()
}

// Encoding describes the trace headers of a file whose line numbers are in some words.
func Encoding(f *tracefile.File, words Words) volume.HeaderEncoding {
	return volume.HeaderEncoding{
		TraceBytes: f.HeaderBytes, LittleEndian: !f.Type.BigEndian, SeismicUnix: f.Unix,
		InlineByte: words[0].Byte, InlineWidth: words[0].Width, CrosslineByte: words[1].Byte, CrosslineWidth: words[1].Width,
	}
}

type reader struct {
	*tracefile.File
	opts   volume.ReadOptions
	limits index.Limits
	found  findings

	evidence evidence
	inOrder  *candidate // numbers the traces as they lie
	ledger   *ledger    // of a file that may hold gathers
}

func (r *reader) dropLedger() {
	if r.ledger != nil {
		r.ledger.Close()
		r.ledger = nil
	}
}

// recall takes up a kept scan, if there is one to trust. Only a stack has an index yet.
func (r *reader) recall(ctx context.Context, kept cache) (x *index.Index, ok bool) {
	err := kept.load(func(found findings, record index.Record) (err error) {
		if r.found = found; found.Prestack != nil {
			if r.ledger, err = r.newLedger(found.numbering); err != nil {
				return err
			}
			return r.ledger.Load(record)
		}
		// The scan was kept, so any cell that repeats was the user's to settle.
		x, err = index.Build(ctx, record, found.Grid, r.limits, func(_, _ int64) (bool, error) { return r.opts.Duplicates == "last", nil })
		return err
	})
	if err != nil { // whatever is wrong, a scan mends it
		r.found = findings{}
		r.dropLedger()
	}
	return x, err == nil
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
	if err := r.glimpse(candidates[0]); err != nil {
		return nil, err
	}
	axis, running := r.newAxisScan(), slices.Clone(followed)
	err = r.Scan(ctx, r.opts, func(position int64, h header.Header) error {
		dead := h.Dead()
		axis.add(position, h, dead)
		r.evidence.add(position, h)
		if r.ledger != nil && r.evidence.seismic(h) && r.ledger.add(position, h) != nil {
			r.dropLedger() // a stack needs none, and gathers will meet the fault again
		}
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
		return nil, r.keepGathers(ctx, v, candidates[0], axis, kept)
	}
	r.dropLedger()
	if err := r.settleSamples(v, axis); err != nil {
		v.index.Close()
		return nil, err
	}
	r.keep(kept, v.by.log.Record(), v.by.log.Bytes())
	return v.index, nil
}

// glimpse looks at a few headers, to see how the file marks its seismic traces and
// whether to take the records that gathers would need.
func (r *reader) glimpse(stated *candidate) error {
	r.evidence.offset = r.offsetWord()
	offsets := map[int]bool{}
	err := r.eachExamined(glimpsed, func(_ int64, h header.Header) {
		r.evidence.coded = r.evidence.coded || h.Int(header.TraceKind) == header.LiveKind
		offsets[h.Int(r.evidence.offset)] = true
	})
	if err == nil && (r.asked() != "" || len(offsets) > 1 && !r.stacked() && stated.role != fileOrder) {
		if l, err := r.newLedger(stated.numbering); err == nil {
			r.ledger = l
		}
	}
	return err
}

// keepGathers ends the scan of a file that holds gathers.
func (r *reader) keepGathers(ctx context.Context, v verdict, stated *candidate, axis *axisScan, kept cache) error {
	if r.stacked() {
		return r.refuseGathers(v)
	}
	if r.ledger == nil {
		if err := r.rescan(ctx, stated.numbering); err != nil {
			return err
		}
	}
	if r.asked() == "" {
		r.found.Infer("prestack gathers: %s; set gathers: none if it is a stack", v.gathers)
	}
	one := volume.Lines{Step: 1, Count: 1} // until they are grouped
	r.found.numbering, r.found.Grid = stated.numbering, index.Grid{one, one}
	r.found.Prestack = &prestack{Spread: r.evidence.spread(), Given: stated.role == given, Blank: stated.allZero()}
	if err := cmp.Or(r.ledger.Seal(), r.settleSamples(v, axis)); err != nil {
		return err
	}
	// Records that are small enough to last are of a file that a local disk scans in a moment.
	if r.Distant || r.opts.IndexReader == "" {
		r.keep(kept, r.ledger.Record(), r.ledger.Bytes())
	}
	return nil
}

func (r *reader) settleSamples(v verdict, axis *axisScan) (err error) {
	r.found.Rule, r.found.Decoding.Weighted = v.rule, r.weighted(axis.weights)
	r.found.Samples, err = r.sampleAxis(axis)
	return err
}

// keep stores the scan for the next reader, with a record of so many bytes.
func (r *reader) keep(kept cache, record index.Record, bytes int64) {
	lasting := r.opts.IndexReader != ""
	if lasting && bytes > mostLasting {
		return
	}
	if err := kept.store(r.found, record); err != nil && !lasting {
		r.found.Warn("the header scan could not be kept for the next run: %v", err)
	}
}
