package framing

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Limits on metadata. The footer's allows a schema with its SEG-Y headers and
// over a hundred thousand batches.
const (
	maxFooterBytes  = 6 << 20
	maxMessageBytes = 1 << 20
)

// A Footer is the index at the end of a file.
type Footer struct {
	Blocks       []Block
	schema, root table
	at           int64
}

// ReadFooter reads the footer of a file of the given size.
func ReadFooter(r io.ReaderAt, size int64) (Footer, error) {
	var start [startBytes]byte
	var end [endBytes]byte
	if _, err := r.ReadAt(start[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return Footer{}, err
	}
	if string(start[:len(magic)]) != magic || size < startBytes+int64(endBytes) {
		return Footer{}, fmt.Errorf("this is not an Arrow IPC file, which starts with %s: write it with pyarrow.ipc.new_file, not as a stream", magic)
	}
	size -= int64(endBytes)
	if _, err := r.ReadAt(end[:], size); err != nil {
		return Footer{}, err
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	switch {
	case string(end[4:]) != magic:
		return Footer{}, fmt.Errorf("the file is truncated: it does not end with %s; copy it again", magic)
	case length > min(size, maxFooterBytes):
		return Footer{}, fmt.Errorf("the footer claims %d bytes, past the file or the limit of %d", length, maxFooterBytes)
	}
	size -= length
	f := &flatBuffer{data: make([]byte, length)}
	if _, err := r.ReadAt(f.data, size); err != nil {
		return Footer{}, err
	}
	root := f.root()
	blocks, err := root.blocks(footerBatches, size)
	if err != nil {
		return Footer{}, err
	}
	footer := Footer{Blocks: blocks, schema: root.table(footerSchema), root: root, at: size}
	old, bigEndian := root.scalar(footerVersion, 2) < versionV4, footer.schema.scalar(schemaBigEndian, 2) != 0
	switch {
	case f.err != nil:
		return footer, fmt.Errorf("the footer at byte %d is damaged: %w", size, f.err)
	case old || bigEndian:
		return footer, errors.New("the file is big-endian or older than Arrow 0.8: rewrite it with pyarrow")
	}
	return footer, nil
}

// blocks returns a list of the footer's, which must lie in order before an offset.
func (t table) blocks(slot int, end int64) ([]Block, error) {
	at, count := t.vector(slot, blockBytes)
	blocks := make([]Block, count)
	for n, previous := 0, int64(0); n < count; n, at = n+1, at+blockBytes {
		b := Block{int64(t.number(at, 8)), int64(t.number(at+8, 4)), int64(t.number(at+16, 8))}
		if b.Offset < previous || b.Offset > end || b.MessageBytes < prefixBytes || b.MessageBytes > maxMessageBytes ||
			b.BodyBytes < 0 || b.BodyBytes > end-b.Offset-b.MessageBytes {
			return nil, fmt.Errorf("the footer is damaged: it gives batch %d %d and %d bytes at byte %d", n, b.MessageBytes, b.BodyBytes, b.Offset)
		}
		blocks[n], previous = b, b.Offset+b.MessageBytes+b.BodyBytes
	}
	return blocks, nil
}

// Metadata returns the value of a key in the schema's metadata, or nil.
func (f Footer) Metadata(key string) ([]byte, error) {
	var value []byte
	for entry := range f.schema.tables(schemaMetadata) {
		if string(entry.text(metadataKey)) == key {
			value = entry.text(metadataValue)
		}
	}
	return value, f.schemaError()
}

func (f Footer) schemaError() error {
	if f.schema.err != nil {
		return fmt.Errorf("the schema is damaged: %w", f.schema.err)
	}
	return nil
}

// ReadBatch reads the message of a batch. Its buffers lie within its body.
func ReadBatch(r io.ReaderAt, block Block) (Batch, error) {
	header, err := readMessage(r, block, batchMessage)
	if err != nil {
		return Batch{}, err
	}
	return batchOf(header, block)
}

// readMessage returns the header of a message, which must be of the given kind.
func readMessage(r io.ReaderAt, block Block, kind int) (table, error) {
	f := &flatBuffer{data: make([]byte, block.MessageBytes)}
	if _, err := r.ReadAt(f.data, block.Offset); err != nil {
		return table{}, err
	}
	if f.number(0, 4) == continuation { // files from before Arrow 0.15 lack it
		f.data = f.data[4:]
	}
	f.data = f.data[4:]
	message := f.root()
	if message.scalar(messageKind, 1) != kind {
		return table{}, errors.New("it is damaged: its message is not that of a record batch")
	}
	return message.table(messageHeader), nil
}

func batchOf(header table, block Block) (Batch, error) {
	f := header.flatBuffer
	if header.field(batchCompression) != 0 {
		return Batch{}, errors.New("it is compressed, so its traces cannot be read one by one: " +
			"rewrite the file with pyarrow.ipc.new_file and no compression")
	}
	batch := Batch{Rows: int64(header.scalar(batchRows, 8)), BodyBytes: block.BodyBytes}
	for at, count := header.vector(batchNodes, pairBytes); count > 0; at, count = at+pairBytes, count-1 {
		batch.Nodes = append(batch.Nodes, Node{int64(f.number(at, 8)), int64(f.number(at+8, 8))})
	}
	for at, count := header.vector(batchBuffers, pairBytes); count > 0; at, count = at+pairBytes, count-1 {
		b := Buffer{int64(f.number(at, 8)), int64(f.number(at+8, 8))}
		if b.Offset < 0 || b.Length < 0 || b.Length > block.BodyBytes-b.Offset {
			f.err = errDamaged
		}
		batch.Buffers = append(batch.Buffers, b)
	}
	if f.err != nil {
		return batch, fmt.Errorf("it is damaged: %w", f.err)
	}
	return batch, nil
}
