package horizon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/seispipe/pipe/io/irap"
	"github.com/seispipe/pipe/io/text"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zmap"
	"github.com/seispipe/pipe/stages/internal/gridding"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// A reading is the work of opening one file.
type reading struct {
	request
	file *os.File
	size int64
	opts volume.ReadOptions
	// survey lends its grid. It is nil if the file is to have its own.
	survey *volume.Geometry
	values values

	info   volume.Info
	raster *gridding.Raster
	extent string // of the file, in words
}

func (r *reading) infer(format string, args ...any) {
	r.info.Inferences = append(r.info.Inferences, fmt.Sprintf(format, args...))
}

func (r *reading) warn(format string, args ...any) {
	r.info.Warnings = append(r.info.Warnings, r.path+": "+fmt.Sprintf(format, args...))
}

func (r *reading) fact(name, format string, args ...any) {
	r.info.Facts = append(r.info.Facts, volume.Fact{Name: name, Value: fmt.Sprintf(format, args...)})
}

// open reads the whole file, and returns its map.
func (q request) open(ctx context.Context, grid *volume.Geometry, opts volume.ReadOptions) (volume.Source, error) {
	r := &reading{request: q, opts: opts, survey: grid}
	err := r.read(ctx)
	if err == nil {
		return &source{r.info, r.raster}, nil
	}
	if r.raster != nil {
		_ = r.raster.Close() // err says more
	}
	if ctx.Err() != nil || errors.Is(err, gridding.ErrScratch) {
		return nil, err
	}
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Err
	}
	return nil, &volume.DataError{Path: q.path, Err: err}
}

func (r *reading) read(ctx context.Context) error {
	stat, err := os.Stat(r.path)
	if err != nil {
		return err
	}
	if !stat.Mode().IsRegular() {
		return errors.New("it is not a plain file")
	}
	if r.file, err = os.Open(r.path); err != nil {
		return err
	}
	defer r.file.Close()
	r.size = stat.Size()
	if err := r.place(ctx); err != nil {
		return err
	}
	return r.finish(ctx)
}

// place recognises the file, and puts its values on the raster.
func (r *reading) place(ctx context.Context) error {
	grid, err := irap.NewReader(r.contents(ctx))
	if err != nil {
		return err
	}
	if grid != nil && grid.Binary {
		return r.placeGrid(ctx, "IRAP binary", grid.Grid, grid.Next)
	} else if grid != nil {
		return r.placeGrid(ctx, "IRAP ASCII", grid.Grid, grid.Next)
	}
	lines := text.NewLines(r.contents(ctx))
	header, err := zmap.ReadHeader(lines)
	if err != nil {
		return err
	}
	if header != nil && header.Grid != (volume.Geometry{}) {
		return r.placeGrid(ctx, "ZMAP+ grid", header.Grid, header.Values(lines))
	}
	return r.placeRows(ctx)
}

// contents reads the file from its start.
func (r *reading) contents(ctx context.Context) io.Reader {
	var done int64
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.file.ReadAt(p, done)
		if done += int64(n); r.opts.Progress != nil && done > 1<<20 { // past what recognising it reads
			r.opts.Progress(done, r.size)
		}
		return n, cmp.Or(context.Cause(ctx), err)
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// makeRaster starts an empty map on a grid.
func (r *reading) makeRaster(g volume.Geometry) (err error) {
	r.info.Geometry = g.AsMap("")
	if err := r.info.Geometry.Check(); err != nil {
		return err
	}
	r.raster, err = gridding.NewRaster(r.info.Geometry.Shape(), r.opts.Scratch)
	return err
}

// finish fills the gaps, and describes the map.
func (r *reading) finish(ctx context.Context) error {
	g := &r.info.Geometry
	placed, low, high, err := r.raster.Summary(ctx)
	if err != nil {
		return err
	}
	if placed == 0 {
		return fmt.Errorf("no value lies on the grid: the file has %s, and the survey has %s", r.extent, extentOf(*g))
	}
	if g.Samples.Unit, err = r.settleValues(); err != nil {
		return err
	}
	if r.info.LiveTraces = placed; r.fill > 0 {
		if err := r.raster.Fill(ctx, survey.GroundOf(*g), r.fill); err != nil {
			return err
		}
		if r.info.LiveTraces, _, _, err = r.raster.Summary(ctx); err != nil {
			return err
		}
		r.infer("filled %d cells", r.info.LiveTraces-placed)
	}
	r.fact("values", "%.7g to %.7g %s", low, high, cmp.Or(string(g.Samples.Unit), "(no unit stated)"))
	r.info.Layout.Buffer = 4 * rowCells
	return nil
}

func extentOf(g volume.Geometry) string {
	lines := fmt.Sprintf("inlines %d to %d in steps of %d and crosslines %d to %d in steps of %d",
		g.Inline.First, g.Inline.Last(), g.Inline.Step, g.Crossline.First, g.Crossline.Last(), g.Crossline.Step)
	if g.Map == (volume.Map{}) {
		return lines + ", with no coordinates"
	}
	return lines + ", at " + survey.Corners(g).Named("x", "y")
}

var errNoCoordinates = errors.New("it is placed by coordinates, and the survey has none; export it with inline and crossline numbers")
