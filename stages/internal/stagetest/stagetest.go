// Package stagetest runs a stage on a small volume in the most obvious way, so
// that operators are tested without the engine.
package stagetest

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

// A Cube is a whole volume in memory.
type Cube struct {
	Shape volume.Shape
	Data  []float32
	// Absent, if set, says which traces are.
	Absent func(i, j int) bool
}

// New returns a cube whose samples are given by f.
func New(shape volume.Shape, f func(i, j, k int) float64) Cube {
	c := Cube{Shape: shape, Data: make([]float32, shape.Voxels())}
	for n := range c.Data {
		c.Data[n] = float32(f(n/shape[2]/shape[1], n/shape[2]%shape[1], n%shape[2]))
	}
	return c
}

// Noise returns a cube of seeded normal noise.
func Noise(shape volume.Shape, seed uint64) Cube {
	random := rand.New(rand.NewPCG(seed, 0))
	return New(shape, func(_, _, _ int) float64 { return random.NormFloat64() })
}

// Without returns a copy of c that lacks some traces.
func (c Cube) Without(absent func(i, j int) bool) Cube {
	c.Data, c.Absent = slices.Clone(c.Data), absent
	for i := range c.Shape[0] {
		for j := range c.Shape[1] {
			if !c.Has(i, j) {
				clear(c.Trace(i, j))
			}
		}
	}
	return c
}

// Has reports whether a trace is present, reflecting indices that lie beyond a face.
func (c Cube) Has(i, j int) bool {
	return c.Absent == nil || !c.Absent(reflected(i, c.Shape[0]), reflected(j, c.Shape[1]))
}

// Trace returns trace (i, j).
func (c Cube) Trace(i, j int) []float32 { return c.Data[(i*c.Shape[1]+j)*c.Shape[2]:][:c.Shape[2]] }

// At returns a sample, reflecting indices that lie beyond a face.
func (c Cube) At(i, j, k int) float64 {
	return float64(c.Trace(reflected(i, c.Shape[0]), reflected(j, c.Shape[1]))[reflected(k, c.Shape[2])])
}

func reflected(index, n int) int {
	if 0 <= index && index < n {
		return index
	}
	index = (index%(2*n) + 2*n) % (2 * n)
	return min(index, 2*n-1-index)
}

// Build builds a stage of op on cubes with the geometry of a bare array.
func Build(op stages.Operator, args map[string]any, inputs ...Cube) (*stages.Stage, error) {
	var geometries []volume.Geometry
	for _, c := range inputs {
		geometries = append(geometries, volume.Numbered(c.Shape))
	}
	registry := stages.Registry{Operators: []stages.Operator{op}}
	return registry.Build(stages.Spec{Operator: op.Name, Args: args}, geometries...)
}

// Sweep runs a stage's sweeps and returns the last tally and all the facts.
func Sweep(s *stages.Stage, inputs ...Cube) (last stages.Tally, facts []float64) {
	input := inputs[0]
	for _, sweep := range s.Sweeps {
		last = stages.Tally{Sums: make([]int64, sweep.Sums), Maxima: slices.Repeat([]int64{math.MinInt64}, sweep.Maxima)}
		for i := range input.Shape[0] {
			for j := range input.Shape[1] {
				traces := sweptTraces(sweep, inputs, i, j)
				if sweep.AddAll != nil && slices.ContainsFunc(traces, func(trace []float32) bool { return trace != nil }) {
					sweep.AddAll(last, i, j, traces, facts, poisoned(sweep.Scratch))
				} else if traces[0] != nil {
					sweep.Add(last, i, j, traces[0], facts)
				}
			}
		}
		if sweep.Conclude != nil {
			facts = append(facts, sweep.Conclude(last, facts)...)
		}
	}
	return last, facts
}

// sweptTraces returns trace (i, j) of each swept input, or nil where it is absent.
func sweptTraces(s stages.Sweep, inputs []Cube, i, j int) [][]float32 {
	swept := s.Inputs
	if len(swept) == 0 {
		swept = []stages.Field{stages.Input}
	}
	traces := make([][]float32, len(swept))
	for n, field := range swept {
		if inputs[field].Has(i, j) {
			traces[n] = inputs[field].Trace(i, j)
		}
	}
	return traces
}

// Run returns a stage's result, computed in tiles of at most rows by cols. All
// that lies around a plane, and all scratch, is NaN, so that a step that reads
// what it should not spoils its result.
func Run(s *stages.Stage, rows, cols int, inputs ...Cube) (Cube, error) {
	_, facts := Sweep(s, inputs...)
	fields, result := slices.Clone(inputs), inputs[0]
	var before []Cube // the inputs of the step before
	for _, step := range s.Steps {
		var in []Cube
		for _, field := range step.Inputs {
			in = append(in, fields[field])
		}
		out, err := runStep(step.Step, rows, cols, in, facts)
		if err == nil && step.Merged != nil {
			err = checkMerged(*step.Merged, rows, cols, before, facts, out)
		}
		if err != nil {
			return Cube{}, err
		}
		fields, result, before = append(fields, out...), out[0], in
	}
	return result.Without(result.Absent), nil
}

func checkMerged(step stages.Step, rows, cols int, in []Cube, facts []float64, want []Cube) error {
	step.Outputs = len(want)
	got, err := runStep(step, rows, cols, in, facts)
	same := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
	if err == nil && !slices.EqualFunc(got, want, func(a, b Cube) bool {
		return slices.EqualFunc(a.Without(a.Absent).Data, b.Without(b.Absent).Data, same)
	}) {
		return errors.New("a merged step gives other bits than its two parts")
	}
	return err
}

func runStep(step stages.Step, rows, cols int, in []Cube, facts []float64) ([]Cube, error) {
	shape := in[0].Shape
	if step.Samples > 0 {
		shape[2] = step.Samples
	}
	if step.Trace {
		cols = shape[2]
	}
	lacks := make([]bool, shape.Traces()) // a table, or each step would ask all those before it
	for n := range lacks {
		lacks[n] = slices.ContainsFunc(in, func(c Cube) bool { return !c.Has(n/shape[1], n%shape[1]) })
	}
	absent := func(i, j int) bool { return lacks[i*shape[1]+j] }
	if !slices.ContainsFunc(in, func(c Cube) bool { return c.Absent != nil }) {
		absent = nil
	}
	out := make([]Cube, step.Outputs)
	for n := range out {
		out[n] = Cube{Shape: shape, Data: make([]float32, shape.Voxels()), Absent: absent}
	}
	for i := range shape[0] {
		for j := 0; j < shape[1]; j += rows {
			for k := 0; k < shape[2]; k += cols {
				tile := volume.Box{Min: [3]int{i, j, k}, Max: [3]int{i + 1, j + rows, k + cols}}
				if err := runTile(step, tile.Intersect(shape.Box()), in, out, facts); err != nil {
					return nil, err
				}
			}
		}
	}
	return out, nil
}

func runTile(step stages.Step, tile volume.Box, in, out []Cube, facts []float64) error {
	size := tile.Shape()
	call := stages.Call{At: tile.Min, Facts: facts}
	for j := range size[1] {
		call.Live = append(call.Live, out[0].Has(tile.Min[0], tile.Min[1]+j))
	}
	if step.Scratch != nil {
		call.Scratch = poisoned(step.Scratch(size[1], size[2]))
	}
	wired := stages.Wired{Step: step, Inputs: make([]stages.Field, len(in))}
	for n, c := range in {
		needed := tile
		if step.Trace {
			needed.Max[2] = c.Shape[2]
		}
		needed = needed.Grow(wired.Reading(n).Halo)
		call.In, call.Present = append(call.In, window(c, needed)), append(call.Present, presence(c, needed))
	}
	for range out {
		call.Out = append(call.Out, plane(size[1], size[2]))
	}
	if err := step.Run(&call); err != nil {
		return err
	}
	for n, c := range out {
		for j := range size[1] {
			copy(c.Trace(tile.Min[0], tile.Min[1]+j)[tile.Min[2]:], call.Out[n].Row(j))
		}
	}
	return nil
}

func window(c Cube, box volume.Box) (planes []kernels.Plane) {
	for i := box.Min[0]; i < box.Max[0]; i++ {
		p := plane(box.Shape()[1], box.Shape()[2])
		for j := range p.Rows {
			row, trace := p.Row(j), c.Trace(reflected(i, c.Shape[0]), reflected(box.Min[1]+j, c.Shape[1]))
			for k := 0; k < len(row); {
				if at := box.Min[2] + k; 0 <= at && at < len(trace) {
					k += copy(row[k:], trace[at:])
				} else {
					row[k], k = trace[reflected(at, len(trace))], k+1
				}
			}
		}
		planes = append(planes, p)
	}
	return planes
}

func presence(c Cube, box volume.Box) kernels.Presence {
	p, all := make(kernels.Presence, box.Shape()[0]), true
	for i := range p {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			p[i] = append(p[i], c.Has(box.Min[0]+i, j))
		}
		all = all && !slices.Contains(p[i], false)
	}
	if all {
		return nil
	}
	return p
}

func plane(rows, cols int) kernels.Plane {
	stride := cols + 3
	return kernels.Plane{Data: poisoned((rows-1)*stride + cols), Rows: rows, Cols: cols, Stride: stride}
}

func poisoned(n int) []float32 { return slices.Clip(slices.Repeat([]float32{float32(math.NaN())}, n)) }
