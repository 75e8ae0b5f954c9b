package survey

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// About the most headers that are read ahead of a scan, and again after it to
// explain a refusal.
const glimpsed, examined = 64, 1024

var axisNames = [2]string{"inline", "crossline"}

// eachExamined calls visit with headers spread over the file.
func (r *reader) eachExamined(count int, visit func(position int64, h header.Header)) error {
	positions := r.Spread(count)
	headers, err := r.Examine(positions)
	for n, h := range headers {
		visit(positions[n], h)
	}
	return err
}

func (r *reader) refuseSize(c *candidate) error {
	return r.Bad("the grid is too sparse or too large: %s, and the limits are %d lines an axis and %d cells; "+
		"check inline_byte, crossline_byte and their widths", r.describe(c), volume.MaxLines, int64(volume.MaxTraces))
}

func (r *reader) refuseGathers(v verdict) error {
	return r.Bad("the file holds prestack gathers (%s): %s; remove gathers: none, set layout: line to take the traces as they lie, "+
		"or set inline_byte and crossline_byte if it is a stack with its line numbers elsewhere", v.rule, v.gathers)
}

func (r *reader) describe(c *candidate) string {
	g := c.grid()
	return fmt.Sprintf("bytes %v span inlines %d to %d and crosslines %d to %d, of which %d traces fill %.2g%%",
		c.Words, g[0].First, g[0].Last(), g[1].First, g[1].Last(), r.Traces, 100*c.fill(r.Traces))
}

// refuseStray returns an error if c would be a grid but for a few numbers that
// lie far from all the others.
func (r *reader) refuseStray(c *candidate) error {
	if c.out || c.fill(r.Traces) >= MinFill {
		return nil
	}
	var numbers [2][]int
	err := r.eachExamined(examined, func(position int64, h header.Header) {
		cell := c.cell(position, h)
		numbers[0], numbers[1] = append(numbers[0], cell[0]), append(numbers[1], cell[1])
	})
	if err != nil || len(numbers[0]) < 4 {
		return err
	}
	bulk := index.Grid{withoutExtremes(numbers[0]), withoutExtremes(numbers[1])}
	if fill(bulk, r.Traces) < MinFill || bulk[0].Count == 1 && bulk[1].Count == 1 {
		return nil
	}
	// A guess needs more: on a 2D line, one word is constant or counts the traces.
	if c.role == customary && (min(bulk[0].Count, bulk[1].Count) == 1 || 2*int64(max(bulk[0].Count, bulk[1].Count)) > r.Traces) {
		return nil
	}
	for axis, all := range c.log.Ranges() {
		most := bulk[axis]
		number, position, distance := all.Max, all.MaxAt, all.Max-most.Last()
		if most.First-all.Min > distance {
			number, position, distance = all.Min, all.MinAt, most.First-all.Min
		}
		if distance > 2*most.Count*most.Step {
			return r.Bad("the grid is too sparse: trace %d has the stray %s number %d at bytes %v, while most lie "+
				"from %d to %d; %s; mend that header, set inline_byte and crossline_byte to other words, or layout: line if it is a 2D line",
				position+1, axisNames[axis], number, c.Words[axis], most.First, most.Last(), r.describe(c))
		}
	}
	return nil
}

// withoutExtremes returns the axis that all but the outermost numbers span.
func withoutExtremes(numbers []int) volume.Lines {
	slices.Sort(numbers)
	cut := len(numbers)/20 + 1
	return spanOf(numbers[cut : len(numbers)-cut])
}

// varyingWords lists the header words that vary, with their ranges.
func (r *reader) varyingWords() (string, error) {
	var ranges [header.TraceBytes / 4]index.Range
	count := 0
	err := r.eachExamined(examined, func(position int64, h header.Header) {
		for n := range ranges {
			v := h.Int(header.Word(4*n + 1))
			if count == 0 {
				ranges[n] = index.Range{Min: v, Max: v}
			}
			ranges[n].Include(v, position)
		}
		count++
	})
	var words []string
	for n, span := range ranges {
		if span.Min != span.Max {
			words = append(words, fmt.Sprintf("%d (%d to %d)", 4*n+1, span.Min, span.Max))
		}
	}
	among := fmt.Sprintf("in %d of the %d traces", count, r.Traces)
	if int64(count) == r.Traces {
		among = fmt.Sprintf("in the %d traces", count)
	}
	if len(words) == 0 {
		return "no word varies " + among, err
	}
	return fmt.Sprintf("the 4-byte words that vary %s are at bytes %s", among, strings.Join(words, ", ")), err
}
