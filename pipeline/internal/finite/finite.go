// Package finite keeps NaN and Inf out of a workflow, where one would spread
// through every filter.
package finite

import (
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/workflows"
)

// Read reads a block of a node's source, and names the node in any error.
func Read(source *workflows.Node, dst volume.Block, buf []byte) error {
	err := source.Source.Read(dst, buf)
	if err == nil || errors.As(err, new(*volume.DataError)) {
		return err
	}
	return fmt.Errorf("%s: %w", source.Label(), err)
}

// Refuse returns an error if a block of a node's source holds a NaN or an Inf.
func Refuse(source *workflows.Node, b volume.Block) error {
	maker := source
	for maker.Stage.Derive != nil && maker.Stage.Relist != nil { // it only moves traces
		maker = maker.Inputs[0]
	}
	if maker.Stage.Open == nil {
		return CheckRange(source, b)
	}
	return Each(source.Stage.Geometry, b, func(i, j int, trace []float32, k int) error {
		return volume.BadData(maker.Label(), "%v at %s; give read the option `nonfinite: zero` to zero such samples",
			trace[k], source.Stage.Geometry.Where(i, j, b.Box().Min[2]+k))
	})
}

// Zeroes reports whether the user asked for those of a node's source to be read as zero.
func Zeroes(source *workflows.Node) bool {
	return source.Stage.Open != nil && source.Stage.Open.ZeroNonFinite
}

// CheckRange returns an error if a block of a computed result has overflowed.
func CheckRange(n *workflows.Node, b volume.Block) error {
	return Each(n.Stage.Geometry, b, func(i, j int, _ []float32, k int) error {
		return volume.BadData(n.Position.String(), "the result of %s passes the range of float32 at %s; scale the amplitudes down first",
			n.Spec.Operator, n.Stage.Geometry.Where(i, j, b.Box().Min[2]+k))
	})
}

// Each calls found for each trace of a block that has a NaN or an Inf, with the index
// in the trace of the first.
func Each(g volume.Geometry, b volume.Block, found func(i, j int, trace []float32, k int) error) error {
	box := b.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		// Nearly always a whole plane is finite, with what lies between its traces.
		if plane, _ := b.Plane(i); g.Kind != volume.GatherKind && kernels.FirstNonFinite(plane) < 0 {
			continue
		}
		for j := box.Min[1]; j < box.Max[1]; j++ {
			traces := g.Traces(b.Trace(i, j))
			for n := range traces.Rows {
				if k := kernels.FirstNonFinite(traces.Row(n)); k >= 0 {
					if err := found(i, j, traces.Row(n), k); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}
