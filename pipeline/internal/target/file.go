package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
)

// A file is an output that is a single file. The tasks of a cluster each write
// their own blocks of it in place, and keep the rest in edge logs.
type file struct {
	*written
	alloc      *volume.Allocator // for the queue of direct writes
	stopDirect func() error
	repaired   bool // an earlier run began it
}

func (f *file) edgeLog(writer string) string { return filepath.Join(f.dir, "edges."+writer) }

func (f *file) demand() demand {
	info := f.sink.Info()
	d := demand{disk: info.Bytes, held: allocated(f.data()), files: 1, cuts: [2]cut{free, scattered}}
	if info.Layout.CrosslineSorted {
		d.cuts = [2]cut{scattered, free}
	}
	return d
}

// edgeBytes returns about what the edge logs of tasks with these bands would hold.
func (f *file) edgeBytes(bands []volume.Box) int64 {
	bytes := f.sink.Info().Bytes
	for _, band := range bands {
		start, end := f.sink.Extent(band)
		bytes -= max(end-start-2*store.Block, 0)
	}
	return bytes
}

func (f *file) unsound(ctx context.Context) (writers []string, why string, err error) {
	for _, writer := range f.writers() {
		intact, err := f.journals[writer].Edges.Intact(ctx, f.edgeLog(writer))
		if err != nil {
			return nil, "", err
		}
		if !intact {
			writers, why = append(writers, writer), "its edge log is damaged"
		}
	}
	if len(writers) > 0 {
		return writers, why, nil
	}
	return f.written.unsound(ctx)
}

// hasData is false if an earlier run wrote the file sorted and this one does not. The
// journals are then those of the raw result, whose traces lie in other places.
func (f *file) hasData() bool {
	return f.written.hasData() && (f.raw || !store.Exists(home.Raw(f.dir)))
}

func (f *file) open() error { return f.openFile(f.raw) }

func (f *file) start(pass planner.Pass, queue int64) (err error) {
	whole := f.store.(*store.File)
	if f.watch(); f.writer != home.SoleWriter {
		err = f.confine(whole, pass.Region)
	}
	if err = cmp.Or(err, f.stored.start(pass, queue)); err != nil || queue == 0 || f.behind != nil {
		return err
	}
	if f.stopDirect, err = whole.DirectFrom(f.alloc, queue, pass.Memory.Busy); err != nil {
		f.log.Info(fmt.Sprintf("%v is written through the page cache, which is slower than planned: %v", f, err))
	}
	return nil
}

// confine limits a task's writes in place to the bytes that only its band touches.
func (f *file) confine(whole *store.File, band volume.Box) error {
	var edges store.Edges
	if j := f.journals[f.writer]; j != nil {
		edges = j.Edges
	}
	start, end := f.sink.Extent(band)
	share, err := store.NewShare(whole, start, end, f.edgeLog(f.writer), edges)
	if err == nil {
		f.store = share
	}
	return err
}

func (f *file) stop() error {
	return f.leave(func() (err error) {
		if f.stopDirect != nil {
			err, f.stopDirect = f.fail(f.stopDirect()), nil
		}
		return errors.Join(err, f.written.stop())
	})
}

// assemble opens a complete file, and plays the tasks' edge logs into it.
func (f *file) assemble(ctx context.Context) error {
	if err := f.checkUntouched(ctx); err != nil {
		return err
	}
	if err := cmp.Or(store.Guard(f.data(), f.sink.Info().Bytes), f.open()); err != nil {
		return err
	}
	for writer, j := range f.journals {
		if err := j.Edges.Play(ctx, f.edgeLog(writer), f.store); err != nil {
			return f.fail(err)
		}
	}
	return nil
}

func (f *file) finish(ctx context.Context) (*checksum.Sum, error) {
	reused := f.store == nil || f.repaired // so it has lain on disk unwatched
	if err := f.assemble(ctx); err != nil {
		return nil, err
	}
	if err := f.finishStore(); err != nil {
		return nil, err
	}
	if err := f.save(); err != nil {
		return nil, err
	}
	sum, err := f.trim(ctx, reused)
	if err != nil {
		return nil, f.fail(err)
	}
	f.label(sum, f.sink)
	return sum, nil
}

// label notes in a sum where a sink has put each inline.
func (f *file) label(sum *checksum.Sum, sink volume.Sink) {
	for i := f.region.Min[0]; i < f.region.Max[0]; i++ {
		inline := f.region
		inline.Min[0], inline.Max[0] = i, i+1
		start, end := sink.Extent(inline)
		sum.Label(start, end, f.at.node.Stage.Geometry.Inline.At(i))
	}
}

// trim leaves nothing in the file but what was written, and returns its checksum.
func (f *file) trim(ctx context.Context, reused bool) (*checksum.Sum, error) {
	whole, book := f.store.(*store.File), f.book()
	// No receipt covers a gap, which a format expects to read as zeros.
	twice, err := book.Cover(ctx, f.bytes, func(start, end int64) error {
		if !reused {
			return nil
		}
		return whole.Zero(start, end)
	})
	if err != nil {
		return nil, err
	}
	if err := whole.Unguard(f.bytes); err != nil {
		return nil, err
	}
	if twice {
		return checksum.Of(ctx, f.data())
	}
	sum := checksum.OfZeros(f.bytes)
	return sum, book.AddTo(ctx, sum)
}

func (f *file) repair(ctx context.Context) (bool, error) {
	f.repaired = true
	return f.repairFile(ctx, f.open)
}

func (f *file) replaces(existing fs.FileInfo) error { return ordinaryFile(f.at.home.Output, existing) }

func ordinaryFile(path string, existing fs.FileInfo) error {
	if !existing.Mode().IsRegular() {
		return exit.Usagef("%s is not an ordinary file; move it away, or write elsewhere", path)
	}
	return nil
}
