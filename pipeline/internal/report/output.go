package report

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/workflows"
)

// An Output is one file that the workflow writes.
type Output struct {
	*workflows.Node
	Path       string
	Written    bool // by this run; else it was up to date
	Provenance *home.Provenance

	// Style is the arguments of the qc that draws what a write stored.
	Style map[string]any
	// ShownBy is another output whose picture is of the same result.
	ShownBy *Output
	// Picture is the PNG file to show, unless Fault says why there is none.
	Picture string
	Fault   error
}

func newOutput(n *workflows.Node, r *job.Record) *Output {
	o := &Output{Node: n, Path: n.Label()}
	o.Written = slices.Contains(r.Outputs, o.Path)
	o.Provenance, _ = home.ProvenanceOf(o.Path) // the page says if there is none
	if write := n.Stage.Write; write != nil {
		if n.Stage.Geometry.Kind == volume.GatherKind && slices.Contains(write.Format.Extensions, ".npy") {
			return o // the array has no offsets, and read does not take it
		}
		o.Style = style(n.Inputs[0])
		o.Style["title"] = filepath.Base(o.Path)
	} else if strings.EqualFold(filepath.Ext(o.Path), ".png") {
		o.Picture = o.Path
	}
	return o
}

// style returns the colours in which interpreters expect to see a node's result,
// and its unit, where its values alone might not tell.
func style(n *workflows.Node) map[string]any {
	for n.Stage.Select != nil {
		n = n.Inputs[0]
	}
	attribute := n.Spec.Operator
	if output, ok := n.Spec.Args["output"].(string); ok && attribute == "gst3d" {
		attribute = output
	}
	switch attribute {
	case "phase":
		return map[string]any{"colours": "cyclic", "limits": []any{-180, 180}, "label": "Phase (degrees)"}
	case "azimuth", "bearing":
		return map[string]any{"colours": "cyclic", "limits": []any{0, 360}, "label": "Azimuth (degrees)"}
	case "semblance", "eigen_coherence", "coherence", "planarity":
		return map[string]any{"colours": "grey"}
	case "slope_il", "slope_xl":
		return map[string]any{"colours": "diverging"}
	case "frequency", "avg_frequency":
		return map[string]any{"colours": "sequential", "label": "Frequency (Hz)"}
	case "dip":
		return map[string]any{"label": "Dip (degrees)"}
	case "fold":
		return map[string]any{"label": "Traces"}
	}
	return map[string]any{}
}

// Lineage lists the stages that lead to the output, by their first inputs.
func (o *Output) Lineage() string {
	var names []string
	for n := o.Node; len(n.Inputs) > 0; n = n.Inputs[0] {
		name := n.Inputs[0].Label()
		if output, ok := n.Inputs[0].Spec.Args["output"].(string); ok {
			name += " (" + output + ")"
		}
		names = append(names, name)
	}
	slices.Reverse(names)
	return strings.Join(names, " → ")
}

// Source returns the src attribute that holds the picture.
func (o *Output) Source() (template.HTMLAttr, error) {
	data, err := os.ReadFile(o.Picture)
	return template.HTMLAttr(`src="data:image/png;base64,` + base64.StdEncoding.EncodeToString(data) + `"`), err
}

// table returns the fields of an output that is a flat JSON record, in its order.
func (o *Output) table() (fields []field) {
	const longest = 64 << 10
	file, err := os.Open(o.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	decoder := json.NewDecoder(io.LimitReader(file, longest))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		var value any
		name, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return nil
		}
		if number, ok := value.(float64); ok && number != float64(int64(number)) {
			value = fmt.Sprintf("%.6g", number)
		}
		if name != "version" {
			fields = append(fields, field{strings.ReplaceAll(fmt.Sprint(name), "_", " "), plain(value)})
		}
	}
	return fields
}
