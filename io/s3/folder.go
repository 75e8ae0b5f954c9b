package s3

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
)

const (
	pageKeys = 500 // in one reply, which is held whole
	maxSeen  = 256
)

// List visits the objects in a folder, at any depth. Each is named by the rest of its key.
func List(ctx context.Context, url string) iter.Seq2[fs.FileInfo, error] {
	return list(ctx, locate(url), "", pageKeys)
}

// list with a slash for its delimiter gives folders in place of what they hold.
func list(ctx context.Context, at location, delimiter string, keys int) iter.Seq2[fs.FileInfo, error] {
	return func(yield func(fs.FileInfo, error) bool) {
		for page := (minio.ListBucketV2Result{IsTruncated: true}); page.IsTruncated; {
			token := page.NextContinuationToken
			err := request(ctx, "list", at, func(c *client) (err error) {
				if err = ctx.Err(); err == nil {
					page, err = c.ListObjectsV2(at.bucket, at.prefix(), "", token, delimiter, keys)
				}
				return err
			})
			if err != nil {
				yield(nil, err)
				return
			}
			for _, p := range page.CommonPrefixes {
				if !yield(folderEntry(p.Prefix), nil) {
					return
				}
			}
			for _, o := range page.Contents {
				// Consoles mark a folder with an empty object, whose key ends in a slash.
				if !strings.HasSuffix(o.Key, "/") && !yield(objectEntry(strings.TrimPrefix(o.Key, at.prefix()), o), nil) {
					return
				}
			}
		}
	}
}

func stat(at location) (fs.FileInfo, error) {
	if at.key == "" {
		return folderEntry(at.bucket), nil
	}
	info, err := head(at)
	if err == nil {
		return info, nil
	} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	// A policy may allow what is in a folder and not its name. A listing's refusal also says why.
	for _, err := range list(context.Background(), at, "/", 2) {
		if err != nil {
			return nil, err
		}
		return folderEntry(at.key), nil
	}
	return nil, err
}

// A folder is the objects under a prefix.
type folder struct {
	at location

	mu sync.Mutex
	// seen holds what Stat found of late, since a file is as a rule opened next.
	seen map[string]*entry
}

// Stat implements [fs.StatFS].
func (f *folder) Stat(name string) (fs.FileInfo, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	f.mu.Lock()
	known := f.seen[name]
	f.mu.Unlock()
	if known != nil {
		return known, nil
	}
	info, err := stat(f.at.join(name))
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.seen) == maxSeen {
		clear(f.seen)
	}
	f.seen[name] = info.(*entry)
	return info, nil
}

// Open implements [fs.FS]. A folder that is opened only describes itself.
func (f *folder) Open(name string) (fs.File, error) {
	info, err := f.Stat(name)
	if err != nil {
		return nil, err
	}
	return &stream{object: &object{at: f.at.join(name), info: info.(*entry)}}, nil
}

// ReadDir implements [fs.ReadDirFS].
func (f *folder) ReadDir(name string) (entries []fs.DirEntry, err error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "list", Path: name, Err: fs.ErrInvalid}
	}
	for info, err := range list(context.Background(), f.at.join(name), "/", pageKeys) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}
