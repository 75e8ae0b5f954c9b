package files

import (
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func readOptions(o volume.Options) []volume.Option  { return o.Read }
func writeOptions(o volume.Options) []volume.Option { return o.Write }

// pathFormat returns the format that the extension of a stage's path gives.
func pathFormat(a *stages.Args) (volume.Format, error) {
	format, err := stages.FormatOf(a.Text("path"), a.Formats())
	if err != nil {
		return format, a.Errorf("path", "%w", err)
	}
	return format, nil
}

// checkValues holds each option that was given to the format's own declaration,
// or else to a built-in format's. The parameter takes what any format does.
func checkValues(a *stages.Args, side func(volume.Options) []volume.Option, format volume.Format, builtin []volume.Format) error {
	var declared []volume.Option
	for _, f := range append([]volume.Format{format}, builtin...) {
		if f.Options != nil {
			declared = append(declared, side(*f.Options)...)
		}
	}
	var errs []error
	given := a.Options()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if n := slices.IndexFunc(declared, func(o volume.Option) bool { return o.Name == name }); n >= 0 {
			if err := declared[n].Check(given[name]); err != nil {
				errs = append(errs, a.Errorf(name, "%w", err))
			}
		}
	}
	return errors.Join(errs...)
}

// findOptionFiles returns the Load function that reports the files which a
// stage's options name and this machine lacks.
func findOptionFiles(side func(volume.Options) []volume.Option, formatOf func(*stages.Args) (volume.Format, error)) func(*stages.Args) (any, error) {
	return func(a *stages.Args) (any, error) {
		format, err := formatOf(a)
		if err != nil || format.Options == nil {
			return nil, err
		}
		var errs []error
		for _, o := range side(*format.Options) {
			if path := a.Text(o.Name); o.Type == volume.FileOption && path != "" && !slices.Contains(o.Choices, path) {
				if _, err := os.Stat(path); err != nil {
					errs = append(errs, a.Errorf(o.Name, "%w%s", &volume.DataError{Path: path, Err: errors.Unwrap(err)}, suggestWord(path, o.Choices)))
				}
			}
		}
		return nil, errors.Join(errs...)
	}
}

func suggestWord(path string, words []string) string {
	if word := stages.Nearest(path, words); word != "" {
		return "; did you mean " + word + "?"
	}
	return ""
}
