package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/seispipe/pipe/workflows"
)

func TestASecondTaskOfOneNameIsTimedAfresh(t *testing.T) {
	var text strings.Builder
	c := newConsole(&text)
	c.progress("scanning input", 0, 10)
	c.began, c.latest = c.began.Add(-time.Hour), c.latest.Add(-time.Hour)
	c.progress("scanning input", 10, 10)
	c.progress("scanning input", 1, 10)
	if text.Len() > 0 {
		t.Errorf("a task that has just begun printed %q", &text)
	}
}

func TestTheBarShowsAForecastOnce(t *testing.T) {
	var text strings.Builder
	c := newConsole(&text)
	c.terminal = true
	c.expect(90 * time.Second)
	c.progress("pass 1 of 2", 9, 10)
	if c.progress("drawing", 0, 10); !strings.Contains(text.String(), "pass 1 of 2, 90 s left") || strings.Contains(text.String(), "drawing,") {
		t.Errorf("the bar showed %q", &text)
	}
}

func TestNothingSteersTheTerminal(t *testing.T) {
	const name, shown = "é\x1b[2J\u009b\x9b\a\u202e", `é\u001b[2J\u009b\x9b\u0007\u202e`
	for way, say := range map[string]func(*console){
		"a warning": func(c *console) { c.log.Warn(name) },
		"an error":  func(c *console) { c.fail(workflows.Errors{{Err: errors.New(name)}}, 2) },
		"the bar":   func(c *console) { c.draw(name, "", 1, 10) },
	} {
		var text strings.Builder
		if say(newConsole(&text)); !strings.Contains(text.String(), shown) || strings.Contains(text.String(), "\x1b[2J") {
			t.Errorf("%s printed %q", way, &text)
		}
	}
}

func TestEscapedJSONMeansTheSame(t *testing.T) {
	const name = "a\x1b\x7f\u009b\u202e\\\n"
	var text bytes.Buffer
	var got string
	if err := errors.Join(writeJSON(escaper{&text}, name), json.Unmarshal(text.Bytes(), &got)); err != nil || got != name {
		t.Errorf("%s gave %q, %v", &text, got, err)
	}
}
