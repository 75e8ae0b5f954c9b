package horizon

import (
	"context"
	"io"
	"os"

	"github.com/seispipe/pipe/io/irap"
	"github.com/seispipe/pipe/io/text"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/columns"
)

// Alone returns the operator as a source, which gives a file a grid of its own.
func Alone() stages.Operator {
	op := horizon()
	op.Source, op.Grid = true, 0
	op.Build = func(s *stages.Stage, a *stages.Args) error {
		r := requestOf(a)
		s.Open = &stages.Open{Path: r.path, Source: func(ctx context.Context, opts volume.ReadOptions) (volume.Source, error) {
			return r.open(ctx, nil, opts)
		}}
		return nil
	}
	return op
}

// Resembles reports whether a file starts as a horizon does: as IRAP, or as text with
// a row of numbers in it.
func Resembles(path string) bool {
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const start = 1 << 20
	if grid, err := irap.NewReader(io.NewSectionReader(file, 0, start)); grid != nil || err != nil {
		return true
	}
	rows := columns.NewReader(text.NewLines(io.NewSectionReader(file, 0, start)), 3)
	rows.Rewrite = fromCharisma
	return rows.Next()
}
