package stages

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// A Quantity is a number, with a unit if it has one.
type Quantity struct {
	Value float64
	Unit  string // Hz, kHz, ns, us, ms, s, m, km, ft, m/s, km/s, ft/s, or empty
}

// ParseQuantity reads a decimal number and an optional unit, as people type
// them: 010, 8 Hz, 8hz, 0.5s, 2500 m/s, -inf.
func ParseQuantity(text string) (q Quantity, ok bool) {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "inf", "+inf", ".inf", "+.inf":
		return Quantity{Value: math.Inf(1)}, true
	case "-inf", "-.inf":
		return Quantity{Value: math.Inf(-1)}, true
	}
	digits := strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '/' })
	if unit := text[len(digits):]; unit != "" {
		if q.Unit, _, _ = lookupUnit(unit); q.Unit == "" {
			return Quantity{}, false
		}
	}
	digits = strings.TrimSpace(digits)
	if strings.Trim(digits, "0123456789+-.eE") != "" {
		return Quantity{}, false
	}
	var err error
	q.Value, err = strconv.ParseFloat(digits, 64)
	return q, err == nil
}

// lookupUnit returns the proper spelling of a unit, and its size in the base
// unit of what it measures. A capital M or S is not a unit: 512M is a size.
func lookupUnit(unit string) (name, base string, size float64) {
	if len(unit) > 1 {
		unit = strings.ToLower(unit)
	}
	switch unit {
	case "hz":
		return "Hz", "Hz", 1
	case "khz":
		return "kHz", "Hz", 1000
	case "ns":
		return "ns", "ms", 1e-6
	case "us", "µs", "μs":
		return "us", "ms", 0.001
	case "ms", "msec":
		return "ms", "ms", 1
	case "s", "sec":
		return "s", "ms", 1000
	case "m":
		return "m", "m", 1
	case "km":
		return "km", "m", 1000
	case "ft":
		return "ft", "m", 0.3048
	case "m/s", "m/sec":
		return "m/s", "m/s", 1
	case "km/s", "km/sec":
		return "km/s", "m/s", 1000
	case "ft/s", "ft/sec":
		return "ft/s", "m/s", 0.3048
	}
	return "", "", 0
}

// In returns q in another unit, and whether the two measure the same thing. A
// bare number is taken to be in that unit already.
func (q Quantity) In(unit string) (float64, bool) {
	if q.Unit == "" || q.Unit == unit {
		return q.Value, true
	}
	_, from, size := lookupUnit(q.Unit)
	_, to, per := lookupUnit(unit)
	if from != to {
		return 0, false
	}
	return tidy(q.Value * size / per), true
}

// String formats q as 15Hz.
func (q Quantity) String() string {
	if math.IsInf(q.Value, 0) {
		return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(q.Value, 'g', -1, 64)), "+") + q.Unit
	}
	return strconv.FormatFloat(q.Value, 'g', decimalDigits, 64) + q.Unit
}

// decimalDigits is how many digits of a decimal number a float64 always keeps.
const decimalDigits = 15

// tidy removes the error of binary arithmetic on decimal numbers, so that 1.1s
// is exactly 1100ms and a tie between two windows is seen as one.
func tidy(v float64) float64 {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(v, 'g', decimalDigits, 64), 64)
	if err != nil {
		return v
	}
	return rounded
}

// ParseBool reads true, yes or on, or their opposites, in any letter case.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}
