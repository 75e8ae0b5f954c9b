package planner

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

const cacheVersion = 1

// A Cache keeps measurements between runs, one small file each. It only saves
// time: an entry that cannot be read or written is measured again. The zero
// value keeps nothing.
type Cache struct {
	Dir string
	// Identity names the build and the processor, which every entry depends on.
	Identity string
}

type cacheEntry struct {
	Version  int             `json:"version"`
	Key      string          `json:"key"`
	Value    json.RawMessage `json:"value"`
	Checksum string          `json:"checksum"` // of Value
}

// Get decodes the entry for a key into value, and reports whether there was a
// sound one.
func (c Cache) Get(key string, value any) bool {
	if c.Dir == "" {
		return false
	}
	data, err := os.ReadFile(c.path(key))
	var entry cacheEntry
	return err == nil && json.Unmarshal(data, &entry) == nil && entry.Version == cacheVersion && entry.Key == key &&
		entry.Checksum == digest(entry.Value) && json.Unmarshal(entry.Value, value) == nil
}

// Put stores value under a key, if it can. Concurrent jobs see an entry whole
// or not at all.
func (c Cache) Put(key string, value any) {
	encoded, err := json.Marshal(value)
	if c.Dir == "" || err != nil || os.MkdirAll(c.Dir, 0o777) != nil {
		return
	}
	file, err := os.CreateTemp(c.Dir, ".new-*")
	if err != nil {
		return
	}
	defer os.Remove(file.Name())
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(cacheEntry{Version: cacheVersion, Key: key, Value: encoded, Checksum: digest(encoded)})
	if file.Close() == nil && err == nil {
		_ = os.Rename(file.Name(), c.path(key)) // if this fails, it is measured again
	}
}

func (c Cache) path(key string) string {
	return filepath.Join(c.Dir, digest([]byte(c.Identity+"\n"+key))+".json")
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

type cachedModel struct {
	Model  Model   `json:"model"`
	Points []Point `json:"points"`
	Limit  int64   `json:"limit_bytes"` // the room that its probes had
}

func (c cachedModel) valid() bool { return c.Model.Probes > 0 && c.Model.Alpha >= 0 }

// modelKey spells out all that a group's model depends on.
func modelKey(g group, resident bool) string {
	var key strings.Builder
	nodes := slices.Concat(g.reads, g.stages)
	places := func(list []*workflows.Node) (places []int) {
		for _, n := range list {
			places = append(places, slices.Index(nodes, n))
		}
		return places
	}
	for _, n := range g.stages {
		samples := n.Inputs[0].Stage.Geometry.Samples
		if s := n.Stage; s.Report != nil && !s.Computes() {
			// Its cost lies in its tallies, whatever its file is called.
			for _, sweep := range s.Sweeps {
				fmt.Fprintf(&key, "%s into %d sums and %d maxima; ", n.Spec.Operator, sweep.Sums, sweep.Maxima)
			}
			continue
		}
		// fmt prints maps in the order of their keys.
		fmt.Fprintf(&key, "{%s %v %v} of %v at %g%s; ", n.Spec.Operator, n.Spec.Args, n.Spec.Params, places(n.Inputs), samples.Interval, samples.Unit)
		// What the parameters do not show: an adapter's selection, and inputs of unlike lengths.
		for _, input := range n.Stage.Inputs {
			if input.Samples.Count != samples.Count || input.Kind != volume.VolumeKind {
				fmt.Fprintf(&key, "a %s of %d; ", input.Kind, input.Shape()[2])
			}
		}
		// An operator may work otherwise on a line, or on a survey narrower than its window.
		if halo := n.Stage.Footprint().Halo; halo[0]+halo[1] > 0 {
			fmt.Fprintf(&key, "reaching %v; ", halo[:2])
		}
		if n.Stage.Segment != nil {
			fmt.Fprintf(&key, "the segment %v; ", *n.Stage.Segment)
		}
		if n.Stage.Select != nil && n.Spec.Args == nil {
			fmt.Fprintf(&key, "in steps of %v; ", n.Stage.Select.Step)
		}
	}
	r := g.reach
	key.WriteString(g.executor.key(r))
	fmt.Fprintf(&key, "a halo of %v; ", r.halo) // which may follow from the size of a bin
	if r.wholeTraces() || !resident {
		fmt.Fprintf(&key, "%d samples; ", r.input[2])
	}
	fmt.Fprintf(&key, "results %v; resident %t", places(g.results), resident)
	return key.String()
}
