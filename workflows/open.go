package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// Open opens the workflow's inputs and builds its stages. Of base, it uses the
// fields that say how to open a file; the sources share base.Memory between
// them, and the small files that operators load may take as much again. The error is of type [Errors], unless ctx is done.
func (w *Workflow) Open(ctx context.Context, base volume.ReadOptions) (*Graph, error) {
	graph, err := w.build(ctx, base)
	if err != nil {
		_ = graph.Close() // nothing was written, and err says more
		return nil, err
	}
	return graph, nil
}

// A builder makes a graph from entries, some of which may be at fault.
type builder struct {
	findings
	registry stages.Registry
	base     volume.ReadOptions // its Memory shrinks as sources are opened
	unopened int64              // sources that are yet to take their share of it
	loaded   allowance
	graph    *Graph
	built    map[*entry]built
	read     map[*entry][]*Node // what each stage reads, which all its results share
}

// built is the volume that an entry makes or passes on.
type built struct {
	stage    *stages.Stage // the entry's own, unless it is a source or at fault
	node     *Node
	geometry volume.Geometry
	// guessed is set after a faulty stage that may have changed the grid. A
	// mismatch with another input then proves nothing, and is not reported.
	guessed bool
}

// build always returns a graph, which is whole if there is no error.
func (w *Workflow) build(ctx context.Context, base volume.ReadOptions) (*Graph, error) {
	b := &builder{findings: w.findings, registry: w.registry, base: base, graph: &Graph{}, built: map[*entry]built{}, read: map[*entry][]*Node{}}
	b.loaded = allowance{limit: base.Memory, sizes: map[string]int64{}}
	b.errors, b.warnings = slices.Clone(b.errors), slices.Clone(b.warnings)
	for _, e := range w.entries {
		if e.op.Source && len(e.inputs) == 0 {
			b.unopened++
		}
	}
	for _, e := range w.entries {
		switch sound := !e.broken && b.load(e); {
		case !e.op.Source || len(e.inputs) > 0:
			b.stage(ctx, e, sound)
		case sound:
			b.source(ctx, e)
		}
		if err := ctx.Err(); err != nil {
			return b.graph, context.Cause(ctx)
		}
	}
	b.checkUndeclaredOutputs(w.entries)
	b.graph.Warnings = b.warnings
	return b.graph, b.err()
}

// load loads the files of a stage, and reports whether they are sound.
func (b *builder) load(e *entry) bool {
	err := b.registry.Load(e.spec, b.loaded.admit)
	b.report(e, err)
	return err == nil
}

// source builds a stage that takes no input, and opens its volume.
func (b *builder) source(ctx context.Context, e *entry) {
	stage, err := b.registry.Build(e.spec)
	if err == nil && stage.Open == nil {
		err = errors.New("is declared as a source, but opens nothing")
	}
	if err != nil {
		b.report(e, err)
		return
	}
	b.unopened--
	b.open(ctx, e, stage)
}

// open opens the result of a stage that is a source.
func (b *builder) open(ctx context.Context, e *entry, stage *stages.Stage) {
	opts := stage.Open.Options
	opts.Workers, opts.Scratch, opts.Progress = b.base.Workers, b.base.Scratch, b.base.Progress
	opts.IndexDir, opts.IndexReader = b.base.IndexDir, b.base.IndexReader
	opts.Distant, opts.Presume = b.base.Distant, b.base.Presume
	if b.base.Memory > 0 {
		opts.Memory = max(b.base.Memory/(b.unopened+1), 1)
	}
	source, err := stage.Open.Source(ctx, opts)
	if err != nil {
		b.errorf(e.pathMark(), "%w", err)
		return
	}
	info := source.Info()
	if b.base.Memory > 0 {
		b.base.Memory = max(b.base.Memory-min(info.Resident, opts.Memory), 1)
	}
	stage.Geometry = info.Geometry
	node := b.add(e, stage, nil)
	node.Source, node.Listing = source, placed(info.Listing, info.Geometry, volume.Selection{Step: [3]int{1, 1, 1}})
	b.built[e] = built{node: node, geometry: info.Geometry}
	for _, warning := range info.Warnings {
		b.warn(e.mark, e.op.Name+": "+warning)
	}
}

// stage builds a stage on its inputs, or guesses at its result if it cannot.
func (b *builder) stage(ctx context.Context, e *entry, sound bool) {
	var nodes []*Node
	var geometries []volume.Geometry
	guessed := false
	for _, input := range e.inputs {
		if in, known := b.built[input]; known {
			nodes, geometries, guessed = append(nodes, in.node), append(geometries, in.geometry), guessed || in.guessed
		}
	}
	if len(geometries) == 0 {
		return
	}
	if !sound || len(geometries) < len(e.inputs) {
		b.guess(e, geometries[0], guessed || len(e.inputs) > 1)
		return
	}
	stage, err := b.registry.Build(e.spec, geometries...)
	if err == nil {
		err = stage.Misfit
	}
	var listing *volume.Listing
	if err == nil && (stage.Computes() || stage.Derive != nil) {
		if stage.Relist != nil && slices.Contains(nodes, nil) { // an earlier fault left it no traces to go by
			b.guess(e, geometries[0], guessed)
			return
		}
		listing, err = b.list(ctx, stage, nodes)
	}
	if err == nil {
		err = stage.Geometry.Check()
	}
	if err != nil {
		if !guessed || !errors.Is(err, stages.ErrMismatch) {
			b.report(e, err)
		}
		b.guess(e, geometries[0], guessed || len(e.inputs) > 1)
		return
	}
	if stage.Open != nil {
		b.unopened++ // so that it leaves a share for another like it
		b.open(ctx, e, stage)
		b.unopened--
		if opened := b.built[e].node; opened != nil && stage.Open.Like {
			opened.Like = nodes[0]
		}
		return
	}
	result := built{stage: stage, node: nodes[0], geometry: geometries[0], guessed: guessed}
	if stage.Computes() || stage.Derive != nil {
		result.node, result.geometry = b.addInSegments(e, stage, b.connect(e, stage, nodes)), stage.Geometry
		if result.node.Listing = listing; stage.Geometry.Kind == volume.GatherKind && slices.Contains(nodes, nil) {
			result.node = nil // so that later stages, too, do not look for its traces
		}
	} else if stage.Write != nil || stage.Report != nil {
		if node := b.add(e, stage, b.connect(e, stage, nodes)); nodes[0] != nil {
			node.Listing = nodes[0].Listing
		}
	}
	b.built[e] = result
}

// connect returns the nodes that a stage reads, given those of all its inputs. It
// adds one for each adapter.
func (b *builder) connect(e *entry, stage *stages.Stage, inputs []*Node) (read []*Node) {
	owner := cmp.Or(e.owner, e)
	if b.read[owner] != nil {
		return b.read[owner]
	}
	for _, input := range stage.Read() {
		node := inputs[input]
		if adapter := stage.Adapters[input]; adapter != nil {
			node = &Node{Index: len(b.graph.Nodes), Position: b.position(e.mark), Stage: adapter, Inputs: []*Node{node}}
			node.Spec.Operator = fmt.Sprintf("%s's input %d", e.spec.Operator, input+1)
			b.graph.Nodes = append(b.graph.Nodes, node)
		}
		read = append(read, node)
	}
	b.read[owner] = read
	return read
}

// guess lets the stages after a faulty one be checked too, on the geometry of
// its input, unless its operator makes a new one.
func (b *builder) guess(e *entry, input volume.Geometry, guessed bool) {
	op, _ := b.registry.Lookup(e.spec.Operator) // an unknown one declares nothing
	if op.Grid == 0 {
		op.Grid = undeclaredGrid(b.registry, op.Name, input)
	}
	if op.Grid != stages.NewGrid {
		// A faulty expression may have meant to read some other result instead.
		b.built[e] = built{geometry: input, guessed: guessed || op.Grid != stages.SameGrid || op.Uses != nil}
	}
}

func (b *builder) add(e *entry, stage *stages.Stage, inputs []*Node) *Node {
	node := &Node{Index: len(b.graph.Nodes), Name: e.name, Position: b.position(e.mark), Spec: e.spec, Stage: stage, Inputs: inputs}
	node.Files, node.Unsure = e.filesRead(stage)
	b.graph.Nodes = append(b.graph.Nodes, node)
	for _, warning := range stage.Warnings {
		b.warn(e.mark, e.op.Name+": "+warning)
	}
	return node
}

// addInSegments is add for a stage that may have segments. It returns the node of the last.
func (b *builder) addInSegments(e *entry, stage *stages.Stage, inputs []*Node) *Node {
	node := b.add(e, stage, inputs)
	for _, segment := range stage.Segments() {
		if segment.From > 0 {
			next := *node
			next.Index, next.Inputs, node.Name = node.Index+1, slices.Concat([]*Node{node}, inputs), ""
			node = &next
			b.graph.Nodes = append(b.graph.Nodes, node)
		}
		node.Stage = stage.Cut(segment)
	}
	return node
}
