package velocity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/stages/internal/columns"
)

// A reading is what a user says of a pick file. Whatever is empty is worked out.
type reading struct {
	columns        []string
	unit, timeUnit string
}

// longestSeconds is the latest time that is taken to be in seconds.
const longestSeconds = 30

func lineErrorf(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

// roleOf returns what the column under a name holds.
func roleOf(name columns.Name) string {
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name.Word, p) })
	}
	switch {
	case name.Word == "inline" || name.Word == "crossline":
		return name.Word
	case starts("cdp", "cmp"):
		return "cdp"
	case name.Word == "z" || name.Word == "t" || starts("tnmo", "time", "twt"):
		return "time"
	case starts("v") && !starts("vint") || strings.HasSuffix(name.Word, "velocity") && !starts("int"):
		return "velocity"
	}
	return "skip"
}

// checkRoles refuses columns that do not make a pick.
func checkRoles(roles []string) error {
	has := func(role string) bool { return slices.Contains(roles, role) }
	for n, role := range roles {
		if role != "skip" && slices.Contains(roles[:n], role) {
			return fmt.Errorf("%s is there twice; write skip for a column that is not needed", role)
		}
	}
	if !has("time") || !has("velocity") || has("inline") != has("crossline") {
		return errors.New("needs time and velocity, and may place them by cdp, or by inline and crossline")
	}
	return nil
}

// roles returns what each column holds: as the user says, or its name, or its place.
func (t *table) roles(given []string) ([]string, error) {
	const remedy = "read it with a `velocities` stage, and say what they hold in `columns`"
	switch {
	case given != nil && t.fixed:
		return nil, errors.New("its picks are not in columns; remove `columns`")
	case given != nil && len(given) != t.width:
		return nil, fmt.Errorf("it has %d columns, but `columns` names %d; write skip for one that is not needed", t.width, len(given))
	case given != nil:
		return given, nil
	}
	usual := map[int][]string{2: {"time", "velocity"}, 3: {"cdp", "time", "velocity"}, 4: {"inline", "crossline", "time", "velocity"}}[t.width]
	if len(t.names) == t.width {
		var named []string
		for _, name := range t.names {
			named = append(named, roleOf(name))
		}
		placed := slices.Contains(named, "cdp") || slices.Contains(named, "inline")
		if checkRoles(named) == nil && (placed || t.width == 2) {
			return named, nil
		}
		for n, role := range usual {
			if word := t.names[n].Word; named[n] != role && (named[n] != "skip" || slices.Contains([]string{"x", "y", "vint"}, word)) {
				return nil, fmt.Errorf("its columns would be %s, but the heading of column %d is %.40q; %s", strings.Join(usual, ", "), n+1, word, remedy)
			}
		}
	}
	if usual == nil {
		return nil, fmt.Errorf("it has %d columns, where picks have 2, 3 or 4; %s", t.width, remedy)
	}
	return usual, nil
}

// statedUnit returns the unit in the heading of a column, if it is one of some.
func (t *table) statedUnit(column int, units ...string) string {
	if len(t.names) == t.width && slices.Contains(units, t.names[column].Unit) {
		return t.names[column].Unit
	}
	return ""
}

// picks checks the rows, and sorts them into functions of time.
func (t *table) picks(r reading) (*picks, error) {
	roles, err := t.roles(r.columns)
	if err != nil {
		return nil, err
	}
	time, speed := slices.Index(roles, "time"), slices.Index(roles, "velocity")
	across, along := slices.Index(roles, "inline"), slices.Index(roles, "crossline")
	if across < 0 {
		along = slices.Index(roles, "cdp")
	}
	place := func(n int) (at [2]float64) {
		for axis, column := range [2]int{across, along} {
			if column >= 0 {
				at[axis] = t.row(n)[column]
			}
		}
		return at
	}
	order, latest := make([]int32, len(t.lines)), 0.0
	for n := range order {
		for column, v := range t.row(n) {
			if roles[column] != "skip" && !(math.Abs(v) < 1e12) {
				return nil, lineErrorf(int(t.lines[n]), "the %s is missing, or is not a number; mend or remove the pick", roles[column])
			}
		}
		order[n], latest = int32(n), max(latest, t.row(n)[time])
	}
	slices.SortStableFunc(order, func(a, b int32) int {
		p, q := place(int(a)), place(int(b))
		return slices.Compare(p[:], q[:])
	})
	perUnit := 1.0
	if unit := cmp.Or(r.timeUnit, t.statedUnit(time, "s", "ms")); unit == "s" || unit == "" && latest <= longestSeconds {
		perUnit = 1000
	}
	p := &picks{
		byCDP: across < 0 && along >= 0, unit: cmp.Or(r.unit, t.statedUnit(speed, "m/s", "ft/s", "km/s")),
		firstLine: int(t.lines[0]), slowest: math.Inf(1),
	}
	knots, start := make([]knot, len(order)), 0
	for k, n := range order {
		row, line := t.row(int(n)), int(t.lines[n])
		knots[k] = knot{row[time] * perUnit, row[speed]}
		if row[speed] <= 0 {
			return nil, lineErrorf(line, "the velocity is %g, but must be above 0; mend or remove the pick", row[speed])
		}
		if k > start && knots[k].time <= knots[k-1].time {
			return nil, lineErrorf(line, "the times at one place must rise, but %g follows %g; sort the picks, or remove one", row[time], t.row(int(order[k-1]))[time])
		}
		p.slowest, p.fastest = min(p.slowest, row[speed]), max(p.fastest, row[speed])
		if at := place(int(n)); k+1 == len(order) || place(int(order[k+1])) != at {
			p.functions, start = append(p.functions, function{at[0], at[1], knots[start : k+1]}), k+1
		}
	}
	p.arrange()
	return p, nil
}
