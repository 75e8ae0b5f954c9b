package stages

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
)

// convert checks a parameter's value, and returns it as a list of float64s,
// bools or strings.
func (a *Args) convert(p Param, v any) ([]any, error) {
	if p.namesFile(v) {
		p.Kind = Path
	} else if p.namesResult(v) {
		return []any{v}, nil
	}
	if word, ok := v.(string); ok && !p.Kind.IsText() && len(p.Choices) > 0 {
		if _, numeric := ParseQuantity(word); !numeric {
			word, err := p.choose(word)
			return []any{word}, err
		}
	}
	items, isList := listOf(v)
	if isList && p.OrPoints {
		p.Kind, p.Count = Point, Any
	}
	switch {
	case isList && p.Count == 0:
		return nil, errors.New("takes one value, not a list; to run a stage once for each value, use a `for` loop")
	case !isList && p.Count == 3:
		items = []any{v, v, v}
	case p.Count == 3 && len(items) != 3:
		return nil, fmt.Errorf("takes one value or three (inline, crossline, sample), not a list of %d", len(items))
	case p.Count > 0 && len(items) != p.Count:
		return nil, fmt.Errorf("takes a list of %d values, not %s", p.Count, show(v))
	case p.Required && len(items) == 0:
		return nil, errors.New("takes at least one value")
	}
	converted := make([]any, len(items))
	for n, item := range items {
		var err error
		switch {
		case p.Kind.IsText():
			converted[n], err = p.text(item)
		case p.Kind == Point:
			converted[n], err = point(item)
		case p.Kind == Bool:
			converted[n], err = truth(item)
		default:
			converted[n], err = a.number(p, item, p.Count != 3 || n == 2)
		}
		if err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// listOf returns the items of a slice or array of any type, or else v alone.
func listOf(v any) (items []any, isList bool) {
	list := reflect.ValueOf(v)
	if list.Kind() != reflect.Slice && list.Kind() != reflect.Array {
		return []any{v}, false
	}
	for _, item := range list.Seq2() {
		items = append(items, item.Interface())
	}
	return items, true
}

func (p Param) text(v any) (string, error) {
	text, ok := v.(string)
	if q, numeric := quantityOf(v); !ok && numeric {
		text, ok = q.String(), true
	}
	switch {
	case !ok:
		return "", fmt.Errorf("takes text, not %s", show(v))
	case p.onlyChoices(), slices.ContainsFunc(p.Choices, func(c string) bool { return strings.EqualFold(c, text) }):
		return p.choose(text)
	case p.Kind != Text && strings.TrimSpace(text) == "":
		return "", errors.New("is empty")
	case strings.ContainsRune(text, 0) || p.Kind == Path && strings.ContainsAny(text, "\t\n\r\a\b\f\v"):
		return "", fmt.Errorf("%q holds a control character; inside double quotes a backslash starts one", text)
	case p.OrURL && s3.IsURL(text):
		return text, s3.CheckURL(text)
	case p.Kind == Path && p.Access != 0: // an operator that declares nothing may know its own schemes
		return text, CheckPath(text)
	}
	return text, nil
}

func (p Param) choose(word string) (string, error) {
	if n := slices.IndexFunc(p.Choices, func(c string) bool { return strings.EqualFold(c, word) }); n >= 0 {
		return p.Choices[n], nil
	}
	return "", Unknown("value", word, p.Choices)
}

func point(v any) (p [2]float64, err error) {
	items, _ := listOf(v)
	for n, item := range items {
		q, ok := quantityOf(item)
		if !ok || len(items) != len(p) || q.Unit != "" || math.IsInf(q.Value, 0) {
			break
		}
		if p[n] = q.Value; n == 1 {
			return p, nil
		}
	}
	return p, fmt.Errorf("takes points such as [[500100, 6000200], [500900, 6000750]], but one is %s", show(v))
}

func truth(v any) (bool, error) {
	if b, ok := ParseBool(fmt.Sprint(v)); ok {
		return b, nil
	}
	return false, fmt.Errorf("takes true or false, not %s", show(v))
}

func quantityOf(v any) (Quantity, bool) {
	switch r := reflect.ValueOf(v); {
	case r.CanFloat():
		return Quantity{Value: r.Float()}, !math.IsNaN(r.Float())
	case r.CanInt():
		return Quantity{Value: float64(r.Int())}, true
	case r.Kind() == reflect.String:
		return ParseQuantity(r.String())
	}
	return Quantity{}, false
}

// number converts one number, which may lie along the trace.
func (a *Args) number(p Param, v any, vertical bool) (float64, error) {
	q, ok := quantityOf(v)
	if p.Kind == Duration && (!ok || q.Unit != "") {
		q, ok = duration(v)
	}
	if !ok {
		return 0, notNumber(p, v)
	}
	if math.IsInf(q.Value, 0) {
		if !p.allowsInfinity() {
			return 0, errors.New("must be finite")
		}
		return q.Value, nil
	}
	var number float64
	switch p.Kind {
	case Window, Distance, Offset, Position:
		if q.Unit != "" || p.Kind == Position {
			return a.alongTrace(p, q, vertical)
		}
		number = q.Value
	case Frequency:
		if number, ok = q.In("Hz"); !ok {
			return 0, fmt.Errorf("takes a frequency in Hz, not %v", q)
		}
		if unit := a.samples.Unit; unit != "" && unit != volume.Milliseconds {
			return 0, fmt.Errorf("%gHz needs time data, but the stage's input is in depth (%s)", number, unit)
		}
	case Length, Speed:
		return a.onGround(p, q)
	default:
		if q.Unit != "" {
			return 0, fmt.Errorf("takes a number with no unit, not %v", q)
		}
		number = q.Value
	}
	return number, p.check(number)
}

// duration reads 90s, 10min or 1h30m as seconds.
func duration(v any) (Quantity, bool) {
	text := strings.NewReplacer(" ", "", "min", "m", "sec", "s").Replace(strings.ToLower(fmt.Sprint(v)))
	d, err := time.ParseDuration(text)
	return Quantity{Value: d.Seconds()}, err == nil
}

func notNumber(p Param, v any) error {
	if text, ok := v.(string); ok && strings.Count(text, ",") == 1 {
		if q, ok := ParseQuantity(strings.Replace(text, ",", ".", 1)); ok {
			return fmt.Errorf("%q has a decimal comma; write %v, or put a list in brackets", text, q)
		}
	}
	if text, ok := v.(string); ok && p.Takes != 0 && IsFileName(text) {
		return fmt.Errorf("takes %s or the name of a result, not the file %s; open that with `horizon` or `read`, and name it with `as`", p.Kind.noun(), show(v))
	}
	return fmt.Errorf("takes %s, not %s", p.Kind.noun(), show(v))
}

// alongTrace converts a time or a depth to a position on the sample axis, or
// to a count of samples.
func (a *Args) alongTrace(p Param, q Quantity, vertical bool) (float64, error) {
	_, isTime := q.In("ms")
	_, isDepth := q.In("m")
	switch {
	case !isTime && !isDepth:
		return 0, fmt.Errorf("takes %s, not %v", p.Kind.noun(), q)
	case !vertical:
		return 0, fmt.Errorf("the first two axes count traces, so only the third value may have a unit, as in [1, 1, %v]", q)
	case p.Kind == Window && q.Value <= 0:
		return 0, fmt.Errorf("must be positive, not %v", q)
	case a.samples.Unit == "":
		a.unconverted[p.Name] = true
		return q.Value, nil // checked again once the axis is known
	}
	length, ok := q.In(string(a.samples.Unit))
	switch {
	case !ok && isTime:
		return 0, fmt.Errorf("%v is a time, but the stage's input is in depth (%s)", q, a.samples.Unit)
	case !ok:
		return 0, fmt.Errorf("%v is a depth, but the stage's input is in time; if it is not, give read `domain: depth`", q)
	}
	a.timed = true
	if p.Kind == Position {
		return length, p.check(length)
	}
	count := tidy(length / a.samples.Interval)
	if p.Kind == Window {
		count = 2*math.Floor(count/2) + 1
	}
	if err := p.check(count); err != nil {
		return 0, fmt.Errorf("%w (%v at %g %s a sample)", err, q, a.samples.Interval, a.samples.Unit)
	}
	return count, nil
}

// onGround converts a length or a speed to the survey's own unit.
func (a *Args) onGround(p Param, q Quantity) (float64, error) {
	unit := string(a.LengthUnit())
	if p.Kind == Speed {
		unit += "/s"
	}
	number, ok := q.In(unit)
	if !ok {
		return 0, fmt.Errorf("takes %s, not %v", p.Kind.noun(), q)
	}
	if q.Unit != "" && a.samples.Unit == "" {
		a.unconverted[p.Name] = true
		if number > 0 {
			return number, nil // checked once the survey's unit is known
		}
	}
	return number, p.check(number)
}

// allowsInfinity reports whether p is a limit that is open by default.
func (p Param) allowsInfinity() bool {
	q, ok := quantityOf(p.Default)
	return ok && math.IsInf(q.Value, 0)
}

// check holds a converted number to the parameter's kind and range.
func (p Param) check(v float64) error {
	const exact = 1 << 53 // past this a float64 skips whole numbers
	counts := p.Kind == Window || p.Kind == Distance || p.Kind == Offset
	switch {
	case p.Kind.isWhole() && v != math.Trunc(v):
		return fmt.Errorf("must be a whole number, not %s", show(v))
	case counts && math.Abs(v) > volume.MaxSamples, p.Kind == Integer && math.Abs(v) > exact:
		return fmt.Errorf("%s is too large", show(v))
	case p.Kind == Window && v < 1:
		return fmt.Errorf("must be positive, not %s", show(v))
	case p.Kind == Window && math.Mod(v, 2) == 0:
		return fmt.Errorf("a window is centred, so it must be odd: use %s or %s, not %s", show(v-1), show(v+1), show(v))
	case !p.Range.holds(v):
		return fmt.Errorf("must be %s, not %s", p.Range.describe(), show(v))
	}
	return nil
}

// show formats a value for a message.
func show(v any) string {
	if text, ok := v.(string); ok {
		return fmt.Sprintf("%q", text)
	}
	return literal(v)
}

// literal formats a value as a workflow would give it.
func literal(v any) string {
	if items, isList := listOf(v); isList {
		words := make([]string, len(items))
		for n, item := range items {
			words[n] = literal(item)
		}
		return "[" + strings.Join(words, ", ") + "]"
	}
	if q, ok := quantityOf(v); ok {
		return q.String()
	}
	switch v.(type) {
	case nil:
		return "null"
	case map[string]any:
		return "a mapping"
	}
	return fmt.Sprint(v)
}
