package stagetest

import (
	"cmp"
	"slices"
	"testing"
	"unsafe"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

// TimeRolling benchmarks a stage of one input as the engine runs it: plane by
// plane through rolling windows, on a tile of rows by cols.
func TimeRolling(b *testing.B, op stages.Operator, args map[string]any, rows, cols int) {
	s, err := Build(op, args, Cube{Shape: volume.Shape{rows, rows, cols}})
	if err != nil {
		b.Fatal(err)
	}
	next := rolling(s, rows, cols)
	defer kernels.FlushDenormals().Restore()
	for b.Loop() {
		next()
	}
	b.ReportMetric(float64(b.N*rows*cols)/float64(b.Elapsed().Microseconds()), "Mvoxel/s")
}

// TimeDefaults benchmarks each operator at its defaults.
func TimeDefaults(b *testing.B, operators []stages.Operator) {
	for _, op := range operators {
		b.Run(op.Name, func(b *testing.B) { TimeRolling(b, op, nil, 48, 400) })
	}
}

// rolling returns a function that runs each step once and moves the windows on.
// Halos hold noise.
func rolling(s *stages.Stage, rows, cols int) func() {
	halos, widths := make([][3]int, len(s.Inputs)), slices.Repeat([]int{cols}, len(s.Inputs))
	for _, step := range s.Steps {
		for _, field := range step.Inputs {
			for axis, h := range step.Halo {
				halos[field][axis] = max(halos[field][axis], h)
			}
		}
		halos = append(halos, make([][3]int, step.Outputs)...)
		widths = append(widths, slices.Repeat([]int{cmp.Or(step.Samples, widths[step.Inputs[0]])}, step.Outputs)...)
	}
	rings := make([][]kernels.Plane, len(halos))
	for field, h := range halos {
		for i := range 2*h[0] + 1 {
			rings[field] = append(rings[field], alignedNoise(rows+2*h[1], widths[field]+2*h[2], h[2], uint64(100*field+i)))
		}
	}
	calls := make([]stages.Call, len(s.Steps))
	for n, step := range s.Steps {
		calls[n].In = make([][]kernels.Plane, len(step.Inputs))
		calls[n].Present = make([]kernels.Presence, len(step.Inputs))
		if step.Scratch != nil {
			calls[n].Scratch = alignedNoise(1, step.Scratch(rows, cols), 0, 0).Data
		}
	}
	turn := 0
	at := func(field, i int, halo [3]int) kernels.Plane {
		p, rows, cols := rings[field][(turn+i)%len(rings[field])], halos[field][1]-halo[1], halos[field][2]-halo[2]
		return kernels.Plane{Data: p.Data[rows*p.Stride+cols:], Rows: p.Rows - 2*rows, Cols: p.Cols - 2*cols, Stride: p.Stride}
	}
	return func() {
		turn++
		field := len(s.Inputs)
		for n, step := range s.Steps {
			c := &calls[n]
			for input, from := range step.Inputs {
				c.In[input] = c.In[input][:0]
				for i := range 2*step.Halo[0] + 1 {
					c.In[input] = append(c.In[input], at(int(from), 1+i, step.Halo))
				}
			}
			for c.Out = c.Out[:0]; len(c.Out) < step.Outputs; field++ {
				c.Out = append(c.Out, at(field, 0, [3]int{}))
			}
			if err := step.Run(c); err != nil {
				panic(err)
			}
		}
	}
}

// alignedNoise returns a plane in which column lead starts a cache line.
func alignedNoise(rows, cols, lead int, seed uint64) kernels.Plane {
	stride := volume.Stride(cols)
	data := Noise(volume.Shape{1, 1, rows*stride + 16}, seed).Data
	skip := -(int(uintptr(unsafe.Pointer(&data[0]))/4) + lead) & 15
	return kernels.Plane{Data: data[skip:], Rows: rows, Cols: cols, Stride: stride}
}
