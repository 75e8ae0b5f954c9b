package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

// A model is a node's result by definition, computed a sample at a time. All
// values are small whole numbers, so any order of summing gives the same bits.
type model struct {
	node *workflows.Node
	data []float32
	live func(i, j int) bool
}

func newModel(n *workflows.Node, live func(i, j int) bool, masked bool, value func(i, j, k int) float32) *model {
	m := &model{node: n, live: live}
	for box := range n.Stage.Geometry.Shape().Box().Tiles(volume.Shape{1, 1, 1}) {
		v := value(box.Min[0], box.Min[1], box.Min[2])
		if masked && !live(box.Min[0], box.Min[1]) {
			v = 0
		}
		m.data = append(m.data, v)
	}
	return m
}

func (m *model) at(i, j, k int) float32 {
	s := m.node.Stage.Geometry.Shape()
	return m.data[(reflected(i, s[0])*s[1]+reflected(j, s[1]))*s[2]+reflected(k, s[2])]
}

func (m *model) has(i, j int) bool {
	s := m.node.Stage.Geometry.Shape()
	return m.live(reflected(i, s[0]), reflected(j, s[1]))
}

func reflected(index, n int) int {
	index = (index%(2*n) + 2*n) % (2 * n)
	return min(index, 2*n-1-index)
}

// mark makes a result depend on which traces are present.
func mark(present bool) float32 {
	if present {
		return 0
	}
	return 7
}

func source(shape volume.Shape, seed int) *model {
	n := &workflows.Node{Stage: &stages.Stage{Geometry: volume.Numbered(shape)}}
	live := func(i, j int) bool { return i%9 > 4 || (i*5+j*3+seed)%7 != 0 }
	return newModel(n, live, true, func(i, j, k int) float32 { return float32((i*131 + j*17 + k*k + seed) % 97) })
}

func (m *model) read(dst volume.Block, _ []byte) error {
	for box := range dst.Box().Tiles(volume.Shape{1, 1, dst.Box().Shape()[2]}) {
		i, j := box.Min[0], box.Min[1]
		dst.SetLive(i, j, m.live(i, j))
		for k := range dst.Trace(i, j) {
			dst.Trace(i, j)[k] = m.at(i, j, box.Min[2]+k)
		}
	}
	return nil
}

// mix folds a window into one number that depends on where each sample lies.
func mix(halo [3]int, at func(a, b, c int) float32) float32 {
	sum, weight := 1, 1
	for box := range (volume.Shape{1, 1, 1}).Box().Grow(halo).Tiles(volume.Shape{1, 1, 1}) {
		weight++
		sum += weight * int(at(box.Min[0], box.Min[1], box.Min[2]))
	}
	return float32(sum % 101)
}

func windowStep(key string, halo [3]int, runs *int) stages.Step {
	return stages.Step{Key: key, Halo: halo, Run: func(c *stages.Call) error {
		*runs++
		for _, p := range c.Present {
			if !p.All() && !slices.ContainsFunc(p, func(rows []bool) bool { return slices.Contains(rows, false) }) {
				return errors.New("a window that lacks nothing does not say so")
			}
		}
		for j := range c.Out[0].Rows {
			for k := range c.Out[0].Cols {
				c.Out[0].Row(j)[k] = float32(c.At[0] + c.At[1] + j + c.At[2] + k)
				for n, in := range c.In {
					c.Out[0].Row(j)[k] += mix(halo, func(a, b, d int) float32 {
						return in[halo[0]+a].Row(j + halo[1] + b)[k+halo[2]+d] + mark(c.Present[n].Has(halo[0]+a, j+halo[1]+b))
					})
				}
			}
		}
		return nil
	}}
}

func stageOn(inputs ...*model) *workflows.Node {
	n := &workflows.Node{Stage: &stages.Stage{Geometry: inputs[0].node.Stage.Geometry}}
	for _, m := range inputs {
		n.Inputs, n.Stage.Inputs = append(n.Inputs, m.node), append(n.Stage.Inputs, m.node.Stage.Geometry)
	}
	return n
}

// windows returns a stage of one step for each halo. The first reads every input.
func windows(halos [][3]int, runs *int, inputs ...*model) *model {
	n := stageOn(inputs...)
	all := slices.Clone(inputs)
	live := func(i, j int) bool { return !slices.ContainsFunc(all, func(m *model) bool { return !m.live(i, j) }) }
	var fields []stages.Field
	for f := range inputs {
		fields = append(fields, stages.Field(f))
	}
	for number, halo := range halos {
		fields = n.Stage.Add(windowStep(fmt.Sprint(halo), halo, runs), fields...)
		inputs = []*model{newModel(n, live, number == len(halos)-1, func(i, j, k int) float32 {
			sum := float32(i + j + k)
			for _, m := range inputs {
				sum += mix(halo, func(a, b, c int) float32 { return m.at(i+a, j+b, k+c) + mark(m.has(i+a, j+b)) })
			}
			return sum
		})}
	}
	return inputs[0]
}

// ignoring returns a stage that has a second input, which no step reads.
func ignoring(in, ignored *model) *model {
	n := stageOn(in, ignored)
	n.Stage.Add(windowStep("", [3]int{}, new(int)), stages.Input)
	return newModel(n, func(i, j int) bool { return in.live(i, j) && ignored.live(i, j) }, true, func(i, j, k int) float32 {
		return float32(i+j+k) + mix([3]int{}, func(_, _, _ int) float32 { return in.at(i, j, k) + mark(in.has(i, j)) })
	})
}

// reversed returns a whole-trace stage that changes the length of a trace.
func reversed(in *model, samples int) *model {
	n, length := stageOn(in), in.node.Stage.Geometry.Samples.Count
	n.Stage.Geometry.Samples.Count = samples
	n.Stage.Add(stages.Step{Trace: true, Samples: samples, Run: func(c *stages.Call) error {
		for j := range c.Out[0].Rows {
			for k := range c.Out[0].Cols {
				c.Out[0].Row(j)[k] = c.In[0][0].Row(j)[length-1-k%length] + 1
			}
		}
		return nil
	}}, stages.Input)
	return newModel(n, in.live, true, func(i, j, k int) float32 { return in.at(i, j, length-1-k%length) + 1 })
}

func selected(t *rapid.T, in *model) *model {
	n := stageOn(in)
	var s volume.Selection
	for axis, count := range n.Stage.Geometry.Shape() {
		s.Origin[axis], s.Step[axis] = rapid.IntRange(0, (count-1)/2).Draw(t, "origin"), rapid.IntRange(1, 3).Draw(t, "step")
		s.Count[axis] = max((count-s.Origin[axis]+s.Step[axis]-1)/s.Step[axis]-rapid.IntRange(0, 2).Draw(t, "short"), 1)
	}
	n.Stage.Select, n.Stage.Geometry = &s, n.Stage.Geometry.Select(s)
	from := func(axis, index int) int { return s.Origin[axis] + index*s.Step[axis] }
	return newModel(n, func(i, j int) bool { return in.live(from(0, i), from(1, j)) }, true,
		func(i, j, k int) float32 { return in.at(from(0, i), from(1, j), from(2, k)) })
}

func drawShape(t *rapid.T, most volume.Shape) (s volume.Shape) {
	for axis := range s {
		s[axis] = rapid.IntRange(1, most[axis]).Draw(t, "length")
	}
	return s
}

func TestAnyGraphInAnyChunksEqualsItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := drawShape(t, volume.Shape{30, 6, 24})
		models := []*model{source(shape, 0), source(shape, 3)}
		pass := Pass{Inputs: map[*workflows.Node]Input{}}
		for _, m := range models {
			pass.Inputs[m.node] = Input{Read: m.read, Batch: rapid.IntRange(0, 4).Draw(t, "batch")}
		}
		alike := func(m *model) []*model {
			return slices.DeleteFunc(slices.Clone(models), func(o *model) bool { return o.node.Stage.Geometry != m.node.Stage.Geometry })
		}
		halo := rapid.SampledFrom([][3]int{{0, 0, 0}, {1, 1, 1}, {3, 0, 0}, {0, 2, 0}, {0, 0, 5}, {2, 1, 0}})
		for range rapid.IntRange(1, 5).Draw(t, "stages") {
			in := models[len(models)-1-rapid.IntRange(0, 1).Draw(t, "from")]
			switch rapid.IntRange(0, 7).Draw(t, "kind") {
			case 0:
				models = append(models, selected(t, in))
			case 1:
				models = append(models, reversed(in, in.node.Stage.Geometry.Samples.Count+rapid.IntRange(0, 1).Draw(t, "longer")*7))
			case 3:
				models = append(models, patched(t, in))
			case 2:
				models = append(models, ignoring(in, rapid.SampledFrom(alike(in)).Draw(t, "ignored")))
			default:
				others := rapid.SliceOfN(rapid.SampledFrom(alike(in)), 0, 1).Draw(t, "others")
				models = append(models, windows(rapid.SliceOfN(halo, 1, 2).Draw(t, "halos"), new(int), append(others, in)...))
			}
		}
		last := models[len(models)-1]
		outputs := append(rapid.SliceOfN(rapid.SampledFrom(alike(last)), 0, 2).Draw(t, "outputs"), last)
		for _, m := range outputs {
			pass.Outputs = append(pass.Outputs, Output{Node: m.node, Batch: rapid.IntRange(0, 3).Draw(t, "batch")})
		}

		whole := last.node.Stage.Geometry.Shape()
		chunk := Chunk{Shape: drawShape(t, whole), Resident: rapid.Bool().Draw(t, "resident")}
		schedule, alloc := Compile(pass), volume.NewAllocator(math.MaxInt64)
		w, err := schedule.NewWorker(alloc, chunk)
		if err != nil {
			t.Fatal(err)
		}
		if used := alloc.Used(); used != schedule.Bytes(chunk) {
			t.Fatalf("the worker took %d bytes, and the schedule declared %d", used, schedule.Bytes(chunk))
		}
		emitted := int64(0)
		for boxes := slices.Collect(whole.Box().Tiles(chunk.Shape)); len(boxes) > 0; boxes = boxes[1:] {
			box := boxes[0]
			err := w.Run(context.Background(), box, func(output int, b volume.Block, _ []byte) error {
				if grain := rapid.IntRange(0, 3).Draw(t, "split on"); grain > 0 {
					if far, ok := w.Claim.Split(grain); ok && (far.Min[0]-box.Min[0])%grain != 0 {
						return fmt.Errorf("%v was split from %v, off a grain of %d", far, box, grain)
					} else if ok {
						boxes = append(boxes, far)
					}
				}
				emitted += b.Box().Shape().Voxels()
				for voxel := range b.Box().Tiles(volume.Shape{1, 1, 1}) {
					i, j, k, want := voxel.Min[0], voxel.Min[1], voxel.Min[2], outputs[output]
					if got := b.Trace(i, j)[k-box.Min[2]]; got != want.at(i, j, k) || b.Live(i, j) != want.live(i, j) {
						return fmt.Errorf("output %d at %v is %v (live %t), want %v", output, voxel.Min, got, b.Live(i, j), want.at(i, j, k))
					}
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		if w.Release(); emitted != whole.Voxels()*int64(len(outputs)) || alloc.Used() != 0 {
			t.Fatalf("%d voxels were emitted for %d outputs of %v, and %d bytes are still held", emitted, len(outputs), whole, alloc.Used())
		}
	})
}

func twoStagesWithAStepInCommon(runs *int) (*Schedule, Chunk) {
	in := source(volume.Shape{6, 5, 20}, 1)
	a, b := windows([][3]int{{1, 1, 1}, {0, 0, 1}}, runs, in), windows([][3]int{{1, 1, 1}, {0, 1, 0}}, runs, in)
	pass := Pass{Inputs: map[*workflows.Node]Input{in.node: {Read: in.read}}, Outputs: []Output{{Node: a.node}, {Node: b.node}}}
	return Compile(pass), Chunk{Shape: in.node.Stage.Geometry.Shape()}
}

func TestEqualStepsRunOnce(t *testing.T) {
	runs := 0
	schedule, chunk := twoStagesWithAStepInCommon(&runs)
	w, err := schedule.NewWorker(volume.NewAllocator(1<<20), chunk)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Release()
	err = w.Run(t.Context(), chunk.Shape.Box(), func(int, volume.Block, []byte) error { return nil })
	if want := 3 * chunk.Shape[0]; err != nil || runs != want {
		t.Errorf("steps ran on %d planes (error %v), want %d", runs, err, want)
	}
}

func TestStepsMergeUnlessAnotherNeedsTheFirst(t *testing.T) {
	for _, shared := range []bool{false, true} {
		var apart, merged int
		in := source(volume.Shape{6, 5, 20}, 1)
		out := windows([][3]int{{1, 1, 1}, {0, 0, 0}}, &apart, in)
		out.node.Stage.Steps[1].Merged = new(windowStep("", [3]int{1, 1, 1}, &merged))
		pass := Pass{Inputs: map[*workflows.Node]Input{in.node: {Read: in.read}}, Outputs: []Output{{Node: out.node}}}
		want := [2]int{0, 6}
		if shared {
			pass.Outputs, want = append(pass.Outputs, Output{Node: windows([][3]int{{1, 1, 1}}, &apart, in).node}), [2]int{12, 0}
		}
		whole := in.node.Stage.Geometry.Shape()
		w, err := Compile(pass).NewWorker(volume.NewAllocator(1<<20), Chunk{Shape: whole})
		if err != nil {
			t.Fatal(err)
		}
		err = w.Run(t.Context(), whole.Box(), func(int, volume.Block, []byte) error { return nil })
		if w.Release(); err != nil || [2]int{apart, merged} != want {
			t.Errorf("shared %t: %d planes apart and %d merged (error %v), want %v", shared, apart, merged, err, want)
		}
	}
}

func TestASplitSharesTheWorkAndSparesWhatWasRead(t *testing.T) {
	in := source(volume.Shape{100, 2, 3}, 1)
	out := windows([][3]int{{3, 0, 0}}, new(int), in)
	whole := in.node.Stage.Geometry.Shape()
	for at := range whole[0] {
		read := 0
		pass := Pass{Outputs: []Output{{Node: out.node}}, Inputs: map[*workflows.Node]Input{in.node: {Batch: 8, Read: func(dst volume.Block, buf []byte) error {
			read = dst.Box().Max[0]
			return in.read(dst, buf)
		}}}}
		w, err := Compile(pass).NewWorker(volume.NewAllocator(1<<20), Chunk{Shape: whole})
		if err != nil {
			t.Fatal(err)
		}
		err = w.Run(t.Context(), whole.Box(), func(_ int, b volume.Block, _ []byte) error {
			if b.Box().Min[0] != at {
				return nil
			}
			far, ok := w.Claim.Split(1)
			if middle := (at + whole[0]) / 2; ok && far.Min[0] < read || at < 70 && (far.Min[0] < middle || far.Min[0] > middle+3) {
				return fmt.Errorf("at plane %d, having read up to %d, the split took %v", at, read, far)
			}
			return nil
		})
		if w.Release(); err != nil {
			t.Error(err)
		}
	}
}

func TestARefusedWorkerHoldsNothing(t *testing.T) {
	schedule, chunk := twoStagesWithAStepInCommon(new(int))
	alloc := volume.NewAllocator(schedule.Bytes(chunk) - 1)
	if _, err := schedule.NewWorker(alloc, chunk); !errors.Is(err, volume.ErrOverBudget) || alloc.Used() != 0 {
		t.Errorf("got %v with %d bytes held, want a refusal and none", err, alloc.Used())
	}
}

// A model that is fitted on one survey is used on others.
func TestMemoryDoesNotDependOnTheSurvey(t *testing.T) {
	bytes := func(samples int) int64 {
		in := source(volume.Shape{1, 1, samples}, 1)
		out := windows([][3]int{{0, 0, 30}}, new(int), in)
		pass := Pass{Inputs: map[*workflows.Node]Input{in.node: {Read: in.read}}, Outputs: []Output{{Node: out.node}}}
		return Compile(pass).Bytes(Chunk{Shape: volume.Shape{50, 50, 10}, Resident: true})
	}
	if short, long := bytes(35), bytes(500); short != long {
		t.Errorf("one chunk takes %d bytes of short traces and %d of long ones", short, long)
	}
}
