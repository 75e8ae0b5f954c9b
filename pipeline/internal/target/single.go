package target

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// What outputs and intermediates have in common when their store is a single file.
// Its guard and its mark show most damage without the cost of reading it back.

// openFile opens a store that is a single file.
func (s *stored) openFile(temporary bool) error {
	size := s.sink.Info().Bytes
	s.temporary = temporary
	return s.openWith(
		func() (store.Store, error) {
			file, err := store.CreateFile(s.data(), size+store.GuardBytes, temporary)
			if err != nil {
				return nil, err
			}
			if err := store.Guard(s.data(), size); err != nil {
				return nil, errors.Join(err, file.Close())
			}
			return file, nil
		},
		func() (store.Store, error) {
			if _, err := store.MarkOf(s.data(), size); err != nil {
				return nil, err
			}
			return store.OpenFile(s.data(), size+store.GuardBytes)
		})
}

// watch begins a pass's writes to a single file. Tasks that share a host would
// take each other for strangers, so only a sole writer watches.
func (s *stored) watch() {
	s.left, s.endWatch = store.Mark{}, func() bool { return false }
	if s.writer == home.SoleWriter {
		s.endWatch = s.watcher.Watch(s.data())
	}
}

// leave ends a pass's writes with stop, and notes how it left the file.
func (s *stored) leave(stop func() error) error {
	touched := s.endWatch() // before stop closes anything
	err := stop()
	left, markErr := s.mark()
	if s.left = left; touched {
		s.left.Modified = 0 // which the file will not match
	}
	return cmp.Or(err, s.fail(markErr))
}

// mark returns that of the open store. A folder has none.
func (s *stored) mark() (store.Mark, error) {
	if file, ok := s.store.(interface {
		Mark(int64) (store.Mark, error)
	}); ok {
		return file.Mark(s.bytes)
	}
	return store.Mark{}, nil
}

// repairFile implements [Target.repair].
func (s *stored) repairFile(ctx context.Context, open func() error) (usable bool, err error) {
	size := s.sink.Info().Bytes
	if err := store.Guard(s.data(), size); err != nil {
		return false, err
	}
	if usable, err = s.restore(ctx, open); err == nil && usable {
		s.left, err = store.MarkOf(s.data(), size)
	}
	return usable, err
}

// checkUntouched reads a complete file back, unless it is as its last writer left it.
func (s *stored) checkUntouched(ctx context.Context) error {
	now, err := store.MarkOf(s.data(), s.sink.Info().Bytes)
	if err != nil && !errors.Is(err, store.ErrDisturbed) {
		return err
	}
	if err != nil || now != s.lastMark() {
		if err := s.readBack(ctx); err != nil {
			return err
		}
	}
	s.left = now
	return nil
}

// rely opens a complete file, to be read from now on.
func (s *stored) rely(ctx context.Context, open func() error) (io.ReaderAt, error) {
	if err := s.incomplete(); err != nil {
		return nil, err
	}
	if err := s.checkUntouched(ctx); err != nil {
		return nil, err
	}
	if err := open(); err != nil {
		return nil, err
	}
	s.recheck = func() error {
		if _, err := s.mark(); err != nil {
			return s.fail(err)
		}
		return s.checkUntouched(ctx)
	}
	return s.store.(io.ReaderAt), nil
}

// stillSound returns an error if a file was damaged after it was relied on.
func (s *stored) stillSound() error {
	if s.recheck == nil || s.store == nil {
		return nil
	}
	return s.recheck()
}

// lastMark returns the latest that any writer saw, or none if they saw different files.
func (s *stored) lastMark() store.Mark {
	last := s.left
	if last != (store.Mark{}) {
		return last // this process was the only one at work
	}
	for _, j := range s.journals {
		if last.Inode != 0 && j.Mark.Inode != last.Inode {
			return store.Mark{}
		}
		last = store.Mark{Inode: j.Mark.Inode, Modified: max(last.Modified, j.Mark.Modified)}
	}
	return last
}
