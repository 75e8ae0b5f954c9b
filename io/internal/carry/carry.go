// Package carry keeps what a survey has besides its samples, its geometry and
// its SEG-Y headers, in formats that have no words of their own for them.
package carry

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/seispipe/pipe/io/volume"
)

// Key names the description among a file's metadata.
const Key = "pipe"

// Limits on the headers that are carried.
const (
	MaxFileBytes  = 1 << 20 // before the first trace
	maxTraceBytes = 256 * standardTraceBytes
)

const (
	// Only gathers have the later version, so that the first release reads all else.
	volumeVersion, version = 1, 2
	standardFileBytes      = 3600
	standardTraceBytes     = 240
)

// A Description is stored as JSON in a file's metadata.
type Description struct {
	Version  int             `json:"version"`
	Geometry volume.Geometry `json:"geometry"`
	Text     string          `json:"text,omitempty"`
	// Encoding is nil if no headers are stored.
	Encoding *volume.HeaderEncoding `json:"header_encoding,omitempty"`
	// Regrouped is that of the listing of gathers.
	Regrouped bool `json:"regrouped,omitempty"`
}

// Describe returns the description of an output, and its origin's headers by
// the output's own indices, or nil if it has none.
func Describe(out volume.Output) (Description, volume.Headers, error) {
	d := Description{Version: volumeVersion, Geometry: out.Geometry}
	if out.Origin == nil {
		return d, nil, nil
	}
	origin := out.Origin.Info()
	d.Text = origin.Text
	if origin.Headers == nil {
		return d, nil, nil
	}
	d.Encoding = new(origin.Headers.Encoding())
	if err := d.CheckHeaders(len(origin.Headers.File())); err != nil {
		return d, nil, err
	}
	return d, selected{origin.Headers, out.Inherited()}, nil
}

// DescribeGathers returns the description of some gathers.
func DescribeGathers(g volume.Geometry, l *volume.Listing) (Description, error) {
	d := Description{Version: version, Geometry: g, Text: l.Text, Regrouped: l.Regrouped}
	if l.Headers == nil {
		return d, nil
	}
	d.Encoding = &g.Gathers.Headers
	return d, d.CheckHeaders(len(l.File))
}

// LeftOut returns the warnings of an output that holds only the traces of gathers.
func LeftOut(l *volume.Listing) []string {
	if l.Aside.Count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d dead or auxiliary traces belong to no gather, and are left out", l.Aside.Count)}
}

// Parse reads a description, of which it trusts nothing.
func Parse(data []byte) (Description, error) {
	var d Description
	err := json.Unmarshal(data, &d)
	if d.Version > version {
		return d, fmt.Errorf("it has version %d of pipe's metadata, and this pipe reads version %d: upgrade pipe", d.Version, version)
	}
	if err == nil {
		err = d.Geometry.Check()
	}
	if err != nil {
		return d, fmt.Errorf("its %q metadata is damaged: %w", Key, err)
	}
	d.Text = strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, d.Text)
	return d, nil
}

// CheckHeaders reports headers, with so many bytes before the first trace,
// that are too large to carry or that no SEG-Y file could have had.
func (d Description) CheckHeaders(fileBytes int) error {
	e := *d.Encoding
	word := func(at, width int) bool {
		return at == 0 || at > 0 && (width == 2 || width == 4) && at <= e.TraceBytes-width+1
	}
	switch {
	case fileBytes > MaxFileBytes || e.TraceBytes > maxTraceBytes:
		return fmt.Errorf("SEG-Y headers of %d bytes a file and %d a trace are past the limits of %d and %d",
			fileBytes, e.TraceBytes, MaxFileBytes, maxTraceBytes)
	case e.TraceBytes <= 0 || e.TraceBytes%standardTraceBytes != 0,
		!word(e.InlineByte, e.InlineWidth) || !word(e.CrosslineByte, e.CrosslineWidth),
		fileBytes < standardFileBytes && (fileBytes > 0 || !e.SeismicUnix):
		return fmt.Errorf("the SEG-Y headers are damaged: %d bytes of file header, and trace headers of %+v", fileBytes, e)
	}
	return nil
}

// selected offers the headers of a whole survey by the indices of a part.
type selected struct {
	volume.Headers
	under volume.Selection
}

func (s selected) Positions(i, j int, dst []int64) error {
	return fetch(s, s.Headers.Positions, i, j, dst, 1)
}

func (s selected) Traces(i, j int, dst []byte) error {
	return fetch(s, s.Headers.Traces, i, j, dst, s.Encoding().TraceBytes)
}

// fetch asks for all the traces at once, unless the part skips crosslines.
func fetch[T any](s selected, get func(i, j int, dst []T) error, i, j int, dst []T, perTrace int) error {
	step := perTrace
	if s.under.Step[1] == 1 {
		step = len(dst)
	}
	for ; len(dst) > 0; j, dst = j+1, dst[step:] {
		row, column := s.under.Trace(i, j)
		if err := get(row, column, dst[:step]); err != nil {
			return err
		}
	}
	return nil
}
