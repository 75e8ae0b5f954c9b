package home

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/workflows"
)

// A Layout says where the provenance of a workflow's outputs goes. The zero value
// puts each beside its output.
type Layout struct {
	dir  string
	root string // the deepest folder that holds all the outputs
}

// NewLayout returns the layout that keeps provenance in dir, if that is not empty.
// The folders that tell the outputs apart are repeated there.
func NewLayout(dir string, outputs []string) (Layout, error) {
	if dir == "" {
		return Layout{}, nil
	}
	if info, err := os.Stat(store.NearestFolder(dir)); err == nil && !info.IsDir() {
		return Layout{}, fmt.Errorf("%s is a file; name a folder", store.NearestFolder(dir))
	}
	l := Layout{dir: dir, root: filepath.Dir(store.Absolute(outputs[0]))}
	for _, output := range outputs {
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
	dir, name := filepath.Split(workflows.Destination(output))
	h := Home{Output: output, Dir: filepath.Join(dir, "."+name+suffix), Provenance: ProvenancePath(output)}
	if rest, err := filepath.Rel(l.root, store.Absolute(output)); l.dir != "" && err == nil {
		h.Provenance = filepath.Join(l.dir, rest+"."+provenanceName)
	}
	return h
}
