package s3

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"slices"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/seispipe/pipe/io/volume"
)

const (
	firstPause, longestPause = 100 * time.Millisecond, 10 * time.Second
	// An endpoint that has never answered is more likely misspelt than busy.
	attemptsUnheard = 4
)

// A fault is an error in our own words, of a kind that callers can test for.
type fault struct {
	text string
	kind error
}

func (f *fault) Error() string { return f.text }
func (f *fault) Unwrap() error { return f.kind }

func changed(at location) error {
	const text = "it changed after it was opened; run again once it is settled"
	return &fault{text, volume.BadData(at.String(), text)}
}

func noSuchKey() error { return &fault{"the bucket has no such key", fs.ErrNotExist} }

// request calls try until it succeeds or fails for good, with ever longer pauses.
func request(ctx context.Context, op string, at location, try func(*client) error) error {
	c, err := shared()
	if err == nil {
		err = c.persist(ctx, try)
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: at.String(), Err: err}
	}
	return nil
}

func (c *client) persist(ctx context.Context, try func(*client) error) error {
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, min(2*pause, longestPause) {
		c.turns <- struct{}{}
		err := try(c)
		<-c.turns
		if err == nil || errors.As(err, new(minio.ErrorResponse)) {
			c.answered.Store(true)
		}
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !passing(err):
			return c.explain(err)
		case attempt >= c.attempts || attempt >= attemptsUnheard && !c.answered.Load():
			return &fault{fmt.Sprintf("%s failed %d times, the last with: %v", c.EndpointURL().Host, attempt, err), syscall.EIO}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause/2 + rand.N(pause/2)): // so that those who failed together do not return together
		}
	}
}

// passing reports whether another attempt may fare better.
func passing(err error) bool {
	if r, ok := errors.AsType[minio.ErrorResponse](err); ok {
		return r.StatusCode >= http.StatusInternalServerError && r.StatusCode != http.StatusNotImplemented ||
			r.StatusCode == http.StatusTooManyRequests || r.StatusCode == http.StatusRequestTimeout ||
			slices.Contains([]string{"SlowDown", "Throttling", "RequestTimeout", "InternalError", "IncompleteBody", "BadDigest"}, r.Code)
	}
	return !errors.As(err, new(*fault)) && !errors.As(err, new(*tls.CertificateVerificationError)) && !errors.Is(err, http.ErrSchemeMismatch)
}

// explain says what a refusal means, and what to do about it.
func (c *client) explain(err error) error {
	r, ok := errors.AsType[minio.ErrorResponse](err)
	switch {
	case !ok:
		return err
	case r.Code == minio.NoSuchBucket:
		return &fault{c.EndpointURL().Host + " has no such bucket; check its name and AWS_ENDPOINT_URL", nil}
	case r.StatusCode == http.StatusNotFound:
		return noSuchKey()
	case r.StatusCode == http.StatusMovedPermanently, r.Code == minio.AuthorizationHeaderMalformed:
		return &fault{fmt.Sprintf("the bucket seems to be in another region (%.40q); set AWS_REGION to its own", r.Region), nil}
	case r.StatusCode != http.StatusForbidden && r.StatusCode != http.StatusUnauthorized:
		return &fault{fmt.Sprintf("%s answered %d, %.60s: %.200q", c.EndpointURL().Host, r.StatusCode, r.Code, r.Message), nil}
	case c.keysFrom == "":
		return &fault{"access is refused, and no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
			"or AWS_PROFILE, or " + roleVariable + "=1 for an instance's role", fs.ErrPermission}
	}
	return &fault{fmt.Sprintf("access is refused (%.60s) to the credentials from %s; check them, and what the bucket allows them", r.Code, c.keysFrom), fs.ErrPermission}
}
