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
	if source.Stage.Open == nil {
		return CheckRange(source, b)
	}
	return Each(b, func(i, j, k int) error {
		return volume.BadData(source.Label(), "%v at %s; give read the option `nonfinite: zero` to zero such samples",
			b.Trace(i, j)[k-b.Box().Min[2]], source.Stage.Geometry.Where(i, j, k))
	})
}

// Zeroes reports whether the user asked for those of a node's source to be read as zero.
func Zeroes(source *workflows.Node) bool {
	return source.Stage.Open != nil && source.Stage.Open.ZeroNonFinite
}

// CheckRange returns an error if a block of a computed result has overflowed.
func CheckRange(n *workflows.Node, b volume.Block) error {
	return Each(b, func(i, j, k int) error {
		return volume.BadData(n.Position.String(), "the result of %s passes the range of float32 at %s; scale the amplitudes down first",
			n.Spec.Operator, n.Stage.Geometry.Where(i, j, k))
	})
}

// Each calls found with the first NaN or Inf of each trace that has one.
func Each(b volume.Block, found func(i, j, k int) error) error {
	box := b.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		// Nearly always a whole plane is finite, with what lies between its traces.
		if plane, _ := b.Plane(i); kernels.FirstNonFinite(plane) < 0 {
			continue
		}
		for j := box.Min[1]; j < box.Max[1]; j++ {
			if k := kernels.FirstNonFinite(b.Trace(i, j)); k >= 0 {
				if err := found(i, j, box.Min[2]+k); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
