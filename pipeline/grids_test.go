package pipeline_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages"
)

// gridOperators use, as simply as can be, each way in which a stage may depart from
// one grid of volumes.
func gridOperators() []stages.Operator {
	return []stages.Operator{oddStart(), lift(), turn(), either(), common()}
}

// oddStart gives a map of the first sample, with no value where that is even.
func oddStart() stages.Operator {
	return stages.Operator{Name: "odd_start", Build: func(s *stages.Stage, _ *stages.Args) error {
		s.Geometry, s.Drops = s.Geometry.AsMap(""), true
		s.Add(stages.Step{Trace: true, Samples: 1, Run: func(c *stages.Call) error {
			for j := range c.Out[0].Rows {
				v := c.In[0][0].Row(j)[0]
				c.Out[0].Row(j)[0], c.Live[j] = v, c.Live[j] && int(v)%2 == 1
			}
			return nil
		}}, stages.Input)
		return nil
	}}
}

// lift adds a constant or a map to each trace.
func lift() stages.Operator {
	params := []stages.Param{{Name: "by", Takes: stages.Maps, Fit: stages.OneGrid}}
	return stages.Operator{Name: "lift", Params: params, Build: func(s *stages.Stage, a *stages.Args) error {
		_, mapped := a.Field("by")
		constant := float32(a.Float("by"))
		s.Add(stages.Step{Trace: true, Run: func(c *stages.Call) error {
			for j := range c.Out[0].Rows {
				by := constant
				if mapped {
					by = c.In[1][0].Row(j)[0]
				}
				for k, v := range c.In[0][0].Row(j) {
					c.Out[0].Row(j)[k] = v + by
				}
			}
			return nil
		}}, s.Read()...)
		return nil
	}}
}

// turn swaps inlines and crosslines.
func turn() stages.Operator {
	return stages.Operator{Name: "turn", Takes: stages.Volumes | stages.Maps, Build: func(s *stages.Stage, _ *stages.Args) error {
		s.Geometry.Inline, s.Geometry.Crossline, s.Geometry.Map = s.Geometry.Crossline, s.Geometry.Inline, volume.Map{}
		s.Derive = &stages.Derive{
			Reads: []stages.Field{stages.Input},
			Needs: func(_ int, box volume.Box) volume.Box { return swapped(box) },
			Open:  func(inputs []volume.Source) (volume.Source, error) { return turned{inputs[0], s.Geometry}, nil },
		}
		return nil
	}}
}

func swapped(b volume.Box) volume.Box {
	b.Min[0], b.Min[1], b.Max[0], b.Max[1] = b.Min[1], b.Min[0], b.Max[1], b.Max[0]
	return b
}

type turned struct {
	volume.Source
	geometry volume.Geometry
}

func (t turned) Info() volume.Info {
	return volume.Info{Geometry: t.geometry, Layout: t.Source.Info().Layout}
}

func (t turned) Read(dst volume.Block, buf []byte) error {
	box := swapped(dst.Box())
	buffer, err := volume.NewBuffer(volume.NewAllocator(math.MaxInt64), box.Shape())
	if err != nil {
		return err
	}
	defer buffer.Release()
	src := buffer.Block(box)
	err = t.Source.Read(src, buf)
	for trace := range box.Tiles(volume.Shape{1, 1, box.Shape()[2]}) {
		i, j := trace.Min[0], trace.Min[1]
		copy(dst.Trace(j, i), src.Trace(i, j))
		dst.SetLive(j, i, src.Live(i, j))
	}
	return err
}

func (t turned) Live(i, j int, dst []bool) (err error) {
	for n := 0; n < len(dst) && err == nil; n++ {
		err = t.Source.Live(j+n, i, dst[n:n+1])
	}
	return err
}

// either gives its input where that is present, and else another result.
func either() stages.Operator {
	params := []stages.Param{{Name: "or", Kind: stages.Result, Takes: stages.Volumes | stages.Maps}}
	return stages.Operator{Name: "either", Takes: stages.Volumes | stages.Maps, Params: params, Build: func(s *stages.Stage, _ *stages.Args) error {
		s.Outline = func(in []stages.Presence, i, j int, live []bool) {
			for n := range live {
				live[n] = in[0].Live(i, j+n) || in[1].Live(i, j+n)
			}
		}
		s.Add(stages.Step{Run: func(c *stages.Call) error {
			for j := range c.Out[0].Rows {
				if copy(c.Out[0].Row(j), c.In[1][0].Row(j)); c.Present[0].Has(0, j) {
					copy(c.Out[0].Row(j), c.In[0][0].Row(j))
				}
			}
			return nil
		}}, s.Read()...)
		return nil
	}}
}

// common counts the traces that only the input has, only another result, and both.
func common() stages.Operator {
	params := []stages.Param{{Name: "path", Kind: stages.Path, Access: stages.WritesReport}, {Name: "with", Kind: stages.Result}}
	return stages.Operator{Name: "common", Params: params, Build: func(s *stages.Stage, a *stages.Args) error {
		s.Sweeps = []stages.Sweep{{Inputs: s.Read(), Sums: 4, AddAll: func(t stages.Tally, _, _ int, traces [][]float32, _ []float64, _ []float32) {
			t.Sums[min(len(traces[0]), 1)+2*min(len(traces[1]), 1)]++
		}}}
		s.Report = &stages.Report{Path: a.Text("path"), Write: func(w io.Writer, t stages.Tally, _ []float64) error {
			_, err := fmt.Fprint(w, t.Sums[1:])
			return err
		}}
		return nil
	}}
}

// floats returns the samples of a .npy file that pipe wrote.
func floats(t *testing.T, path string) []float32 {
	data := contents(t, path)
	return arrow.Float32Traits.CastFromBytes(data[bytes.IndexByte(data, '\n')+1:])
}

func TestMapsAndOtherGridsUnderAnyPlan(t *testing.T) {
	const inlines, crosslines, samples = 9, 14, 20
	ragged := raggedSurvey(t, volume.Shape{inlines, crosslines, samples})
	has := func(i, j int) bool { return i+j > 3 && (i*crosslines+j)%11 != 5 }
	value := func(i, j int) float32 { return float32(101*(i+1) + j + 1) }
	odd := func(i, j int) bool { return has(i, j) && int(value(i, j))%2 == 1 }
	path := workflow(t, "read: "+ragged, "as: seis, expr: 0 * x + 101 * inline + crossline",
		"as: top, odd_start: {}", "turn: {}", "write: turned.npy",
		"from: seis, decimate: [2, 3, 1]", "lift: top", "lift: 0.5", "write: cut.npy",
		"from: seis, as: lifted, lift: top", "either: seis", "turn: {}", "turn: {}", "write: patched.npy", "write: patched.sgy",
		"from: seis, common: {path: common.txt, with: lifted}")
	for _, opts := range []pipeline.Options{{Workers: 1}, {Workers: 3, Chunking: "2x5x7", NoFuse: true}} {
		opts.Force = true
		must[*pipeline.Result](t)(pipe.Run(t.Context(), path, opts))
		turned, cut, patched := floats(t, "turned.npy"), floats(t, "cut.npy"), floats(t, "patched.npy")
		var live, both int
		for trace := range inlines * crosslines {
			i, j := trace/crosslines, trace%crosslines
			top, lifted, either := float32(math.NaN()), float32(0), float32(0)
			if has(i, j) {
				live, either = live+1, value(i, j)
			}
			if odd(i, j) {
				both, top, lifted, either = both+1, value(i, j), 2*value(i, j)+0.5, 2*value(i, j)
			}
			if got := turned[j*inlines+i]; fmt.Sprint(got) != fmt.Sprint(top) || patched[trace*samples+7] != either ||
				i%2 == 0 && j%3 == 0 && cut[(i/2*5+j/3)*samples+7] != lifted {
				t.Fatalf("%+v: trace (%d, %d) is wrong: the map has %v, and the patched volume %v", opts, i, j, got, patched[trace*samples])
			}
		}
		if got, want := string(contents(t, "common.txt")), fmt.Sprint([]int{live - both, 0, both}); got != want {
			t.Errorf("%+v: counted %s, want %s", opts, got, want)
		}
		if size := len(contents(t, "patched.sgy")); size != 3600+live*(240+4*samples) {
			t.Errorf("%+v: the SEG-Y has %d bytes for %d traces", opts, size, live)
		}
	}
}

func TestAResultOfTheWrongKindOrGridIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, list := range map[string][]string{
		"envelope: the stage's input is a map, where a volume is needed": {"odd_start: {}", "envelope: {}"},
		"by: seis is a volume, where a map is needed; `extract`":         {"lift: seis"},
		"the map top has inlines 2 to 3, but the stage's input has 1 to": {"crop: {inline: [2, 3]}", "as: top, odd_start: {}", "from: seis, lift: top"},
		"cannot hold a map; write one of .npy":                           {"odd_start: {}", "write: a.sgy"},
	} {
		path := workflow(t, slices.Concat([]string{"as: seis, " + synthetic(5, 6, 7)}, list, []string{"write: out.npy"})...)
		if _, err := pipe.Plan(t.Context(), path, pipeline.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
