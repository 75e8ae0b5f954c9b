package workflows

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows/internal/document"
	"github.com/seispipe/pipe/workflows/internal/value"
)

// findOutput notes the file that a stage writes, if any.
func (p *parser) findOutput(e *entry) {
	for _, param := range e.op.Params {
		paths := param.Paths(e.spec)
		if param.Access != stages.WritesReport && param.Access != stages.WritesVolume || len(paths) == 0 {
			continue
		}
		e.output = paths[0]
		if format, err := stages.FormatOf(e.output, p.w.registry.Formats); err == nil && param.Access == stages.WritesVolume {
			e.replaces = format.Folder
		}
		return
	}
	if slices.ContainsFunc(e.op.Params, undeclaredPath) {
		e.findUndeclaredOutput(p.w.registry)
	}
}

// takeOutput notes the file that a built stage writes.
func (e *entry) takeOutput(stage *stages.Stage) {
	if e.output, e.replaces = written(stage), nil; stage.Write != nil {
		e.replaces = stage.Write.Format.Folder
	}
}

// checkPaths refuses an output that would change an input or another output.
func (f *findings) checkPaths(entries []*entry) {
	inputs, outputs := newFileSet(), newFileSet()
	if _, err := os.Stat(f.file); err == nil {
		inputs.add(places(f.file), stageFile{f.file, &entry{mark: document.Mark{Line: 1}}})
	}
	for _, e := range entries {
		for _, path := range e.inputPaths() {
			inputs.add(places(path), stageFile{path, e})
		}
	}
	sides := newFileSet() // each under the name of its output
	for _, e := range entries {
		if e.output == "" || e.badPath {
			continue
		}
		for _, path := range sidePaths(e.output) {
			where := places(path)
			sides.add(where, stageFile{e.output, e})
			if input, found := inputs.within(where); found {
				f.errorf(e.pathMark(), "writing %s would delete the input %s on line %d, since pipe keeps its own files in %s; move the input",
					e.output, input.path, input.entry.mark.Line, path)
			}
		}
	}
	for _, e := range entries {
		if e.output == "" || e.badPath {
			continue
		}
		where, at := places(e.output), e.pathMark()
		if other, how := inputs.overlap(where); how != "" {
			f.errorf(at, "the output %s %s the input %s on line %d; inputs are never changed, so choose another path",
				e.output, how, other.path, other.entry.mark.Line)
		} else if other, how := outputs.overlap(where); how != "" && other.entry.mark == e.mark {
			f.errorf(at, "two writes to one path: this stage writes %s more than once; put the loop's variables in the path", e.output)
		} else if how != "" {
			f.errorf(at, "two writes to one path: %s %s the output %s on line %d", e.output, how, other.path, other.entry.mark.Line)
		} else if other, how := sides.overlap(where); how != "" && how != holds {
			f.errorf(at, "cannot write %s: pipe keeps the provenance or the unfinished work of %s (line %d) there; choose another path",
				e.output, other.path, other.entry.mark.Line)
		} else if obstacle := e.obstacle(); obstacle != "" {
			f.errorf(at, "cannot write %s: %s", e.output, obstacle)
		}
		outputs.add(where, stageFile{e.output, e})
	}
}

const provenanceSuffix = value.ProvenanceSuffix

// sidePaths returns what a run replaces or deletes beside an output: its
// provenance, and the hidden folder in which it is made.
func sidePaths(output string) []string {
	folder, name := filepath.Split(Destination(output))
	return []string{folder + name + provenanceSuffix, folder + "." + name + ".pipe"}
}

// longestName bounds the name of an output. File systems allow 255 bytes, and
// the names of its side files are longer.
const longestName = 255 - len(provenanceSuffix)

// obstacle says what on the disk is in the way of a stage's output, or "".
func (e *entry) obstacle() string {
	path := Destination(e.output)
	if n := len(filepath.Base(path)); n > longestName {
		return fmt.Sprintf("its name has %d bytes, which leaves no room to name its side files; use at most %d", n, longestName)
	}
	if other, ok := strings.CutSuffix(path, provenanceSuffix); ok {
		if _, err := os.Stat(other); err == nil {
			return "that name is for the provenance of " + other
		}
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if e.replaces == nil {
			return "it is a folder"
		}
		if !e.replaces(path) && !isEmpty(path) {
			return "it is a folder that holds something else, and is left alone"
		}
	}
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path + " is a file, not a folder"
		}
	}
	return ""
}

func isEmpty(folder string) bool {
	dir, err := os.Open(folder)
	if err != nil {
		return false
	}
	defer dir.Close()
	_, err = dir.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

// pathMark returns where a stage's path is given.
func (e *entry) pathMark() document.Mark {
	n := slices.IndexFunc(e.op.Params, func(p stages.Param) bool { return p.Kind == stages.Path && e.args[p.Name].Value != nil })
	if n < 0 {
		return e.mark
	}
	return e.args[e.op.Params[n].Name].Value.Mark
}
