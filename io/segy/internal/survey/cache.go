package survey

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/volume"
)

// cacheFormat changes with the layout below and with the rules of inference.
const cacheFormat = 2

// mostLasting is the bytes of a record that is too large to keep for all time.
// Only an unsorted file has one.
const mostLasting = 16 << 20

// A cache is the file that keeps one scan: a line of JSON, then the record of
// the cells, then the SHA-256 of both. Its path is empty if nothing is kept.
type cache struct{ path, key string }

type cacheHeading struct {
	Format int      `json:"format"`
	Key    string   `json:"key"`
	Found  findings `json:"found"`
}

// newCache returns the cache for a version of a file and the options that
// change what it means. It replaces that of any other version.
func newCache(path, version string, o volume.ReadOptions) cache {
	if o.IndexDir == "" {
		return cache{}
	}
	first := "unset"
	if o.FirstSample != nil {
		first = fmt.Sprint(*o.FirstSample)
	}
	path, _ = filepath.Abs(path) // two files that then share a name only cost each other a scan
	name := digest(path, o.Values(), o.Domain, o.Unit, o.SampleInterval, first)
	return cache{filepath.Join(o.IndexDir, name[:32]+".scan"), digest(name, version, o.IndexReader)}
}

func digest(values ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", values)))
}

// store replaces the cache. It is not synced: the checksum exposes a torn file.
func (c cache) store(found findings, record index.Record) error {
	if c.path == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o777); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(c.path), filepath.Base(c.path)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	sum := sha256.New()
	both := io.MultiWriter(f, sum)
	headingErr := json.NewEncoder(both).Encode(cacheHeading{cacheFormat, c.key, found})
	_, recordErr := io.Copy(both, record())
	_, sumErr := f.Write(sum.Sum(nil))
	if err := cmp.Or(headingErr, recordErr, sumErr, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), c.path)
}

// load calls use with the kept scan, if it is whole and current.
func (c cache) load(use func(findings, index.Record) error) error {
	f, err := os.Open(c.path)
	if err != nil {
		return err
	}
	defer f.Close()
	stat, err := f.Stat()
	if err != nil {
		return err
	}
	size, sum, stored := stat.Size()-sha256.Size, sha256.New(), make([]byte, sha256.Size)
	if _, err := f.ReadAt(stored, size); err != nil {
		return err
	}
	if _, err := io.CopyN(sum, f, size); err != nil {
		return err
	}
	if !bytes.Equal(sum.Sum(nil), stored) {
		return errors.New("the checksum is wrong")
	}
	line, err := bufio.NewReaderSize(io.NewSectionReader(f, 0, size), 16<<10).ReadSlice('\n')
	if err != nil {
		return err
	}
	var heading cacheHeading
	if err := json.Unmarshal(line, &heading); err != nil {
		return err
	}
	found := heading.Found
	geometry := volume.Geometry{Inline: found.Grid[0], Crossline: found.Grid[1], Samples: found.Samples}
	if heading.Format != cacheFormat || heading.Key != c.key || geometry.Check() != nil {
		return errors.New("the scan is of another file or format")
	}
	start := int64(len(line))
	return use(found, func() io.Reader { return io.NewSectionReader(f, start, size-start) })
}
