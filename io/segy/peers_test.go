//go:build peers

package segy

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

type expectation struct {
	Shape             volume.Shape
	Inline, Crossline [3]int
	Interval          float64 `json:"sample_interval_us"`
	First             float64 `json:"first_sample_ms"`
	SHA256            string
	Refuse            string
	Options           map[string]any
	Via               string
	ThenRemove        string `json:"then_remove"`
}

// causes gives our words for the causes of refusal that the data sets name.
var causes = map[string]string{
	"grid too sparse":      "too sparse: trace",
	"too short, not SEG-Y": "too short to be SEG-Y",
}

func TestPublicAndFieldFiles(t *testing.T) {
	eachFile(t, "segy-public", expectation.check)
	eachFile(t, "segy-field", expectation.check)
}

// eachFile runs a test for each file of a data set.
func eachFile[T any](t *testing.T, set string, test func(want T, t *testing.T, path string)) {
	folder := filepath.Join(cmp.Or(os.Getenv("PIPE_TEST_DATA"), "../../../shared/data"), set)
	data, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	must(t, err)
	var files map[string]T
	must(t, json.Unmarshal(data, &files))
	for name, want := range files {
		t.Run(set+"/"+name, func(t *testing.T) { test(want, t, filepath.Join(folder, name)) })
	}
}

func formatOf(path string) volume.Format {
	return (&fixture{unix: filepath.Ext(path) == ".su"}).format()
}

func TestReportedFiles(t *testing.T) {
	eachFile(t, "segy-reports", func(want expectation, t *testing.T, path string) {
		if want.ThenRemove != "" { // the report is of a Zarr store, and this file only fills it
			formattest.Open(t, Format(), path, volume.ReadOptions{})
			return
		}
		opts := want.options(t)
		src := formattest.Open(t, formatOf(path), path, opts)
		t.Logf("%q\nwarnings: %q", src.Info().Inferences, src.Info().Warnings)
		if want.Inline == [3]int{} { // the report leaves the numbering open
			want.Inline, want.Crossline = bounds(src.Info().Geometry.Inline), bounds(src.Info().Geometry.Crossline)
		}
		want.match(t, src)
		if want.Via != "" {
			want.match(t, formattest.Open(t, Format(), convert(t, src, Format(), volume.Output{}), opts))
		}
	})
}

func TestPublicGathers(t *testing.T) {
	type gathers struct {
		By    volume.Grouping
		Count int64
		Fold  int `json:"max_fold"`
	}
	eachFile(t, "gathers", func(want struct {
		Info struct {
			Gathers gathers
			Traces  int64
		}
		SHA256 string
	}, t *testing.T, path string) {
		if want.SHA256 == "" { // velocity picks
			return
		}
		src := formattest.Open(t, formatOf(path), path, volume.ReadOptions{})
		info := src.Info()
		t.Logf("%q\nwarnings: %q", info.Inferences, info.Warnings)
		if got := (gathers{info.Geometry.Gathers.By, info.LiveTraces, info.Geometry.Gathers.Fold}); got != want.Info.Gathers || info.FileTraces != want.Info.Traces {
			t.Errorf("got %+v of %d traces, want %+v", got, info.FileTraces, want.Info)
		}
		if got := digestInFileOrder(t, src); got != want.SHA256 {
			t.Errorf("the samples have the digest %s, want %s", got, want.SHA256)
		}
		formattest.Must(t, formattest.Try(t, formatOf(path), path, with("layout", "line")))
	})
}

func (want expectation) options(t *testing.T) (opts volume.ReadOptions) {
	for name, value := range want.Options {
		text := fmt.Sprint(value)
		switch number, isNumber := value.(float64); {
		case isNumber:
			opts = opts.With(volume.Values{name: int(number)})
		case name == "domain":
			opts.Domain = text
		case name == "unit":
			opts.Unit = volume.Unit(text)
		case name == "sample_interval":
			_, err := fmt.Sscanf(text, "%fns", &opts.SampleInterval)
			must(t, err)
			opts.SampleInterval /= 1e6
		default:
			opts = opts.With(volume.Values{name: text})
		}
	}
	return opts
}

func bounds(l volume.Lines) [3]int { return [3]int{l.First, l.Last(), l.Step} }

func (want expectation) check(t *testing.T, path string) {
	opts := want.options(t)
	switch want.Refuse {
	case "":
	case "NaN or Inf samples": // the pipeline refuses these, so they must reach it
		samples, _ := readAll(t, formattest.Open(t, Format(), path, opts))
		if !slices.ContainsFunc(samples, func(v float32) bool { return math.IsNaN(float64(v)) }) {
			t.Error("the NaN was lost")
		}
		return
	case "prestack gathers", "no inline and crossline numbers": // the latter is a shot
		src := formattest.Open(t, Format(), path, opts)
		if src.Info().Geometry.Kind != volume.GatherKind {
			t.Fatal("it is read as a stack")
		}
		t.Log(src.Info().Geometry.Gathers, src.Info().Inferences)
		readGathers(t, src)
		return
	default:
		t.Log(formattest.Try(t, Format(), path, opts))
		formattest.Refused(t, Format(), path, opts, cmp.Or(causes[want.Refuse], want.Refuse))
		return
	}
	src := formattest.Open(t, Format(), path, opts)
	t.Logf("%q\nwarnings: %q", src.Info().Inferences, src.Info().Warnings)
	want.match(t, src)
	want.match(t, formattest.Open(t, Format(), convert(t, src, Format(), volume.Output{}), volume.ReadOptions{
		InlineByte: opts.InlineByte, CrosslineByte: opts.CrosslineByte}))
}

func (want expectation) match(t *testing.T, src volume.Source) {
	g := src.Info().Geometry
	samples, _ := readAll(t, src)
	sum := sha256.New()
	must(t, binary.Write(sum, binary.LittleEndian, samples))
	got := fmt.Sprintf("%v %v %v %.12g %g %x", g.Shape(), bounds(g.Inline), bounds(g.Crossline), 1000*g.Samples.Interval, g.Samples.First, sum.Sum(nil))
	if want := fmt.Sprintf("%v %v %v %.12g %g %s", want.Shape, want.Inline, want.Crossline, want.Interval, want.First, want.SHA256); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// digestInFileOrder returns the SHA-256 of the samples of gathers and auxiliary traces.
func digestInFileOrder(t *testing.T, src volume.Source) string {
	all := make([][]float32, src.Info().FileTraces)
	for _, trace := range readGathers(t, src) {
		all[trace.id] = trace.samples
	}
	must(t, src.Info().Listing.Aside.Each(true, func(id int64, _ []byte, samples []float32) error {
		all[id] = slices.Clone(samples)
		return nil
	}))
	sum := sha256.New()
	must(t, binary.Write(sum, binary.LittleEndian, slices.Concat(all...)))
	return fmt.Sprintf("%x", sum.Sum(nil))
}
