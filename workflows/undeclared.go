package workflows

import (
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// This file serves operators that leave out [stages.Param.Access] or
// [stages.Operator.Grid], as all did in the first release. What they do not
// declare is learnt from a trial build. No built-in operator comes this way.

// undeclaredPath reports whether a parameter might name its stage's output.
func undeclaredPath(param stages.Param) bool {
	return param.Kind == stages.Path && param.Access == 0 && param.Count == 0
}

// findUndeclaredOutput builds a stage on a stand-in survey to see what it
// writes. It leaves out optional parameters, which may suit only the real one.
func (e *entry) findUndeclaredOutput(r stages.Registry) {
	spec := stages.Spec{Operator: e.op.Name, Args: map[string]any{}, Params: e.spec.Params}
	for _, param := range e.op.Params {
		if v, given := e.spec.Args[param.Name]; given && (undeclaredPath(param) || param.Required) {
			spec.Args[param.Name] = v
		}
	}
	standIn := volume.Numbered(volume.Shape{64, 64, 256})
	stage, err := r.Build(spec, slices.Repeat([]volume.Geometry{standIn}, len(e.inputs))...)
	if e.unsure = err != nil; !e.unsure {
		e.takeOutput(stage)
	}
}

// checkUndeclaredOutputs checks the paths again if some stage, once built, writes
// a file that was not foreseen: its trial build failed, or it wraps a built-in
// operator and moves the file.
func (b *builder) checkUndeclaredOutputs(entries []*entry) {
	entries, unforeseen := slices.Clone(entries), false
	for n, e := range entries {
		if stage := b.built[e].stage; stage != nil && !samePath(written(stage), e.output) {
			actual := *e
			actual.takeOutput(stage)
			entries[n], unforeseen = &actual, true
		}
	}
	if unforeseen {
		b.checkPaths(entries)
	}
}

// undeclaredGrid builds an operator with its defaults to see what it does to
// the grid of an input.
func undeclaredGrid(r stages.Registry, operator string, input volume.Geometry) stages.Grid {
	stage, err := r.Build(stages.Spec{Operator: operator}, input)
	switch {
	case err == nil && stage.Geometry.Samples != input.Samples:
		return stages.NewGrid
	case err != nil || stage.Select != nil:
		return stages.PartOfGrid // the weakest guess that lets later stages be checked
	}
	return stages.SameGrid
}
