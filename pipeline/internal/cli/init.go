package cli

import (
	"bytes"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/cluster"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/stages"
)

//go:embed templates/starter.yaml
var starterTemplate string

func (a *app) initCommand() *cli.Command {
	output := &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "workflow.yaml", Usage: "write the workflow to `FILE`, which must not exist"}
	return &cli.Command{
		Name: "init", ArgsUsage: "SURVEY",
		Usage:  "write a starter workflow that suits a survey",
		Flags:  slices.Concat([]cli.Flag{output}, a.operatorFlags("read"), outputFlags()),
		Action: a.init,
	}
}

func (a *app) init(c *cli.Context) error {
	survey, err := argument(c)
	if err != nil {
		return err
	}
	path, args := c.String("output"), a.operatorArgs(c, "read", survey)
	if _, err := os.Lstat(path); err == nil { // before a scan that may be long
		return alreadyThere(path)
	}
	if err := checkSideFile("--output", path, []string{survey}); err != nil {
		return err
	}
	source, err := a.openSource(c, stages.Spec{Operator: "read", Args: args})
	if err != nil {
		return err
	}
	info := source.Info()
	if err := source.Close(); err != nil {
		return err
	}
	for _, warning := range info.Warnings {
		a.console.log.Warn(warning)
	}

	delete(args, "path")
	command := "pipe run " + cluster.Quote(path) + " --report out/report.html"
	s := starter{Geometry: info.Geometry, Survey: survey, Name: stem(survey), Extension: a.writable(survey, args), Options: args, Command: command}
	var text bytes.Buffer
	functions := template.FuncMap{"yaml": yamlScalar, "comment": func(text string) string { return strings.Trim(strconv.QuoteToGraphic(text), `"`) }}
	if err := template.Must(template.New("").Funcs(functions).Parse(starterTemplate)).Execute(&text, s); err != nil {
		return err
	}
	if err := create(path, text.Bytes()); err != nil {
		return err
	}
	return a.confirmWritten(c, path, "Edit it, then: "+command+"\n")
}

// A starter holds what the starter workflow says of a survey.
type starter struct {
	volume.Geometry
	Survey, Name, Extension, Command string
	Options                          map[string]any
}

// Output returns the parameters of the write stage of a result.
func (s starter) Output(result string) string {
	path := "${out}_" + result + s.Extension
	if slices.Contains(segy.Format().Extensions, s.Extension) {
		return `{path: "` + path + `", text_header: auto}`
	}
	return path
}

// Time reports whether the sample axis is time.
func (s starter) Time() bool { return s.Samples.Unit == volume.Milliseconds }

// Nyquist returns a share of the Nyquist frequency, to three figures.
func (s starter) Nyquist(share float64) string {
	return figures(share*500/s.Samples.Interval, 3) + "Hz"
}

// Length returns the length of some samples.
func (s starter) Length(samples float64) string {
	return figures(samples*s.Samples.Interval, 7) + string(s.Samples.Unit)
}

// Tenth returns the index of the inline that lies a tenth of the way in.
func (s starter) Tenth() int { return s.Inline.Count / 10 }

// yamlScalar writes a flag's value so that a workflow reads it as it stands.
func yamlScalar(value any) any {
	text, ok := value.(string)
	plain := func(r rune) bool {
		return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || strings.ContainsRune("_./-", r)
	}
	if !ok || text != "" && text != "null" && text[0] != '-' && strings.TrimFunc(text, plain) == "" {
		return value
	}
	return strconv.Quote(strings.ReplaceAll(text, "$", "$$"))
}

// writable returns the extension of a volume if its format can be written, and
// else Zarr's, which holds any volume.
func (a *app) writable(path string, read map[string]any) string {
	if format, ok := read["format"].(string); ok {
		path += "." + strings.ReplaceAll(format, "-", "")
	}
	extension := strings.ToLower(filepath.Ext(filepath.Clean(path)))
	if slices.ContainsFunc(a.registry.Formats, func(f volume.Format) bool {
		return f.Writes(volume.VolumeKind) && slices.Contains(f.Extensions, extension)
	}) {
		return extension
	}
	return ".zarr"
}

// create writes a file that does not exist yet.
func create(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return alreadyThere(path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func alreadyThere(path string) error {
	return exit.Usagef("%s exists and is left alone; name another file with --output", path)
}
