package zarr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/array"
)

// maxOpeningBuffer limits the working space for an array other than the
// samples, which comes from the heap.
const maxOpeningBuffer = 16 << 20

// assignAxes recognises dimensions by name, and takes the rest in order.
func (g *group) assignAxes() error {
	names := g.main.Dimensions
	if len(names) != 2 && len(names) != 3 {
		return fmt.Errorf("array %q is %dD, but a post-stack volume is 3D or 2D: set variable to another", g.main.Name, len(names))
	}
	free, guessed := []int{0, 1, 2}, false
	g.axes = make([]int, len(names))
	for d, name := range names {
		if slices.Contains([]string{"offset", "angle", "azimuth", "channel"}, strings.ToLower(name)) {
			return fmt.Errorf("array %q has the dimension %q of prestack gathers: stack it first", g.main.Name, name)
		}
		if g.axes[d] = axisNamed(name); !slices.Contains(free, g.axes[d]) {
			g.axes[d], guessed = -1, true
		}
		free = slices.DeleteFunc(free, func(axis int) bool { return axis == g.axes[d] })
	}
	for d := len(names) - 1; d >= 0; d-- { // from the end, so that a line lacks the first axis
		if g.axes[d] < 0 {
			g.axes[d], free = free[len(free)-1], free[:len(free)-1]
		}
	}
	if !slices.Contains(g.axes, 2) {
		return fmt.Errorf("array %q is a map over %q, with no time or depth: set variable to another", g.main.Name, names)
	}
	if guessed {
		var taken []string
		for _, axis := range g.axes {
			taken = append(taken, axisName(axis))
		}
		g.infer("the dimensions %q are taken to be %s", names, strings.Join(taken, ", "))
	}
	return nil
}

func axisName(axis int) string { return [...]string{"inline", "crossline", "sample"}[axis] }

func axisNamed(name string) int {
	switch strings.ToLower(name) {
	case "inline", "inlines", "iline", "ilines", "il":
		return 0
	case "crossline", "crosslines", "xline", "xlines", "xl", "cdp":
		return 1
	case "time", "twt", "t", "depth", "z", "sample", "samples":
		return 2
	}
	return -1
}

// openBeside opens a node that has those dimensions of the samples that lie on
// the shared axes, in any order, and perhaps one of its own, which goes on the
// sample axis.
func (g *group) openBeside(node *array.Node, shared ...int) (view, error) {
	var wanted []int // dimensions of the samples
	for d, axis := range g.axes {
		if slices.Contains(shared, axis) {
			wanted = append(wanted, d)
		}
	}
	var v view
	axes := make([]int, len(node.Shape))
	for d, name := range node.Dimensions {
		at := slices.IndexFunc(wanted, func(w int) bool { return name == "" || g.main.Dimensions[w] == name })
		switch {
		case at >= 0 && node.Shape[d] == g.main.Shape[wanted[at]]:
			axes[d] = g.axes[wanted[at]]
			v.placings[axes[d]] = g.placings[axes[d]]
			wanted = slices.Delete(wanted, at, at+1)
		case at < 0 && strings.HasSuffix(name, "_byte") && !slices.Contains(axes, 2):
			axes[d] = 2
		default:
			return v, g.mismatch(node)
		}
	}
	if len(wanted) > 0 {
		return v, g.mismatch(node)
	}
	var err error
	if v.Array, err = node.Open(axes...); err == nil && v.Layout().Buffer > maxOpeningBuffer {
		err = fmt.Errorf("array %q has chunks of %v, which take over %d bytes to read: rewrite it with smaller ones", node.Name, v.Chunk, maxOpeningBuffer)
	}
	if err == nil && g.whole(node) {
		v.Missing = func(volume.Box) error { return errMissing }
	}
	return v, err
}

func (g *group) mismatch(node *array.Node) error {
	return fmt.Errorf("array %q, of %v over %q, does not fit the samples, of %v over %q: mend or remove it",
		node.Name, node.Shape, node.Dimensions, g.main.Shape, g.main.Dimensions)
}
