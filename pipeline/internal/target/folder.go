package target

import (
	"cmp"
	"context"
	"io/fs"
	"os"

	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// A folder is an output that is a store of many files. Each of its storage chunks
// has one writer, so tasks share it as it is.
type folder struct{ *written }

func (f *folder) demand() demand {
	info, write := f.sink.Info(), f.at.node.Stage.Write
	chunks := int64(1)
	for axis, lines := range f.region.Shape() {
		grain := cmp.Or(info.Layout.Grain[axis], lines)
		chunks *= int64((lines + grain - 1) / grain)
	}
	// How far a compressed chunk shrinks cannot be known beforehand, but it takes a block.
	d := demand{pieces: int64((1 - f.share()) * float64(chunks)), pieceBytes: 1}
	if write.Options.Compression == "none" || write.Options.Compression == "" && write.Format.Name == "Zarr" && write.Options.Values().Int("bits") == 0 {
		const sampleBytes = 4
		d.disk, d.pieceBytes = info.Bytes, sampleBytes*info.Layout.Grain.Voxels()
		d.held = int64(f.share() * float64(d.disk))
	}
	return d
}

func (f *folder) open() error {
	return f.openWith(
		func() (store.Store, error) { return store.CreateFolder(f.data()) },
		func() (store.Store, error) { return store.OpenFolder(f.data()) })
}

func (f *folder) hasData() bool {
	info, err := os.Stat(f.data())
	return err == nil && info.IsDir()
}

func (f *folder) repair(ctx context.Context) (bool, error) { return f.restore(ctx, f.open) }

func (f *folder) finish(ctx context.Context) (*checksum.Sum, error) {
	if err := f.open(); err != nil {
		return nil, err
	}
	if err := f.finishStore(); err != nil {
		return nil, err
	}
	// What is sound is kept, whatever is found.
	if err := f.save(); err != nil {
		return nil, err
	}
	if sum, err := f.book().OfFolder(ctx); sum != nil || err != nil {
		return sum, f.fail(err)
	}
	if err := f.readBack(ctx); err != nil {
		return nil, err
	}
	return checksum.Of(ctx, f.data())
}

func (f *folder) replaces(existing fs.FileInfo) error {
	path, format := f.at.home.Output, f.at.node.Stage.Write.Format
	if !existing.IsDir() || !format.Folder(path) && !isEmpty(path) {
		return exit.Usagef("%s exists and is not a %s store; move it away, or write elsewhere", path, format.Name)
	}
	return nil
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}
