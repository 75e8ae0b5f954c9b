package zarr

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/array"
)

// A group is the array of samples, with the means to find those beside it.
type group struct {
	store      fs.FS
	root, main *array.Node
	axes       []int // the axis of the volume for each dimension of main
	info       *volume.Info
	placings   [3]placing
	// missing is the user's choice for chunks that are not stored, if any.
	missing string
}

func (g *group) infer(format string, args ...any) {
	g.info.Inferences = append(g.info.Inferences, fmt.Sprintf(format, args...))
}

func (g *group) warn(format string, args ...any) {
	g.info.Warnings = append(g.info.Warnings, fmt.Sprintf(format, args...))
}

// findSamples sets root and main.
func (g *group) findSamples(variable string) (err error) {
	if g.root, err = array.Load(g.store, "."); errors.Is(err, fs.ErrNotExist) {
		return errors.New("this folder is not a Zarr store: it has no zarr.json, .zgroup or .zarray")
	} else if err != nil {
		return err
	}
	if !g.root.Group {
		if g.main = g.root; variable != "" {
			return errors.New("the store is a single array: remove the option variable")
		}
		return nil
	}
	var mdio mdioAttributes
	g.root.Attribute(mdioKey, &mdio)
	if g.main, err = g.load(cmp.Or(variable, mdio.Variable)); g.main != nil || err != nil {
		return err
	}
	names, err := g.candidates()
	switch {
	case err != nil:
		return err
	case variable != "":
		return fmt.Errorf("the store has no array %q: set variable to the path of one (at the top it has %q)", variable, names)
	case len(names) == 0 && g.oldMDIO():
		return errors.New("the store is MDIO 0.x, which pipe does not read: export it to SEG-Y with the mdio that wrote it, or ingest it again with MDIO 1")
	case len(names) == 0:
		return errors.New("the top of the store has no array of two or three dimensions: set variable to the path of one")
	case len(names) > 1:
		return fmt.Errorf("the store has several volumes: set variable to one of %q", names)
	}
	g.infer("the samples are the array %q, the only volume in the store", names[0])
	g.main, err = g.load(names[0])
	return err
}

func (g *group) oldMDIO() bool {
	var version string
	g.root.Attribute("api_version", &version)
	_, err := fs.Stat(g.store, "data/chunked_012")
	return strings.HasPrefix(version, "0.") || err == nil
}

// candidates lists the arrays of three dimensions or, failing those, of two.
func (g *group) candidates() ([]string, error) {
	entries, err := fs.ReadDir(g.store, ".")
	if err != nil {
		return nil, err
	}
	byRank := map[int][]string{}
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains([]string{maskName, eastingName, northingName, traceHeaderName, positionName}, name) {
			continue
		}
		if node, err := g.load(name); err != nil {
			return nil, err
		} else if node != nil {
			rank := min(len(node.Shape), 3) // a larger one is refused by name later
			byRank[rank] = append(byRank[rank], name)
		}
	}
	if len(byRank[3]) > 0 {
		return byRank[3], nil
	}
	return byRank[2], nil
}

// load returns the array at a path, or nil if there is none.
func (g *group) load(name string) (*array.Node, error) {
	if info, err := fs.Stat(g.store, name); errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) || err == nil && !info.IsDir() {
		return nil, nil
	}
	node, err := array.Load(g.store, name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && node.Group {
		return nil, nil
	}
	return node, err
}

// sibling returns the array of that name beside the samples, or nil.
func (g *group) sibling(name string) (*array.Node, error) {
	if name == "" || !g.root.Group {
		return nil, nil
	}
	return g.load(path.Join(path.Dir(g.main.Name), name))
}
