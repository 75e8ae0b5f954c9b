package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/seispipe/pipe/pipeline/internal/batch"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// The gap between progress lines grows from the first of these to the second,
// so that a day's log stays readable.
const firstLineAfter, longestLineGap = 2 * time.Second, 5 * time.Minute

// frame is the least time between two drawings of the bar.
const frame = 50 * time.Millisecond

// An escaper keeps what is written from steering a terminal. All that pipe prints
// passes through one, since any of it may quote a name, a file or a program.
type escaper struct{ w io.Writer }

func (e escaper) Write(p []byte) (int, error) {
	if _, err := io.WriteString(e.w, escape(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// escape spells out control characters, short of newlines and tabs, and bytes that
// are not UTF-8. JSON reads the spelling of a character as the character itself.
func escape(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}

// A console writes progress and logs to standard error: a bar on a terminal,
// and occasional lines elsewhere. It is the handler of its own text log.
type console struct {
	w        io.Writer // an escaper
	screen   io.Writer // for the bar, which moves the cursor
	log      *slog.Logger
	level    slog.LevelVar
	json     bool
	terminal bool

	mu            sync.Mutex
	task          string
	bar           *progressbar.ProgressBar
	began, latest time.Time
	first         int64 // what was already done when the task began
	// expected is the time left that the next progress shows, if it is better known than by proportion.
	expected time.Duration
}

func newConsole(w io.Writer) *console {
	c := &console{w: escaper{w}, screen: w}
	c.log = slog.New(c)
	if file, ok := w.(*os.File); ok {
		c.terminal = term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	}
	return c
}

// configure applies the flags that say how to talk.
func (c *console) configure(ctx *cli.Context) error {
	if ctx.Bool("quiet") {
		c.level.Set(slog.LevelWarn)
	}
	switch format := ctx.String("log-format"); format {
	case "json":
		c.json, c.terminal = true, false
		c.log = slog.New(slog.NewJSONHandler(c.w, &slog.HandlerOptions{Level: &c.level}))
	case "text", "":
	default:
		return exit.Usagef("--log-format must be text or json, not %q", format)
	}
	return nil
}

// Enabled implements [slog.Handler].
func (c *console) Enabled(_ context.Context, level slog.Level) bool { return level >= c.level.Level() }

// WithAttrs implements [slog.Handler]. A message says all that people need.
func (c *console) WithAttrs([]slog.Attr) slog.Handler { return c }

// WithGroup implements [slog.Handler].
func (c *console) WithGroup(string) slog.Handler { return c }

// Handle implements [slog.Handler].
func (c *console) Handle(_ context.Context, r slog.Record) error {
	c.clear()
	prefix := map[slog.Level]string{slog.LevelWarn: "warning: ", slog.LevelError: "error: "}[r.Level]
	_, err := fmt.Fprintln(c.w, prefix+r.Message)
	return err
}

func (c *console) fail(err error, code int) {
	if !c.json && errors.As(err, new(workflows.Errors)) && !errors.As(err, new(batch.Failures)) {
		// Each starts with its file, line and column, where editors look for them.
		c.clear()
		fmt.Fprintln(c.w, err)
		return
	}
	c.log.Error(err.Error(), "exit_code", code)
}

// clear takes the bar off the screen.
func (c *console) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear() // nothing depends on the bar
		c.bar = nil
	}
}

func (c *console) showsProgress() bool { return c.Enabled(context.Background(), slog.LevelInfo) }

func (c *console) expect(left time.Duration) { c.expected = left }

// progress shows how far a task has come.
func (c *console) progress(task string, done, total int64) {
	now, expected := time.Now(), c.expected
	if c.expected = 0; !c.showsProgress() || total <= 0 {
		return
	}
	if task != c.task {
		c.task, c.began, c.latest, c.first = task, now, now, done
		c.clear()
	}
	if done >= total {
		c.task = "" // the next may have the same name, as two inputs' scans do
		c.clear()
		return
	}
	seconds, left := expected.Seconds(), ""
	if seconds == 0 && done > c.first {
		seconds = now.Sub(c.began).Seconds() * float64(total-done) / float64(done-c.first)
	}
	if seconds > 0 {
		left = ", " + planner.FormatSeconds(seconds) + " left"
	}
	switch since := now.Sub(c.latest); {
	case c.terminal && (since >= frame || now.Equal(c.began)):
		c.latest = now
		c.draw(task, left, done, total)
	case !c.terminal && since >= min(max(now.Sub(c.began)/4, firstLineAfter), longestLineGap):
		c.latest = now
		c.log.Info(fmt.Sprintf("%s: %.0f%%%s", task, 100*float64(done)/float64(total), left), "task", task, "done", done, "total", total)
	}
}

func (c *console) draw(task, left string, done, total int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == nil {
		c.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(c.screen), progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	c.bar.Describe(escape(task + left))
	_ = c.bar.Set64(done) // nothing depends on the bar
}
