// Package gridding puts picks and other grids onto a survey's grid. All that grows
// with the input is kept in scratch files, so it takes a few MiB at any size, and its
// results do not depend on the budget.
package gridding

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"syscall"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
)

// tileSide is how many lines, each way, are worked on at once.
const tileSide = 128

// A Raster is a map in a scratch file. An empty cell reads as NaN.
type Raster struct {
	shape   volume.Shape
	scratch string
	file    *os.File
}

// NewRaster returns an empty map, kept in the given folder.
func NewRaster(shape volume.Shape, scratch string) (*Raster, error) {
	file, err := scratchFile(scratch)
	if err != nil {
		return nil, err
	}
	if err := file.Truncate(4 * shape.Traces()); err != nil {
		return nil, errors.Join(scratchError(err), file.Close())
	}
	return &Raster{shape: shape, scratch: scratch, file: file}, nil
}

// scratchFile returns a file with no name, which goes when the process does.
func scratchFile(folder string) (*os.File, error) {
	file, err := os.CreateTemp(folder, "pipe-map-")
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) { // a plan needs no place to write
		file, err = os.CreateTemp("", "pipe-map-")
	}
	if err != nil {
		return nil, scratchError(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(scratchError(err), file.Close())
	}
	return file, nil
}

// ErrScratch marks a fault of the scratch folder, and not of the data.
var ErrScratch = errors.New("keeping a map in the scratch folder")

func scratchError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w; name another with --scratch", ErrScratch, err)
}

// Close frees the file.
func (r *Raster) Close() error { return r.file.Close() }

// invert turns values to the stored form or back. Zeros, as in the holes of a sparse
// file, then stand for NaN.
func invert(values []float32) {
	for n, v := range values {
		values[n] = math.Float32frombits(^math.Float32bits(v))
	}
}

func (r *Raster) offset(i, j int) int64 { return 4 * (int64(i)*int64(r.shape[1]) + int64(j)) }

// Read fills dst with the cells from (i, j) on. It is safe for concurrent use.
func (r *Raster) Read(i, j int, dst []float32) error {
	_, err := r.file.ReadAt(arrow.Float32Traits.CastToBytes(dst), r.offset(i, j))
	invert(dst)
	return scratchError(err)
}

// Write sets the cells from (i, j) on, running over into later inlines.
func (r *Raster) Write(i, j int, values []float32) error {
	invert(values)
	defer invert(values)
	_, err := r.file.WriteAt(arrow.Float32Traits.CastToBytes(values), r.offset(i, j))
	return scratchError(err)
}

// Summary returns how many cells have a value, and the least and the greatest.
func (r *Raster) Summary(ctx context.Context) (present int64, low, high float32, err error) {
	low, high = math.MaxFloat32, -math.MaxFloat32
	var t tile
	for box := range r.shape.Box().Tiles(volume.Shape{4, 1 << 14, 1}) {
		if err := t.load(ctx, r, box); err != nil {
			return 0, 0, 0, err
		}
		for _, v := range t.values {
			if !empty(v) {
				present, low, high = present+1, min(low, v), max(high, v)
			}
		}
	}
	return present, low, high, nil
}

func empty(v float32) bool { return math.IsNaN(float64(v)) }

// A tile is a box of a raster in memory.
type tile struct {
	box    volume.Box
	values []float32
}

func (t *tile) row(i int) []float32 {
	width := t.box.Max[1] - t.box.Min[1]
	return t.values[(i-t.box.Min[0])*width:][:width]
}

func (t *tile) at(i, j int) *float32 {
	return &t.values[(i-t.box.Min[0])*(t.box.Max[1]-t.box.Min[1])+j-t.box.Min[1]]
}

func (t *tile) has(i, j int) bool {
	return i >= t.box.Min[0] && i < t.box.Max[0] && j >= t.box.Min[1] && j < t.box.Max[1]
}

func (t *tile) load(ctx context.Context, r *Raster, box volume.Box) error {
	cells := int(box.Shape().Traces())
	t.box, t.values = box, slices.Grow(t.values[:0], cells)[:cells]
	for i := box.Min[0]; i < box.Max[0]; i++ {
		if err := r.Read(i, box.Min[1], t.row(i)); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// update has change fill the empty cells of each tile of a box that has any.
func (r *Raster) update(ctx context.Context, box volume.Box, change func(*tile) error) error {
	var t tile
	for part := range box.Tiles(volume.Shape{tileSide, tileSide, 1}) {
		if err := t.load(ctx, r, part); err != nil {
			return err
		}
		if !slices.ContainsFunc(t.values, empty) {
			continue
		}
		if err := change(&t); err != nil {
			return err
		}
		for i := part.Min[0]; i < part.Max[0]; i++ {
			if !slices.ContainsFunc(t.row(i), func(v float32) bool { return !empty(v) }) {
				continue
			}
			if err := r.Write(i, part.Min[1], t.row(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// halves cuts a box across one axis.
func halves(box volume.Box, axis int) [2]volume.Box {
	first, second := box, box
	first.Max[axis] = (box.Min[axis] + box.Max[axis]) / 2
	second.Min[axis] = first.Max[axis]
	return [2]volume.Box{first, second}
}

func longerAxis(box volume.Box) int {
	if shape := box.Shape(); shape[1] > shape[0] {
		return 1
	}
	return 0
}
