// Compat freezes a release as the baseline that its tests hold the code to.
//
//	go run -C examples/compat . TREE
//
// TREE is a checkout of the release. This is a module of its own, so that users
// of pipe download neither it nor its tools.
package main

import (
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/tools/txtar"
)

const (
	module   = "github.com/seispipe/pipe"
	apiFile  = "testdata/api.txtar"
	programs = "testdata/release"
)

// frozen matches what a release holds that a user might have written: its
// workflows, its programs, and their tests. None imports an internal package.
var frozen = []string{
	"examples/*.yaml", "examples/*.py", "examples/doc.go", "examples/workflows_test.go",
	"examples/embed/*.go", "examples/embed/*.yaml", "pipeline/cmd/pipe/main.go",
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: compat TREE")
	}
	if err := freeze(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func freeze(tree string) error {
	api, err := declarations(tree)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(programs); err != nil {
		return err
	}
	for _, pattern := range frozen {
		names, _ := fs.Glob(os.DirFS(tree), pattern) // the patterns are well formed
		for _, name := range names {
			if err := copyFile(filepath.Join(programs, name), filepath.Join(tree, name)); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(apiFile, txtar.Format(api), 0o644)
}

func copyFile(to, from string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o644)
}
