package noise

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

// events returns lines that cross in the middle, with slopes in samples a trace.
func events(shape volume.Shape, slopes ...float64) stagetest.Cube {
	return stagetest.New(shape, func(_, j, k int) (sum float64) {
		for _, slope := range slopes {
			sum += ricker(float64(k-shape[2]/2) - slope*float64(j-shape[1]/2))
		}
		return sum
	})
}

func TestFKFilterRemovesOnlyItsFan(t *testing.T) {
	shape := volume.Shape{1, 90, 200}
	for _, absent := range []func(i, j int) bool{nil, func(_, j int) bool { return j == 40 }} {
		for _, sign := range []float64{1, -1} {
			reject := []any{min(4*sign, 10*sign), max(4*sign, 10*sign)}
			got := stagetest.Apply(t, fkFilter(), args{"reject": reject, "size": 41}, events(shape, 0, 1.6, -1.6).Without(absent))
			want := events(shape, 0, -1.6*sign).Without(absent)
			if db := decibels(got.Data, want.Data); !(db > 17) {
				t.Errorf("rejecting %v leaves an error %.1f dB below the signal", reject, db)
			}
		}
	}
}

func TestFKFilterTakesAFaceForAnOutline(t *testing.T) {
	const margin = 9
	with, x := args{"reject": []any{4, 10}, "size": 11}, stagetest.Noise(volume.Shape{1, 30, 50}, 1)
	wide := stagetest.New(volume.Shape{1, 30 + 2*margin, 50}, func(i, j, k int) float64 { return x.At(i, j-margin, k) })
	got := stagetest.Apply(t, fkFilter(), with, wide.Without(func(i, j int) bool { return !inside(x, i, j-margin) }))
	if !slices.Equal(got.Data[margin*50:][:len(x.Data)], stagetest.Apply(t, fkFilter(), with, x).Data) {
		t.Error("absent traces at the ends change the result")
	}
}

// filterGather runs fk_filter on a gather that is given in the order of its channels, and
// returns the samples in that order.
func filterGather(t *testing.T, offsets []float32, x stagetest.Cube) []float32 {
	g := volume.Numbered(volume.Shape{1, 1, x.Shape[2]})
	g.Kind, g.Gathers = volume.GatherKind, volume.Gathers{By: volume.ByShot, Fold: len(offsets) + 2, Headers: volume.HeaderEncoding{TraceBytes: 240}}
	s, err := stages.Registry{Operators: Operators()}.Build(stages.Spec{Operator: "fk_filter", Args: args{"reject": []any{4, 10}}}, g)
	if err != nil {
		t.Fatal(err)
	}
	words := g.Shape()[2]
	in, out := kernels.Plane{Data: make([]float32, words), Rows: 1, Cols: words}, kernels.Plane{Data: poison(words), Rows: 1, Cols: words}
	channels := make([]int, len(offsets))
	for n := range channels {
		channels[n] = n
	}
	slices.SortStableFunc(channels, func(a, b int) int { return int(offsets[a] - offsets[b]) })
	gather := g.Gather(in.Data)
	gather.SetFold(len(offsets))
	for n, channel := range channels {
		gather.Label(n, int64(n), offsets[channel])
		binary.BigEndian.PutUint32(gather.Header(n)[12:], uint32(channel+1))
		copy(gather.Trace(n), x.Trace(0, channel))
	}
	call := &stages.Call{In: [][]kernels.Plane{{in}}, Out: []kernels.Plane{out}, Live: []bool{true}, Scratch: poison(s.Steps[0].Scratch(1, words))}
	if testing.AllocsPerRun(1, func() { err = s.Steps[0].Run(call) }) > 0 || err != nil {
		t.Errorf("a gather allocates, or fails with %v", err)
	}
	y := x.Without(nil)
	for n, channel := range channels {
		if result := g.Gather(out.Data); result.Offset(n) != offsets[channel] || result.Fold() != len(offsets) {
			t.Fatalf("trace %d has lost its label", n)
		}
		copy(y.Trace(0, channel), g.Gather(out.Data).Trace(n))
	}
	return y.Data
}

func TestFKFilterTakesEachSideOfASplitSpreadAlone(t *testing.T) {
	// The reflection dips, so the two sides do not join up if they are shuffled together.
	shape, source := volume.Shape{1, 100, 160}, 44.5
	signal := stagetest.New(shape, func(_, j, k int) float64 { return ricker(float64(k-70) - 0.3*float64(j)) })
	x := stagetest.New(shape, func(i, j, k int) float64 {
		return signal.At(i, j, k) + ricker(float64(k-20)-1.6*math.Abs(float64(j)-source))
	})
	var unsigned, signed []float32
	for j := range shape[1] {
		offset := 20 * (float64(j) - source)
		unsigned, signed = append(unsigned, float32(math.Abs(offset))), append(signed, float32(offset))
	}
	if db := decibels(filterGather(t, unsigned, x), signal.Data); !(db > 12) {
		t.Errorf("the error is %.1f dB below the signal", db)
	}
	// With signs, the noise slopes the other way on the first side, and so stays there.
	got, near := filterGather(t, signed, x), 30*shape[2]
	if kept, removed := decibels(got[:near], x.Data[:near]), decibels(got[2*near:], signal.Data[2*near:]); !(min(kept, removed) > 12) {
		t.Errorf("with signed offsets the errors are %.1f and %.1f dB down", kept, removed)
	}
}
