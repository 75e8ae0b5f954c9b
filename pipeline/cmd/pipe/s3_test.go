//go:build s3

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/seispipe/pipe/pipeline/internal/job"
)

const (
	everyFormat = `params: {out: out, shape: [12, 30, 100]}
stages:
  - synthetic: {shape: $shape}
  - write: $out/a.sgy
  - write: $out/a.su
  - write: $out/a.npy
  - write: $out/a.arrow
  - write: $out/a.zgy
  - write: {path: $out/a.zarr, chunks: [4, 16, 100]}
  - write: {path: "$out/z z+é.zarr", chunks: [8, 16, 100], compression: zstd}
  - extract: {top: 100ms}
  - write: $out/map.tif
  - write: $out/map.irap
  - write: $out/map.zmap
  - write: $out/map.xyz
  - synthetic: {shape: [2, 6, 50], channels: 8}
  - write: $out/shots.sgy
  - write: $out/shots.zarr
`
	readAll = `params: {in: out, out: back}
stages:
  - for: {f: [a.sgy, a.su, a.npy, a.arrow, a.zgy, a.zarr, "z z+é.zarr", shots.sgy, shots.zarr]}
    stages:
      - read: ${in}/${f}
      - write: ${out}/${f}.sgy
`
	copying = "params: {in: survey.sgy, out: out/a.sgy}\nstages:\n  - read: $in\n  - write: $out\n"
	// Its SEG-Y file goes up in two parts, and is read with no scan.
	large      = "params: {out: out, seed: 1}\nstages:\n  - synthetic: {shape: [60, 90, 800], seed: $seed}\n  - write: $out/a.sgy\n"
	smallStore = "params: {out: out, lines: 12}\nstages:\n  - synthetic: {shape: [$lines, 30, 100]}\n  - write: {path: $out/a.zarr, chunks: [4, 16, 100]}\n"
)

func TestS3(t *testing.T) {
	client := startServer(t)
	for name, test := range map[string]func(*cloud){
		"reading": readsEveryFormat, "changing": noticesAChangedObject, "refusals": explainsRefusals,
		"writing": writesEveryFormat, "parts": resumesAnUpload, "store": replacesAStore, "submit": sharesOutTasks,
		"budget": keepsToTheBudget,
	} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t, client)
			for name, text := range map[string]string{"every": everyFormat, "read": readAll, "copy": copying, "large": large, "store": smallStore} {
				c.write(name+".yaml", text)
			}
			test(c)
		})
	}
}

func (c *cloud) same(got, want map[string]string) {
	c.Helper()
	if len(want) == 0 || !maps.Equal(got, want) {
		c.Fatalf("the outputs are\n%v, not\n%v", got, want)
	}
}

// throughFaults calls f while the proxy is flaky.
func (c *cloud) throughFaults(f func()) {
	c.Helper()
	var count [5]int
	c.inject(flaky(&count))
	f()
	if c.inject(nil); slices.Contains(count[:], 0) {
		c.Errorf("a kind of fault was never met: %v", count)
	}
}

// run runs a workflow, and returns how many chunks it computed.
func (c *cloud) run(args ...string) int {
	c.Helper()
	p := c.pipe(append([]string{"run", "--json"}, args...)...)
	p.exits(0)
	var record struct {
		Run *int `json:"chunks_run"`
	}
	c.must(json.Unmarshal(p.stdout.Bytes(), &record))
	c.keepsSecrets(p)
	return *record.Run
}

func (c *cloud) keepsSecrets(p *started) {
	c.Helper()
	if said := p.stdout.String() + p.stderr.String(); strings.Contains(said, "secret-of") {
		c.Errorf("a secret is in %s", said)
	}
}

func readsEveryFormat(c *cloud) {
	c.run("every.yaml")
	c.run("read.yaml")
	c.upload("out")
	again := []string{"read.yaml", "--set", "in=" + c.url + "/out", "--set", "out=again"}
	c.throughFaults(func() { c.run(again...) })
	c.same(c.outputs("again"), c.outputs("back"))
	if n := c.run(again...); n != 0 {
		c.Errorf("%d chunks were not up to date", n)
	}
	c.prints("12 inlines", "info", c.url+"/out/a.zarr/", "--stats")
	c.prints("a.sgy: intact\n"+c.url+"/out/a.zarr: intact", "verify", c.url+"/out/a.sgy", c.url+"/out/a.zarr")
	if c.pipe("view", c.url+"/out/a.sgy").exits(0); !c.has("a.png") {
		c.Error("view drew nothing")
	}
	c.write("glob.yaml", fmt.Sprintf("stages:\n  - for: {f: '${glob(\"%s/out/*.sgy\")}'}\n    stages:\n      - read: $f\n      - write: found/${stem(f)}.su\n", c.url))
	if c.run("glob.yaml"); len(c.outputs("found")) != 2 {
		c.Errorf("glob found %v", c.outputs("found"))
	}

	c.put("out/a.zarr/amplitude/c/0/0/0", make([]byte, 4*4*16*100))
	c.pipe("verify", c.url+"/out/a.zarr").exits(4, "not as pipe wrote it")
	c.pipe(append([]string{"run"}, again...)...).exits(0, "recomputing again/a.zarr.sgy")
}

func noticesAChangedObject(c *cloud) {
	c.run("large.yaml")
	c.upload("out")
	c.run("copy.yaml", "--set", "in=out/a.sgy", "--set", "out=want/a.sgy")
	command := []string{"copy.yaml", "--set", "in=" + c.url + "/out/a.sgy", "--set", "out=got/a.sgy"}
	c.run(command...)
	c.same(c.outputs("got"), c.outputs("want"))

	data, err := os.ReadFile(c.path("out/a.sgy"))
	c.must(err)
	for _, heeded := range []bool{true, false} {
		data[len(data)-1]++
		replace := sync.OnceFunc(func() { c.put("out/a.sgy", data) })
		c.inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Header.Get("Range") != "" && c.has("got/.a.sgy.pipe/data") {
				if replace(); !heeded {
					w.Header().Set("ETag", `"another"`)
					w.Header().Set("Last-Modified", "Mon, 02 Jan 2006 15:04:05 GMT")
					w.WriteHeader(http.StatusPartialContent)
					return
				}
			}
			server.ServeHTTP(w, r)
		})
		c.pipe(append([]string{"run", "--force"}, command...)...).exits(4, "it changed after")
		c.same(c.outputs("got"), c.outputs("want"))
		c.pipe("clean", "got").exits(0)
	}
	c.inject(nil)
	c.pipe(append([]string{"run"}, command...)...).exits(0, "recomputing got/a.sgy")
}

func explainsRefusals(c *cloud) {
	c.upload("survey.sgy")
	survey, endpoint, sound := c.url+"/survey.sgy", c.env[0], c.env
	refused := func(code int, says string, args ...string) {
		c.Helper()
		p := c.pipe(args...)
		p.exits(code, says)
		c.keepsSecrets(p)
	}
	refused(4, c.url+"/none.sgy: the bucket has no such key", "info", c.url+"/none.sgy")
	refused(4, "no such key", "info", c.url+"/none.zarr")
	refused(4, "no such bucket", "info", "s3://none/a.sgy")
	refused(2, "cannot hold keys", "info", "s3://key:secret-of-mine@bucket/a.sgy")
	refused(2, "not of the form", "info", c.url)
	refused(1, "no such bucket", "run", "copy.yaml", "--set", "out=s3://none/a.sgy")
	refused(2, "inputs are never changed", "run", "copy.yaml", "--set", "in="+survey, "--set", "out="+survey)
	c.put("theirs.zarr/notes.txt", []byte("mine"))
	refused(2, "is not a Zarr store", "run", "copy.yaml", "--set", "out="+c.url+"/theirs.zarr")

	c.env = []string{endpoint, "AWS_ACCESS_KEY_ID=" + testKey, "AWS_SECRET_ACCESS_KEY=secret-of-another"}
	refused(4, "access is refused (SignatureDoesNotMatch)", "info", survey)
	refused(1, "access is refused", "run", "copy.yaml", "--set", "out="+c.url+"/a.sgy")
	c.env = []string{endpoint}
	refused(4, "no credentials were found", "info", survey)
	c.env = []string{endpoint, "AWS_PROFILE=work"}
	c.write(".aws/credentials", "[work]\nsecret-of-mine\n")
	refused(4, `the AWS profile "work"`, "info", survey)
	c.write(".aws/credentials", "[work]\naws_access_key_id = "+testKey+"\naws_secret_access_key = "+testSecret+"\n")
	c.write(".aws/config", "[profile work]\nregion = us-east-1\nendpoint_url = "+strings.TrimPrefix(endpoint, "AWS_ENDPOINT_URL=")+"\n")
	c.prints("inlines", "info", survey)

	c.env = append(sound, "AWS_MAX_ATTEMPTS=2")
	c.inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	refused(1, "failed 2 times", "info", survey)
	if c.has(".s3-*") || len(c.keys("")) != 2 {
		c.Errorf("a refused run left something behind: %v", c.keys(""))
	}
}

func writesEveryFormat(c *cloud) {
	c.run("every.yaml")
	command := []string{"every.yaml", "--set", "out=" + c.url + "/out"}
	c.throughFaults(func() { c.run(append(command, "--report", "report.html")...) })
	c.same(c.download(), c.outputs("out"))
	if n := c.run(command...); n != 0 || c.has(".s3-*") {
		c.Errorf("%d chunks were not up to date, or a home is left", n)
	}
	c.prints("a.zarr: written", append([]string{"status"}, command...)...)
	c.prints("a.zgy: intact", "verify", c.url+"/out/a.zgy", c.url+"/out/z z+é.zarr")
	c.put("out/a.npy", []byte("another"))
	c.pipe(append([]string{"run"}, command...)...).exits(0, "a.npy: it was changed after it was written")

	apart := []string{"copy.yaml", "--set", "out=" + c.url + "/out/a.sgy", "--provenance", "records"}
	if c.run(apart...); c.run(apart...) != 0 || len(c.keys("out/a.sgy")) != 1 || !c.has("records/s3/writing/out/a.sgy.provenance.json") {
		c.Errorf("the provenance was not kept apart: %v", c.keys("out/a.sgy"))
	}
}

func (c *cloud) uploads(key string) int {
	listed, err := minio.Core{Client: c.client}.ListMultipartUploads(c.Context(), c.bucket, key, "", "", "", 100)
	c.must(err)
	return len(listed.Uploads)
}

func resumesAnUpload(c *cloud) {
	c.run("large.yaml")
	c.put("out/a.sgy", []byte("older"))
	older := c.download()
	command := []string{"large.yaml", "--set", "out=" + c.url + "/out", "--scratch", "work"}
	secondPart := func(r *http.Request) bool { return r.URL.Query().Get("partNumber") == "2" }
	c.killAt(secondPart, append([]string{"run"}, command...)...)
	c.same(c.download(), older)
	c.prints("stopped at 100%", append([]string{"status"}, command...)...)

	c.inject(flaky(new([5]int)))
	if n := c.run(command...); n != 0 || c.has("work/.s3-*") || c.uploads("out/a.sgy") != 0 {
		c.Errorf("%d chunks were computed again, or work was left behind", n)
	}
	c.same(c.download(), c.outputs("out"))

	for _, clean := range [][]string{command, {"work"}} {
		if c.killAt(secondPart, append([]string{"run", "--force"}, command...)...); c.uploads("out/a.sgy") != 1 {
			c.Fatal("the kill left no upload")
		}
		if c.prints("Removed work/.s3-", append([]string{"clean"}, clean...)...); c.uploads("out/a.sgy") != 0 || c.has("work/.s3-*") {
			c.Errorf("clean %v left work behind", clean)
		}
	}
}

func replacesAStore(c *cloud) {
	c.run("store.yaml", "--set", "lines=8")
	c.run("store.yaml", "--set", "out="+c.url+"/out")
	command := []string{"store.yaml", "--set", "out=" + c.url + "/out", "--set", "lines=8"}
	for _, last := range []string{"/amplitude/c/1/1/0", "/amplitude/zarr.json", "a.zarr/zarr.json"} {
		c.killAt(func(r *http.Request) bool { return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, last) }, append([]string{"run"}, command...)...)
		keys := c.keys("out/a.zarr/")
		if slices.Contains(keys, "out/a.zarr/zarr.json") || slices.Contains(keys, "out/a.zarr/amplitude/zarr.json") != (last == "a.zarr/zarr.json") {
			c.Errorf("before %s the store has %v", last, keys)
		}
		c.pipe("info", c.url+"/out/a.zarr").exits(4)
	}
	if n := c.run(command...); n != 0 {
		c.Errorf("%d chunks were computed again", n)
	}
	c.same(c.download(), c.outputs("out"))
}

func keepsToTheBudget(c *cloud) {
	c.write("wide.yaml", "stages:\n  - synthetic: {shape: [64, 280, 1000]}\n  - write: "+c.url+"/a.zarr\n")
	c.run("wide.yaml")
	p := c.pipe("run", "copy.yaml", "--set", "in="+c.url+"/a.zarr", "--memory", "56MiB", "--workers", "2", "--json")
	p.exits(0)
	var record job.Record
	if c.must(json.Unmarshal(p.stdout.Bytes(), &record)); record.MeasuredPeak == 0 || record.MeasuredPeak > 56<<20 {
		c.Errorf("the peak was %d bytes", record.MeasuredPeak)
	}
}

func sharesOutTasks(c *cloud) {
	c.upload("survey.sgy")
	c.write("two.yaml", "params: {in: ., out: out}\nstages:\n  - read: $in/survey.sgy\n  - gaussian: 1\n  - write: $out/a.sgy\n"+
		"  - write: {path: $out/a.zarr, chunks: [4, 16, 150]}\n")
	c.run("two.yaml")
	command := []string{"two.yaml", "--set", "in=" + c.url, "--set", "out=" + c.url + "/out", "--scratch", "work"}
	p := c.pipe(append([]string{"submit", "--manual", "--nodes", "2"}, command...)...)
	p.exits(0)
	c.keepsSecrets(p)
	dirs, _ := filepath.Glob(c.path("work/.s3-*/slurm"))
	if len(dirs) != 1 {
		c.Fatalf("the submissions are %v", dirs)
	}
	for _, shard := range []string{"1", "0"} {
		c.pipe("task", dirs[0], "--pass", "1", "--shard", shard).exits(0)
	}
	if c.pipe(append([]string{"status"}, command...)...).exits(0); len(c.keys("out/")) > 0 {
		c.Error("an output appeared before the last task")
	}
	c.pipe("task", dirs[0], "--finish").exits(0)
	c.same(c.download(), c.outputs("out"))
	c.must(filepath.WalkDir(c.dir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(testSecret)) || bytes.Contains(data, []byte(testKey)) {
			c.Errorf("%s holds a key", path)
		}
		return err
	}))
}
