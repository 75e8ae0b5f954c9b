package noise

import (
	"encoding/binary"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

// acrossGathers makes s filter each gather, or each side of a split spread alone.
func acrossGathers(s *stages.Stage, fan kernels.SlopeFan) {
	fan.Fills = 3 // a gather is short, and its noise is strongest at one end
	g := s.Geometry
	if g.Gathers.Uneven {
		s.Warnings = append(s.Warnings, "takes traces to be evenly spaced, but the offsets within these gathers are uneven, so noise will leak through")
	}
	f, stride := kernels.NewFanFilter(g.Samples.Count, fan), volume.Stride(g.Samples.Count)
	room := g.Gathers.Fold * stride
	s.AddGathers(stages.GatherStep{Scratch: 2*room + f.Scratch(g.Gathers.Fold), Run: func(c *stages.Call, row int, in volume.Gather) error {
		out, scratch := g.Gather(c.Out[0].Row(row)), c.Scratch[2*room:]
		out.CopyLabels(in)
		spread := spread{in, g.Gathers.Headers}
		apex, split := spread.apex()
		if !split {
			f.Apply(out.Traces(), in.Traces(), 0, nil, scratch)
			return nil
		}
		for _, far := range [2]bool{false, true} {
			side := kernels.Plane{Data: c.Scratch, Cols: g.Samples.Count, Stride: stride}
			for n := range in.Fold() {
				if spread.channel(n) > apex == far {
					copy(side.Row(side.Rows), in.Trace(n))
					side.Rows++
				}
			}
			filtered := side
			filtered.Data = c.Scratch[room:]
			f.Apply(filtered, side, 0, nil, scratch)
			for n, j := 0, 0; j < side.Rows; n++ {
				if spread.channel(n) > apex == far {
					copy(out.Trace(n), filtered.Row(j))
					j++
				}
			}
		}
		return nil
	}})
}

// A spread is a gather, seen as the receivers that recorded it.
type spread struct {
	volume.Gather
	headers volume.HeaderEncoding
}

// channel returns the place of trace n along the cable: its channel number, or failing
// that its place in the file.
func (s spread) channel(n int) int64 {
	const channelByte = 13
	if header := s.Header(n); len(header) > 0 {
		word := binary.BigEndian.Uint32(header[channelByte-1:])
		if s.headers.LittleEndian {
			word = binary.LittleEndian.Uint32(header[channelByte-1:])
		}
		if word != 0 {
			return int64(int32(word))
		}
	}
	return s.ID(n)
}

// apex returns the channel nearest the source, and whether the spread is split there: its
// offsets have one sign, and grow away from that channel on both sides. The gather then
// holds the two sides shuffled together.
func (s spread) apex() (channel int64, split bool) {
	nearest, step := 0, 1
	if last := s.Fold() - 1; s.Offset(last) <= 0 {
		nearest, step = last, -1
	} else if s.Offset(0) < 0 {
		return 0, false
	}
	channel = s.channel(nearest)
	lowest, highest := channel, channel
	var below, above int
	for n := 1; n < s.Fold(); n++ {
		switch c := s.channel(nearest + n*step); {
		case c < lowest:
			lowest, below = c, below+1
		case c > highest:
			highest, above = c, above+1
		default:
			return 0, false
		}
	}
	return channel, min(below, above) >= leastFanTraces-1
}
