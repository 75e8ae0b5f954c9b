// Package framing reads and writes the metadata that frames the buffers of an
// Arrow IPC file. Arrow's own package moves only whole record batches, in
// order; with their offsets, any row can be read or written by itself.
package framing

const (
	magic        = "ARROW1"
	startBytes   = 8              // the magic, padded
	endBytes     = 4 + len(magic) // the length of the footer, then the magic
	continuation = 0xffffffff     // starts each message
	prefixBytes  = 8              // that, and the length of the message
	versionV4    = 3
	versionV5    = 4

	dictionaryMessage, batchMessage = 2, 3 // members of the MessageHeader union

	pairBytes  = 16 // a FieldNode or a Buffer
	blockBytes = 24
)

// The slots of the tables in Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerVersion, footerSchema, footerBatches                 = 0, 1, 3
	messageVersion, messageKind, messageHeader, messageBody    = 0, 1, 2, 3
	batchRows, batchNodes, batchBuffers, batchCompression      = 0, 1, 2, 3
	schemaBigEndian, schemaFields, schemaMetadata              = 0, 1, 2
	fieldName, fieldKind, fieldType, fieldDictionary, children = 0, 2, 3, 4, 5
	footerDictionaries                                         = 2
	encodingID, encodingIndex                                  = 0, 1
	dictionaryID, dictionaryBatch                              = 0, 1
	metadataKey, metadataValue                                 = 0, 1
)

// A Block locates a record batch in a file.
type Block struct {
	Offset       int64
	MessageBytes int64
	BodyBytes    int64
}

// A Node counts the values of one field, or of a field's child, in a batch.
type Node struct{ Length, Nulls int64 }

// A Buffer locates bytes from the start of a batch's body.
type Buffer struct{ Offset, Length int64 }

// A Batch describes the body of a record batch.
type Batch struct {
	Rows      int64
	Nodes     []Node
	Buffers   []Buffer
	BodyBytes int64
}
