package value

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/expr-lang/expr"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/stages"
)

// ProvenanceSuffix ends the name of the file that says how an output was made.
const ProvenanceSuffix = ".provenance.json"

// fileFunctions returns glob and stem, unless a param has taken the name.
func (s Scope) fileFunctions() (options []expr.Option) {
	for name, f := range map[string]func(string) (any, error){
		"glob": glob,
		"stem": func(path string) (any, error) { return stem(path), nil }, //nolint:unparam // it has the type of glob
	} {
		if _, taken := s[name]; !taken {
			options = append(options, expr.Function(name, func(args ...any) (any, error) {
				if len(args) == 1 {
					if text, ok := args[0].(string); ok {
						return f(text)
					}
				}
				return nil, fmt.Errorf("%s takes one path, in quotes or from a param", name)
			}))
		}
	}
	return options
}

// glob returns the paths that match a pattern, sorted. As in a shell, hidden ones
// match only a pattern that starts with a dot; and pipe's own side files never do.
func glob(pattern string) (any, error) {
	paths, err := matches(pattern)
	if errors.Is(err, filepath.ErrBadPattern) || errors.Is(err, path.ErrBadPattern) {
		return nil, fmt.Errorf("%q is not a pattern; use *, ? and [a-z], and \\ before one that is meant as itself", pattern)
	} else if err != nil {
		return nil, err
	}
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return hidden(path) && !hidden(pattern) || strings.HasSuffix(path, ProvenanceSuffix)
	})
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %q; a pattern starts from the current folder, and letter case counts", pattern)
	}
	slices.Sort(paths)
	return paths, nil
}

func matches(pattern string) ([]string, error) {
	if !s3.IsURL(pattern) {
		if err := stages.CheckPath(pattern); err != nil {
			return nil, err
		}
		return filepath.Glob(pattern)
	}
	if err := s3.CheckURL(pattern); err != nil {
		return nil, err
	}
	bucket, key, _ := strings.Cut(strings.TrimPrefix(pattern, "s3://"), "/")
	root := "s3://" + bucket + "/"
	objects := &strictFS{FS: s3.DirFS(root)}
	paths, err := fs.Glob(objects, strings.TrimRight(key, "/"))
	for n := range paths {
		paths[n] = root + paths[n]
	}
	return paths, cmp.Or(err, objects.err)
}

// A strictFS notes a listing that failed, which [fs.Glob] takes for an empty one.
type strictFS struct {
	fs.FS
	err error
}

func (s *strictFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.FS, name)
	s.err = cmp.Or(s.err, err)
	return entries, err
}

// stem returns the name of a file without its folder and its extension.
func stem(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}
