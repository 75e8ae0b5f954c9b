package job

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seispipe/pipe/workflows"
)

// Names in the home of an output. That of a workflow's first output also holds
// what belongs to the whole run.
const (
	dataName       = "data"
	edgesPrefix    = "edges."
	provenanceName = "provenance.json"
	scratchName    = "scratch"
	scratchLink    = "scratch.path" // names a scratch folder that is elsewhere
	talliesName    = "tallies"
	tasksName      = "tasks" // holds the locks of tasks that no scheduler vouches for
	// ClusterName is the folder in which a submission keeps its files.
	ClusterName = "slurm"
)

// Home returns the hidden folder in which an output is made. It lies beside the
// output, so that publishing is a rename.
func Home(output string) string {
	dir, name := filepath.Split(workflows.Destination(output))
	return filepath.Join(dir, "."+name+".pipe")
}

// ProvenancePath returns the side file that says how an output was made.
func ProvenancePath(output string) string {
	return workflows.Destination(output) + "." + provenanceName
}

// home returns the folder that holds what belongs to the whole run.
func (j *Job) home() string { return Home(j.written[0]) }

// scratchParent returns the folder in which the run's scratch folder lies.
func (j *Job) scratchParent() string {
	if j.opts.Scratch != "" {
		return j.opts.Scratch
	}
	return j.home()
}

// scratch returns the folder of the run's intermediates, which is its own.
func (j *Job) scratch() string {
	if j.opts.Scratch == "" {
		return filepath.Join(j.home(), scratchName)
	}
	return filepath.Join(absolute(j.opts.Scratch), scratchFolderName(j.home()))
}

func scratchFolderName(home string) string {
	sum := sha256.Sum256([]byte(absolute(home)))
	return fmt.Sprintf("pipe-%x", sum[:8])
}

// absolute returns a path that does not depend on the current directory, if it can.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// nearestFolder returns dir or, if it is yet to be made, its nearest ancestor.
func nearestFolder(dir string) string {
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
