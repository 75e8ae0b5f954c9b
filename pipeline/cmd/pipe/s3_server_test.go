//go:build s3

package main

import (
	"bytes"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const testKey, testSecret = "key-of-the-test", "secret-of-the-test"

func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}

// startServer runs MinIO on loopback until the test ends, and returns a client of it.
func startServer(t *testing.T) *minio.Client {
	address, dir := freeAddress(t), t.TempDir()
	server := exec.Command("minio", "server", "--quiet", "--address", address, filepath.Join(dir, "data"))
	server.Env = []string{"HOME=" + dir, "MINIO_ROOT_USER=" + testKey, "MINIO_ROOT_PASSWORD=" + testSecret,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off"}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(testKey, testSecret, ""), Region: "us-east-1"})
	for start := time.Now(); err == nil; time.Sleep(50 * time.Millisecond) {
		if _, early := client.ListBuckets(t.Context()); early == nil {
			return client
		} else if time.Since(start) > time.Minute {
			err = early
		}
	}
	t.Fatal(err)
	return nil
}

// A cloud is a site with a bucket of its own, which pipe reaches through a proxy.
type cloud struct {
	site
	client      *minio.Client // goes straight to the server
	bucket, url string
	env         []string

	mu    sync.Mutex
	fault fault
}

// A fault serves a request in its own way, with or without the server.
type fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

func newCloud(t *testing.T, client *minio.Client) *cloud {
	c := &cloud{site: newSite(t), client: client, bucket: strings.ToLower(filepath.Base(t.Name()))}
	c.url = "s3://" + c.bucket
	c.must(client.MakeBucket(t.Context(), c.bucket, minio.MakeBucketOptions{}))
	server := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: client.EndpointURL().Host})
	server.ErrorLog = log.New(io.Discard, "", 0)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		fault := c.fault
		c.mu.Unlock()
		if fault == nil {
			server.ServeHTTP(w, r)
		} else {
			fault(w, r, server)
		}
	}))
	t.Cleanup(proxy.Close)
	c.env = []string{"AWS_ENDPOINT_URL=" + proxy.URL, "AWS_ACCESS_KEY_ID=" + testKey, "AWS_SECRET_ACCESS_KEY=" + testSecret}
	return c
}

func (c *cloud) inject(f fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fault = f
}

// pipe starts the program with none of this machine's own settings.
func (c *cloud) pipe(args ...string) *started {
	return c.start(slices.Concat([]string{"env", "-i", "PATH=" + os.Getenv("PATH"), "HOME=" + c.dir, "PIPE_CACHE=" + c.path("cache")}, c.env, []string{"pipe"}, args)...)
}

// prints runs a command that must succeed, and checks its standard output.
func (c *cloud) prints(text string, args ...string) {
	c.Helper()
	p := c.pipe(args...)
	if p.exits(0); !strings.Contains(p.stdout.String(), text) {
		c.Errorf("%q did not print %q:\n%s", args, text, &p.stdout)
	}
}

func (c *cloud) write(name, text string) {
	c.must(os.MkdirAll(filepath.Dir(c.path(name)), 0o777))
	c.must(os.WriteFile(c.path(name), []byte(text), 0o666))
}

func (c *cloud) put(key string, data []byte) {
	_, err := c.client.PutObject(c.Context(), c.bucket, key, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
	c.must(err)
}

// upload copies a file or a folder of the site to the same name in the bucket.
func (c *cloud) upload(name string) {
	c.must(fs.WalkDir(os.DirFS(c.dir), name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			_, err = c.client.FPutObject(c.Context(), c.bucket, name, c.path(name), minio.PutObjectOptions{})
		}
		return err
	}))
}

func (c *cloud) keys(prefix string) (keys []string) {
	for o := range c.client.ListObjectsIter(c.Context(), c.bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		c.must(o.Err)
		keys = append(keys, o.Key)
	}
	return keys
}

// download returns the digests of the outputs in the bucket's folder "out".
func (c *cloud) download() map[string]string {
	c.must(os.RemoveAll(c.path("down")))
	for _, key := range c.keys("out/") {
		c.must(c.client.FGetObject(c.Context(), c.bucket, key, c.path("down/"+key), minio.GetObjectOptions{}))
	}
	return c.outputs("down/out")
}

// flaky spoils the first attempt at every third request, in each way by turns, and
// counts the faults of each kind.
func flaky(count *[5]int) fault {
	var mu sync.Mutex
	requests, spoilt := 0, map[string]bool{}
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		mu.Lock()
		kind, name := -1, r.Method+r.URL.String()+r.Header.Get("Range")
		if requests++; r.Method == http.MethodPost && r.URL.Query().Has("uploadId") && !spoilt[name] {
			kind = 4 // the upload is completed, and pipe is not told
		} else if requests%3 == 0 && !spoilt[name] {
			kind = requests / 3 % len(count)
		}
		if kind >= 0 {
			spoilt[name] = true
			count[kind]++
		}
		mu.Unlock()
		switch kind {
		case 0:
			w.WriteHeader(http.StatusServiceUnavailable)
			_, _ = io.WriteString(w, "<Error><Code>SlowDown</Code></Error>")
		case 1:
			w.WriteHeader(http.StatusInternalServerError)
		case 2:
			w.WriteHeader(http.StatusTooManyRequests)
		case 3: // in the middle of the request's body
			_, _ = io.CopyN(io.Discard, r.Body, r.ContentLength/2)
			panic(http.ErrAbortHandler)
		case 4: // in the middle of the reply's
			reply := httptest.NewRecorder()
			if server.ServeHTTP(reply, r); r.Method == http.MethodGet {
				for name, values := range reply.Header() {
					w.Header()[name] = values
				}
				w.WriteHeader(reply.Code)
				_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
				w.(http.Flusher).Flush()
			}
			panic(http.ErrAbortHandler)
		default:
			server.ServeHTTP(w, r)
		}
	}
}

// killAt runs a command, and kills it at the first request of some kind, which is not served.
func (c *cloud) killAt(when func(*http.Request) bool, args ...string) {
	c.Helper()
	reached, killed := make(chan struct{}), make(chan struct{})
	once := sync.OnceFunc(func() { close(reached) })
	c.inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !when(r) {
			server.ServeHTTP(w, r)
			return
		}
		once()
		<-killed
	})
	defer c.inject(nil)
	defer close(killed)
	p := c.pipe(args...)
	select {
	case <-reached:
		c.must(p.cmd.Process.Kill())
		<-p.ended
	case <-p.ended:
		c.Fatalf("%q ended before it was killed:\n%s", args, &p.stderr)
	}
}
