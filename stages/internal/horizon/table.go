package horizon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/text"
	"github.com/seispipe/pipe/io/zmap"
	"github.com/seispipe/pipe/stages/internal/columns"
)

// A table is a file of picks in any dialect, read as rows of columns.
type table struct {
	*columns.Reader
	format string
	// These hold what the lines above the row have said.
	words   []string // the names of the columns
	horizon string
	unit    string
	depth   bool
	nulls   []float64
}

func (r *reading) newTable(ctx context.Context) (*table, error) {
	lines := text.NewLines(r.contents(ctx))
	header, err := zmap.ReadHeader(lines)
	if err != nil {
		return nil, err
	}
	t := &table{format: "columns"}
	if header != nil {
		t.format, t.words, t.nulls = "ZMAP+ points", header.Columns, header.Nulls
	} else {
		lines = text.NewLines(r.contents(ctx))
	}
	t.Reader = columns.NewReader(lines, 3)
	t.Rewrite, t.Aside = t.recognise, t.readOpenWorks
	return t, nil
}

// recognise looks for the mark of a dialect in a line above the first row.
func (t *table) recognise(line string) string {
	switch start := strings.ToUpper(strings.TrimSpace(line)); {
	case strings.HasPrefix(line, "PROFILE ") && strings.Contains(line, "TYPE"):
		t.format, t.Rewrite = "IESX", t.fromIESX
	case strings.HasPrefix(start, "INLINE") && strings.HasPrefix(strings.TrimLeft(start[len("INLINE"):], " \t"), ":"):
		t.format, t.words, t.Rewrite = "Charisma", roleNames(), fromCharisma
	default:
		return line
	}
	return t.Rewrite(line)
}

// fromCharisma drops the words from INLINE : il XLINE : xl x y z.
func fromCharisma(line string) string {
	line = strings.ReplaceAll(strings.ToUpper(line), ":", " ")
	return strings.Replace(strings.Replace(line, "INLINE", " ", 1), "XLINE", " ", 1)
}

// fromIESX turns fixed columns into those of Charisma.
func (t *table) fromIESX(line string) string {
	if title, ok := strings.CutPrefix(line, "PROFILE "); ok {
		if end := strings.LastIndex(title, "TYPE "); end >= 0 {
			t.horizon, t.unit = strings.TrimSpace(title[:end]), unitOf(title[strings.LastIndexByte(strings.TrimSpace(title), ' ')+1:])
		}
		return ""
	}
	line = strings.TrimPrefix(line, "EOD")
	if strings.HasPrefix(line, "PROFILE ") {
		return t.fromIESX(line)
	}
	if strings.TrimSpace(line) == "" || line[0] == '\t' || line[0] == '#' || strings.HasPrefix(line, "SNAPPING") {
		return ""
	}
	field := func(first, last int) string { return line[min(first-1, len(line)):min(last, len(line))] }
	lines := "nan;nan;"
	if field(88, 88) == "I" {
		lines = field(89, 95) + ";" + field(48, 57) + ";"
	}
	if t.words == nil {
		if t.words = roleNames(); field(88, 88) != "I" {
			t.words[inline], t.words[crossline] = "", ""
		}
	}
	if len(line) < 47 {
		return lines + field(1, 16) + ";" + field(17, 32) // cut short, which the missing z shows
	}
	return lines + field(1, 16) + ";" + field(17, 32) + ";" + field(39, 47)
}

// readOpenWorks reads a header line such as #Export_Z_Unit___-> meters.
func (t *table) readOpenWorks(line string) {
	key, value, ok := strings.Cut(line, "->")
	if value = strings.TrimSpace(value); !ok {
		return
	}
	switch strings.ToLower(strings.Trim(key, "#_ ")) {
	case "export_z_unit":
		t.format, t.unit = "OpenWorks", unitOf(value)
	case "horizon_name":
		t.format, t.horizon = "OpenWorks", value
	case "horizon_data_domain":
		t.depth = strings.EqualFold(value, "depth")
	}
}

// names returns those of the columns, if the file gives them.
func (t *table) names() []string {
	if t.words != nil {
		return t.words
	}
	var words []string
	for _, name := range t.Names() {
		words = append(words, name.Word)
	}
	return words
}

// maxListed is how many of a file's horizons a message lists.
const maxListed = 30

// scan calls f with each row of the horizon that is wanted, until it returns an error.
func (r *reading) scan(ctx context.Context, f func(*table) error) error {
	t, err := r.newTable(ctx)
	if err != nil {
		return err
	}
	var seen []string
	var last string
	column, wanted, found := -1, false, false
	for t.Next() {
		if seen == nil {
			if column = slices.Index(t.names(), "name"); t.format != "IESX" && t.format != "Charisma" {
				t.Rewrite = nil
			}
		}
		name := cmp.Or(t.Label, t.horizon)
		if column >= 0 {
			name = t.Text(column)
		}
		if name != last || seen == nil {
			if last = name; len(seen) <= maxListed && !slices.Contains(seen, name) {
				seen = append(seen, name)
			}
			wanted = r.name == "" && len(seen) == 1 || r.name != "" && strings.EqualFold(name, r.name)
		}
		if !wanted {
			continue
		}
		found = true
		if err := f(t); err != nil {
			return cmp.Or(t.Err(), err)
		}
	}
	switch alike := slices.DeleteFunc(slices.Clone(seen), func(name string) bool { return !strings.EqualFold(name, r.name) }); {
	case t.Err() != nil:
		return t.Err()
	case seen == nil:
		return errors.New("it has no rows of numbers; a pick needs two for its place and one for its value")
	case r.name == "" && len(seen) > 1:
		return fmt.Errorf("it has several horizons: %s; choose one with `name`", list(seen))
	case !found && slices.Equal(seen, []string{""}):
		return errors.New("it does not name its horizon; leave out `name`")
	case !found:
		return fmt.Errorf("it has no horizon %q; `name` may be %s", r.name, list(seen))
	case len(alike) > 1:
		return fmt.Errorf("the horizons %s differ only in their letters' case; rename one", list(alike))
	}
	return nil
}

func list(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), maxListed)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > maxListed {
		quoted = append(quoted, "and more")
	}
	return strings.Join(quoted, ", ")
}
