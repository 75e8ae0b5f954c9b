package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/stages"
)

// A description is what `pipe info` says of a volume.
type description struct {
	Path      string       `json:"path"`
	Kind      volume.Kind  `json:"kind"`
	Shape     volume.Shape `json:"shape"`
	Inline    [3]int       `json:"inline"` // first, last, step
	Crossline [3]int       `json:"crossline"`
	// On depth data these hold thousandths of Unit, and Unit, as SEG-Y's fields do.
	SampleInterval  float64          `json:"sample_interval_us"`
	FirstSample     float64          `json:"first_sample_ms"`
	Unit            volume.Unit      `json:"unit"`
	IntervalAssumed bool             `json:"interval_assumed"`
	LiveTraces      int64            `json:"live_traces"`
	Traces          int64            `json:"traces"` // all in the file
	Gathers         *gathers         `json:"gathers,omitempty"`
	Corners         []corner         `json:"corners,omitempty"`
	BinSize         []float64        `json:"bin_size,omitempty"` // between inlines, between crosslines
	Facts           []volume.Fact    `json:"facts"`
	Inferences      []string         `json:"inferences"`
	Warnings        []string         `json:"warnings"`
	Text            string           `json:"text_header,omitempty"`
	Stats           *amplitudes      `json:"stats,omitempty"`
	Words           []segy.WordRange `json:"header_words,omitzero"` // that vary
	Provenance      *home.Provenance `json:"provenance,omitempty"`

	outline, words string
}

// gathers is what it adds of prestack data.
type gathers struct {
	By         volume.Grouping `json:"by"`
	Count      int64           `json:"count"` // that are not empty
	Fold       int             `json:"max_fold"`
	Farthest   float64         `json:"max_offset,omitempty"`
	OffsetUnit volume.Unit     `json:"offset_unit,omitempty"`
}

type corner struct {
	Inline    int     `json:"inline"`
	Crossline int     `json:"crossline"`
	X         float64 `json:"x"`
	Y         float64 `json:"y"`
}

// amplitudes is the record that the stats operator writes.
type amplitudes struct {
	Count      int64    `json:"count"`
	Min        *float64 `json:"min"`
	Max        *float64 `json:"max"`
	Mean       *float64 `json:"mean"`
	Std        *float64 `json:"std"`
	RMS        *float64 `json:"rms"`
	NonFinite  int64    `json:"nonfinite"`
	DeadTraces int64    `json:"dead_traces"`
}

func (a *app) infoCommand() *cli.Command {
	return &cli.Command{
		Name: "info", ArgsUsage: "FILE",
		Usage: "show the geometry and headers of a volume or a horizon, and all that was inferred",
		Flags: slices.Concat([]cli.Flag{
			boolFlag("stats", "read every sample, and show the amplitudes"),
			boolFlag("headers", "read every trace header, and show the range of each word that varies"),
		},
			a.operatorFlags("read"), a.horizonFlags(), []cli.Flag{memoryFlag(), workersFlag()}, outputFlags()),
		Action: a.info,
	}
}

func (a *app) info(c *cli.Context) error {
	path, err := argument(c)
	if err != nil {
		return err
	}
	read := a.sourceOf(c, path)
	source, err := a.openSource(c, read)
	if err != nil {
		return err
	}
	d := describe(path, source.Info())
	if d.outline, err = outline(source); err == nil && c.Bool("headers") {
		err = a.findWords(c.Context, d, source)
	}
	if err := errors.Join(err, source.Close()); err != nil {
		return err
	}
	d.Provenance, _ = home.ProvenanceOf(path) // only what pipe wrote has any
	if c.Bool("stats") {
		if d.Stats, err = a.amplitudes(c, read); err != nil {
			return err
		}
	}
	return a.print(c, d, d.String)
}

func describe(path string, info volume.Info) *description {
	g := info.Geometry
	d := &description{
		Path: path, Kind: cmp.Or(g.Kind, "volume"), Shape: g.Stacked().Shape(), Text: info.Text,
		LiveTraces: info.LiveTraces, Traces: cmp.Or(info.FileTraces, info.LiveTraces),
		Inline:         [3]int{g.Inline.First, g.Inline.Last(), g.Inline.Step},
		Crossline:      [3]int{g.Crossline.First, g.Crossline.Last(), g.Crossline.Step},
		SampleInterval: math.Round(g.Samples.Interval*1e9) / 1e6, FirstSample: g.Samples.First,
		Unit: g.Samples.Unit, IntervalAssumed: g.Samples.Assumed,
		Facts:      append([]volume.Fact{}, info.Facts...),
		Inferences: append([]string{}, info.Inferences...), Warnings: append([]string{}, info.Warnings...),
	}
	if g.Kind == volume.GatherKind {
		d.Gathers = &gathers{g.Gathers.By, info.LiveTraces, g.Gathers.Fold, g.Gathers.Farthest, g.Gathers.OffsetUnit}
		if d.LiveTraces = d.Traces; info.Listing != nil && info.Listing.Aside.Each != nil {
			d.LiveTraces -= info.Listing.Aside.Count
		}
	}
	if g.Map != (volume.Map{}) {
		for _, i := range slices.Compact([]int{0, g.Inline.Count - 1}) {
			for _, j := range slices.Compact([]int{0, g.Crossline.Count - 1}) {
				x, y := g.Map.At(i, j)
				d.Corners = append(d.Corners, corner{g.Inline.At(i), g.Crossline.At(j), x, y})
			}
		}
		d.BinSize = []float64{math.Hypot(g.Map.Inline[0], g.Map.Inline[1]), math.Hypot(g.Map.Crossline[0], g.Map.Crossline[1])}
	}
	return d
}

// amplitudes runs the stats operator on a volume.
func (a *app) amplitudes(c *cli.Context, read stages.Spec) (*amplitudes, error) {
	opts, err := a.options(c)
	if err != nil {
		return nil, err
	}
	opts.Log = slog.New(slog.DiscardHandler) // the description has the same warnings
	dir, err := os.MkdirTemp("", "pipe-info-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "stats.json")
	err = a.runChain(c, opts, stage{read.Operator: read.Args}, stage{"stats": map[string]any{"path": path}})
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var stats amplitudes
	return &stats, json.Unmarshal(data, &stats)
}

func (d *description) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(name, format string, args ...any) {
		fmt.Fprintf(w, "  %s\t%s\n", name, fmt.Sprintf(format, args...))
	}
	fmt.Fprintln(w, d.Path)
	present := "live traces"
	if d.Kind == volume.MapKind {
		present = "with a value"
		row("shape", "a map of %d inlines x %d crosslines", d.Shape[0], d.Shape[1])
	} else {
		row("shape", "%d inlines x %d crosslines x %d samples", d.Shape[0], d.Shape[1], d.Shape[2])
	}
	row("inline", "%d to %d, step %d", d.Inline[0], d.Inline[1], d.Inline[2])
	row("crossline", "%d to %d, step %d", d.Crossline[0], d.Crossline[1], d.Crossline[2])
	if interval := d.SampleInterval / 1000; d.Kind != volume.MapKind {
		row("samples", "%.7g to %.7g %s, every %.7g %[3]s%[5]s", d.FirstSample, d.FirstSample+interval*float64(d.Shape[2]-1), d.Unit, interval,
			map[bool]string{true: " (assumed)"}[d.IntervalAssumed])
	}
	if g := d.Gathers; g == nil {
		row(present, "%d of %d (%.4g%%)", d.LiveTraces, d.Shape.Traces(), 100*float64(d.LiveTraces)/float64(d.Shape.Traces()))
	} else {
		row("gathers", "%d by %s, of %d live traces", g.Count, g.By, d.LiveTraces)
		if row("fold", "%.4g on average, and at most %d", float64(d.LiveTraces)/float64(g.Count), g.Fold); g.OffsetUnit != "" {
			row("offsets", "up to %.6g %s", g.Farthest, g.OffsetUnit)
		}
	}
	if d.BinSize != nil {
		row("bin size", "%.2f between inlines, %.2f between crosslines", d.BinSize[0], d.BinSize[1])
	}
	for _, c := range d.Corners {
		row("corner", "inline %d, crossline %d: x %.1f, y %.1f", c.Inline, c.Crossline, c.X, c.Y)
	}
	for _, fact := range d.Facts {
		row(fact.Name, "%s", fact.Value)
	}
	if p := d.Provenance; p != nil {
		row("made by", "pipe %s from %q, %s", p.Pipe, p.Workflow, p.Created.Format("2006-01-02 15:04 MST"))
	}
	if s := d.Stats; s != nil {
		if s.Count > 0 {
			row("amplitudes", "%.6g to %.6g; mean %.6g, std %.6g, rms %.6g", *s.Min, *s.Max, *s.Mean, *s.Std, *s.RMS)
		}
		row("samples read", "%d finite, %d NaN or Inf; %d all-zero traces", s.Count, s.NonFinite, s.DeadTraces)
	}
	_ = w.Flush() // a Builder does not fail
	for _, section := range [][2]string{
		{"Inferred", strings.Join(d.Inferences, "\n")},
		{"Warnings", strings.Join(d.Warnings, "\n")},
		{"Outline (inlines down, crosslines across)", d.outline},
		{"Trace header words that vary (raw values)", d.words},
		{"Text header", d.Text},
	} {
		if body := strings.TrimRight(section[1], "\n "); body != "" {
			fmt.Fprintf(&text, "\n%s\n  %s\n", section[0], strings.ReplaceAll(body, "\n", "\n  "))
		}
	}
	return text.String()
}

// outline draws which traces of a volume are present, unless all are.
func outline(source volume.Source) (string, error) {
	const rows, columns = 16, 64
	info := source.Info()
	shape := info.Geometry.Shape()
	if info.LiveTraces == shape.Traces() {
		return "", nil
	}
	var text strings.Builder
	height, width, live := min(rows, shape[0]), min(columns, shape[1]), make([]bool, shape[1])
	for row := range height {
		if err := source.Live((2*row+1)*shape[0]/(2*height), 0, live); err != nil {
			return "", err
		}
		for column := range width {
			cell := live[column*shape[1]/width : (column+1)*shape[1]/width]
			switch {
			case !slices.Contains(cell, false):
				text.WriteByte('#')
			case slices.Contains(cell, true):
				text.WriteByte('+')
			default:
				text.WriteByte('.')
			}
		}
		text.WriteByte('\n')
	}
	return text.String(), nil
}
