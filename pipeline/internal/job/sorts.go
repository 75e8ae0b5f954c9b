package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/pipeline/internal/link"
	"github.com/seispipe/pipe/pipeline/internal/pool"
	"github.com/seispipe/pipe/pipeline/internal/sorting"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/pipeline/internal/target"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// waitingBytes is the most that the threads of a sort's requests were measured to take.
const waitingBytes = 8 * mebibyte

// A scattered file is one on distant storage whose traces are in no order.
type scattered struct {
	*sorting.Sort
	node *workflows.Node
	link link.Link
}

// findScattered lists the inputs and outputs that may be worth sorting. A submission sorts
// no input, since that would be one machine's work before any task could start.
func (j *Job) findScattered(ctx context.Context) error {
	if j.opts.Pin != nil {
		return j.adoptSorts(ctx)
	}
	for _, n := range j.Graph.Nodes {
		file, path := j.sortable(n)
		if file == nil || j.opts.Elsewhere && n.Source != nil {
			continue
		}
		way := j.host.links.To
		if n.Source == nil {
			way = j.host.links.Into
		}
		if !way(path).Distant() {
			continue
		}
		sort, err := sorting.New(ctx, file)
		if err != nil {
			return err
		} else if sort != nil {
			j.scattered = append(j.scattered, scattered{sort, n, way(path)})
		}
	}
	return nil
}

// adoptSorts has a task write sorted what its submission chose to, however near that is from here.
func (j *Job) adoptSorts(ctx context.Context) error {
	j.sorts = map[*workflows.Node]*sorting.Sort{}
	for _, n := range j.Graph.Nodes {
		if !slices.Contains(j.opts.Sorted, n.Index) {
			continue
		}
		var sort *sorting.Sort
		var err error
		if file, _ := j.sortable(n); file != nil {
			sort, err = sorting.New(ctx, file)
		}
		if sort == nil {
			return cmp.Or(err, fmt.Errorf("%s is no longer unsorted; submit again", n.Label()))
		}
		spare := j.config.Budget - j.overhead.reserved(j.config.Budget) - j.held()
		j.sorts[n], _ = sort.Within(max(int64(j.config.Safety*float64(spare)), sort.Least()))
	}
	return nil
}

// Sorted returns the nodes whose files the last plan sorts, the budget that the largest of
// those sorts needs, and the bytes that they all move.
func (j *Job) Sorted() (nodes []int, budget, bytes int64) {
	for n, sort := range j.sorts {
		reads, writes := sort.Traffic()
		nodes, bytes = append(nodes, n.Index), bytes+int64(reads+writes)*sort.Bytes()
		budget = max(budget, int64(float64(sort.Memory())/j.config.Safety))
	}
	slices.Sort(nodes)
	return nodes, budget, bytes
}

// sortable returns the file that a node reads, with its path, or the one that it writes, with
// its folder. It is nil if the format cannot sort.
func (j *Job) sortable(n *workflows.Node) (sorting.File, string) {
	if source, ok := n.Source.(sorting.Source); ok && n.Source.Info().FileTraces <= sorting.MostTraces {
		return source, n.Label()
	}
	own := j.sinks[n]
	if edited, ok := own.(interface{ Unwrap() volume.Sink }); ok {
		own = edited.Unwrap()
	}
	if sink, ok := own.(sorting.Sink); ok {
		return sink, store.NearestFolder(filepath.Dir(j.host.homes.Of(n.Label()).Dir))
	}
	return nil, ""
}

// standInForCopies has scattered inputs read as zeros until end is called. That is enough
// to time them as their sorted copies, and takes no request for each trace.
func (j *Job) standInForCopies() (end func()) {
	readFrom := func(sorted io.ReaderAt) {
		for _, f := range j.scattered {
			if source, ok := f.File.(sorting.Source); ok {
				source.ReadSorted(sorted)
			}
		}
	}
	readFrom(zeros{})
	return func() { readFrom(nil) }
}

type zeros struct{}

func (zeros) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	return len(p), nil
}

// held returns the memory of the sources and sinks.
func (j *Job) held() (bytes int64) {
	for _, n := range j.Graph.Nodes {
		bytes += j.describe(n).Resident
	}
	return bytes
}

// planSorts chooses the files to sort, and adds what that takes to a plan. No pass runs
// meanwhile, so each sort has the memory of the workers.
func (j *Job) planSorts(plan *planner.Plan) {
	c, held := j.config, j.held()
	j.sorts = map[*workflows.Node]*sorting.Sort{}
	for _, f := range j.scattered {
		// To sort a trace takes about this much less time than to ask for it alone.
		const gain = 32
		if f.node.Source != nil && gain*j.bytesRead(plan, f.node) < f.Bytes() {
			continue
		}
		memory := int64(c.Safety * float64(c.Budget-c.Reserve-held))
		if j.opts.Elsewhere { // a last job that asks for a whole node waits long for it
			memory = min(memory, max(256*mebibyte, 2*f.Least()))
		}
		sort, fits := f.Within(memory)
		if !fits {
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("%s is unsorted, and each of its traces takes a request; with --memory %dMiB they would be sorted instead",
				f.node.Label(), (c.Reserve+2*held+int64(float64(f.Least())/c.Safety))/mebibyte+1))
			continue
		}
		j.sorts[f.node] = sort
		reads, writes := sort.Traffic()
		what := "is unsorted, so it is first copied to scratch, sorted by inline"
		if f.node.Source == nil {
			what = "is unsorted like its input, so it is written sorted and then put in its order"
		}
		plan.Notes = append(plan.Notes, fmt.Sprintf("%s %s; that reads %s and writes %s", f.node.Label(), what,
			planner.FormatSize(int64(reads)*sort.Bytes()), planner.FormatSize(int64(writes)*sort.Bytes())))
		plan.ScratchBytes += int64(writes) * sort.Bytes()
		plan.PredictedSeconds += float64(reads+writes) * float64(sort.Bytes()) / f.link.Bandwidth
		plan.PredictedPeak = max(plan.PredictedPeak, min(c.Process+held+sort.Memory()+waitingBytes, c.Budget))
	}
}

// bytesRead returns about the most that the passes of a plan read of a source.
func (j *Job) bytesRead(plan *planner.Plan, source *workflows.Node) (bytes int64) {
	for _, pass := range plan.Passes {
		if slices.ContainsFunc(pass.Reads, func(r planner.Read) bool {
			return !r.Spilled && slices.Contains(lineage.Of(j.Graph.Nodes[r.Node]), source)
		}) {
			bytes += pass.Traffic.ReadBytes
		}
	}
	return bytes
}

// sortInputs makes the sorted copies, with checkpoints as in a pass.
func (j *Job) sortInputs(ctx context.Context, targets *target.Set) error {
	saved := time.Now()
	return targets.SortInputs(ctx, func(done, total int64) error {
		j.opts.Progress("sorting input", done, total)
		if time.Since(saved) < cmp.Or(j.opts.Checkpoint, pool.DefaultInterval) {
			return nil
		}
		saved = time.Now()
		return targets.Checkpoint()
	})
}
