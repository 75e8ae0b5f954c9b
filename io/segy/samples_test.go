package segy

import (
	"math"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

func TestWeightingFactors(t *testing.T) {
	f := plain().set(3225, int16(2))
	for n, trace := range f.traces {
		f.setIn(n, 169, int16(1+n%3))
		for k := range 6 {
			f.put(trace.data, 1+4*k, int32(2*sample(trace.cell[0], trace.cell[1], k))<<(n%3))
		}
	}
	src := f.open(t, volume.ReadOptions{})
	f.survey(geometry(4, 5, 6)).Check(t, seeded(), src)
	raw := make([]byte, 240)
	must(t, checkCopy(t, src, Format(), volume.ReadOptions{}).Info().Headers.Traces(0, 0, raw))
	if raw[168] != 0 || raw[169] != 0 {
		t.Errorf("the copy is still weighted by %v", raw[168:170])
	}
	if stored, _ := readAll(t, f.open(t, with("weighting", "ignore"))); stored[0] != 2*sample(10, 20, 0) {
		t.Errorf("got %g, not the stored number", stored[0])
	}

	// Floats take no factor, so a stale one must not come to life in integers.
	floats := plain().set(169, int16(3)).open(t, volume.ReadOptions{})
	integers := convert(t, floats, Format(), volume.Output{Options: volume.WriteOptions{SampleFormat: 2, Scale: 2}})
	if got, _ := readAll(t, formattest.Open(t, Format(), integers, volume.ReadOptions{})); got[0] != 2*sample(10, 20, 0) {
		t.Errorf("got %g, want %g", got[0], 2*sample(10, 20, 0))
	}
}

func TestPaddedDelays(t *testing.T) {
	f, g := plain(), geometry(4, 5, 12)
	shift := func(n int) int { return (n + 1) % 3 * 3 }
	for n := range f.traces {
		f.setIn(n, 109, int16(100+4*shift(n)))
	}
	g.Samples.First = 100
	src := f.open(t, with("delays", "pad"))
	formattest.Survey{Geometry: g, Sample: func(i, j, k int) float32 {
		if k -= shift(5*i + j); k >= 0 && k < 6 {
			return sample(10+i, 20+j, k)
		}
		return 0
	}}.Check(t, seeded(), src)
	checkCopy(t, src, Format(), volume.ReadOptions{})
	checkNotes(t, f.setIn(0, 109, int16(101)).open(t, with("delays", "pad")).Info(), "pad", "nearest sample")
}

func TestRevision0HasNoTimeScalar(t *testing.T) {
	src := plain().set(3501, uint8(0)).set(109, int16(100)).word(213, counter).open(t, volume.ReadOptions{})
	if first := src.Info().Geometry.Samples.First; first != 100 {
		t.Fatalf("the first sample is at %g", first)
	}
	checkNotes(t, checkCopy(t, src, Format(), volume.ReadOptions{}).Info(), "", "")
	for format, opts := range map[*volume.Format]volume.WriteOptions{new(Format()): {SampleFormat: 1}, new(SeismicUnix()): {}} {
		copied := formattest.Open(t, *format, convert(t, src, *format, volume.Output{Options: opts}), volume.ReadOptions{})
		if first := copied.Info().Geometry.Samples.First; first != 100 {
			t.Errorf("the first sample of the %s copy is at %g", format.Name, first)
		}
	}
}

func TestDepth(t *testing.T) {
	metres := func(first, interval float64, lengths volume.Unit) func(*volume.Geometry) {
		return func(g *volume.Geometry) {
			g.Samples, g.LengthUnit = volume.Samples{First: first, Interval: interval, Count: 6, Unit: "m"}, lengths
		}
	}
	section := plain().asUnix().set(29, int16(130)).set(181, []float32{7.62, 500})
	checkReadings(t, []reading{
		{name: "Seismic Unix", file: section, opts: volume.ReadOptions{Unit: "m"}, change: metres(500, 7.62, "")},
		{name: "revision 2", file: plain().revision2().set(29, int16(25)).set(3255, int16(1)), change: metres(0, 4, "m")},
		{name: "code 25 in revision 1", file: plain().set(29, int16(25))},
		{name: "whole metres", file: plain().set(3217, int16(5)).set(117, int16(5)), opts: volume.ReadOptions{Unit: "m"},
			change: metres(0, 5, ""), warning: "5 m"},
	})
	formattest.Refused(t, SeismicUnix(), section.file(t), volume.ReadOptions{}, "set unit")
	checkCopy(t, section.open(t, volume.ReadOptions{Unit: "m"}), SeismicUnix(), volume.ReadOptions{Unit: "m"})

	fine := plain().open(t, volume.ReadOptions{Unit: "m", SampleInterval: 0.02})
	copied := formattest.Open(t, Format(), convert(t, fine, Format(), volume.Output{}), volume.ReadOptions{})
	if got := copied.Info().Geometry.Samples.Interval; got != 0.02 {
		t.Errorf("our own 0.02 m came back as %g", got)
	}
}

func TestSamplesInTheOtherByteOrder(t *testing.T) {
	wave := func(n, k int) float64 { return 3000 * math.Sin(float64(n)+0.3*float64(k)) }
	for name, c := range map[string]struct {
		code  int16
		value func(n, k int) any
	}{
		"floats": {5, func(n, k int) any { return float32(wave(n, k)) }},
		"counts": {5, func(n, k int) any { return float32(math.Round(wave(n, k))) }},
		"int32":  {2, func(n, k int) any { return int32(wave(n, k)) }},
	} {
		t.Run(name, func(t *testing.T) {
			f := build(cells(4, 5), 50, false).set(3225, c.code)
			for n, trace := range f.traces {
				for k := range 50 {
					f.put(trace.data, 1+4*k, c.value(n, k))
				}
			}
			sound := f.open(t, volume.ReadOptions{})
			checkNotes(t, sound.Info(), "", "")
			for _, trace := range f.traces {
				for word := range slices.Chunk(trace.data, 4) {
					slices.Reverse(word)
				}
			}
			mixed := f.open(t, volume.ReadOptions{})
			everything(t, sound).Check(t, seeded(), mixed)
			checkNotes(t, mixed.Info(), "", "other byte order")
		})
	}
}

func TestWrappedSampleCount(t *testing.T) {
	checkReadings(t, []reading{{name: "70000", file: build(cells(1, 3), 70000, false), warning: "sample_count",
		change: func(g *volume.Geometry) { *g = geometry(1, 3, 70000) }}})
}
