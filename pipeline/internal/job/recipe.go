package job

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/workflows"
)

// recipe returns all that the bits of a node's result or output depend on.
func (j *Job) recipe(n *workflows.Node) journal.Recipe {
	var recipe journal.Recipe
	add := func(name, value string) {
		// A file's name need not be UTF-8, and must read back from JSON as it is here.
		recipe = append(recipe, journal.Ingredient{Name: strings.ToValidUTF8(name, "?"), Value: value})
	}
	add("the build of pipe", j.build)
	add("the kernel family", j.family)
	nodes := ancestry(n)
	var wiring [][]int
	for _, n := range nodes {
		settings, _ := json.Marshal(n.Spec.Args) // a spec survives JSON
		if len(n.Spec.Params) > 0 {
			params, _ := json.Marshal(n.Spec.Params)
			settings = fmt.Appendf(settings, " with %s", params)
		}
		add("a parameter of "+n.Spec.Operator, string(settings))
		for _, path := range j.reads[n] {
			add("the file "+path, j.stamps[path])
		}
		var inputs []int
		for _, input := range n.Inputs {
			inputs = append(inputs, slices.Index(nodes, input))
		}
		wiring = append(wiring, inputs)
	}
	add("the wiring of the stages", fmt.Sprint(wiring))
	return recipe
}

// filesRead returns the files that a node reads: its volume, or its program's
// files and any that its command names.
func filesRead(n *workflows.Node) (paths []string) {
	if open := n.Stage.Open; open != nil && open.Path != "" {
		return []string{open.Path}
	}
	if program := n.Stage.Program; program != nil {
		for _, word := range program.Command {
			if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
				paths = append(paths, word)
			}
		}
		paths = append(paths, program.Files...)
	}
	return paths
}

// stampInputs notes the state of each file that the job reads.
func (j *Job) stampInputs() (err error) {
	j.stamps, j.reads = map[string]string{}, map[*workflows.Node][]string{}
	for _, n := range j.Graph.Nodes {
		j.reads[n] = filesRead(n)
		for _, path := range j.reads[n] {
			if pin := j.opts.Pin; pin != nil && pin.Stamps[path] != "" {
				j.stamps[path] = pin.Stamps[path]
			} else if j.stamps[path], err = stamp(path); err != nil {
				return &volume.DataError{Path: n.Position.String(), Err: err}
			}
		}
	}
	return nil
}

// checkInputs returns an error if a file has changed since the job opened it.
// A folder takes long to look through, so it is checked only if asked.
func (j *Job) checkInputs(folders bool) error {
	for path, was := range j.stamps {
		if info, err := os.Stat(path); err == nil && info.IsDir() && !folders {
			continue
		}
		now, err := stamp(path)
		if err != nil {
			now = err.Error()
		}
		if now != was {
			return volume.BadData(path, "it changed after the run began (was %s; now %s); run again once it is settled", was, now)
		}
	}
	return nil
}

// stamp returns a text that changes when a file, or any file in a folder, does.
// A survey is too large to checksum, so it goes by size and time.
func stamp(path string) (string, error) {
	path = workflows.Destination(path)
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return fmt.Sprintf("%d bytes, modified %s", info.Size(), info.ModTime().UTC().Format(time.RFC3339Nano)), nil
	}
	sum, files := sha256.New(), 0
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := os.Stat(filepath.Join(path, name))
		if err == nil {
			files++
			fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano())
		}
		return err
	})
	return fmt.Sprintf("%d files, listing %x", files, sum.Sum(nil)[:8]), err
}
