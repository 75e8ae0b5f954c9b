// Package calibrate times the formats and disks that a job reads and writes, for
// the planner. Each timing is taken once, and then kept with the models.
//
// A cost that cannot be timed is left at zero: the run itself will meet the
// fault, and report it.
package calibrate

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/link"
	"github.com/seispipe/pipe/pipeline/internal/spill"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// A Bench takes timings.
type Bench struct {
	Cache planner.Cache
	// Room is the bytes that a timing may take.
	Room int64
	// Direct is set if writes may bypass the page cache.
	Direct bool
	Links  *link.Links
	Homes  home.Layout
}

// Source describes the volume that a node reads, with what that costs.
func (b Bench) Source(n *workflows.Node) planner.Storage {
	defer volume.Shed(n.Source)
	info, shape := n.Source.Info(), n.Stage.Geometry.Shape()
	var way link.Link
	if open := n.Stage.Open; open != nil && open.Path != "" && len(n.Stage.Inputs) == 0 {
		way = b.Links.To(open.Path)
	}
	key := fmt.Sprint("reading ", n.Spec.Operator, variant(n), shape, info.Layout, info.Facts, way.Distant())
	s := planner.Storage{Layout: info.Layout, Resident: info.Resident, Read: cached(b.Cache, key, func() (planner.Cost, error) {
		return b.timeReads(n.Stage.Geometry, info.Layout, typicalRead(n), !way.Distant())
	})}
	if way.Distant() {
		return across(way, s, false)
	}
	return s
}

// typicalRead returns the read that a source is timed by. It moves a derived stage's
// first storage chunk to the middle, since the corners of a turned grid are empty.
func typicalRead(n *workflows.Node) func(volume.Block, []byte) error {
	var corner [3]int
	if grain := n.Source.Info().Layout.Grain; n.Stage.Derive != nil && grain != (volume.Shape{}) {
		for axis, count := range n.Stage.Geometry.Shape() {
			corner[axis] = -max(count-grain[axis], 0) / 2
		}
	}
	if g := n.Stage.Geometry; g.Kind == volume.GatherKind {
		return func(dst volume.Block, buf []byte) error { return n.Source.Read(inMiddle(dst, g), buf) }
	}
	return func(dst volume.Block, buf []byte) error { return n.Source.Read(dst.From(corner), buf) }
}

// inMiddle moves a block of gathers from the corner of the grid, where the fold is low.
// It stays on the lattice of its own size, which may be a storage chunk's.
func inMiddle(b volume.Block, g volume.Geometry) volume.Block {
	whole, size := g.Shape(), b.Box().Shape()
	return b.From([3]int{-(whole[0] / size[0] / 2) * size[0], -(whole[1] / size[1] / 2) * size[1]})
}

// asListed moves a block of gathers to the middle, and labels it as a sink expects.
func asListed(b volume.Block, n *workflows.Node) volume.Block {
	if n.Listing == nil {
		return b
	}
	g := n.Stage.Geometry
	b = inMiddle(b, g)
	var entries []volume.Entry
	for cell := range b.Box().Tiles(volume.Shape{1, 1, g.Shape()[2]}) {
		gather := g.Gather(b.Trace(cell.Min[0], cell.Min[1]))
		entries, _ = n.Listing.List(entries[:0], cell.Min[0], cell.Min[1]) // the sink meets the same fault
		gather.SetFold(len(entries))
		for trace, e := range entries {
			gather.Label(trace, e.ID, e.Offset)
			clear(gather.Header(trace))
		}
	}
	return b
}

// variant says what a source's cost depends on besides its operator and layout.
func variant(n *workflows.Node) string {
	if n.Stage.Open != nil {
		return filepath.Ext(n.Stage.Open.Path)
	}
	return fmt.Sprint(n.Spec.Args, n.Stage.Inputs, n.Stage.Geometry)
}

// Sink describes the volume that a node writes, with what that costs.
func (b Bench) Sink(n *workflows.Node, sink volume.Sink) planner.Storage {
	defer volume.Shed(sink)
	info, shape, write := sink.Info(), n.Stage.Geometry.Shape(), n.Stage.Write
	key := fmt.Sprint("writing ", write.Format.Name, write.Options, shape, info.Layout, info.Bytes)
	encode := cached(b.Cache, key, func() (planner.Cost, error) {
		return b.timeFormat(n.Stage.Geometry, info.Layout, func(block volume.Block, buf []byte) error {
			_, err := sink.Write(discard{}, asListed(block, n), buf)
			return err
		}, true)
	})
	dir := store.NearestFolder(filepath.Dir(b.Homes.Of(write.Path).Dir))
	if way := b.Links.Into(dir); way.Distant() {
		s := planner.Storage{Layout: info.Layout, Resident: info.Resident, Bytes: info.Bytes, Write: encode}
		return across(way, s, info.Disjoint || write.Format.Folder != nil)
	}
	_, disk := b.diskCosts(dir)
	s := planner.Storage{Layout: info.Layout, Resident: info.Resident, Bytes: info.Bytes, Write: plus(disk, encode)}
	if b.Direct && write.Format.Folder == nil {
		s.Queue = queueSize(info, shape, dir)
	}
	if s.Queue != nil {
		s.Direct = plus(b.directCost(dir), encode)
	}
	return s
}

// Scratch describes an intermediate in a folder, with what it costs.
func (b Bench) Scratch(dir string) planner.Storage {
	s := planner.Storage{Layout: spill.Layout()}
	if way := b.Links.Into(dir); way.Distant() {
		return across(way, s, true)
	}
	s.Read, s.Write = b.diskCosts(dir)
	return s
}

func plus(a, b planner.Cost) planner.Cost {
	return planner.Cost{Voxel: a.Voxel + b.Voxel, Call: a.Call + b.Call, Cut: a.Cut + b.Cut, Drain: a.Drain + b.Drain}
}

// cached returns a timing, which it takes only the first time.
func cached[T any](cache planner.Cache, key string, measure func() (T, error)) (value T) {
	if cache.Get(key, &value) {
		return value
	}
	runtime.LockOSThread() // for the thread's clock
	defer runtime.UnlockOSThread()
	value, err := measure()
	if err == nil {
		cache.Put(key, value)
	}
	return value
}
