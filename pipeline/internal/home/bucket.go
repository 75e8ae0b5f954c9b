package home

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/jsonfile"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/workflows"
)

const (
	// uploadName is the note, in a home, of an upload in parts that has begun.
	uploadName    = "upload.json"
	uploadVersion = 1
	// unfinishedName marks a store in a bucket as pipe's while it lacks its metadata.
	unfinishedName = ".pipe-unfinished"
	objectsAtOnce  = 12
)

// A bucket is the site of an output that is named by a URL. Publishing is an upload,
// and the data stays at home until that is done.
type bucket struct{ Home }

func (b bucket) url() string { return workflows.Destination(b.Output) }

func (b bucket) ready(ctx context.Context, replaces func(fs.FileInfo) error) error {
	if err := s3.CheckWrite(ctx, b.url()); err != nil {
		return err
	}
	return b.vacant(replaces)
}

func (b bucket) vacant(replaces func(fs.FileInfo) error) error {
	existing, err := s3.Stat(b.url())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := s3.Stat(b.url() + "/" + unfinishedName); err == nil {
		if data, err := os.Stat(Data(b.Dir)); err != nil || data.IsDir() {
			return nil
		}
	}
	return replaces(existing)
}

func (b bucket) publish(ctx context.Context) error {
	p, err := ReadProvenance(b.path(provenanceName))
	if err != nil {
		return err
	}
	data, err := os.Stat(Data(b.Dir))
	if err != nil {
		return err
	}
	upload := b.putSingle
	if data.IsDir() {
		upload = b.putStore
	}
	if p.Stamp, err = upload(ctx); err != nil {
		return err
	}
	if !b.Sealed() {
		return errors.New("its copy on disk changed during the upload; run again")
	}
	if err := b.putProvenance(ctx, p); err != nil {
		return err
	}
	return errors.Join(b.discardData(), os.RemoveAll(b.path(uploadName)), b.Unseal())
}

// recover has nothing to put back: a later run finds the data complete, and sends it again.
func (b bucket) recover() error { return errors.Join(b.abortUpload(), b.Unseal()) }

type uploadNote struct {
	Version int    `json:"version"`
	URL     string `json:"url"`
	ID      string `json:"id"`
}

func readUploadNote(path string) (note uploadNote, ok bool) {
	err := jsonfile.Read(path, &note)
	return note, err == nil && note.Version == uploadVersion
}

// abortUpload discards the parts that a run left in a bucket when it was killed.
func (h Home) abortUpload() error {
	note, ok := readUploadNote(h.path(uploadName))
	if !ok {
		return nil
	}
	_ = s3.Abort(context.Background(), note.URL, note.ID) // they harm no output
	return os.Remove(h.path(uploadName))
}

func (b bucket) putSingle(ctx context.Context) (stamp string, err error) {
	return putFile(ctx, b.url(), Data(b.Dir), func(id string) error {
		return jsonfile.Write(b.path(uploadName), uploadNote{uploadVersion, b.url(), id})
	})
}

func putFile(ctx context.Context, url, path string, began func(id string) error) (stamp string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	etag, err := s3.Put(ctx, url, io.NewSectionReader(file, 0, info.Size()), began)
	return recipe.ObjectStamp(info.Size(), etag), err
}

func putBytes(ctx context.Context, url string, data []byte) error {
	_, err := s3.Put(ctx, url, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil)
	return err
}

func (b bucket) putProvenance(ctx context.Context, p *Provenance) error {
	if beside := ProvenancePath(b.Output); b.Provenance != beside {
		// One that lies beside the output is of an older one.
		if _, err := s3.Stat(beside); err == nil {
			if err := s3.Remove(ctx, beside); err != nil {
				return err
			}
		}
		return b.writeProvenance(p)
	}
	text, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	return putBytes(ctx, b.Provenance, append(text, '\n'))
}

// The levels of a store's files. Each vouches for those below it: in Zarr they are the
// root's metadata, that of its arrays, and their chunks.
const (
	rootLevel = iota
	arrayLevel
	chunkLevel
)

func levelOf(name string) int { return min(strings.Count(name, "/"), chunkLevel) }

// putStore takes an old store apart from the top, and builds the new one from the
// bottom, so that no reader takes either for complete while it is not.
func (b bucket) putStore(ctx context.Context) (stamp string, err error) {
	marker := b.url() + "/" + unfinishedName
	if err := putBytes(ctx, marker, fmt.Appendln(nil, "pipe is writing this store, or was stopped; run its workflow again")); err != nil {
		return "", err
	}
	for level := rootLevel; level <= chunkLevel; level++ {
		if err := b.removeLevel(ctx, level); err != nil {
			return "", err
		}
	}
	for level := chunkLevel; level >= rootLevel; level-- {
		if err := b.putLevel(ctx, level); err != nil {
			return "", err
		}
	}
	if err := s3.Remove(ctx, marker); err != nil {
		return "", err
	}
	return recipe.Stamp(b.url())
}

// removeLevel spares the chunks that are about to be replaced.
func (b bucket) removeLevel(ctx context.Context, level int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(objectsAtOnce)
	for old, err := range s3.List(ctx, b.url()) {
		if err != nil {
			return cmp.Or(group.Wait(), err)
		}
		name := old.Name()
		if levelOf(name) == level && name != unfinishedName && (level != chunkLevel || !store.Exists(filepath.Join(Data(b.Dir), name))) {
			group.Go(func() error { return s3.Remove(ctx, b.url()+"/"+name) })
		}
	}
	return group.Wait()
}

func (b bucket) putLevel(ctx context.Context, level int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(objectsAtOnce)
	err := checksum.Walk(ctx, Data(b.Dir), func(name string) error {
		if levelOf(name) == level {
			group.Go(func() error {
				_, err := putFile(ctx, b.url()+"/"+name, filepath.Join(Data(b.Dir), name), nil)
				return err
			})
		}
		return nil
	})
	return cmp.Or(group.Wait(), err)
}
