// Package arrowipc reads and writes volumes as Arrow IPC files.
//
// A file has a row for each trace of the grid, inline by inline. The samples
// are a FixedSizeList<float32> that is null for an absent trace, and the
// geometry is in the schema's metadata. Nothing is compressed, so each trace
// can be read and written where it lies.
package arrowipc

import (
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/volume"
)

// The columns of a file that pipe writes, and the key in its schema's metadata
// of the bytes before the first SEG-Y trace, in base 64.
const (
	inlineName    = "inline"
	crosslineName = "crossline"
	positionName  = "segy_trace_position"
	headerName    = "segy_trace_header"
	samplesName   = "amplitude"
	fileHeaderKey = "segy_file_header"
)

// Format returns the Arrow IPC file format.
func Format() volume.Format {
	return options.Enforce(volume.Format{
		Name: "Arrow IPC", Extensions: []string{".arrow"}, Open: open, Create: create,
		Options: &volume.Options{Noun: "an Arrow file", Read: []volume.Option{options.Variable()}},
	})
}
