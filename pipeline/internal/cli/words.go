package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
)

// findWords adds to a description the trace header words that vary.
func (a *app) findWords(ctx context.Context, d *description, source volume.Source) error {
	words, err := segy.VaryingWords(ctx, source, func(done, total int64) { a.console.progress("reading headers", done, total) })
	d.Words = append([]segy.WordRange{}, words...)
	switch {
	case source.Info().Headers == nil:
		d.words = "the file has no trace headers"
	case len(words) == 0:
		d.words = "none"
	default:
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, w := range words {
			fmt.Fprintf(table, "%d-%d\t%s\t%s\t%d to %d\n", w.Byte, w.Byte+w.Width-1, w.Name, w.Alias, w.Min, w.Max)
		}
		_ = table.Flush() // a Builder does not fail
		d.words = text.String()
	}
	return err
}
