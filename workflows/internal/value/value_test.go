package value

import (
	"fmt"
	"strings"
	"testing"
)

func scope() Scope {
	return Scope{
		"f": Read("15 hz"), "w": Read("36ms"), "n": Read("010"), "half": Read("0.5"), "on": true,
		"survey": "data/f3.sgy", "tricky": "${n} or $w", "count": Read("2"), "in": "a.sgy",
		"freqs": []any{Read("15Hz"), Read("0.03kHz")}, "band": map[string]any{"low": Read("8Hz")},
	}
}

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{
		"$n":                             "10",
		"line $n.":                       `"line 010."`,
		"$$n costs 5$ or $5":             `"$n costs 5$ or $5"`,
		"$tricky/$in":                    `"${n} or $w/a.sgy"`,
		"${in}":                          `"a.sgy"`,
		"${n % 4 + count}":               "4",
		"${n / 4}":                       "2.5",
		"a${0.1 * 3}":                    `"a0.3"`,
		"${1e3 + 1.5e-1}":                "1000.15",
		"${2 * w}":                       `"72ms"`,
		"${-w + 0.1s}":                   `"64ms"`,
		"${w / 4 ms}":                    "9",
		"${round(f / 2)}":                `"8Hz"`,
		"${max(freqs)}":                  `"30Hz"`,
		"${min(f, 10)}":                  `"10Hz"`,
		"${int(f)}":                      "15",
		"${map(1..3, # * 10Hz)}":         `[]interface {}{"10Hz", "20Hz", "30Hz"}`,
		"${filter(freqs, # > 20)}":       `[]interface {}{"30Hz"}`,
		"${freqs[1] == 30Hz}":            "true",
		"${f in freqs and f == '15Hz'}":  "true",
		"${on ? band.low : 0}":           `"8Hz"`,
		`${"}" + f + '5ms'}`:             `"}15Hz5ms"`,
		"${{low: f}}":                    `map[string]interface {}{"low":"15Hz"}`,
		"${last(split(survey, '/'))}":    `"f3.sgy"`,
		"${trimSuffix(survey, '.sgy')}_": `"data/f3_"`,
		"${(n) + (half)}":                "10.5",
		"${nil}":                         "<nil>",
	} {
		v, err := scope().Expand(new(Work), text)
		if got := fmt.Sprintf("%#v", Plain(v)); got != want || err != nil {
			t.Errorf("%s gives %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestExpandRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"${f * w}":           "cannot be converted",
		"${w * w}":           "has no unit",
		"${w ** 2}":          "invalid operation",
		"${survey * 2}":      "invalid operation",
		"${0 / 0}":           "not a number",
		"${freqs[2]}":        "out of range",
		"${now()}":           "no function now",
		"${abs(n, n)}":       "one argument",
		"${}":                "no expression",
		"${1..1000_000_000}": "memory budget",
	} {
		if v, err := scope().Expand(new(Work), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, %v; want %q", text, v, err, want)
		}
	}
}

func TestConditionNeverReadsAValueAsSource(t *testing.T) {
	for text, want := range map[string]bool{
		"on": true, "not on": false, "yes": true, "False": false, "$f > 20Hz": false, "${n > 3} && $on": true,
		`$tricky == tricky`: true, `survey endsWith ".sgy"`: true,
	} {
		if got, err := scope().Condition(new(Work), text); got != want || err != nil {
			t.Errorf("%s gives %t, %v", text, got, err)
		}
	}
}

func TestEndlessExpressionsAreRefused(t *testing.T) {
	for _, source := range []string{
		"let r = 1..2000; count(r, count(r, count(r, true) > 0) > 0)",
		"let r = 1..400000; count(r, -1 in r)",
		"uniq(1..900000)",
		"reduce(1..60, [#acc, #acc], 0)",
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			if _, err := (Scope{}).Expand(new(Work), "${"+source+"}"); err == nil || !strings.Contains(err.Error(), "limit of 10000000 steps") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestExpressionsShareTheLimit(t *testing.T) {
	work := &Work{steps: maxWork - 5000}
	if v, err := (Scope{}).Expand(work, "${count(1..1000, # > 5)}"); Plain(v) != 995.0 {
		t.Errorf("got %v, %v", v, err)
	}
	if _, err := (Scope{}).Expand(work, "${count(1..1000, # > 5)}"); err == nil || !work.Spent() {
		t.Errorf("got %v", err)
	}
}
