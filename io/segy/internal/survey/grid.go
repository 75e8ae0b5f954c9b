package survey

import "github.com/seispipe/pipe/io/segy/internal/header"

// qualifies applies every test for a candidate's role but that of repeated cells.
func (r *reader) qualifies(c *candidate) (bool, error) {
	grid, fill := c.grid(), c.fill(r.Traces)
	switch {
	case c.out || !withinLimits(grid) || fill > 1 && c.role == customary:
		return false, nil
	case c.role == given && fill < MinFill:
		// A narrow corridor across the grid touches most lines; a stray number does not.
		occupied, err := c.log.Record().Occupied(grid)
		return 2*occupied[0] > grid[0].Count && 2*occupied[1] > grid[1].Count, err
	case fill < MinFill:
		return false, nil
	case c.role == standard:
		// One cell holds a gather, or else the words only label the file.
		label := c.constant() && r.Traces > 1 && (r.Unix || !r.evidence.offsetsVary() && r.opts.Duplicates == "")
		return !c.allZero() && !label, nil
	case c.role != customary:
		return true, nil
	case grid[0].Count == 1 || grid[1].Count == 1:
		return false, nil
	case r.Unix && c.Words == header.Lines && max(grid[0].Last(), grid[1].Last(), -grid[0].First, -grid[1].First) >= 1<<23:
		return false, nil // these are the floats that Seismic Unix keeps there
	}
	occupied, err := c.log.Record().Occupied(grid)
	return int64(max(occupied[0], occupied[1])) < r.Traces, err // neither is a counter
}

// explain notes why c was chosen.
func (r *reader) explain(c, first *candidate) {
	percent := min(100*c.fill(r.Traces), 100)
	for axis, kind := range c.Floats {
		if kind != "" {
			r.found.Warn("the %s numbers at bytes %v are stored as floating point, and are read as %s32", axisNames[axis], c.Words[axis], kind)
		}
	}
	switch c.role {
	case given:
		if percent < 100*MinFill {
			r.found.Warn("the traces fill only %.2g%% of the grid that bytes %v span", percent, c.Words)
		}
		return
	case line2D:
		r.found.Infer("a 2D line: no words form a volume and the CDP number at bytes %v only rises or falls, "+
			"so it is read as inline 1 with the CDP number as the crossline", header.CDP)
	default:
		r.found.Infer("inline and crossline numbers at bytes %v: the traces fill %.3g%% of the grid that they span", c.Words, percent)
	}
	if c != first && !r.Unix && !first.constant() {
		r.found.Warn("bytes %v are not zero, but the grid that they span is too sparse for line numbers, so they are ignored; "+
			"set inline_byte and crossline_byte to choose the words yourself", first.Words)
	}
}
