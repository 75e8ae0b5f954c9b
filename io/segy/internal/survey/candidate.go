package survey

import (
	"cmp"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// MinFill is the least share of a grid's cells that its traces must fill.
const MinFill = 0.05

// A role is the ground on which a pair of words may give the grid.
type role int

const (
	given     role = iota // the user named them
	standard              // the format's own
	customary             // older software used them
	line2D                // the CDP number alone
	fileOrder             // no word at all
)

// A candidate follows one pair of words through the scan.
type candidate struct {
	numbering
	role  role
	log   *index.Log
	last  index.Cell
	path  path
	trend int  // of the crossline number, on a 2D line
	out   bool // no longer followed: it cannot be the grid
}

func (r *reader) newCandidate(role role, words Words) *candidate {
	return &candidate{numbering: numbering{Words: words}, role: role, log: index.NewLog(r.limits)}
}

// candidates lists the pairs to follow. The first is what the user or the format
// states. If guesses follow it, the last is the CDP number.
func (r *reader) candidates() ([]*candidate, error) {
	usual, o := Words(header.Lines), r.opts
	if o.Values().Text("layout") == "line" {
		return []*candidate{r.inOrder}, nil
	}
	if r.Unix {
		usual = header.UnixLines
	}
	if cmp.Or(o.InlineByte, o.CrosslineByte, o.InlineWidth, o.CrosslineWidth) != 0 {
		c := r.newCandidate(given, Words{
			{Byte: cmp.Or(o.InlineByte, usual[0].Byte), Width: cmp.Or(o.InlineWidth, 4)},
			{Byte: cmp.Or(o.CrosslineByte, usual[1].Byte), Width: cmp.Or(o.CrosslineWidth, 4)},
		})
		return []*candidate{c}, r.findFloats(c)
	}
	all := []*candidate{r.newCandidate(standard, usual)}
	// 9/13 is not among these: it is shot and channel.
	pairs := [][2]int{{9, 21}, {5, 21}, {17, 13}, {221, 21}, {221, 225}}
	if r.Unix { // a file converted from SEG-Y may still hold that format's line numbers
		pairs[len(pairs)-1] = [2]int{189, 193}
	}
	for _, pair := range pairs {
		all = append(all, r.newCandidate(customary, Words{header.Word(pair[0]), header.Word(pair[1])}))
	}
	floating := all
	if r.Unix { // it keeps floats of its own at 189/193
		floating = all[:len(all)-1]
	}
	return append(all, r.newCandidate(line2D, Words{{}, header.CDP})), r.findFloats(floating...)
}

// add follows the trace at a position, one of so many in the file.
func (c *candidate) add(position int64, h header.Header, dead bool, traces int64) error {
	inline, crossline := c.numbers(position, h)
	return c.follow(position, inline, crossline, dead, traces)
}

// follow is add for a trace whose numbers are known.
func (c *candidate) follow(position int64, inline, crossline int, dead bool, traces int64) error {
	if position > 0 {
		c.path.add(inline-c.last[0], crossline-c.last[1])
		switch c.role {
		case customary:
			c.out = c.path.stays > 0
		case line2D:
			trend := cmp.Compare(crossline, c.last[1])
			c.out, c.trend = trend == 0 || trend == -c.trend, trend
		}
	}
	c.last[0], c.last[1] = inline, crossline
	// A grid only grows, so words that hold coordinates soon stop being logged.
	if c.out || position%1024 == 1023 && c.role != given && c.fill(traces) < MinFill {
		c.log.Discard()
	}
	return c.log.Add(inline, crossline, dead)
}

func (c *candidate) grid() index.Grid {
	ranges := c.log.Ranges()
	return index.Grid{ranges[0].Lines(), ranges[1].Lines()}
}

func (c *candidate) fill(traces int64) float64 { return fill(c.grid(), traces) }

func fill(g index.Grid, traces int64) float64 {
	return float64(traces) / (float64(g[0].Count) * float64(g[1].Count))
}

func (c *candidate) constant() bool {
	g := c.grid()
	return g[0].Count == 1 && g[1].Count == 1
}

func (c *candidate) allZero() bool {
	g := c.grid()
	return c.constant() && g[0].First == 0 && g[1].First == 0
}

func withinLimits(g index.Grid) bool {
	return volume.Numbered(volume.Shape{g[0].Count, g[1].Count, 1}).Check() == nil
}
