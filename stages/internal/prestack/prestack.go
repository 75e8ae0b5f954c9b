// Package prestack holds the operators that work on the samples of whole gathers.
package prestack

import (
	"errors"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/velocity"
)

const (
	family      = "Gathers"
	wholeGather = "whole gather"
	emptyRange  = "the range is empty, since it does not include its end; widen it"
)

// Operators returns the operators of this family.
func Operators() []stages.Operator {
	load := velocity.NewLoad()
	return []stages.Operator{topMute(), nmo(load), velocityScan(), radon(), trimStatics(), stack(load), avo(load)}
}

type loadFunc = func(*stages.Args) (any, error)

// needCMPs refuses gathers whose traces do not share a midpoint.
func needCMPs(s *stages.Stage) error {
	if by := s.Inputs[stages.Input].Gathers.By; by != volume.ByCMP {
		return fmt.Errorf("needs CMP gathers, but its input is grouped by %s; put `sort: cmp` before it", by)
	}
	return nil
}

// needOffsets refuses traces that have neither offsets nor angles.
func needOffsets(s *stages.Stage) error {
	switch s.Inputs[stages.Input].Gathers.OffsetUnit {
	case volume.Metres, volume.Feet, volume.Degrees:
		return nil
	case "":
		return errors.New("needs offsets, but the traces have none at byte 37, and no source and receiver coordinates; " +
			"give read the `offset_byte`, or set `offset` with `headers`")
	}
	return errors.New("needs offsets, but its input is the panels of a velocity scan; take the gathers with `from`")
}

// needDistances refuses angle gathers too.
func needDistances(s *stages.Stage) error {
	if s.Inputs[stages.Input].Gathers.OffsetUnit == volume.Degrees {
		return errors.New("needs offsets in m or ft, but its input is angle gathers; if it is not, change read's `offset_unit`")
	}
	return needOffsets(s)
}

// distance returns the absolute offset of a trace.
func distance(g volume.Gather, n int) float64 { return math.Abs(float64(g.Offset(n))) }

// sameTraces starts a row of the result with the labels of the gather that it is made from.
func sameTraces(g volume.Geometry, c *stages.Call, row int, in volume.Gather) volume.Gather {
	out := g.Gather(c.Out[0].Row(row))
	out.CopyLabels(in)
	return out
}

// offsetsOf lists the offsets of a gather in scratch.
func offsetsOf(scratch []float32, g volume.Gather) []float32 {
	offsets := scratch[:g.Fold()]
	for n := range offsets {
		offsets[n] = g.Offset(n)
	}
	return offsets
}
