package s3

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"
)

const (
	leastPart   = 16 << 20
	maxParts    = 10000 // S3's limit
	partsAtOnce = 6
)

// Put stores the bytes of data as an object, which appears whole or not at all, and
// returns its ETag. It holds none of them in memory.
//
// A large object goes up in parts, which the bucket keeps if this process is killed.
// So began, if it is not nil, is first given the ID with which to [Abort] them.
func Put(ctx context.Context, url string, data *io.SectionReader, began func(id string) error) (etag string, err error) {
	at := locate(url)
	if data.Size() <= leastPart {
		err = send(ctx, at, data, func(c *client, body io.Reader, digest string) error {
			info, err := c.PutObject(ctx, at.bucket, at.key, body, data.Size(), digest, "", minio.PutObjectOptions{DisableContentSha256: true})
			etag = info.ETag
			return err
		})
		return etag, err
	}
	id, err := begin(ctx, at)
	if err != nil {
		return "", err
	}
	if began != nil {
		err = began(id)
	}
	if err == nil {
		etag, err = putParts(ctx, at, id, data)
	}
	if err != nil {
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestPause/2)
		defer cancel()
		_ = Abort(brief, url, id) // the first fault is the one to tell
	}
	return etag, err
}

// send makes a request with a body, and the digest by which the server checks it.
func send(ctx context.Context, at location, data *io.SectionReader, try func(c *client, body io.Reader, digest string) error) error {
	sum := md5.New()
	if _, err := io.Copy(sum, io.NewSectionReader(data, 0, data.Size())); err != nil {
		return err
	}
	digest := base64.StdEncoding.EncodeToString(sum.Sum(nil))
	return request(ctx, "write", at, func(c *client) error { return try(c, io.NewSectionReader(data, 0, data.Size()), digest) })
}

func begin(ctx context.Context, at location) (id string, err error) {
	err = request(ctx, "write", at, func(c *client) (err error) {
		id, err = c.NewMultipartUpload(ctx, at.bucket, at.key, minio.PutObjectOptions{})
		return err
	})
	return id, err
}

func putParts(ctx context.Context, at location, id string, data *io.SectionReader) (etag string, err error) {
	size := max(leastPart, (data.Size()+maxParts-1)/maxParts)
	parts := make([]minio.CompletePart, (data.Size()+size-1)/size)
	group, sending := errgroup.WithContext(ctx)
	group.SetLimit(partsAtOnce)
	for n := range parts {
		group.Go(func() error {
			if sending.Err() != nil {
				return context.Cause(sending)
			}
			start := int64(n) * size
			part := io.NewSectionReader(data, start, min(size, data.Size()-start))
			return send(sending, at, part, func(c *client, body io.Reader, digest string) error {
				sent, err := c.PutObjectPart(sending, at.bucket, at.key, id, n+1, body, part.Size(), minio.PutObjectPartOptions{Md5Base64: digest, DisableContentSha256: true})
				parts[n] = minio.CompletePart{PartNumber: n + 1, ETag: sent.ETag}
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	err = request(ctx, "write", at, func(c *client) error {
		info, err := c.CompleteMultipartUpload(ctx, at.bucket, at.key, id, parts, minio.PutObjectOptions{})
		etag = info.ETag
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		return etag, err
	}
	// The upload is also gone if it was completed by an attempt whose reply was lost.
	if now, err := head(at); err == nil && now.etag == joinedETag(parts) {
		return now.etag, nil
	}
	return "", fmt.Errorf("the upload of %v was aborted by someone else", at)
}

// joinedETag returns the ETag that S3 gives an object of these parts.
func joinedETag(parts []minio.CompletePart) string {
	sum := md5.New()
	for _, part := range parts {
		digest, _ := hex.DecodeString(strings.Trim(part.ETag, `"`)) // any other tag will not match
		sum.Write(digest)
	}
	return fmt.Sprintf("%x-%d", sum.Sum(nil), len(parts))
}

// Abort discards the parts of an upload, if there are any.
func Abort(ctx context.Context, url, id string) error {
	at := locate(url)
	return unlessGone(request(ctx, "abort the upload of", at, func(c *client) error { return c.AbortMultipartUpload(ctx, at.bucket, at.key, id) }))
}

// CheckWrite returns an error unless an object could be put. It leaves any that is there alone.
func CheckWrite(ctx context.Context, url string) error {
	id, err := begin(ctx, locate(url))
	if err == nil {
		_ = Abort(ctx, url, id) // that takes a right of its own, and an empty upload costs nothing
	}
	return err
}

// Remove deletes an object, if there is one.
func Remove(ctx context.Context, url string) error {
	at := locate(url)
	return unlessGone(request(ctx, "remove", at, func(c *client) error { return c.RemoveObject(ctx, at.bucket, at.key, minio.RemoveObjectOptions{}) }))
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
