package segy

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

// A gatherTrace is one trace as it was read.
type gatherTrace struct {
	i, j    int
	id      int64
	offset  float32
	header  string
	samples []float32
}

// readAllGathers returns a block of every gather.
func readAllGathers(t testing.TB, src volume.Source) volume.Block {
	info := src.Info()
	buffer, err := volume.NewBuffer(volume.NewAllocator(1<<32), info.Geometry.Shape())
	must(t, err)
	t.Cleanup(buffer.Release)
	block := buffer.Block(info.Geometry.Shape().Box())
	must(t, src.Read(block, make([]byte, info.Layout.Buffer)))
	return block
}

// readGathers returns every trace, gather by gather, having held the listing to them.
func readGathers(t testing.TB, src volume.Source) (all []gatherTrace) {
	block, g, listing := readAllGathers(t, src), src.Info().Geometry, src.Info().Listing
	for box := range block.Box().Tiles(volume.Shape{1, 1, g.Shape()[2]}) {
		i, j, live := box.Min[0], box.Min[1], []bool{false}
		gather := g.Gather(block.Trace(i, j))
		entries, err := listing.List(nil, i, j)
		size := g.Gathers.Headers.TraceBytes
		headers := make([]byte, len(entries)*size)
		must(t, cmp.Or(err, src.Live(i, j, live), listing.Headers(headers, entries)))
		if len(entries) != gather.Fold() || live[0] != block.Live(i, j) || live[0] != (len(entries) > 0) {
			t.Fatalf("gather (%d, %d) lists %d traces and holds %d", i, j, len(entries), gather.Fold())
		}
		for n, e := range entries {
			trace := gatherTrace{i, j, gather.ID(n), gather.Offset(n), string(gather.Header(n)), gather.Trace(n)}
			if e.ID != trace.id || e.Offset != trace.offset || string(headers[n*size:][:size]) != trace.header {
				t.Fatalf("trace %d of gather (%d, %d) is not as listed", n, i, j)
			}
			all = append(all, trace)
		}
	}
	return all
}

// towed returns shots along a line. Fixture inline 10+s and crossline 20+c are shot s and channel c.
func towed(shots, channels int) *fixture {
	source := func(_, i, _ int) int { return 5000 + 50*i }
	offset := func(_, _, j int) int { return 900 - 50*j }
	return unnumbered(shots, channels).word(9, inlineOf).word(13, crosslineOf).word(37, offset).word(73, source).
		word(81, func(n, i, j int) int { return source(n, i, j) + offset(n, i, j) }).
		word(21, func(_, i, j int) int { return 1000 + 2*i - j })
}

func (f *fixture) sorted(key func(t trace) int) *fixture {
	slices.SortStableFunc(f.traces, func(a, b trace) int { return key(a) - key(b) })
	return f
}

func (f *fixture) int(t trace, at int) int { return int(int32(f.order().Uint32(t.header[at-1:]))) }

func TestGroupingFollowsTheEvidence(t *testing.T) {
	by := func(f *fixture, at int) *fixture { return f.sorted(func(t trace) int { return f.int(t, at) }) }
	cube := func() *fixture { // three traces in each cell
		return build(slices.Concat(cells(2, 3), cells(2, 3), cells(2, 3)), 6, false).word(37, func(n, _, _ int) int { return n / 6 * 100 })
	}
	for _, c := range []struct {
		name string
		file *fixture
		opts volume.ReadOptions
		want string // the grouping, the lines, the fold and the farthest offset
	}{
		{"shots", towed(5, 8), volume.ReadOptions{}, "shot {1 1 1} {1 1 5} 8 450m"},
		{"shots as CMPs", towed(5, 8), with("gathers", "cmp"), "cmp {1 1 1} {993 1 16} 4 450m"},
		{"in CMP order", by(towed(9, 8), 21), volume.ReadOptions{}, "cmp {1 1 1} {993 1 24} 4 450m"},
		{"in receiver order", by(towed(9, 8), 81), volume.ReadOptions{}, "receiver {1 1 1} {1 1 16} 8 450m"},
		{"in offset order", by(towed(9, 8), 37), volume.ReadOptions{}, "cmp {1 1 1} {993 1 24} 4 450m"},
		{"without CDPs", by(towed(9, 8), 37).set(21, int32(0)), volume.ReadOptions{}, "shot {1 1 1} {1 1 9} 8 450m"},
		{"one CDP for all", towed(5, 8).set(21, int32(1)), volume.ReadOptions{}, "shot {1 1 1} {1 1 5} 8 450m"},
		{"shots by position", towed(5, 8).set(9, int32(3)), volume.ReadOptions{}, "shot {1 1 1} {1 1 5} 8 450m"},
		{"offsets by distance", towed(5, 8).set(37, int32(0)).set(71, int16(-10)), volume.ReadOptions{}, "shot {1 1 1} {1 1 5} 8 45m"},
		{"angles for coordinates", towed(5, 8).set(37, int32(0)).set(89, int16(2)), volume.ReadOptions{}, "shot {1 1 1} {1 1 5} 8 0"},
		{"feet", towed(5, 8).set(3255, int16(2)), volume.ReadOptions{}, "shot {1 1 1} {1 1 5} 8 450ft"},
		{"a cube", cube(), with("offset_unit", "deg"), "cmp {10 1 2} {20 1 3} 3 200deg"},
		{"offsets elsewhere", cube().set(37, int32(0)).word(233, counter), volume.ReadOptions{}.With(volume.Values{"offset_byte": 233}), "cmp {10 1 2} {20 1 3} 3 18m"},
		{"a cube at 9/21", by(by(cube().linesAt(9, 21), 21), 9), volume.ReadOptions{}, "cmp {10 1 2} {20 1 3} 3 200m"},
		{"a stack as gathers", plain(), with("gathers", "cmp"), "cmp {10 1 4} {20 1 5} 1 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			src := c.file.open(t, c.opts)
			g := src.Info().Geometry
			if got := fmt.Sprint(g.Gathers.By, " ", g.Inline, g.Crossline, g.Gathers.Fold, g.Gathers.Farthest, g.Gathers.OffsetUnit); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			readGathers(t, src)
		})
	}
}

// With a byte of memory, the index spills and its runs are merged in two rounds.
func TestShuffledTracesAreGatheredInAnyMemory(t *testing.T) {
	f, rng := towed(300, 60).word(37, func(_, _, j int) int { return 30 - j/2 }), rand.New(rand.NewPCG(1, 2))
	rng.Shuffle(len(f.traces), func(a, b int) { f.traces[a], f.traces[b] = f.traces[b], f.traces[a] })
	var want []int
	for n := range f.traces {
		if f.setIn(n, 29, []int16{2, 4, 1, 77}[min(n%50, 2+n%2)]); n%50 >= 2 { // neither dead nor auxiliary
			want = append(want, n)
		}
	}
	slices.SortStableFunc(want, func(a, b int) int {
		return cmp.Or(f.int(f.traces[a], 21)-f.int(f.traces[b], 21), f.int(f.traces[a], 37)-f.int(f.traces[b], 37))
	})
	path, kept := f.file(t), t.TempDir()
	for _, memory := range []int64{1, 0} { // the second takes up the first's scan
		opts := with("gathers", "cmp")
		opts.Memory, opts.Scratch, opts.IndexDir = memory, t.TempDir(), kept
		src, err := Format().Open(t.Context(), path, opts)
		must(t, err)
		defer src.Close()
		got := readGathers(t, src)
		if info := src.Info(); len(got) != len(want) || memory == 1 && info.Resident > 80<<10 {
			t.Fatalf("got %d traces of %d, holding %d bytes", len(got), len(want), info.Resident)
		}
		for n, trace := range got {
			raw := f.traces[want[n]]
			if trace.header != string(raw.header) || src.Info().Geometry.Crossline.At(trace.j) != f.int(raw, 21) ||
				trace.samples[3] != sample(f.int(raw, 9), f.int(raw, 13), 3) {
				t.Fatalf("trace %d is %d of the file, want %d", n, trace.id, want[n])
			}
		}
	}
}
