package s3

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

// An entry describes an object or a folder.
type entry struct {
	name, etag string
	size       int64
	modified   time.Time
	mode       fs.FileMode
}

func objectEntry(name string, o minio.ObjectInfo) *entry {
	return &entry{name: name, etag: strings.Trim(o.ETag, `"`), size: o.Size, modified: o.LastModified, mode: 0o444}
}

func folderEntry(key string) *entry { return &entry{name: path.Base(key), mode: fs.ModeDir | 0o555} }

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return e.modified }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

func head(at location) (info *entry, err error) {
	ctx := context.Background()
	err = request(ctx, "open", at, func(c *client) error {
		o, err := c.StatObject(ctx, at.bucket, at.key, minio.StatObjectOptions{})
		info = objectEntry(path.Base(at.key), o)
		return err
	})
	return info, err
}

// An object is one version of what is at a key.
type object struct {
	at   location
	info *entry
	next int64 // for Read
}

func (o *object) Name() string               { return o.at.String() }
func (o *object) Stat() (fs.FileInfo, error) { return o.info, nil }
func (o *object) Close() error               { return nil }

func (o *object) Read(p []byte) (int, error) { return readNext(o, &o.next, p) }

func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	s := stream{object: o}
	defer s.Close()
	return s.read(p, offset, int64(len(p)))
}

func readNext(r io.ReaderAt, next *int64, p []byte) (int, error) {
	n, err := r.ReadAt(p, *next)
	*next += int64(n)
	return n, err
}

// firstWindow is what a stream asks for at the start of an object: all of a usual storage chunk.
const firstWindow = 8 << 20

// A stream reads an object in small pieces and few requests, with no buffer: it asks
// for more than it needs, and leaves the rest in the connection for the next read.
type stream struct {
	*object
	mu       sync.Mutex
	body     io.ReadCloser // holds the bytes from position to end, if it is open
	position int64
	end      int64
	run      int64 // bytes that have been read in order
}

func (s *stream) Read(p []byte) (int, error) { return readNext(s, &s.next, p) }

func (s *stream) ReadAt(p []byte, offset int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if offset != s.position {
		s.run = 0
	}
	window := 4 * s.run
	if offset == 0 {
		window = firstWindow
	}
	s.run += int64(len(p))
	return s.read(p, offset, max(window, int64(len(p))))
}

// read is ReadAt with requests of so many bytes. After a connection is lost, it goes
// on from the byte that it had reached.
func (s *stream) read(p []byte, offset, window int64) (n int, err error) {
	if offset < 0 {
		return 0, &fs.PathError{Op: "read", Path: s.at.String(), Err: fs.ErrInvalid}
	}
	if offset != s.position {
		_ = s.Close()
		s.position = offset
	}
	want, ctx := int(max(min(int64(len(p)), s.info.size-offset), 0)), context.Background()
	for n < want && err == nil {
		err = request(ctx, "read", s.at, func(c *client) error {
			if s.body == nil {
				if err := s.get(ctx, c, min(offset+window, s.info.size)); err != nil {
					return err
				}
			}
			got, err := io.ReadFull(s.body, p[n:n+int(min(int64(want-n), s.end-s.position))])
			if n, s.position = n+got, s.position+int64(got); err != nil || s.position == s.end {
				_ = s.Close()
			}
			return err
		})
	}
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// get asks for the bytes from the stream's position up to end.
func (s *stream) get(ctx context.Context, c *client, end int64) error {
	var opts minio.GetObjectOptions
	if err := errors.Join(opts.SetRange(s.position, end-1), opts.SetMatchETag(s.info.etag)); err != nil {
		return &fault{"the server gives it no ETag", nil}
	}
	body, now, header, err := c.GetObject(ctx, s.at.bucket, s.at.key, opts)
	switch status := minio.ToErrorResponse(err).StatusCode; {
	case status == http.StatusNotFound, status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return changed(s.at)
	case err != nil:
		return err
	case now.ETag != s.info.etag: // not every server heeds If-Match
		err = changed(s.at)
	case header.Get("Content-Range") == "" && s.position > 0:
		err = &fault{"the server does not serve ranges of bytes", nil}
	default:
		s.body, s.end = body, end
		return nil
	}
	_ = body.Close() // it was only to be read
	return err
}

func (s *stream) Close() error {
	if s.body != nil {
		_ = s.body.Close() // it was only read
		s.body = nil
	}
	return nil
}
