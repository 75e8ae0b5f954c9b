package recipe

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/workflows"
)

// Stamp returns a text that changes when a file, or any file in a folder, does.
// A survey is too large to checksum, so it goes by size and time, or in a bucket by ETag.
func Stamp(path string) (string, error) {
	path = workflows.Destination(path)
	info, err := s3.Stat(path)
	if err != nil {
		return "", err
	}
	if s3.IsURL(path) && info.IsDir() {
		return stampObjects(path)
	} else if s3.IsURL(path) {
		return ObjectStamp(info.Size(), s3.ETag(info)), nil
	}
	if !info.IsDir() {
		return fmt.Sprintf("%d bytes, modified %s", info.Size(), info.ModTime().UTC().Format(time.RFC3339Nano)), nil
	}
	sum, files := sha256.New(), 0
	err = store.Walk(context.Background(), path, func(file store.Entry) {
		files++
		fmt.Fprintln(sum, file.Name, file.Size, file.Modified)
	})
	return fmt.Sprintf("%d files, listing %x", files, sum.Sum(nil)[:8]), err
}

// ObjectStamp returns the stamp of an object in a bucket.
func ObjectStamp(size int64, etag string) string { return fmt.Sprintf("%d bytes, ETag %s", size, etag) }

func stampObjects(url string) (string, error) {
	sum, objects := sha256.New(), 0
	for info, err := range s3.List(context.Background(), url) {
		if err != nil {
			return "", err
		}
		objects++
		fmt.Fprintln(sum, info.Name(), info.Size(), s3.ETag(info))
	}
	return fmt.Sprintf("%d objects, listing %x", objects, sum.Sum(nil)[:8]), nil
}
