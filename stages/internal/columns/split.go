package columns

import (
	"math"
	"strconv"
	"strings"
)

// split appends the fields of a line to dst. It also reports whether a comma in them
// is a decimal point.
func split(dst []string, line string) (fields []string, decimalComma bool) {
	if fields, ok := plainWords(dst, line); ok {
		return fields, true
	}
	var has [256]bool
	quoted, inner := false, strings.TrimSpace(line)
	for n := range len(inner) {
		if quoted = quoted != (inner[n] == '"'); !quoted {
			has[inner[n]] = true
		}
	}
	switch {
	case has[';']:
		return cut(dst, line, ';'), true
	case has['|']:
		return cut(dst, line, '|'), true
	case has['\t'] && strings.Contains(inner, ",\t"):
		return cut(dst, line, ','), false
	case has['\t']:
		if fields = cut(dst, line, '\t'); has[','] || !has[' '] || !runTogether(fields) {
			return fields, true
		}
	case has[',']:
		if fields = cut(dst, line, ','); !has[' '] || !runTogether(fields) {
			return fields, false
		}
	}
	return words(dst, inner), true
}

// plainWords splits a line in one pass if it has only figures and blanks, as most do.
func plainWords(dst []string, line string) ([]string, bool) {
	for n := 0; n < len(line); n++ {
		start := n
		for n < len(line) && line[n] >= '-' && line[n] <= '9' {
			n++
		}
		if n < len(line) && line[n] != ' ' {
			return nil, false
		}
		if n > start {
			dst = append(dst, line[start:n])
		}
	}
	return dst, true
}

// cut splits a line at each separator that is not in quotes.
func cut(dst []string, line string, separator byte) []string {
	start, quoted := 0, false
	for n := range len(line) {
		if quoted = quoted != (line[n] == '"'); line[n] == separator && !quoted {
			dst, start = append(dst, unquote(line[start:n])), n+1
		}
	}
	return append(dst, unquote(line[start:]))
}

// words splits a line at each run of blanks that is not in quotes.
func words(dst []string, line string) []string {
	start, quoted := 0, false
	for n := 0; n <= len(line); n++ {
		if n < len(line) && (quoted || line[n] != ' ' && line[n] != '\t') {
			quoted = quoted != (line[n] == '"')
			continue
		}
		if n > start {
			dst = append(dst, unquote(line[start:n]))
		}
		start = n + 1
	}
	return dst
}

func unquote(field string) string {
	field = strings.TrimSpace(field)
	if len(field) > 1 && field[0] == '"' && field[len(field)-1] == '"' {
		return strings.TrimSpace(strings.ReplaceAll(field[1:len(field)-1], `""`, `"`))
	}
	return field
}

// runTogether reports whether a field holds several numbers, and so blanks are what
// really split the line.
func runTogether(fields []string) bool {
	for _, field := range fields {
		if first, rest, several := strings.Cut(field, " "); several && isNumber(first) && isNumber(rest[strings.LastIndexByte(rest, ' ')+1:]) {
			return true
		}
	}
	return false
}

func isNumber(field string) bool {
	_, ok := parse(field, true)
	return ok && field != ""
}

// parse reads a decimal number. An empty field, or a word for no value, gives NaN.
func parse(field string, decimalComma bool) (float64, bool) {
	if v, ok := parsePlain(field); ok {
		return v, true
	}
	if field == "" || strings.EqualFold(field, "missing") || strings.EqualFold(strings.TrimLeft(field, "+-"), "nan") {
		return math.NaN(), true
	}
	if decimalComma {
		field = strings.Replace(field, ",", ".", 1)
	}
	field = strings.Replace(field, "−", "-", 1)
	if strings.ContainsAny(field, "xX_") { // which ParseFloat takes as Go does
		return 0, false
	}
	v, err := strconv.ParseFloat(field, 64)
	return v, err == nil
}

// parsePlain reads up to 15 digits and a point, as most fields are, exactly and in a
// third of the time that ParseFloat takes.
func parsePlain(field string) (float64, bool) {
	if field == "" || field == "." || len(field) > 15 {
		return 0, false
	}
	var digits, scale int64
	for n := range len(field) {
		switch c := field[n]; {
		case c >= '0' && c <= '9':
			digits, scale = 10*digits+int64(c-'0'), 10*scale
		case c == '.' && scale == 0:
			scale = 1
		default:
			return 0, false
		}
	}
	return float64(digits) / float64(max(scale, 1)), true
}
