package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/sorting"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// An unsorted output is a file whose traces are in no order. Passes write it sorted, as
// its raw result, and the traces are moved to their places once it is complete.
type unsorted struct {
	*file
	final volume.Sink
	sort  *sorting.Sort
}

func newUnsorted(f *file, sort *sorting.Sort) *unsorted {
	u := &unsorted{f, f.sink, sort}
	f.raw, f.sink = true, sort.File.(sorting.Sink).Sorted()
	return u
}

func (u *unsorted) demand() demand {
	d := u.file.demand()
	_, writes := u.sort.Traffic()
	d.disk, d.held, d.files = int64(1+writes)*d.disk, d.held+allocated(home.Data(u.dir)), d.files+writes
	return d
}

func (u *unsorted) finish(ctx context.Context) (_ *checksum.Sum, err error) {
	if err := u.assemble(ctx); err != nil {
		return nil, err
	}
	if u.left, err = u.mark(); err != nil {
		return nil, u.fail(err)
	}
	raw, err := u.rely(ctx, u.open)
	if err != nil {
		return nil, err
	}
	// To sync what is about to be deleted is worth it only if much would be lost.
	const worthSaving = 1 << 30
	if u.bytes > worthSaving {
		u.log.Info(fmt.Sprintf("putting the traces of %v in their order", u))
		if err := u.save(); err != nil {
			return nil, err
		}
	}
	machine.Shed()
	path, sum := home.Data(u.dir), checksum.OfZeros(u.bytes)
	if err := u.scatter(ctx, raw, path, sum); err != nil {
		// The raw result is sound, so the target is not spoilt.
		return nil, errors.Join(cmp.Or(context.Cause(ctx), fmt.Errorf("writing %v: %w", u, err)), os.RemoveAll(path))
	}
	if err := u.stillSound(); err != nil {
		return nil, err
	}
	u.dirty = false
	u.label(sum, u.final)
	return sum, nil
}

// scatter writes the file, and adds its bytes to a sum.
func (u *unsorted) scatter(ctx context.Context, raw io.ReaderAt, path string, sum *checksum.Sum) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	dst, err := store.CreateFile(path, u.bytes, false)
	if err != nil {
		return err
	}
	settler := store.Settler{Sync: func() error {
		_, err := dst.Sync()
		return err
	}}
	start, size := u.sort.Start, int64(u.sort.Size)
	_, err = io.Copy(io.MultiWriter(io.NewOffsetWriter(dst, 0), io.NewOffsetWriter(sum, 0)), io.NewSectionReader(raw, 0, start))
	if err == nil {
		err = u.sort.Scatter(ctx, sorting.Move{
			From: io.NewSectionReader(raw, start, u.sort.Bytes()), Scratch: u.dir,
			Write: func(first int, traces []byte) error {
				_, err := dst.WriteAt(traces, start+int64(first)*size)
				return cmp.Or(err, settler.Wrote(len(traces)))
			},
			Done: func(first int, traces []byte) error {
				_, err := sum.WriteAt(traces, start+int64(first)*size)
				return err
			},
		})
	}
	if err == nil {
		err = settler.Sync()
	}
	return errors.Join(err, dst.Close())
}
