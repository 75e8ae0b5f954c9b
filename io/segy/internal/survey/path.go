package survey

import "github.com/seispipe/pipe/io/segy/internal/index"

// A path sums up the moves from each trace's cell to the next one's.
type path struct {
	axes  [2]pathAxis
	stays int64 // moves that go nowhere
}

type pathAxis struct {
	travel, longest int   // in line numbers
	heading         int   // the last move along this axis
	turns           int64 // moves against the heading
}

func (p *path) add(inlines, crosslines int) {
	if inlines == 0 && crosslines == 0 {
		p.stays++
	}
	p.axes[0].add(inlines)
	p.axes[1].add(crosslines)
}

func (a *pathAxis) add(move int) {
	if move == 0 {
		return
	}
	if a.heading != 0 && move < 0 != (a.heading < 0) {
		a.turns++
	}
	length := max(move, -move)
	a.travel, a.longest, a.heading = a.travel+length, max(a.longest, length), move
}

// oblique reports whether so many traces cross a grid as one line, straight or
// with a few bends. Traces that cover an area jump back or turn at every line.
func (p *path) oblique(grid index.Grid, traces int64) bool {
	const (
		fewest    = 8 // traces that can show a line, and traces to each turn
		crossings = 3 // of the grid, there and back
		jump      = 4 // times the mean move
	)
	moves := traces - 1 - p.stays
	var travel, longest int
	for axis, a := range p.axes {
		travel, longest = travel+a.travel/grid[axis].Step, max(longest, a.longest/grid[axis].Step)
	}
	return moves+1 >= fewest && fill(grid, moves-1) < 0.5 && min(grid[0].Count, grid[1].Count) > 1 &&
		fewest*(p.axes[0].turns+p.axes[1].turns) <= moves &&
		travel <= crossings*(grid[0].Count+grid[1].Count) &&
		int64(longest)*moves <= jump*int64(travel)
}
