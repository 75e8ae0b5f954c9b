package array

import (
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
)

// ErrMissing is the cause with which [Array.Missing] refuses a chunk.
var ErrMissing = errors.New("is missing")

// A Visitor receives count elements that run along the fastest axis from an
// index. The data is nil where no chunk is stored, and is only lent.
type Visitor func(at [3]int, count int, data []byte)

// Walk passes each element of box, which lies in the array, to visit once. It
// overwrites buf, which has at least Layout().Buffer bytes.
func (a *Array) Walk(box volume.Box, buf []byte, visit Visitor) error {
	if box.Empty() {
		return nil
	}
	r := a.readers.Get()
	defer a.readers.Put(r)
	r.array, r.buf = a, buf
	defer r.release()
	for i := box.Min[0] / a.Chunk[0]; i*a.Chunk[0] < box.Max[0]; i++ {
		for j := box.Min[1] / a.Chunk[1]; j*a.Chunk[1] < box.Max[1]; j++ {
			for k := box.Min[2] / a.Chunk[2]; k*a.Chunk[2] < box.Max[2]; k++ {
				if err := r.walkChunk([3]int{i, j, k}, box, visit); err != nil {
					if errors.Is(err, ErrMissing) {
						return fmt.Errorf("storage chunk %q %w", r.key, err)
					}
					return fmt.Errorf("storage chunk %q cannot be read: %w; copy the store again", r.key, err)
				}
			}
		}
	}
	return nil
}

// walkChunk visits the part of box in one chunk, in the order of its bytes.
func (r *reader) walkChunk(chunk [3]int, box volume.Box, visit Visitor) error {
	stored, err := r.open(chunk)
	if err != nil {
		return err
	}
	a := r.array
	var whole volume.Box
	for axis, size := range a.Chunk {
		whole.Min[axis], whole.Max[axis] = chunk[axis]*size, (chunk[axis]+1)*size
	}
	if !stored && a.Missing != nil {
		if err := a.Missing(whole.Intersect(a.Shape.Box())); err != nil {
			return err
		}
	}
	box = box.Intersect(whole)
	slow, middle, fast := a.order[0], a.order[1], a.order[2]
	offset := func(plane, row, column int) int {
		rows := (plane-whole.Min[slow])*a.Chunk[middle] + row - whole.Min[middle]
		return (rows*a.Chunk[fast] + column - whole.Min[fast]) * a.Type.Size
	}
	for at := box.Min; at[slow] < box.Max[slow]; at[slow]++ {
		last := at[slow] // the last plane that is worth reading along with this one
		if 2*box.Shape()[middle] > a.Chunk[middle] {
			last = box.Max[slow] - 1
		}
		end := offset(last, box.Max[middle]-1, box.Max[fast])
		for at[middle] = box.Min[middle]; at[middle] < box.Max[middle]; at[middle]++ {
			for at[fast] = box.Min[fast]; at[fast] < box.Max[fast]; {
				var data []byte
				count := box.Max[fast] - at[fast]
				if stored {
					if data, err = r.from(offset(at[slow], at[middle], at[fast]), end); err != nil {
						return err
					}
					count = min(count, len(data)/a.Type.Size)
					data = data[:count*a.Type.Size]
				}
				visit(at, count, data)
				at[fast] += count
			}
		}
	}
	return nil
}

// Shed drops the decoders that are kept between calls.
func (a *Array) Shed() { a.readers.Shed() }
