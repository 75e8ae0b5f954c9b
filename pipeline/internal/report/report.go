// Package report writes the account of a run as one self-contained web page.
//
// The page has no scripts and refers to nothing outside itself. Everything in
// it passes through html/template, so a user's text stays text.
package report

import (
	"bufio"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

//go:embed templates
var templates embed.FS

// A Page is the report of one run.
type Page struct {
	*job.Record
	Workflow *workflows.Workflow
	Graph    *workflows.Graph
	Created  time.Time
	Inputs   []input
	Files    []*Output
	// OnCluster is set if tasks shared the run. The timeline then has a row for each.
	OnCluster bool
}

type input struct {
	volume.Info
	Name string
}

// New returns the report of a finished run, whose inputs are still open. It has
// no pictures of what was written until the caller draws [Page.Undrawn].
func New(w *workflows.Workflow, g *workflows.Graph, r *job.Record) *Page {
	p := &Page{Record: r, Workflow: w, Graph: g, Created: time.Now().UTC()}
	for _, n := range g.Nodes {
		if n.Source != nil {
			info := n.Source.Info()
			info.Headers = nil
			p.Inputs = append(p.Inputs, input{info, n.Label()})
		}
		if n.Stage.Write != nil || n.Stage.Report != nil {
			p.Files = append(p.Files, newOutput(n, r))
		}
	}
	p.shareOutPictures()
	return p
}

// shareOutPictures has each result drawn once: by a qc stage if it has one, and else
// from the first file that it is written to.
func (p *Page) shareOutPictures() {
	shown := map[*workflows.Node]*Output{}
	for _, o := range slices.Backward(p.Files) {
		if o.Spec.Operator == "qc" && o.Picture != "" {
			shown[o.Inputs[0]] = o
		}
	}
	for _, o := range p.Files {
		if o.Style == nil {
			continue
		}
		if o.ShownBy = shown[o.Inputs[0]]; o.ShownBy == nil {
			shown[o.Inputs[0]] = o
		}
	}
}

// Undrawn returns the outputs that need a picture.
func (p *Page) Undrawn() []*Output {
	return slices.DeleteFunc(slices.Clone(p.Files), func(o *Output) bool { return o.Style == nil || o.ShownBy != nil })
}

// Write writes the page. It holds one picture in memory at a time.
func (p *Page) Write(w io.Writer) error {
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"size":        planner.FormatSize,
		"seconds":     planner.FormatSeconds,
		"version":     job.Version,
		"base":        filepath.Base,
		"settings":    settings,
		"extent":      extent,
		"colour":      passColour,
		"drawing":     (*Page).drawing,
		"memoryChart": (*Page).memoryChart,
		"workerChart": (*Page).workerChart,
		"fits":        (*Page).fits,
		"table":       (*Output).table,
		"next":        func(n int) int { return n + 1 },
		"date":        func(t time.Time) string { return t.Format("2 January 2006, 15:04 MST") },
		"arrows":      func(title string) string { return strings.ReplaceAll(title, " -> ", " → ") },
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	return errors.Join(t.Execute(buffered, p), buffered.Flush())
}

// RunsPrograms reports whether a stage runs a user's program.
func (p *Page) RunsPrograms() bool {
	return slices.ContainsFunc(p.Graph.Nodes, func(n *workflows.Node) bool { return n.Stage.Program != nil })
}

// passColour returns the class that colours a pass, counted from 0.
func passColour(pass int) string {
	return fmt.Sprintf("pass%d", pass%len(passColours()))
}

// A field is one row of a table of names and values.
type field struct{ Name, Value string }

// settings returns parameters in the order of their names.
func settings(args map[string]any) (fields []field) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		fields = append(fields, field{name, plain(args[name])})
	}
	return fields
}

// plain formats a value as a workflow would give it.
func plain(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		var items []string
		for _, item := range value {
			items = append(items, plain(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	if text, err := json.Marshal(value); err == nil {
		return string(text)
	}
	return fmt.Sprint(value)
}

// extent describes a geometry in a line.
func extent(g volume.Geometry) string {
	s := g.Samples
	return fmt.Sprintf("%d × %d × %d; inlines %d to %d, crosslines %d to %d, %.7g to %.7g %s every %.7g %[10]s",
		g.Inline.Count, g.Crossline.Count, s.Count, g.Inline.First, g.Inline.Last(), g.Crossline.First, g.Crossline.Last(),
		s.First, s.At(s.Count-1), s.Unit, s.Interval)
}
