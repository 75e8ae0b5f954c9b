package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/volume"
)

// A variant is an operator with its defaults, but for at most one parameter.
type variant struct {
	operator, parameter string
	value               any
}

func (v variant) String() string {
	if v.parameter == "" {
		return v.operator
	}
	return fmt.Sprintf("%s: {%s: %v}", v.operator, v.parameter, v.value)
}

// A schema is the part of JSON Schema that lists parameters and their choices.
type schema struct {
	AnyOf      []schema
	Properties map[string]schema
	Enum       []any
}

// variants returns the operators that reference.py has and a few more, once for each output and method.
func (b *bench) variants() (all []variant, err error) {
	var operators []struct {
		Name   string
		Schema schema
	}
	if _, err := decode(b.command(b.pipe, "ops", "--json"), measure, &operators); err != nil {
		return nil, err
	}
	required := map[string]variant{
		"stats": {"stats", "path", statsFile},
		"mute":  {"mute", "like", "source"},
		"expr":  {"expr", "expression", "sqrt(abs(x)) * exp(-time / 1000)"},
	}
	_, path := b.tool("reference.py")
	reference, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for _, op := range operators {
		if _, ok := required[op.Name]; !ok && !strings.Contains(string(reference), "\ndef "+op.Name+"(") { // `dips` times those
			continue
		}
		some := []variant{cmp.Or(required[op.Name], variant{operator: op.Name})}
		parameters := op.Schema.AnyOf[0].Properties
		for _, name := range []string{"output", "method"} {
			if p, ok := parameters[name]; ok {
				some = each(p.AnyOf[0].Enum, func(choice any) variant { return variant{op.Name, name, choice} })
			}
		}
		if _, ok := parameters["steer"]; ok {
			some = append(some, variant{op.Name, "steer", true})
		}
		if len(some) == 0 {
			return nil, fmt.Errorf("cannot find the choices in the schema of %s", op.Name)
		}
		all = append(all, some...)
	}
	return all, nil
}

func everyOperator(b *bench) error {
	variants, err := b.variants()
	if err != nil {
		return err
	}
	if b.quick {
		variants = slices.DeleteFunc(variants, func(v variant) bool {
			return !slices.Contains([]any{"bearing", "source", "sinc", statsFile}, v.value)
		})
	}
	large, small := sized(b, volume.Shape{200, 250, 400}, cube(64)), sized(b, volume.Shape{30, 30, 400}, cube(16))
	t, met := newTable("Stage", "reference.py", "pipe", "pipe less a copy", "Times faster", "Against a copy", "Target"), 0
	for _, v := range variants {
		ours, plain, err := b.timeVariant(v, large)
		if err != nil {
			return err
		}
		theirs, err := b.timeReference(v, small)
		if err != nil {
			return err
		}
		reference, faster, verdict := "none", "", "**missed**"
		if theirs > 0 {
			reference = nanoseconds(theirs)
		}
		// Near a copy's time, the difference is mostly noise.
		if theirs > 0 && ours > 1.1*plain {
			faster = times(theirs / (ours - plain))
		}
		if ours <= 1.5*plain || theirs >= 5*(ours-plain) {
			verdict = "met"
			met++
		}
		t.row("`"+v.String()+"`", reference, nanoseconds(ours), nanoseconds(max(ours-plain, 0)), faster, times(ours/plain), verdict)
	}
	b.show(t, "CPU nanoseconds a voxel on one core. The target is 5 times as fast as reference.py, or else within 1.5 times a\n"+
		"copy; %d of %d meet it.\n\n"+
		"- reference.py is timed around the bare function, on %v float64 samples in memory. It computes all the\n"+
		"  outputs of gst3d or curvature whichever is asked for.\n"+
		"- \"pipe\" is a whole run from file to file on %v, less the time to copy four traces, which is start-up. So is\n"+
		"  the copy, a workflow with no operator.\n"+
		"- \"Times faster\" sets the reference against pipe less a copy, so neither side has its reading and writing.\n"+
		"  A whole-volume statistic still pays for its extra reads; `stats` writes no volume, and `decimate` and\n"+
		"  `resample` a smaller one, which flatters them.", met, len(variants), small, large)
	return nil
}

// timeVariant returns the CPU seconds for a voxel of a stage, and of a plain copy.
func (b *bench) timeVariant(v variant, shape volume.Shape) (ours, plain float64, err error) {
	copying := job{input: survey{shape: shape}, workers: 1}
	if v.value == "bearing" {
		copying.input.form = ieee // it needs coordinates
	}
	j, startUp := copying, copying
	startUp.input.shape = volume.Shape{2, 2, shape[2]}
	if j.stages = v.String(); v.operator == "stats" {
		j.stages, j.last = "", v.String()
	}
	c, err := b.interleave(b.timed(j), b.timed(copying), b.timed(startUp))
	if err != nil {
		return 0, 0, err
	}
	voxels := float64(shape.Voxels())
	return (c[0].cpu - c[2].cpu) / voxels, (c[1].cpu - c[2].cpu) / voxels, nil
}

// timeReference returns the CPU seconds for a voxel in reference.py, or 0 if it
// lacks the operator.
func (b *bench) timeReference(v variant, shape volume.Shape) (float64, error) {
	parameters := map[string]any{}
	switch {
	case v.operator == "mute" || v.operator == "expr":
		return 0, nil
	case v.value == "bearing":
		parameters[v.parameter] = "azimuth" // the same but for a turn
	case v.parameter != "" && v.operator != "stats" && v.operator != "resample": // whose reference has one method
		parameters[v.parameter] = v.value
	}
	file, err := b.file(survey{shape: shape})
	if err != nil {
		return 0, err
	}
	encoded, err := json.Marshal(parameters)
	if err != nil {
		return 0, err
	}
	var runs []float64
	if _, err := decode(b.python("time_reference.py", v.operator, file, string(encoded), strconv.Itoa(b.repeats)), measure, &runs); err != nil {
		return 0, err
	}
	return median(runs) / float64(shape.Voxels()), nil
}

func nanoseconds(seconds float64) string { return fmt.Sprintf("%.1f", 1e9*seconds) }
