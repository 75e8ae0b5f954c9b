package home

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/workflows"
)

// A Layout says where the homes and the provenance of a workflow's outputs go. The
// zero value puts each beside its output, or the home of a URL in the current folder.
type Layout struct {
	// Scratch is the user's --scratch, if any, which holds the homes of URLs.
	Scratch string

	dir  string
	root string // the deepest folder that holds all the outputs
}

// NewLayout returns the layout that keeps provenance in dir, if that is not empty.
// The folders that tell the outputs apart are repeated there.
func NewLayout(dir, scratch string, outputs []string) (Layout, error) {
	if dir == "" {
		return Layout{Scratch: scratch}, nil
	}
	if info, err := os.Stat(store.NearestFolder(dir)); err == nil && !info.IsDir() {
		return Layout{}, fmt.Errorf("%s is a file; name a folder", store.NearestFolder(dir))
	}
	l := Layout{Scratch: scratch, dir: dir}
	for _, output := range slices.DeleteFunc(slices.Clone(outputs), s3.IsURL) {
		l.root = cmp.Or(l.root, filepath.Dir(store.Absolute(output)))
		if within(store.Absolute(dir), store.Absolute(output)) {
			return Layout{}, fmt.Errorf("%s lies in the output %s; name another folder", dir, output)
		}
		for !within(store.Absolute(output), l.root) {
			l.root = filepath.Dir(l.root)
		}
	}
	return l, nil
}

func within(path, folder string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}

// Of returns the home of an output.
func (l Layout) Of(output string) Home {
	if s3.IsURL(output) {
		return l.ofURL(output)
	}
	dir, name := filepath.Split(workflows.Destination(output))
	h := Home{Output: output, Dir: filepath.Join(dir, "."+name+suffix), Provenance: ProvenancePath(output)}
	if rest, err := filepath.Rel(l.root, store.Absolute(output)); l.dir != "" && err == nil {
		h.Provenance = filepath.Join(l.dir, rest+"."+provenanceName)
	}
	return h
}

func (l Layout) ofURL(output string) Home {
	const longestName = 200 // bytes, which leaves room for the rest
	url := workflows.Destination(output)
	name, sum := path.Base(url), sha256.Sum256([]byte(url))
	name = fmt.Sprintf(".s3-%x-%s%s", sum[:6], strings.ToValidUTF8(name[max(len(name)-longestName, 0):], ""), suffix)
	h := Home{Output: output, Dir: filepath.Join(l.Scratch, name), Provenance: ProvenancePath(output)}
	if l.dir != "" {
		h.Provenance = filepath.Join(l.dir, strings.Replace(url, "://", "/", 1)+"."+provenanceName)
	}
	return h
}
