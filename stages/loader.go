package stages

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/seispipe/pipe/io/volume"
)

// A Loader reads one kind of small file, such as a wavelet or a polygon, for an
// operator's Load function. It parses each file once however many stages name
// it, and again only if the file changes. Make it along with the [Operator];
// several operators may share one.
type Loader[T any] struct {
	// Limit is the size in bytes of the largest file that is accepted.
	Limit int64
	// Parse turns a file into a value. Stages share it, so none may change it.
	Parse func(data []byte) (T, error)

	mu     sync.Mutex
	loaded map[string]loadedFile[T] // by path
}

type loadedFile[T any] struct {
	info  fs.FileInfo
	value T
}

// Load returns a value for each file that the named [Path] parameter gives. A
// file that is past the limit, or too large for the budget, is refused unread.
func (l *Loader[T]) Load(a *Args, name string) (values []T, err error) {
	var errs []error
	for _, path := range a.Texts(name) {
		value, err := l.load(path, a.admit)
		if err != nil {
			errs = append(errs, a.Errorf(name, "%w", err))
		}
		values = append(values, value)
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return values, nil
}

func (l *Loader[T]) load(path string, admit func(path string, bytes int64) error) (value T, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return value, &volume.DataError{Path: path, Err: errors.Unwrap(err)}
	case !info.Mode().IsRegular():
		return value, volume.BadData(path, "it is not a plain file")
	case info.Size() > l.Limit:
		return value, volume.BadData(path, "it has %d bytes, past the limit of %d for such a file; is it the right one?", info.Size(), l.Limit)
	}
	if admit != nil {
		if err := admit(path, info.Size()); err != nil {
			return value, err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if old, ok := l.loaded[path]; ok && unchanged(old.info, info) {
		return old.value, nil
	}
	data, err := readExactly(path, info.Size())
	if err == nil {
		value, err = l.Parse(data)
	}
	if err != nil {
		return value, &volume.DataError{Path: path, Err: err}
	}
	if l.loaded == nil {
		l.loaded = map[string]loadedFile[T]{}
	}
	l.loaded[path] = loadedFile[T]{info, value}
	return value, nil
}

func unchanged(old, now fs.FileInfo) bool {
	return os.SameFile(old, now) && old.Size() == now.Size() && old.ModTime().Equal(now.ModTime())
}

// readExactly reads no more than the size that was checked, even if the file grows.
func readExactly(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("reading its %d bytes: %w", size, err)
	}
	return data, nil
}
