package files

import (
	"context"
	"fmt"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func write(builtin []volume.Format) stages.Operator {
	return stages.Operator{
		Name:    "write",
		Called:  []string{"save", "export", "output"},
		Family:  family,
		Summary: "Write a volume, a map or gathers to a file, and pass it on",
		Doc: "The format follows the extension, in any letter case. Missing folders are made, and the output " +
			"appears whole or not at all. SEG-Y keeps the headers, byte order, trace order and outline of the " +
			"survey that the volume came from. A format refuses a parameter that it has no use for.",
		Takes: stages.Volumes | stages.Maps | stages.Gathers,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "path", Kind: stages.Path, Access: stages.WritesVolume, Required: true, OrURL: true, Doc: "the file or store to write, or its s3:// URL"},
		},
		Options: writeOptions,
		Check: func(a *stages.Args) error {
			w, err := writeFor(a)
			if err != nil {
				return err
			}
			if err := checkValues(a, writeOptions, w.Format, builtin); err != nil {
				return err
			}
			if err := w.Format.CheckWrite(w.Options); err != nil {
				return fmt.Errorf("%s: %w", w.Path, err)
			}
			return tryUndeclared(w)
		},
		Load: findOptionFiles(writeOptions, pathFormat),
		Build: func(s *stages.Stage, a *stages.Args) (err error) {
			if s.Write, err = writeFor(a); err != nil || s.Write.Format.Writes(s.Geometry.Kind) {
				return err
			}
			nouns := map[volume.Kind]string{volume.VolumeKind: "a volume", volume.MapKind: "a map", volume.GatherKind: "gathers"}
			return a.Errorf("path", "%s cannot hold %s; write one of %s", s.Write.Format.Name, nouns[s.Geometry.Kind], extensions(a, s.Geometry.Kind))
		},
	}
}

// writeFor turns the parameters of write into what it stores.
func writeFor(a *stages.Args) (*stages.Write, error) {
	path := a.Text("path")
	format, err := stages.FormatOf(path, a.Formats())
	if err != nil {
		return nil, a.Errorf("path", "%w", err)
	}
	if format.Create == nil && format.NewEncoder == nil {
		return nil, a.Errorf("path", "%s can be read but not written; write one of %s", format.Name, extensions(a, volume.VolumeKind))
	}
	return &stages.Write{Path: path, Format: format, Options: volume.WriteOptions{}.With(a.Options())}, nil
}

// extensions lists those of the formats that write a kind of result.
func extensions(a *stages.Args, kind volume.Kind) string {
	var list []string
	for _, format := range a.Formats() {
		if format.Writes(kind) {
			list = append(list, format.Extensions...)
		}
	}
	return strings.Join(list, " ")
}

// tryUndeclared has a format that declares no options lay out a volume of one
// sample, so that it refuses an option now and not after the planning.
func tryUndeclared(w *stages.Write) error {
	if w.Format.Options != nil || w.Format.Create == nil || w.Options == (volume.WriteOptions{}) {
		return nil
	}
	sink, err := w.Format.Create(context.Background(), volume.Output{
		Path:     w.Path,
		Geometry: volume.Numbered(volume.Shape{1, 1, 1}),
		Options:  w.Options,
		Live: func(_, _ int, dst []bool) error {
			dst[0] = true
			return nil
		},
	})
	if err != nil {
		return err
	}
	return sink.Close()
}
