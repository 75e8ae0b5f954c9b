package cli

import (
	"strings"
	"testing"
	"time"
)

func TestASecondTaskOfOneNameIsTimedAfresh(t *testing.T) {
	var text strings.Builder
	c := newConsole(&text)
	c.progress("scanning headers", 0, 10)
	c.began, c.latest = c.began.Add(-time.Hour), c.latest.Add(-time.Hour)
	c.progress("scanning headers", 10, 10)
	c.progress("scanning headers", 1, 10)
	if text.Len() > 0 {
		t.Errorf("a task that has just begun printed %q", &text)
	}
}
