package framing

import (
	"errors"
	"fmt"
	"io"

	"github.com/seispipe/pipe/io/internal/dtype"
)

const maxDictionaryValues = 1 << 20

// A Dictionary names the numbers that a column's indices stand for.
type Dictionary struct {
	id  int
	typ dtype.Type
}

// Values reads the numbers of a dictionary. In a file, its later batches can
// only add to the first.
func (f Footer) Values(r io.ReaderAt, d *Dictionary) (values []float64, err error) {
	blocks, err := f.root.blocks(footerDictionaries, f.at)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		header, err := readMessage(r, block, dictionaryMessage)
		if err != nil {
			return nil, err
		} else if header.scalar(dictionaryID, 8) != d.id {
			continue
		}
		b, err := batchOf(header.table(dictionaryBatch), block)
		switch size := int64(d.typ.Size); {
		case err != nil:
			return nil, err
		case b.Rows < 0 || b.Rows > int64(maxDictionaryValues-len(values)):
			return nil, fmt.Errorf("it passes the limit of %d values: cast the column to int32", maxDictionaryValues)
		case len(b.Nodes) < 1 || len(b.Buffers) < 2 || b.Buffers[1].Length < b.Rows*size || b.Nodes[0].Nulls != 0:
			return nil, errors.New("it is damaged, or has null values")
		}
		raw := make([]byte, int(b.Rows)*d.typ.Size)
		if _, err := r.ReadAt(raw, block.Offset+block.MessageBytes+b.Buffers[1].Offset); err != nil {
			return nil, err
		}
		for at := 0; at < len(raw); at += d.typ.Size {
			values = append(values, d.typ.Value(raw[at:]))
		}
	}
	return values, nil
}
