package formattest

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

// tile covers a volume with shuffled boxes of one random shape on the grain.
func tile(rng *rand.Rand, shape, grain volume.Shape) (boxes []volume.Box) {
	var step volume.Shape
	for axis, n := range shape {
		step[axis] = min(n, n/4+1+rng.IntN(n))
		if g := grain[axis]; g > 0 {
			step[axis] = (step[axis] + g - 1) / g * g
		}
	}
	for i := 0; i < shape[0]; i += step[0] {
		for j := 0; j < shape[1]; j += step[1] {
			for k := 0; k < shape[2]; k += step[2] {
				box := volume.Box{Min: [3]int{i, j, k}, Max: [3]int{i + step[0], j + step[1], k + step[2]}}
				boxes = append(boxes, box.Intersect(shape.Box()))
			}
		}
	}
	rng.Shuffle(len(boxes), func(a, b int) { boxes[a], boxes[b] = boxes[b], boxes[a] })
	return boxes
}

func eachTrace(box volume.Box, do func(i, j int)) {
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j++ {
			do(i, j)
		}
	}
}

// withBlock lends a block that is full of stale samples and marks.
func withBlock(t testing.TB, box volume.Box, use func(volume.Block)) {
	t.Helper()
	buffer, err := volume.NewBuffer(volume.NewAllocator(math.MaxInt64), box.Shape())
	Must(t, err)
	defer buffer.Release()
	block := buffer.Block(box)
	eachTrace(box, func(i, j int) {
		block.SetLive(i, j, (i+j)%2 == 0)
		for k, trace := 0, block.Trace(i, j); k < len(trace); k++ {
			trace[k] = -1
		}
	})
	use(block)
}

func dirty(size int) []byte { return bytes.Repeat([]byte{0xa5}, size) }

// An extent is the bytes that a sink sets aside for a box.
type extent struct {
	box        volume.Box
	start, end int64
}

// A store refuses writes that would be unsafe on several nodes.
type store struct {
	path    string
	file    []byte
	written []bool // by Write, if the sink says that it stores no byte twice
	put     int64
	extents []extent
	writing volume.Box // empty in Begin and Finish
}

func (s *store) WriteAt(data []byte, offset int64) (int, error) {
	end := offset + int64(len(data))
	if end > int64(len(s.file)) {
		return 0, fmt.Errorf("a write ends at byte %d of %d", end, len(s.file))
	}
	for _, e := range s.extents {
		if !s.writing.Empty() && e.box != s.writing && max(offset, e.start) < min(end, e.end) {
			return 0, fmt.Errorf("box %v wrote within the extent of %v", s.writing, e.box)
		}
	}
	for at := offset; at < end && s.written != nil && !s.writing.Empty(); at++ {
		if s.written[at] {
			return 0, fmt.Errorf("box %v wrote byte %d a second time", s.writing, at)
		}
		s.written[at] = true
	}
	return copy(s.file[offset:], data), nil
}

func (s *store) Put(name string, data []byte) error {
	path := filepath.Join(s.path, name)
	if _, err := os.Stat(path); err == nil {
		return fmt.Errorf("%s was written twice", name)
	}
	s.put += int64(len(data))
	return writeFile(path, data)
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}
