package velocity

import (
	"math"
	"slices"
	"sort"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
)

// A knot is one pick, with its time in ms.
type knot struct{ time, speed float64 }

// A function is the picks at one place. A CDP counts as a crossline of inline 0.
type function struct {
	inline, crossline float64
	knots             []knot
}

// add adds the function, times a weight, to a trace. It is linear between its knots
// and level beyond them.
func (f *function) add(dst []float32, axis volume.Samples, weight float64) {
	k, before := 0, f.knots[0]
	for _, next := range f.knots {
		end := int(min(max(math.Ceil((next.time-axis.First)/axis.Interval), 0), float64(len(dst))))
		if end > k {
			slope := 0.0
			if next != before {
				slope = (next.speed - before.speed) / (next.time - before.time)
			}
			kernels.AddRamp(dst[k:end], float32(weight*(before.speed+slope*(axis.At(k)-before.time))), float32(weight*slope*min(axis.Interval, next.time-before.time)))
		}
		k, before = end, next
	}
	kernels.AddRamp(dst[k:], float32(weight*before.speed), 0)
}

// picks are the functions of a file, by inline and then crossline.
type picks struct {
	functions        []function
	inlines          [][]function
	byCDP, scattered bool
	unit             string // of the speeds, if it is not the survey's
	slowest, fastest float64
	firstLine        int
}

// arrange groups the functions by inline. They are scattered if most inlines hold
// one, at differing crosslines.
func (p *picks) arrange() {
	var lone []float64
	for rest := p.functions; len(rest) > 0; {
		n := sort.Search(len(rest), func(n int) bool { return rest[n].inline > rest[0].inline })
		if n == 1 {
			lone = append(lone, rest[0].crossline)
		}
		p.inlines, rest = append(p.inlines, rest[:n]), rest[n:]
	}
	p.scattered = 2*len(lone) > len(p.inlines) && slices.Min(lone) != slices.Max(lone)
}

// read sets dst to the velocity at a place, times a gain.
func (p *picks) read(dst []float32, axis volume.Samples, inline, crossline, gain float64) {
	clear(dst)
	if p.scattered {
		p.addNearest(dst, axis, inline, crossline, gain)
		return
	}
	for _, i := range around(len(p.inlines), inline, func(n int) float64 { return p.inlines[n][0].inline }) {
		line := p.inlines[i.index]
		for _, j := range around(len(line), crossline, func(n int) float64 { return line[n].crossline }) {
			if weight := i.weight * j.weight; weight > 0 {
				line[j.index].add(dst, axis, weight*gain)
			}
		}
	}
}

type share struct {
	index  int
	weight float64
}

// around returns the weights that interpolate at x among count rising places.
func around(count int, x float64, place func(n int) float64) [2]share {
	n := sort.Search(count, func(n int) bool { return place(n) > x })
	if n == 0 || n == count {
		return [2]share{{max(n-1, 0), 1}}
	}
	part := (x - place(n-1)) / (place(n) - place(n-1))
	return [2]share{{n - 1, 1 - part}, {n, part}}
}

// addNearest weights the nearest eight functions by inverse squared distance, in line numbers.
func (p *picks) addNearest(dst []float32, axis volume.Samples, inline, crossline, gain float64) {
	var nearest [8]share // by rising squared distance
	for n := range nearest {
		nearest[n].weight = math.Inf(1)
	}
	// consider reports whether functions on inlines farther off may still be near enough.
	consider := func(index int) bool {
		across, along := p.functions[index].inline-inline, p.functions[index].crossline-crossline
		next := share{index, across*across + along*along}
		for n := range nearest {
			if next.weight < nearest[n].weight {
				nearest[n], next = next, nearest[n]
			}
		}
		return across*across < nearest[len(nearest)-1].weight
	}
	middle := sort.Search(len(p.functions), func(n int) bool { return p.functions[n].inline >= inline })
	for n := middle; n < len(p.functions) && consider(n); {
		n++
	}
	for n := middle - 1; n >= 0 && consider(n); {
		n--
	}
	closest, total := nearest[0].weight, 0.0
	for n := range nearest {
		if nearest[n].weight = closest / nearest[n].weight; n == 0 || math.IsNaN(nearest[n].weight) {
			nearest[n].weight = 1 // even where the distance is 0
		}
		total += nearest[n].weight
	}
	for _, near := range nearest {
		if near.weight > 0 {
			p.functions[near.index].add(dst, axis, gain*near.weight/total)
		}
	}
}
