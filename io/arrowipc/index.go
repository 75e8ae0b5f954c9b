package arrowipc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow/bitutil"

	"github.com/seispipe/pipe/io/arrowipc/internal/framing"
	"github.com/seispipe/pipe/io/volume"
)

// A role is what a column is read for.
type role int

const (
	samplesRole role = iota
	inlineRole
	crosslineRole
	positionRole
	headerRole
	roles
)

// An index locates the rows of a file.
type index struct {
	file         io.ReaderAt
	columns      [roles]*framing.Column // nil where the file has none
	dictionaries [roles][]float64       // of the line numbers that have one
	batches      []batch                // none is empty
	rows, live   int64
}

type batch struct {
	first, end int64        // rows
	validity   int64        // the offset of the samples' bitmap; 0 if none is null
	values     [roles]int64 // the offset of each column
}

// chooseColumns finds the list of samples and whichever labels there are.
func (x *index) chooseColumns(columns []framing.Column, variable string) error {
	var lists []string
	for _, c := range columns {
		if c.List {
			lists = append(lists, c.Name)
		}
	}
	switch {
	case len(lists) == 0:
		return errors.New("no column is a fixed-size list of numbers: cast the samples to pyarrow.list_(pyarrow.float32(), length)")
	case variable == "" && len(lists) == 1:
		variable = lists[0]
	case !slices.Contains(lists, variable):
		return fmt.Errorf("set variable to one of the columns of traces: %q", lists)
	}
	for r, name := range [roles]string{variable, inlineName, crosslineName, positionName, headerName} {
		at := slices.IndexFunc(columns, func(c framing.Column) bool {
			return c.Name == name && c.List == (role(r) == samplesRole) && (c.List || c.Count == 1 || role(r) == headerRole) &&
				(c.Dictionary == nil || role(r) == inlineRole || role(r) == crosslineRole)
		})
		if at >= 0 {
			x.columns[r] = &columns[at]
		}
	}
	return nil
}

// prepareNumbers reads the dictionaries of the line numbers. It refuses those
// that it cannot read, without which a cube would pass for one line.
func (x *index) prepareNumbers(footer framing.Footer) (err error) {
	for n, name := range [...]string{inlineName, crosslineName} {
		switch r := inlineRole + role(n); {
		case x.columns[r] == nil && footer.Has(inlineName) && footer.Has(crosslineName):
			return fmt.Errorf("column %q does not hold plain numbers, or follows a union, view or run-end column: cast it to int32, and put it first", name)
		case x.columns[r] != nil && x.columns[r].Dictionary != nil:
			if x.dictionaries[r], err = footer.Values(x.file, x.columns[r].Dictionary); err != nil {
				return fmt.Errorf("the dictionary of column %q: %w", name, err)
			}
		}
	}
	return nil
}

// number returns the line number that starts b, or NaN for a stray index.
func (x *index) number(r role, b []byte) float64 {
	switch v := x.columns[r].Type.Value(b); {
	case x.columns[r].Dictionary == nil:
		return v
	case v >= 0 && v < float64(len(x.dictionaries[r])):
		return x.dictionaries[r][int(v)]
	}
	return math.NaN()
}

func (x *index) readBatches(ctx context.Context, blocks []framing.Block) error {
	x.batches = make([]batch, 0, len(blocks))
	for n, block := range blocks {
		if err := ctx.Err(); err != nil {
			return err
		}
		described, err := framing.ReadBatch(x.file, block)
		if err == nil && described.Rows != 0 {
			err = x.add(described, block.Offset+block.MessageBytes)
		}
		if err != nil {
			return fmt.Errorf("batch %d, at byte %d: %w", n, block.Offset, err)
		}
	}
	return nil
}

// add appends a batch whose body starts at an offset.
func (x *index) add(described framing.Batch, body int64) error {
	rows := described.Rows
	if rows < 0 || rows > volume.MaxTraces-x.rows {
		return fmt.Errorf("it claims %d rows, past the limit of %d in a file", rows, int64(volume.MaxTraces))
	}
	b := batch{first: x.rows, end: x.rows + rows}
	for r, c := range x.columns {
		if c == nil {
			continue
		}
		node, buffer := c.Node, c.Buffer+1 // those of the values
		if c.List {
			node, buffer = node+1, buffer+1
		}
		if node >= len(described.Nodes) || buffer >= len(described.Buffers) ||
			described.Buffers[buffer].Length/rows < int64(c.Count*c.Type.Size) {
			return fmt.Errorf("it is damaged: column %q lacks the values of %d rows", c.Name, rows)
		}
		var absent int64
		if validity := described.Buffers[c.Buffer]; c.List && described.Nodes[c.Node].Nulls != 0 {
			absent, b.validity = described.Nodes[c.Node].Nulls, body+validity.Offset
			if absent < 0 || absent > rows || validity.Length < bitutil.BytesForBits(rows) {
				return fmt.Errorf("it is damaged: column %q lacks the validity of %d rows", c.Name, rows)
			}
		}
		if described.Nodes[node].Nulls > absent*int64(c.Count) {
			return fmt.Errorf("column %q has null values, where only a whole trace may be null: fill them", c.Name)
		}
		b.values[r], x.live = body+described.Buffers[buffer].Offset, x.live-absent
	}
	x.batches, x.rows, x.live = append(x.batches, b), b.end, x.live+rows
	return nil
}

// each cuts count rows from the first into parts that lie in one batch. It
// gives do the batch, the part's first row in it, and its place among the rows.
func (x *index) each(first int64, count int, do func(b *batch, row int64, start, end int) error) error {
	n, _ := slices.BinarySearchFunc(x.batches, first+1, func(b batch, end int64) int { return cmp.Compare(b.end, end) })
	for start := 0; start < count; n++ {
		b := &x.batches[n]
		end := int(min(int64(count), b.end-first))
		if err := do(b, first+int64(start)-b.first, start, end); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// read fills dst with the values of a label from a row on.
func (x *index) read(r role, first int64, dst []byte) error {
	width := x.columns[r].Count * x.columns[r].Type.Size
	return x.each(first, len(dst)/width, func(b *batch, row int64, start, end int) error {
		_, err := x.file.ReadAt(dst[start*width:end*width], b.values[r]+row*int64(width))
		return err
	})
}

// eachLive tells visit whether each of count rows from the first has samples.
// It overwrites buf, which has at least a byte for every eight and two more.
func (x *index) eachLive(first int64, count int, buf []byte, visit func(n int, live bool)) error {
	return x.each(first, count, func(b *batch, row int64, start, end int) error {
		skip := int(row % 8)
		if b.validity != 0 {
			if _, err := x.file.ReadAt(buf[:bitutil.CeilByte(skip+end-start)/8], b.validity+row/8); err != nil {
				return err
			}
		}
		for n := start; n < end; n++ {
			visit(n, b.validity == 0 || bitutil.BitIsSet(buf, skip+n-start))
		}
		return nil
	})
}
