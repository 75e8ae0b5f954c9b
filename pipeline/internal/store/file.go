package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
)

const errInvalid = syscall.EINVAL

// A File is the store of a single-file volume.
type File struct {
	file   *os.File
	cache  *cacheWriter
	direct *direct // or nil
}

func newFile(file *os.File, keep bool) *File {
	return &File{file: file, cache: &cacheWriter{file: file, keep: keep}}
}

// CreateFile makes a file of the given size. Unless it is temporary, and so soon
// read and deleted, its space is set aside where the file system can do that.
func CreateFile(path string, size int64, temporary bool) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if err = file.Truncate(size); err == nil && !temporary && size > 0 {
		err = reserve(file, size)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return newFile(file, temporary), nil
}

// OpenFile opens a file that [CreateFile] made with the same size.
func OpenFile(path string, size int64) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Size() != size {
		err = fmt.Errorf("%s has %d bytes, not %d", path, info.Size(), size)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return newFile(file, false), nil
}

// Direct has long writes bypass the page cache until stop is called. Meanwhile no
// byte may be read, or written twice. The memory must be page-aligned, outside the
// Go heap, and of a size that [DirectBytes] gave. After an error, writes go on as before.
func (f *File) Direct(memory []byte, writers int) (stop func() error, err error) {
	d, err := newDirect(f.file, f.cache, memory, writers)
	if err != nil {
		return nil, err
	}
	f.direct = d
	return func() error {
		f.direct = nil
		return errors.Join(d.flush(), d.close())
	}, nil
}

// WriteAt implements [io.WriterAt].
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	if f.direct != nil {
		return f.direct.WriteAt(p, offset)
	}
	return f.cache.WriteAt(p, offset)
}

// FillAt writes what fill puts in buf, or in as much of the file's own memory if that saves a copy.
func FillAt(w io.WriterAt, buf []byte, offset int64, fill func([]byte)) error {
	if f, ok := w.(*File); ok && f.direct != nil && shortestDirect <= len(buf) && len(buf) <= longestDirect {
		return f.direct.fillAt(len(buf), offset, fill)
	}
	fill(buf)
	_, err := w.WriteAt(buf, offset)
	return err
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (int, error) { return f.file.ReadAt(p, offset) }

// Put fails: a file holds no other files.
func (f *File) Put(name string, _ []byte) error {
	return fmt.Errorf("%s is a single file and cannot hold %s", f.file.Name(), name)
}

// Sync implements [Store].
func (f *File) Sync() (Edges, error) {
	if f.direct != nil {
		if err := f.direct.flush(); err != nil {
			return Edges{}, err
		}
	}
	return Edges{}, f.file.Sync()
}

// Close implements [Store].
func (f *File) Close() error { return f.file.Close() }
