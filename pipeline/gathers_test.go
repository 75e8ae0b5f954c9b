package pipeline_test

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages"
)

// gatherOperators are a user's own source of gathers, and operator on whole ones.
func gatherOperators() []stages.Operator {
	return []stages.Operator{
		{Name: "fans", Source: true, Build: func(s *stages.Stage, _ *stages.Args) error {
			s.Open = &stages.Open{Source: func(context.Context, volume.ReadOptions) (volume.Source, error) { return fans{}, nil }}
			return nil
		}},
		{Name: "add_up", Takes: stages.Gathers, Build: func(s *stages.Stage, _ *stages.Args) error {
			s.Geometry = s.Geometry.Stacked()
			s.AddGathers(stages.GatherStep{Run: func(c *stages.Call, row int, in volume.Gather) error {
				sum := c.Out[0].Row(row)
				clear(sum)
				for n := range in.Fold() {
					for k, v := range in.Trace(n) {
						sum[k] += v
					}
				}
				return nil
			}})
			return nil
		}},
	}
}

// fans has (i+j)%4 traces at (i, j). Sample k of trace n is k+n, at an offset of 100n.
type fans struct{}

func (fans) Info() volume.Info {
	g := volume.Numbered(volume.Shape{5, 6, 7})
	g.Kind, g.Gathers = volume.GatherKind, volume.Gathers{By: volume.ByCMP, Fold: 3, OffsetUnit: volume.Metres, Farthest: 200}
	return volume.Info{Geometry: g, LiveTraces: 23}
}

func (f fans) Read(dst volume.Block, _ []byte) error {
	for box := range dst.Box().Tiles(volume.Shape{1, 1, math.MaxInt32}) {
		i, j := box.Min[0], box.Min[1]
		gather := f.Info().Geometry.Gather(dst.Trace(i, j))
		gather.SetFold((i + j) % 4)
		dst.SetLive(i, j, gather.Fold() > 0)
		for n := range gather.Fold() {
			gather.Label(n, -1, float32(100*n))
			for k := range gather.Trace(n) {
				gather.Trace(n)[k] = float32(k + n)
			}
		}
	}
	return nil
}

func (fans) Live(i, j int, dst []bool) error {
	for n := range dst {
		dst[n] = (i+j+n)%4 > 0
	}
	return nil
}

func (fans) Close() error { return nil }

func TestGathersUnderAnyPlan(t *testing.T) {
	t.Chdir(t.TempDir())
	path := workflow(t, "as: shots, fans: {}", "as: sum, add_up: {}",
		"from: shots, expr: x * max(x) + offset + 1000 * sum", "crop: {time: [4ms, 24ms]}", "write: gathers.npy", "add_up: {}", "write: stack.npy")
	for _, opts := range []pipeline.Options{{Workers: 1}, {Workers: 3, Chunking: "2x4x3", NoFuse: true}} {
		opts.Force = true
		must[*pipeline.Result](t)(pipe.Run(t.Context(), path, opts))
		gathers, stack := floats(t, "gathers.npy"), floats(t, "stack.npy")
		if len(gathers) != 5*6*3*6 || len(stack) != 5*6*6 {
			t.Fatalf("%+v: got %d and %d samples", opts, len(gathers), len(stack))
		}
		for at, got := range stack {
			position, k := at/6, at%6+1
			fold, total := (position/6+position%6)%4, float32(0)
			for n := range 3 {
				want := float32(0)
				if n < fold {
					want = float32((k+n)*8 + 100*n + 1000*(fold*k+fold*(fold-1)/2))
				}
				if total += want; gathers[(position*3+n)*6+k-1] != want {
					t.Fatalf("%+v: sample %d of trace %d at position %d is not %v", opts, k, n, position, want)
				}
			}
			if got != total {
				t.Fatalf("%+v: sample %d of the sum is %v, want %v", opts, at, got, total)
			}
		}
	}
	for want, list := range map[string][]string{
		"`stack` them first":       {"fans: {}", "semblance: {}"},
		"where gathers are needed": {synthetic(2, 2, 2), "add_up: {}"},
		"offset needs gathers":     {synthetic(2, 2, 2), "expr: offset"},
	} {
		if _, err := pipe.Plan(t.Context(), workflow(t, append(list, "write: a.npy")...), pipeline.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", list, err, want)
		}
	}
}
