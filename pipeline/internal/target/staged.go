package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/staging"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/planner"
)

// slowToEncode is the raw bytes past which the user is told what the wait is for.
const slowToEncode = 64 << 20

// A staged output is kept raw in its home, as an intermediate is in scratch, and
// encoded once it is complete. Its journals vouch for the raw result, so an
// encoding that is interrupted starts again with nothing to compute.
type staged struct {
	*written
	staging *staging.Sink
}

func newStaged(w *written, sink *staging.Sink) *staged {
	w.raw = true
	return &staged{w, sink}
}

func (s *staged) demand() demand {
	return demand{
		disk: s.sink.Info().Bytes + s.staging.EncodedBytes(), held: allocated(s.data()) + allocated(home.Data(s.dir)),
		files: 1, cuts: [2]cut{free, impossible},
	}
}

func (s *staged) open() error { return s.openFile(true) }

func (s *staged) start(planner.Pass, int64) error {
	s.watch()
	return nil
}

func (s *staged) stop() error { return s.leave(s.written.stop) }

func (s *staged) repair(ctx context.Context) (bool, error) { return s.repairFile(ctx, s.open) }

func (s *staged) finish(ctx context.Context) (*checksum.Sum, error) {
	if err := s.checkUntouched(ctx); err != nil {
		return nil, err
	}
	if err := s.open(); err != nil {
		return nil, err
	}
	if err := s.save(); err != nil {
		return nil, err
	}
	if s.bytes > slowToEncode {
		s.log.Info(fmt.Sprintf("writing %v as %s", s, s.at.node.Stage.Write.Format.Name))
	}
	machine.Shed()
	encoded := home.Data(s.dir)
	if err := s.encode(ctx, encoded); err != nil {
		// The raw result is sound, so the target is not spoilt.
		return nil, errors.Join(fmt.Errorf("writing %v: %w", s, err), os.RemoveAll(encoded))
	}
	if err := s.checkUntouched(ctx); err != nil {
		return nil, err
	}
	return checksum.Of(ctx, encoded)
}

func (s *staged) encode(ctx context.Context, path string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	dst, err := s.create(path)
	if err != nil {
		return err
	}
	if err = s.staging.Encode(ctx, dst, s.store.(io.ReaderAt)); err == nil {
		_, err = dst.Sync()
	}
	return errors.Join(err, dst.Close())
}

func (s *staged) create(path string) (store.Store, error) {
	if s.at.node.Stage.Write.Format.Folder != nil {
		return store.CreateFolder(path)
	}
	return store.CreateFile(path, 0, false)
}

func (s *staged) replaces(existing fs.FileInfo) error {
	if s.at.node.Stage.Write.Format.Folder != nil {
		return (&folder{s.written}).replaces(existing)
	}
	return ordinaryFile(s.at.home.Output, existing)
}
