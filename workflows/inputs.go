package workflows

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/seispipe/pipe/stages"
)

// filesRead returns the files that a built stage reads, each once.
func (e *entry) filesRead(stage *stages.Stage) (paths []string) {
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
			// A path with no declared access may be optional, or a folder to work in.
			if param.Access == stages.Reads || isFile(path) {
				add(path)
			}
		}
	}
	return paths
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
