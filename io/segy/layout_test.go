package segy

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

func with(name, value string) volume.ReadOptions {
	return volume.ReadOptions{}.With(volume.Values{name: value})
}

// unnumbered returns so many traces whose headers say nothing of their places.
func unnumbered(inlines, crosslines int) *fixture {
	return build(cells(inlines, crosslines), 6, false).set(189, int64(0))
}

// shots returns 4 records of 12 channels.
func shots() *fixture { return unnumbered(4, 12).linesAt(9, 13) }

func cable(_, _, j int) int { return 25 * j }

// crossing returns a line that crosses the grid, with so many traces to a move.
func crossing(traces, perMove int) *fixture {
	var at [][2]int
	for n := range traces {
		at = append(at, [2]int{10 + n/perMove/3, 20 + n/perMove})
	}
	return build(at, 6, false)
}

func TestStacksAndLines(t *testing.T) {
	var none volume.ReadOptions
	rng := seeded()
	for _, c := range []struct {
		name          string
		file          *fixture
		opts          volume.ReadOptions
		inlines, rule int
	}{
		{"the crossline as the offset", plain().word(37, crosslineOf), none, 4, 1},
		{"a stated grid with a shot's headers", plain().word(37, cable).word(73, inlineOf).word(81, cable), none, 4, 1},
		{"a guessed grid, the crossline as the offset", plain().linesAt(9, 21).word(37, crosslineOf), none, 4, 3},
		{"a guessed grid, a counter as the offset", plain().linesAt(9, 21).word(37, counter), none, 4, 3},
		{"a guessed grid, mean offsets", plain().linesAt(9, 21).word(37, func(_, _, _ int) int { return 900 + rng.IntN(200) }), none, 4, 3},
		{"a guessed grid, one source position", plain().linesAt(9, 21).set(73, int32(5)).located(81), none, 4, 3},
		{"shots said to be a stack", shots().word(17, inlineOf), with("gathers", "none"), 4, 3},
		{"a shot said to be a line", unnumbered(1, 12).word(21, counter).word(81, cable).word(37, cable), with("gathers", "none"), 1, 4},
		{"shots as they lie", shots(), with("layout", "line"), 1, 1},
		{"a cube as it lies", plain(), with("layout", "line"), 1, 1},
		{"no numbers", unnumbered(1, 30), none, 1, 6},
		{"the line's name at 189", unnumbered(1, 30).set(189, int32(81)).word(21, counter), none, 1, 4},
		{"one trace", unnumbered(1, 1), none, 1, 4},
		{"a sequence alone", unnumbered(1, 30).asUnix().set(9, int32(0)).set(21, int32(0)).word(1, counter), none, 1, 6},
		{"a counter as the offset", unnumbered(1, 30).word(37, counter), none, 1, 6},
		{"pings of one channel", unnumbered(1, 30).word(9, counter).set(13, int32(1)).word(73, cable), none, 1, 6},
		{"a CDP twice", unnumbered(1, 30).word(1, counter).word(21, counter).setIn(9, 21, int32(9)), none, 1, 6},
		{"a CDP for every two traces", unnumbered(1, 30).word(1, counter).word(21, func(n, _, _ int) int { return n / 2 }), none, 1, 6},
		{"an oblique line", crossing(42, 1), none, 1, 1},
		{"an oblique line finer than the grid", crossing(60, 2), none, 1, 1},
		{"an oblique line with CDP numbers", crossing(42, 1).word(21, counter), none, 1, 1},
		{"an oblique line across a large grid", crossing(300, 1), none, 1, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			src := c.file.open(t, c.opts)
			info := src.Info()
			if want := (volume.Shape{c.inlines, len(c.file.traces) / c.inlines, 6}); info.Geometry.Shape() != want {
				t.Fatalf("got shape %v, want %v", info.Geometry.Shape(), want)
			}
			if facts := fmt.Sprint(info.Facts); !strings.Contains(facts, fmt.Sprint("rule ", c.rule)) {
				t.Errorf("rule %d should decide: %s", c.rule, facts)
			}
			if c.rule == 6 {
				checkNotes(t, info, "file order", "file order")
			}
			samples, _ := readAll(t, src)
			for n, trace := range c.file.traces {
				if samples[6*n] != sample(trace.cell[0], trace.cell[1], 0) {
					t.Fatalf("trace %d is out of place", n)
				}
			}
			checkCopy(t, src, c.file.format(), c.opts)
		})
	}
}

// checkCopy tests that a copy of a source reads as the source does.
func checkCopy(t *testing.T, src volume.Source, format volume.Format, opts volume.ReadOptions) volume.Source {
	t.Helper()
	copied := formattest.Open(t, format, convert(t, src, format, volume.Output{}), opts)
	everything(t, src).Check(t, seeded(), copied)
	return copied
}

func TestGathersAreNoStacks(t *testing.T) {
	thrice := slices.Concat(cells(2, 3), cells(2, 3), cells(2, 3))
	for _, c := range []struct {
		name string
		file *fixture
		rule int
	}{
		{"common-offset volumes", build(thrice, 6, false).word(37, func(n, _, _ int) int { return n / 6 * 100 }), 1},
		{"a duplicate before the second offset", build(thrice, 6, false).word(37, func(n, _, _ int) int { return n / 12 * 100 }), 1},
		{"shots with positions", shots().word(17, inlineOf).word(73, inlineOf).word(81, cable), 2},
		{"one shot whose CDP numbers rise", unnumbered(1, 12).word(21, counter).word(81, cable).word(37, cable), 2},
		{"marine shots on 17/13", shots().word(17, inlineOf), 3},
		{"shots on 9/21, by their offsets", unnumbered(4, 12).linesAt(9, 21).word(37, cable), 3},
		{"shots on 9/21, by their channels", shots().word(21, func(_, i, j int) int { return 2*i + j }), 3},
		{"a shot without offsets", unnumbered(1, 12).set(73, int32(7)).word(81, cable), 5},
		{"offsets alone", unnumbered(1, 12).word(37, cable), 5},
		{"2D CMP gathers", unnumbered(4, 12).word(21, inlineOf).word(37, cable), 5},
		{"records and channels alone", shots().setIn(0, 29, int16(4)), 5},
	} {
		t.Run(c.name, func(t *testing.T) {
			info := c.file.open(t, volume.ReadOptions{}).Info()
			if info.Geometry.Kind != volume.GatherKind || !strings.Contains(fmt.Sprint(info.Facts), fmt.Sprint("rule ", c.rule)) {
				t.Errorf("got a %q, with %v", info.Geometry.Kind, info.Facts)
			}
		})
	}
}

func TestFloatLineNumbers(t *testing.T) {
	ieee := func(v int) int { return int(math.Float32bits(float32(v))) }
	ibm := func(v int) int { return 0x42<<24 | v<<16 } // from 16 to 255
	floats := func(f *fixture, inline, crossline int, bits func(int) int) *fixture {
		return f.set(189, int64(0)).word(inline, func(_, i, _ int) int { return bits(i) }).word(crossline, func(_, _, j int) int { return bits(j) })
	}
	checkReadings(t, []reading{
		{name: "IEEE", file: floats(plain(), 189, 193, ieee), warning: "floating point"},
		{name: "little-endian", file: floats(little(), 189, 193, ieee), warning: "floating point"},
		{name: "guessed", file: floats(plain(), 9, 21, ieee), warning: "floating point"},
		{name: "given", file: floats(plain(), 25, 233, ieee), opts: volume.ReadOptions{InlineByte: 25, CrosslineByte: 233}, warning: "floating point"},
		{name: "IBM", file: plain().word(193, func(_, _, j int) int { return ibm(j) }), warning: "IBM"},
	})
	holed := floats(build(slices.Delete(cells(4, 5), 7, 8), 6, false), 189, 193, ieee).open(t, volume.ReadOptions{})
	filled := convert(t, holed, Format(), volume.Output{Options: volume.WriteOptions{FillHoles: true}})
	everything(t, holed).Check(t, seeded(), formattest.Open(t, Format(), filled, volume.ReadOptions{}))
}
