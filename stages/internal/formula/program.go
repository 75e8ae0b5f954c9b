package formula

import (
	"unsafe"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// strip is the most samples of a row that are computed at once: few enough
// that the registers of a usual expression stay in the first-level cache.
const strip = 512

// A program computes a value in registers, each a strip of float64s.
type program struct {
	once, eachRow []instruction
	registers     int
	result        int
	axes          [3]survey.Axis
	ground        volume.Map
}

type instruction struct {
	*value
	kernel kernels.Op
	dst    int
	src    [3]int
}

// schedule orders the values that result depends on, and gives them registers.
func schedule(result *value, g volume.Geometry) *program {
	var order []*value
	uses := map[*value]int{}
	var visit func(v *value)
	visit = func(v *value) {
		if uses[v]++; v != nil && uses[v] == 1 {
			for _, arg := range v.args {
				visit(arg)
			}
			order = append(order, v)
		}
	}
	visit(result)

	p, register := &program{axes: survey.Axes(g), ground: g.Map}, map[*value]int{}
	var free []int // never those of values that must outlast a row
	for _, v := range order {
		in := instruction{value: v, kernel: kernel(v.op)}
		for n, arg := range v.args {
			in.src[n] = register[arg]
			if uses[arg]--; arg != nil && arg.varies && uses[arg] == 0 {
				free = append(free, register[arg])
			}
		}
		if last := len(free) - 1; v.varies && last >= 0 {
			in.dst, free = free[last], free[:last]
		} else {
			in.dst = p.registers
			p.registers++
		}
		if register[v] = in.dst; v.varies {
			p.eachRow = append(p.eachRow, in)
		} else {
			p.once = append(p.once, in)
		}
	}
	p.result = register[result]
	return p
}

func (p *program) scratch(_, cols int) int { return 2 * p.registers * volume.Stride(min(cols, strip)) }

// A bank is the registers for one strip of a plane.
type bank struct {
	memory        []float64
	stride        int
	first, length int       // columns
	words         []float64 // of one trace header, for a program that reads no samples
}

func (b *bank) register(n int) []float64 { return b.memory[n*b.stride:][:b.length] }

func (p *program) run(c *stages.Call) {
	out := c.Out[0]
	b := bank{
		memory: unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(c.Scratch))), len(c.Scratch)/2),
		stride: volume.Stride(min(out.Cols, strip)),
	}
	for ; b.first < out.Cols; b.first += strip {
		b.length = min(strip, out.Cols-b.first)
		p.execute(p.once, &b, c, 0)
		for j := range out.Rows {
			p.execute(p.eachRow, &b, c, j)
			kernels.Narrow(out.Row(j)[b.first:][:b.length], b.register(p.result))
		}
	}
}

func (p *program) execute(instructions []instruction, b *bank, c *stages.Call, row int) {
	for n := range instructions {
		in := &instructions[n]
		switch dst := b.register(in.dst); {
		case in.kernel != 0:
			in.kernel.Apply(dst, b.register(in.src[0]), b.register(in.src[1]), b.register(in.src[2]))
		case in.op == samples:
			kernels.Widen(dst, c.In[in.index][0].Row(row)[b.first:])
		case in.op == constant:
			fill(dst, in.number())
		case in.op == fact:
			fill(dst, c.Facts[in.index])
		case in.op == word:
			fill(dst, b.words[in.index])
		case in.op == spread:
			fill(dst, float64(c.In[in.index][0].Row(row)[0]))
		case in.op == presence && c.Present[in.index].Has(0, row):
			fill(dst, 1)
		case in.op == presence:
			fill(dst, 0)
		case in.op == offset:
			fill(dst, float64(c.Offsets[row]))
		case in.op == position:
			easting, northing := p.ground.At(c.At[0], c.At[1]+row)
			fill(dst, [2]float64{easting, northing}[in.index])
		case in.index < 2:
			fill(dst, p.axes[in.index].At(c.At[in.index]+in.index*row))
		default:
			for k := range dst {
				dst[k] = p.axes[2].At(c.At[2] + b.first + k)
			}
		}
	}
}

func fill(dst []float64, x float64) {
	dst[0] = x
	for done := 1; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}
