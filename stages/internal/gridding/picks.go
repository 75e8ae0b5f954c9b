package gridding

import (
	"context"
	"math"
	"os"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
)

// A pick is a value at an index of the grid, which need not be whole or on it.
type pick struct{ i, j, z float64 }

// Picks holds any number of picks in a scratch file, binned by tile. Those off the
// grid go with the nearest tile.
type Picks struct {
	tiles [2]int
	file  *os.File
	size  int64
	last  []run // of each tile

	waiting []pick
	before  []int32 // for each that is waiting, 1 + the previous one of its tile
	newest  []int32 // the same for each tile
	buffer  []float64
}

// A run is some picks of one tile, which in the file follow the place of the run before.
type run struct {
	offset int64
	count  int
}

const maxWaiting = 1 << 15

// NewPicks returns an empty set for the grid of a raster.
func NewPicks(r *Raster) (*Picks, error) {
	file, err := scratchFile(r.scratch)
	tiles := [2]int{(r.shape[0] + tileSide - 1) / tileSide, (r.shape[1] + tileSide - 1) / tileSide}
	return &Picks{tiles: tiles, file: file, last: make([]run, tiles[0]*tiles[1]), newest: make([]int32, tiles[0]*tiles[1])}, err
}

// Close frees the file.
func (p *Picks) Close() error { return p.file.Close() }

// tileOf returns which tile on an axis holds an index, or is nearest to it.
func (p *Picks) tileOf(axis int, index float64) int {
	return int(max(0, min((index+0.5)/tileSide, float64(p.tiles[axis]-1))))
}

// Add adds a value at an index.
func (p *Picks) Add(i, j, z float64) error {
	tile := p.tileOf(0, i)*p.tiles[1] + p.tileOf(1, j)
	p.waiting, p.before = append(p.waiting, pick{i, j, z}), append(p.before, p.newest[tile])
	if p.newest[tile] = int32(len(p.waiting)); len(p.waiting) < maxWaiting {
		return nil
	}
	return p.flush()
}

func (p *Picks) flush() error {
	if len(p.waiting) == 0 {
		return nil
	}
	out := p.buffer[:0]
	for tile, n := range p.newest {
		if n == 0 {
			continue
		}
		added := run{offset: p.size + 8*int64(len(out))}
		out = append(out, float64(p.last[tile].offset), float64(p.last[tile].count))
		for ; n > 0; n = p.before[n-1] {
			k := p.waiting[n-1]
			out, added.count = append(out, k.i, k.j, k.z), added.count+1
		}
		p.last[tile], p.newest[tile] = added, 0
	}
	written, err := p.file.WriteAt(arrow.Float64Traits.CastToBytes(out), p.size)
	p.size, p.buffer, p.waiting, p.before = p.size+int64(written), out, p.waiting[:0], p.before[:0]
	return scratchError(err)
}

// each calls f, until it returns false, with the picks whose nearest cell is in a box
// or within a margin of it.
func (p *Picks) each(box volume.Box, margin [2]float64, f func(pick) bool) error {
	if err := p.flush(); err != nil {
		return err
	}
	var low, high [2]float64
	for axis := range 2 {
		low[axis], high[axis] = float64(box.Min[axis])-0.5-margin[axis], float64(box.Max[axis])-0.5+margin[axis]
	}
	for a := p.tileOf(0, low[0]); a <= p.tileOf(0, high[0]-1e-6); a++ {
		for b := p.tileOf(1, low[1]); b <= p.tileOf(1, high[1]-1e-6); b++ {
			for r := p.last[a*p.tiles[1]+b]; r.count > 0; r = (run{int64(p.buffer[0]), int(p.buffer[1])}) {
				p.buffer = slices.Grow(p.buffer[:0], 2+3*r.count)[:2+3*r.count]
				if _, err := p.file.ReadAt(arrow.Float64Traits.CastToBytes(p.buffer), r.offset); err != nil {
					return scratchError(err)
				}
				for v := p.buffer[2:]; len(v) > 0; v = v[3:] {
					if v[0] >= low[0] && v[0] < high[0] && v[1] >= low[1] && v[1] < high[1] && !f(pick{v[0], v[1], v[2]}) {
						return nil
					}
				}
			}
		}
	}
	return nil
}

// Average gives each empty cell the mean of the picks that are nearest to it. It
// returns how many picks shared a cell with another.
func (r *Raster) Average(ctx context.Context, picks *Picks) (shared int64, err error) {
	type total struct {
		sum   float64
		count int64
	}
	totals := make([]total, tileSide*tileSide)
	err = r.update(ctx, r.shape.Box(), func(t *tile) error {
		clear(totals)
		shape := t.box.Shape()
		err := picks.each(t.box, [2]float64{}, func(k pick) bool {
			i, j := min(int(math.Floor(k.i+0.5))-t.box.Min[0], shape[0]-1), min(int(math.Floor(k.j+0.5))-t.box.Min[1], shape[1]-1)
			cell := &totals[i*shape[1]+j]
			cell.sum, cell.count = cell.sum+k.z, cell.count+1
			return true
		})
		for n, cell := range totals[:len(t.values)] {
			if cell.count > 0 && empty(t.values[n]) {
				if t.values[n] = float32(cell.sum / float64(cell.count)); cell.count > 1 {
					shared += cell.count
				}
			}
		}
		return err
	})
	return shared, err
}
