package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/machine"
)

// print writes a command's result as JSON if that was asked for, and else as text.
func (a *app) print(c *cli.Context, result any, text func() string) error {
	a.console.clear()
	if c.Bool("json") {
		return writeJSON(a.stdout, result)
	}
	_, err := fmt.Fprint(a.stdout, text())
	return err
}

// confirm is [app.print] for a command whose real result is on disk or in its
// exit code, so that --quiet drops the text.
func (a *app) confirm(c *cli.Context, result any, text func() string) error {
	if c.Bool("quiet") {
		text = func() string { return "" }
	}
	return a.print(c, result, text)
}

// confirmWritten names the one file that a command made.
func (a *app) confirmWritten(c *cli.Context, path, advice string) error {
	return a.confirm(c, map[string]any{"outputs": []string{path}}, func() string { return "Wrote " + path + "\n" + advice })
}

func writeJSON(w io.Writer, value any) error {
	machine.Shed()
	encoder := json.NewEncoder(indenter{w})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// An indenter indents each whole value that is written to it. A plan of many passes
// takes megabytes, so the garbage of encoding one is given back first.
type indenter struct{ io.Writer }

func (w indenter) Write(value []byte) (int, error) {
	machine.Shed()
	var text bytes.Buffer
	if err := json.Indent(&text, value, "", "  "); err != nil {
		return 0, err
	}
	_, err := text.WriteTo(w.Writer)
	return len(value), err
}

// figures formats x to a number of significant figures, without an exponent.
func figures(x float64, count int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', count, 64), 64) // it was just formatted
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
