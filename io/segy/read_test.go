package segy

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

// A reading is a file that holds the samples of plain(), or some of them.
type reading struct {
	name    string
	file    *fixture
	opts    volume.ReadOptions
	change  func(*volume.Geometry) // from that of plain()
	infers  string
	warning string // "" if there must be none
}

func checkReadings(t *testing.T, readings []reading) {
	for _, c := range readings {
		t.Run(c.name, func(t *testing.T) {
			g := geometry(4, 5, 6)
			if c.change != nil {
				c.change(&g)
			}
			src := c.file.open(t, c.opts)
			c.file.survey(g).Check(t, seeded(), src)
			checkNotes(t, src.Info(), c.infers, c.warning)
		})
	}
}

func checkNotes(t *testing.T, info volume.Info, infers, warning string) {
	t.Helper()
	if got := strings.Join(info.Inferences, "\n"); !strings.Contains(got, infers) {
		t.Errorf("the inferences lack %q:\n%s", infers, got)
	}
	if got := strings.Join(info.Warnings, "\n"); !strings.Contains(got, warning) || warning == "" && got != "" {
		t.Errorf("the warnings are %q, want %q", got, warning)
	}
}

func little() *fixture { return build(cells(4, 5), 6, true) }

func spaces(count int) []byte { return bytes.Repeat([]byte(" "), count) }

func TestLayout(t *testing.T) {
	junk := bytes.Repeat([]byte{0x93, 0x17, 0x5c, 0x02}, 85)
	checkReadings(t, []reading{
		{name: "plain", file: plain(), infers: "big-endian"},
		{name: "unmarked little-endian", file: little(), infers: "little-endian"},
		{name: "marked little-endian", file: little().revision2()},
		{name: "order given", file: little().set(3297, uint32(0x04030201)), opts: volume.ReadOptions{ByteOrder: "little"}},
		{name: "format given, order by size", file: little().set(3225, int16(0)), opts: volume.ReadOptions{SampleFormat: 5}, infers: "little-endian"},
		{name: "junk revision", file: plain().set(3501, uint16(0xdead))},
		{name: "junk in revision 0", file: plain().set(3261, junk).set(3501, uint16(0))},
		{name: "junk that says revision 2", file: plain().set(3261, junk).set(3501, uint16(0x200))},
		{name: "revision 1 has no long count", file: plain().set(3269, uint32(3)).set(3513, uint64(99))},
		{name: "swapped revision", file: little().set(3501, uint16(0x200)).set(3507, uint16(1)).extended()},
		{name: "long fields win", file: plain().revision2().set(3221, int16(9)).set(115, int16(9)).set(3269, uint32(6)).set(3273, 62.5),
			change: func(g *volume.Geometry) { g.Samples.Interval = 0.0625 }},
		{name: "extra header", file: plain().revision2().set(3507, uint16(1)).extended()},
		{name: "extra header counted in 4 bytes", file: plain().revision2().set(3507, int32(1)).extended()},
		{name: "survey type is no count", file: plain().revision2().set(3502, uint8(1)).set(3509, int16(1))},
		{name: "first trace offset", file: plain().revision2().text("").set(3521, uint64(6800))},
		{name: "counted text", file: plain().text("a", "b").set(3505, int16(2))},
		{name: "counted text in revision 0", file: plain().text("a").set(3505, int16(1)).set(3501, uint16(0))},
		{name: "ended text", file: plain().text("a", "((SEG: EndText))").set(3505, int16(-1)), infers: "2 extended"},
		{name: "ended EBCDIC text", file: plain().text("\x4d\x4d\xe2\xc5\xc7\x7a\x40\xc5\x95\x84\xe3\x85\xa7\xa3\x5d\x5d").set(3505, int16(-1))},
		{name: "text that never ends", file: plain().set(3505, int16(-1)), infers: "no extended"},
		{name: "junk text count", file: plain().set(3505, int16(1)), infers: "no extended"},
		{name: "junk text count that fits", file: build(cells(4, 5), 20, false).set(3505, int16(1)), infers: "no extended",
			change: func(g *volume.Geometry) { g.Samples.Count = 20 }},
		{name: "trailer", file: plain().revision2().set(3529, int32(2)).then(spaces(6400)), infers: "2 trailer"},
		{name: "uncounted trailer", file: plain().revision2().set(3529, int32(-1)).then(spaces(6400)), infers: "2 trailer"},
		{name: "trailer after counted traces", file: plain().revision2().set(3529, int32(-1)).set(3513, uint64(20)).then(spaces(3200))},
		{name: "bytes after counted traces", file: plain().revision2().set(3513, uint64(20)).then(spaces(700)), warning: "700 bytes"},
		{name: "more traces than counted", file: plain().revision2().set(3513, uint64(15)), warning: "holds 20"},
		{name: "padding", file: plain().then(make([]byte, 263)), warning: "263 zero bytes"},
		{name: "salvage", file: plain().then(spaces(100)), opts: volume.ReadOptions{Salvage: true}, warning: "salvaged 20 whole"},
	})
}

func TestSampleAxis(t *testing.T) {
	axis := func(first, interval float64, unit volume.Unit) func(*volume.Geometry) {
		return func(g *volume.Geometry) {
			g.Samples = volume.Samples{First: first, Interval: interval, Count: 6, Unit: unit}
		}
	}
	measured := func(samples, lengths volume.Unit) func(*volume.Geometry) {
		return func(g *volume.Geometry) {
			axis(1500, 40, samples)(g)
			g.LengthUnit = lengths
		}
	}
	deep := func(unit int16) *fixture {
		return plain().set(3217, uint16(40000)).set(117, uint16(40000)).set(109, int16(1500)).set(3255, unit)
	}
	checkReadings(t, []reading{
		{name: "stale count in traces", file: plain().set(115, int16(462)), infers: "462"},
		{name: "stale count in file", file: plain().set(3221, int16(462)), infers: "of trace 1"},
		{name: "stale count that spans two traces", file: plain().set(3221, int16(72)), infers: "of trace 1"},
		{name: "stale trace count that spans two traces", file: plain().set(115, int16(72)), infers: "stale"},
		{name: "count given", file: plain().set(3221, int16(0)).set(115, int16(0)), opts: volume.ReadOptions{SampleCount: 6}},
		{name: "unsigned count", file: build(cells(1, 2), 40000, false), change: func(g *volume.Geometry) { *g = geometry(1, 2, 40000) }},
		{name: "a trace longer than the buffer", file: build(cells(1, 2), 70000, true).revision2().set(3269, uint32(70000)),
			change: func(g *volume.Geometry) { *g = geometry(1, 2, 70000) }},
		{name: "interval only in traces", file: plain().set(3217, int16(0)), infers: "117-118 of the traces"},
		{name: "interval only in file", file: plain().set(117, int16(0)), infers: "3217-3218"},
		{name: "interval given", file: plain().set(117, int16(1)), opts: volume.ReadOptions{SampleInterval: 2}, change: axis(0, 2, "ms")},
		{name: "negative, scaled delay", file: plain().set(109, int16(-1005)).set(215, int16(-10)), change: axis(-100.5, 4, "ms")},
		{name: "one delay in two spellings", file: plain().set(109, int16(100)).setIn(3, 109, int16(10)).setIn(3, 215, int16(10)), change: axis(100, 4, "ms")},
		{name: "junk time scalar", file: plain().set(109, int16(8)).set(215, int16(37)), change: axis(8, 4, "ms"), warning: "scalar 37"},
		{name: "a dead trace's delay", file: plain().setIn(0, 29, int16(2)).setIn(0, 109, int16(9)).setIn(0, 117, int16(9))},
		{name: "first sample given", file: plain().setIn(2, 109, int16(9)), opts: volume.ReadOptions{FirstSample: new(12.0)},
			change: axis(12, 4, "ms"), warning: "different delays"},
		{name: "time unless told", file: deep(1), change: measured("ms", "m"), infers: "in time"},
		{name: "metres", file: deep(1), opts: volume.ReadOptions{Domain: "depth"}, change: measured("m", "m")},
		{name: "feet", file: deep(2), opts: volume.ReadOptions{Domain: "depth"}, change: measured("ft", "ft")},
		{name: "unit given", file: deep(0), opts: volume.ReadOptions{Unit: "ft"}, change: axis(1500, 40, "ft")},
	})
}

func TestGrid(t *testing.T) {
	sorted := func(by func(a, b [2]int) int) *fixture {
		return build(slices.SortedStableFunc(slices.Values(cells(4, 5)), by), 6, false)
	}
	without := func(gone func(c [2]int) bool) *fixture { return build(slices.DeleteFunc(cells(4, 5), gone), 6, false) }
	var stepped, diagonal [][2]int
	for _, c := range cells(4, 5) {
		stepped = append(stepped, [2]int{4*c[0] - 48, 6*c[1] - 120})
	}
	for n := range 30 {
		diagonal = append(diagonal, [2]int{10 + n, 20 + n})
	}
	short := plain().set(189, int64(0))
	for n, trace := range short.traces {
		short.setIn(n, 202, []int16{int16(trace.cell[0]), int16(trace.cell[1])})
	}
	twice := func(dead int) *fixture { // the copy that should be dropped is dead
		f := build(append(cells(4, 5), [2]int{11, 22}), 6, false).setIn(dead, 29, int16(2))
		f.traces[dead].cell = [2]int{}
		return f
	}
	checkReadings(t, []reading{
		{name: "9/21", file: plain().linesAt(9, 21), infers: "9/21"},
		{name: "5/21", file: plain().linesAt(5, 21).word(9, counter), infers: "5/21"},
		{name: "17/13", file: plain().linesAt(17, 13), infers: "17/13"},
		{name: "221/21", file: plain().linesAt(221, 21), infers: "221/21"},
		{name: "221/225 beside a CDP counter", file: plain().linesAt(221, 225).word(21, counter).word(9, inlineOf), infers: "221/225"},
		{name: "the earlier on a tie", file: plain().linesAt(5, 21).word(9, inlineOf), infers: "9/21"},
		{name: "the fullest", file: plain().linesAt(5, 21).word(9, func(_, i, _ int) int { return i * i }), infers: "5/21"},
		{name: "not a pair that repeats", file: plain().linesAt(221, 21).word(9, func(_, i, _ int) int { return i/2 + i/13*2 }), infers: "221/21"},
		{name: "189/193 before a fuller pair", infers: "189/193", file: without(func(c [2]int) bool { return c[0] == 11 }).
			word(9, func(n, _, _ int) int { return n / 5 }).word(21, crosslineOf)},
		{name: "coordinates at 189/193", file: plain().linesAt(9, 21).located(189).setIn(3, 189, int32(6000001)), warning: "189/193"},
		{name: "words given", file: plain().linesAt(193, 189), opts: volume.ReadOptions{InlineByte: 193, CrosslineByte: 189}},
		{name: "one word given", file: plain().linesAt(189, 237), opts: volume.ReadOptions{CrosslineByte: 237}},
		{name: "short words given", file: short, opts: volume.ReadOptions{InlineByte: 202, CrosslineByte: 204, InlineWidth: 2, CrosslineWidth: 2}},
		{name: "a corridor, words given", file: build(diagonal, 6, false), opts: volume.ReadOptions{InlineByte: 189},
			change: func(g *volume.Geometry) { *g = geometry(30, 30, 6) }, warning: "only 3.3%"},
		{name: "crossline-sorted", file: sorted(func(a, b [2]int) int { return cmp.Compare(a[1], b[1]) })},
		{name: "descending", file: sorted(func(a, b [2]int) int { return slices.Compare(b[:], a[:]) })},
		{name: "unsorted", file: sorted(func(a, b [2]int) int { return cmp.Compare(a[0]*a[1]%7, b[0]*b[1]%7) })},
		{name: "ragged", file: without(func(c [2]int) bool { return (c[0]+c[1])%3 == 0 })},
		{name: "dead traces", file: plain().setIn(0, 29, int16(2)).setIn(7, 29, int16(2))},
		{name: "all dead", file: plain().set(29, int16(2))},
		{name: "steps, zero and negative numbers", file: build(stepped, 6, false), change: func(g *volume.Geometry) {
			g.Inline, g.Crossline = volume.Lines{First: -8, Step: 4, Count: 4}, volume.Lines{First: 0, Step: 6, Count: 5}
		}},
		{name: "one inline", file: build(cells(1, 5), 6, false), change: func(g *volume.Geometry) { g.Inline.Count = 1 }},
		{name: "one crossline", file: build(cells(4, 1), 6, false), change: func(g *volume.Geometry) { g.Crossline.Count = 1 }},
		{name: "2D line", infers: "2D line", file: build([][2]int{{1, 28}, {1, 26}, {1, 22}, {1, 20}}, 6, false).linesAt(1, 21).
			word(9, func(n, _, _ int) int { return n / 2 }), change: func(g *volume.Geometry) {
			g.Inline, g.Crossline.Step = volume.Lines{First: 1, Step: 1, Count: 1}, 2
		}},
		{name: "first duplicate", file: twice(20), opts: volume.ReadOptions{Duplicates: "first"}, warning: "1 traces that repeat"},
		{name: "last duplicate", file: twice(7), opts: volume.ReadOptions{Duplicates: "last"}, warning: "the last"},
	})
}

func TestSeismicUnix(t *testing.T) {
	palindrome := func(g *volume.Geometry) { g.Samples.Count = 257 }
	checkReadings(t, []reading{
		{name: "big-endian", file: plain().asUnix(), infers: "big-endian"},
		{name: "little-endian", file: little().asUnix(), infers: "little-endian"},
		{name: "big-endian, count reads both ways", file: build(cells(4, 5), 257, false).asUnix(), change: palindrome},
		{name: "little-endian, count reads both ways", file: build(cells(4, 5), 257, true).asUnix(), change: palindrome},
		{name: "bytes 181-240 mean other things", infers: "9/21",
			file:   little().asUnix().set(181, []float32{0.004, 1, 25, 1}).set(215, int16(-10)).set(221, int64(7)).set(109, int16(8)),
			change: func(g *volume.Geometry) { g.Samples.First = 8 }},
		{name: "line numbers left from SEG-Y", file: plain().asUnix().linesAt(189, 193).word(21, counter), infers: "189/193"},
	})
}
