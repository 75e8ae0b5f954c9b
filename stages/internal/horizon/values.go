package horizon

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// values converts those of a file, and counts what their checks need. A median is
// past a limit if most values are, so none has to be kept.
type values struct {
	stated string // the unit that the file gives
	depth  bool   // the file calls them depths
	factor float64

	count, nulls           int64
	negative, large, small int64
}

const (
	largest    = 50000 // past this, a value is more likely a coordinate
	mostSecond = 20    // within this, a time may be in seconds
)

// isNull reports whether v stands for no value in any kind of file.
func isNull(v float64) bool { return !(math.Abs(v) < 1e29) || v == 9999900 }

// isRowNull reports whether v stands for no value in a row.
func isRowNull(v float64) bool {
	return isNull(v) || v == -999 || v == -999.25 || v == -9999 || v == -99999 || v == -999999
}

// unitOf returns ms, s, m or ft for any usual spelling, and else "".
func unitOf(word string) string {
	switch strings.TrimSuffix(strings.ToLower(strings.TrimSpace(word)), ".") {
	case "ms", "msec", "msecs", "millisecond", "milliseconds":
		return "ms"
	case "s", "sec", "secs", "second", "seconds":
		return "s"
	case "m", "meter", "meters", "metre", "metres":
		return "m"
	case "ft", "foot", "feet", "ftus":
		return "ft"
	}
	return ""
}

// units returns the unit of the file's values and that of the map, which is the
// survey's unless that measures something else.
func (r *reading) units() (from string, to volume.Unit) {
	if r.survey != nil {
		to = r.survey.Samples.Unit
	}
	from = cmp.Or(r.unit, r.values.stated, string(to))
	if _, alike := (stages.Quantity{Unit: from}).In(string(to)); alike {
		return from, to
	}
	if from == "s" {
		return from, volume.Milliseconds
	}
	return from, volume.Unit(from)
}

// convert counts a value that is not null, and returns it as the map has it.
func (r *reading) convert(z float64) float64 {
	v := &r.values
	if v.count++; v.count == 1 {
		from, to := r.units()
		v.factor, _ = stages.Quantity{Value: cmp.Or(r.sign, 1), Unit: from}.In(string(to))
	}
	if z < 0 {
		v.negative++
	}
	if size := math.Abs(z); size > largest {
		v.large++
	} else if size <= mostSecond {
		v.small++
	}
	return z * v.factor
}

// settleValues refuses a unit or a sign that is in doubt, and returns the map's unit.
func (r *reading) settleValues() (volume.Unit, error) {
	v, known := r.values, cmp.Or(r.unit, r.values.stated) != ""
	from, to := r.units()
	var doubts []error
	if !known && v.small == v.count && (to == volume.Milliseconds || r.survey == nil) {
		doubts = append(doubts, fmt.Errorf("all its values are within ±%d, so they may be seconds; give `unit: s`, or the unit that they are in", mostSecond))
	}
	if r.sign == 0 && 2*v.negative > v.count {
		doubts = append(doubts, errors.New("most of its values are negative, as elevations are; give `negate: true` to make them times or depths, or `negate: false` to keep them"))
	}
	if r.survey == nil { // nothing is placed by them
		for _, doubt := range doubts {
			r.warn("%v", doubt)
		}
		return to, nil
	}
	switch {
	case !known && v.depth && to == volume.Milliseconds:
		r.warn("it calls its values depths, but they are taken as ms, like the survey; give `unit: m` or `unit: ft` if they are not")
	case !known && to != "":
		r.infer("values are taken as %s, like the survey", to)
	case known && from != string(to):
		r.infer("values are converted from %s to %s", from, to)
	case known && r.unit == "":
		r.infer("values are in %s, as the file says", from)
	}
	if len(doubts) == 2 {
		return to, fmt.Errorf("%w. Also, %w", doubts[0], doubts[1])
	}
	return to, errors.Join(doubts...)
}
