// Package las reads well logs in the Log ASCII Standard, versions 1.2 and 2.0.
package las

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/seispipe/pipe/io/text"
)

// A File is the curves of one well. The first is the depth, which never falls.
type File struct{ Curves []Curve }

// A Curve has a value on each row of its file, or NaN for a null.
type Curve struct {
	// Name is numbered if several curves share it: DT:1, DT:2.
	Name, Unit string
	Values     []float32

	mnemonic string
	place    error // says "line N: "
}

// IsCalled reports whether c has a name, with its number or without, in any letter case.
func (c Curve) IsCalled(name string) bool {
	return strings.EqualFold(c.Name, name) || strings.EqualFold(c.mnemonic, name)
}

// Errorf returns an error that starts with the curve's line and name.
func (c Curve) Errorf(format string, args ...any) error {
	return fmt.Errorf("%w%.40s %s", c.place, c.Name, fmt.Sprintf(format, args...))
}

const mostCurves = 2000

type parser struct {
	File
	lines     *text.Lines
	section   rune
	wrapped   bool
	null      float64
	startUnit string
	column    int     // of the next value
	direction float32 // of the depths, once they have changed
}

// Parse reads a file. STRT, STOP and STEP are often wrong, so only the rows count.
func Parse(data []byte) (*File, error) {
	p := parser{lines: text.NewLines(bytes.NewReader(data)), null: math.NaN()}
	for p.lines.Next() {
		if err := p.readLine(strings.TrimSpace(p.lines.Text())); err != nil {
			return nil, err
		}
	}
	switch {
	case p.lines.Err() != nil:
		return nil, p.lines.Err()
	case p.section == 0:
		return nil, errors.New("it is not a LAS file: no line starts a section with ~")
	case len(p.Curves) == 0 || len(p.Curves[0].Values) == 0:
		return nil, p.lines.Errorf("the file ends with no rows under a ~A line; is it cut short?")
	case p.column > 0:
		return nil, p.lines.Errorf("the last row has %d of the %d values; is the file cut short?", p.column, len(p.Curves))
	}
	if p.Curves[0].Unit == "" {
		p.Curves[0].Unit = p.startUnit
	}
	p.numberTwins()
	for _, curve := range p.Curves {
		if p.direction < 0 {
			slices.Reverse(curve.Values)
		}
	}
	return &File{p.Curves}, nil
}

func (p *parser) readLine(line string) error {
	switch {
	case line == "" || line[0] == '#':
		return nil
	case line[0] == '~':
		return p.startSection(strings.TrimSpace(line[1:]))
	case p.section == 'A':
		return p.readValues(line)
	case p.section == 'V' || p.section == 'W' || p.section == 'C':
		return p.readItem(line)
	}
	return nil
}

func (p *parser) startSection(name string) error {
	p.section = unicode.ToUpper([]rune(name + "?")[0])
	switch {
	case p.section == 'A' && len(p.Curves) < 2:
		return p.lines.Errorf("the rows start, but no ~C section above them lists a depth and a log")
	case (p.section == 'A' || p.section == 'C') && len(p.Curves) > 0 && len(p.Curves[0].Values) > 0:
		return p.lines.Errorf("a second set of logs starts; put each in a file of its own")
	}
	return nil
}

// readItem reads a line of the form NAME.UNIT value: description.
func (p *parser) readItem(line string) error {
	name, rest, dotted := strings.Cut(line, ".")
	name = strings.TrimSpace(name)
	if p.section == 'C' && (!dotted || name == "") {
		return p.lines.Errorf("%.40q is not a curve, which is written NAME.UNIT : description", line)
	}
	unit, _, _ := strings.Cut(rest, ":")
	var value string
	if end := strings.IndexFunc(unit, unicode.IsSpace); end >= 0 {
		unit, value = unit[:end], strings.TrimSpace(unit[end:])
	}
	if value == "" { // it may have been run into the dot
		value = unit
	}
	switch string(p.section) + strings.ToUpper(name) {
	case "VVERS":
		if version, _ := number(value); version >= 3 {
			return p.lines.Errorf("it is LAS version %g, but only 1.2 and 2.0 are read; export it as 2.0", version)
		}
	case "VWRAP":
		p.wrapped = strings.HasPrefix(strings.ToUpper(value), "Y")
	case "WSTRT":
		p.startUnit = unit
	case "WNULL":
		var ok bool
		if p.null, ok = number(value); !ok && value != "" {
			return p.lines.Errorf("NULL is %.40q, which is not a number", value)
		}
	}
	if p.section == 'C' {
		if len(p.Curves) == mostCurves {
			return p.lines.Errorf("it has more than the limit of %d curves", mostCurves)
		}
		p.Curves = append(p.Curves, Curve{Name: name, Unit: unit, mnemonic: name, place: p.lines.Errorf("")})
	}
	return nil
}

// readValues reads a row, or in a wrapped file a part of one.
func (p *parser) readValues(line string) error {
	fields := strings.FieldsFunc(line, func(r rune) bool { return r == ';' || unicode.IsSpace(r) })
	if commas := strings.Split(line, ","); len(commas) == len(p.Curves) && (len(fields) != len(commas) || strings.HasSuffix(fields[0], ",")) && !p.wrapped {
		fields = commas
	}
	switch {
	case !p.wrapped && len(fields) != len(p.Curves):
		return p.lines.Errorf("the row has %d values, but there are %d curves; mend it, or say WRAP. YES if rows take several lines", len(fields), len(p.Curves))
	case p.column+len(fields) > len(p.Curves):
		return p.lines.Errorf("the row runs past its %d curves; is a value missing from the row before?", len(p.Curves))
	}
	for _, field := range fields {
		curve := &p.Curves[p.column]
		v, ok := number(strings.TrimSpace(field))
		if !ok {
			return p.lines.Errorf("%.40q is not a number, in the column of %.40s; mend or remove the row", field, curve.Name)
		}
		if v == p.null || math.Abs(v) > 1e29 {
			v = math.NaN()
		}
		if curve.Values = append(curve.Values, float32(v)); p.column == 0 {
			if err := p.checkDepth(curve.Values); err != nil {
				return err
			}
		}
		p.column = (p.column + 1) % len(p.Curves)
	}
	return nil
}

// checkDepth holds the latest depth to the direction of those before.
func (p *parser) checkDepth(depths []float32) error {
	depth, before := depths[len(depths)-1], depths[max(len(depths)-2, 0)]
	switch {
	case math.IsNaN(float64(depth)):
		return p.lines.Errorf("the row has no depth; remove it")
	case p.direction == 0:
		p.direction = depth - before
	case depth != before && (depth > before) != (p.direction > 0):
		return p.lines.Errorf("depth %g follows %g, but the depths must all rise or all fall; sort the rows, or remove a repeated run", depth, before)
	}
	return nil
}

// number reads a decimal number, with a point or a comma. It gives NaN for anything else.
func number(field string) (float64, bool) {
	v, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
	if err != nil || strings.ContainsAny(field, "xX_") { // which ParseFloat takes as Go does
		return math.NaN(), false
	}
	return v, true
}

func (f *File) numberTwins() {
	total, seen := map[string]int{}, map[string]int{}
	for _, curve := range f.Curves {
		total[strings.ToUpper(curve.Name)]++
	}
	for n, curve := range f.Curves {
		if key := strings.ToUpper(curve.Name); total[key] > 1 {
			seen[key]++
			f.Curves[n].Name = fmt.Sprint(curve.Name, ":", seen[key])
		}
	}
}
