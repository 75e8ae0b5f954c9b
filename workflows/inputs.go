package workflows

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/seispipe/pipe/stages"
)

// inputPaths returns the paths that a stage's parameters give it to read, which
// no output may overwrite.
func (e *entry) inputPaths() (paths []string) {
	for _, param := range e.op.Params {
		for _, path := range param.Paths(e.spec) {
			// An undeclared path may be the stage's own output, or a default such as ".".
			undeclared := param.Access == 0 && !e.broken && !samePath(path, e.output) && (e.spec.Args[param.Name] != nil || isFile(path))
			if undeclared || param.Access == stages.Reads && !e.badPath {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// filesRead returns the files that a built stage reads, each once, and those of
// them that it only may read.
func (e *entry) filesRead(stage *stages.Stage) (paths, unsure []string) {
	add := func(path string) {
		if path != "" && !samePath(path, written(stage)) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	if stage.Open != nil {
		add(stage.Open.Path)
	}
	if program := stage.Program; program != nil {
		for _, word := range program.Command {
			if isFile(word) {
				add(word)
			}
		}
		for _, path := range program.Files {
			add(path)
		}
	}
	for _, param := range e.op.Params {
		for _, path := range param.Paths(e.spec) {
			// An undeclared path may be optional, or a folder to work in.
			known := len(paths)
			if param.Access == stages.Reads || param.Access == 0 && isFile(path) {
				add(path)
			}
			if param.Access == 0 {
				unsure = append(unsure, paths[known:]...)
			}
		}
	}
	return paths, unsure
}

// written returns the file that a built stage writes, or "".
func written(stage *stages.Stage) string {
	switch {
	case stage.Write != nil:
		return stage.Write.Path
	case stage.Report != nil:
		return stage.Report.Path
	}
	return ""
}

func samePath(a, b string) bool {
	return a == b || a != "" && b != "" && filepath.Clean(a) == filepath.Clean(b)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// An allowance is the memory for the small files that operators load.
type allowance struct {
	limit, used int64            // a limit of 0 is none
	sizes       map[string]int64 // of the files admitted, which stages share
}

// admit counts a file against the allowance, or refuses it.
func (a *allowance) admit(path string, bytes int64) error {
	total := a.used - a.sizes[path] + bytes
	if a.limit > 0 && total > a.limit {
		return fmt.Errorf("with %s, the files that stages load come to %d bytes, but the memory budget leaves them %d; "+
			"make the budget about %.0f times as large", path, total, a.limit, math.Ceil(float64(total)/float64(a.limit)))
	}
	a.used, a.sizes[path] = total, bytes
	return nil
}
