package files

import (
	"context"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func write() stages.Operator {
	return stages.Operator{
		Name:    "write",
		Family:  family,
		Summary: "Write a volume to a file, and pass it on",
		Doc: "The format follows the extension, in any letter case. Missing folders are made, and the output " +
			"appears whole or not at all. SEG-Y keeps the headers, byte order, trace order and outline of the " +
			"survey that the volume came from. A format refuses a parameter that it has no use for.",
		Grid: stages.SameGrid,
		Params: []stages.Param{
			{Name: "path", Kind: stages.Path, Access: stages.WritesVolume, Required: true, Doc: "the file or store to write"},
			{Name: "sample_format", Kind: stages.Integer, Range: stages.Between(1, 16), Doc: "the SEG-Y format code: 5 (IEEE float) if not given, 1 for IBM float; an integer format needs `scale`"},
			{Name: "scale", Kind: stages.Number, Range: stages.Above(0), Doc: "multiplies samples on their way to an integer format"},
			{Name: "byte_order", Kind: stages.Text, Choices: []string{"big", "little"}, Doc: "the byte order of a SEG-Y or Seismic Unix file"},
			{Name: "fill_holes", Kind: stages.Bool, Default: false, Doc: "write a dead SEG-Y trace wherever the outline has none"},
			{Name: "compression", Kind: stages.Text, Choices: []string{"none", "zstd"}, Doc: "how a Zarr store is compressed"},
			{Name: "chunks", Kind: stages.Integer, Count: 3, Range: stages.Between(1, volume.MaxSamples), Doc: "the storage chunk of a Zarr store"},
		},
		Check: func(a *stages.Args) error {
			w, err := writeFor(a)
			if err != nil {
				return err
			}
			return checkOptions(w)
		},
		Build: func(s *stages.Stage, a *stages.Args) (err error) {
			s.Write, err = writeFor(a)
			return err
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
	if format.Create == nil {
		var written []string
		for _, other := range a.Formats() {
			if other.Create != nil {
				written = append(written, other.Extensions...)
			}
		}
		return nil, a.Errorf("path", "%s can be read but not written; write one of %s", format.Name, strings.Join(written, " "))
	}
	return &stages.Write{Path: path, Format: format, Options: volume.WriteOptions{
		SampleFormat: a.Int("sample_format"),
		Scale:        a.Float("scale"),
		ByteOrder:    a.Text("byte_order"),
		FillHoles:    a.Bool("fill_holes"),
		Compression:  a.Text("compression"),
		Chunks:       a.Triple("chunks"),
	}}, nil
}

// checkOptions lays out a volume of one sample, so that the format refuses an
// option now and not after the planning.
func checkOptions(w *stages.Write) error {
	if w.Options == (volume.WriteOptions{}) {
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
