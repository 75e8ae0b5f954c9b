// Package s3 reads and writes objects in S3 and in stores like it.
//
// [Stat], [Open] and [DirFS] are those of package os, but also take a URL of the form
// s3://bucket/key, so a format that uses them reads from either. The objects whose
// keys start with a key and a slash are a folder.
//
// The first URL that is used sets up the process's client, from the AWS_* variables
// and files. A request that fails in a way that may pass is tried again; if it never
// succeeds, its error is a [syscall.EIO].
package s3

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const scheme = "s3://"

// IsURL reports whether a path is meant as that of something in a bucket.
func IsURL(path string) bool { return strings.HasPrefix(path, scheme) }

// CheckURL returns an error unless a URL names a bucket and a key. It makes no request.
func CheckURL(url string) error {
	switch o := locate(url); {
	case strings.ContainsAny(o.bucket, "@:"): // so the URL is not repeated
		return errors.New("an s3:// URL cannot hold keys or a port; set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL")
	case !IsURL(url) || s3utils.CheckValidBucketName(o.bucket) != nil || o.key == "":
		return fmt.Errorf("%s is not of the form s3://bucket/key", url)
	case !fs.ValidPath(o.key) || o.key == ".":
		return fmt.Errorf(`%s: a key must be UTF-8, with no "//", "." or ".." among its folders`, url)
	}
	return nil
}

// A location is a key in a bucket. That of the bucket itself has none.
type location struct{ bucket, key string }

func locate(url string) location {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(url, scheme), "/")
	return location{bucket, strings.TrimRight(key, "/")}
}

func (l location) String() string { return scheme + l.bucket + "/" + l.key }

// prefix returns what the keys in the folder at l start with.
func (l location) prefix() string { return strings.TrimPrefix(l.key+"/", "/") }

func (l location) join(name string) location {
	if name != "." {
		l.key = l.prefix() + name
	}
	return l
}

// A File is an open file or object. Calls of ReadAt may run side by side.
type File interface {
	fs.File
	io.ReaderAt
	// Name returns its path or URL.
	Name() string
}

// Stat describes a file, an object or a folder of either.
func Stat(path string) (fs.FileInfo, error) {
	if !IsURL(path) {
		return os.Stat(path)
	}
	return stat(locate(path))
}

// Open opens a file or an object for reading. Each ReadAt of an object is one request,
// and fails if the object is no longer the one that was opened.
func Open(path string) (File, error) {
	if !IsURL(path) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		return file, nil
	}
	at := locate(path)
	info, err := head(at)
	if err != nil {
		return nil, err
	}
	return &object{at: at, info: info}, nil
}

// DirFS returns the files in a folder. They implement [io.ReaderAt]; in a bucket,
// reads that follow on from each other share a request.
func DirFS(path string) fs.FS {
	if !IsURL(path) {
		return os.DirFS(path)
	}
	return &folder{at: locate(path), seen: map[string]*entry{}}
}

// ETag returns the tag of an object, which changes with its bytes. A file has none.
func ETag(info fs.FileInfo) string {
	if e, ok := info.(*entry); ok {
		return e.etag
	}
	return ""
}
