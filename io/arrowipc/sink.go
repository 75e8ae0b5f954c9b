package arrowipc

import (
	"context"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow/bitutil"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/volume"
)

// liveRows is how many traces are asked about at a time.
const liveRows = 4096

type sink struct {
	*layout
	live func(i, j int, dst []bool) error
	info volume.SinkInfo
}

func create(_ context.Context, out volume.Output) (volume.Sink, error) {
	l, err := newLayout(out)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", out.Path, err)
	}
	return &sink{l, out.Live, volume.SinkInfo{
		Layout:   volume.Layout{Buffer: flat.Buffer},
		Bytes:    l.boundary(l.shape[0]) + int64(len(l.end())),
		Resident: int64(len(l.start)),
		Disjoint: true,
	}}, nil
}

func (s *sink) Info() volume.SinkInfo { return s.info }

func (s *sink) Begin(store volume.Store) error {
	_, err := store.WriteAt(s.start, 0)
	return err
}

// Write stores all of a batch but its samples along with its very first sample,
// since the validity bits of neighbouring boxes share bytes.
func (s *sink) Write(store volume.Store, src volume.Block, buf []byte) (int64, error) {
	box := src.Box()
	for i := box.Min[0]; i < box.Max[0]; i++ {
		if i == s.firstInline(i) && box.Min[1] == 0 && box.Min[2] == 0 {
			if err := s.writeBatch(store, i, buf); err != nil {
				return 0, err
			}
		}
		plane := box
		plane.Min[0], plane.Max[0] = i, i+1
		if err := s.traces(i).Write(store, src.Slice(plane), buf); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// writeBatch writes the message, labels and validity of the batch that starts
// at inline first.
func (s *sink) writeBatch(store volume.Store, first int, buf []byte) error {
	batch, body := s.batch(first), s.offset(first)+s.messageBytes
	for n, c := range s.labels {
		width := c.typ.Bytes()
		err := s.writeColumn(store, body+batch.Buffers[2*n+1].Offset, first, int(batch.Rows), 8*width, buf, func(i, j, row, count int) error {
			return c.fill(i, j, buf[row*width:][:count*width])
		})
		if err != nil {
			return err
		}
	}
	lists, live := len(s.labels), make([]bool, min(s.shape[1], liveRows))
	err := s.writeColumn(store, body+batch.Buffers[2*lists].Offset, first, int(batch.Rows), 1, buf[:liveRows/8], func(i, j, row, count int) error {
		err := s.live(i, j, live[:count])
		for n, present := range live[:count] {
			if bitutil.SetBitTo(buf, row+n, present); !present {
				batch.Nodes[lists].Nulls++
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	_, err = store.WriteAt(batch.Message(), s.offset(first))
	return err
}

// writeColumn writes rows of so many bits, a buffer at a time. It has fill put
// count traces from (i, j) in the buffer from one of its rows on.
func (s *sink) writeColumn(store volume.Store, offset int64, first, rows, bits int, buf []byte, fill func(i, j, row, count int) error) error {
	width := s.shape[1]
	for start, step := 0, 8*len(buf)/bits; start < rows; start += step {
		end := min(start+step, rows)
		part := buf[:bitutil.CeilByte((end-start)*bits)/8]
		clear(part)
		for row := start; row < end; {
			count := min(end-row, width-row%width)
			if err := fill(first+row/width, row%width, row-start, count); err != nil {
				return err
			}
			row += count
		}
		if _, err := store.WriteAt(part, offset+int64(start*bits/8)); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) Finish(store volume.Store) error {
	_, err := store.WriteAt(s.end(), s.boundary(s.shape[0]))
	return err
}

func (s *sink) Extent(box volume.Box) (start, end int64) {
	if shape := box.Shape(); box.Empty() || shape[1] != s.shape[1] || shape[2] != s.shape[2] {
		return 0, 0
	}
	return s.boundary(box.Min[0]), s.boundary(box.Max[0])
}

func (s *sink) Close() error { return nil }
