package framing

import (
	"fmt"

	"github.com/seispipe/pipe/io/internal/dtype"
)

const maxFields = 4096 // children included

// The members of the Type union.
const (
	kindNull = iota + 1
	kindInt
	kindFloat
	kindBinary
	kindUTF8
	kindBool
	kindDecimal
	kindDate
	kindTime
	kindTimestamp
	kindInterval
	kindList
	kindStruct
	_ // a union
	kindFixedBinary
	kindFixedList
	kindMap
	kindDuration
	kindLargeBinary
	kindLargeUTF8
	kindLargeList
)

// A Column is a field of numbers, of lists of so many numbers, or of so many
// bytes. Node and Buffer are the first of its own in each [Batch].
type Column struct {
	Name         string
	Type         dtype.Type
	Count        int // of numbers in a row
	List         bool
	Node, Buffer int
	// Dictionary is set if the numbers are only indices of the values.
	Dictionary *Dictionary
}

// Columns returns the fields that have rows of a fixed size. It steps over the
// others, and stops at one whose buffers it cannot count.
func (f Footer) Columns() ([]Column, error) {
	var columns []Column
	var next cursor
	for field := range f.schema.tables(schemaFields) {
		if c, ok := column(field); ok {
			c.Name, c.Node, c.Buffer = fmt.Sprintf("%.100s", field.text(fieldName)), next.node, next.buffer
			columns = append(columns, c)
		}
		if !next.skip(field) {
			break
		}
	}
	return columns, f.schemaError()
}

// Has reports whether the schema has a field of that name, of whatever type.
func (f Footer) Has(name string) bool {
	for field := range f.schema.tables(schemaFields) {
		if string(field.text(fieldName)) == name {
			return true
		}
	}
	return false
}

func column(field table) (c Column, ok bool) {
	switch typ := field.table(fieldType); field.scalar(fieldKind, 1) {
	case kindFixedBinary: // byteWidth
		return Column{Type: dtype.Type{Kind: dtype.Unsigned, Size: 1}, Count: typ.scalar(0, 4)}, field.field(fieldDictionary) == 0
	case kindFixedList: // listSize
		for child := range field.tables(children) {
			c.Type, ok = number(child)
			ok = ok && child.field(fieldDictionary) == 0
		}
		return Column{Type: c.Type, Count: typ.scalar(0, 4), List: true}, ok && field.field(fieldDictionary) == 0
	}
	c.Count = 1
	if c.Type, ok = number(field); !ok || field.field(fieldDictionary) == 0 {
		return c, ok
	}
	encoding := field.table(fieldDictionary)
	c.Dictionary = &Dictionary{id: encoding.scalar(encodingID, 8), typ: c.Type}
	index := "int32"
	if encoding.field(encodingIndex) != 0 {
		index = integerName(encoding.table(encodingIndex))
	}
	var err error
	c.Type, err = dtype.ParseName(index)
	return c, err == nil
}

func integerName(typ table) string { // bitWidth, is_signed
	if typ.scalar(1, 1) == 0 {
		return fmt.Sprint("uint", typ.scalar(0, 4))
	}
	return fmt.Sprint("int", typ.scalar(0, 4))
}

func number(field table) (dtype.Type, bool) {
	var name string
	switch typ := field.table(fieldType); field.scalar(fieldKind, 1) {
	case kindInt:
		name = integerName(typ)
	case kindFloat: // precision: half, single or double
		name = fmt.Sprint("float", 16<<typ.scalar(0, 2))
	}
	t, err := dtype.ParseName(name)
	return t, err == nil
}

// A cursor counts the nodes and buffers of a batch, field by field.
type cursor struct{ node, buffer int }

// skip moves past a field and its children, and reports whether it could.
func (c *cursor) skip(field table) bool {
	if c.node++; c.node > maxFields {
		return false
	}
	if field.field(fieldDictionary) != 0 { // the batch holds only indices
		c.buffer += 2
		return true
	}
	switch field.scalar(fieldKind, 1) {
	case kindNull:
	case kindStruct, kindFixedList:
		c.buffer++
	case kindInt, kindFloat, kindBool, kindDecimal, kindDate, kindTime, kindTimestamp, kindInterval,
		kindDuration, kindFixedBinary, kindList, kindLargeList, kindMap:
		c.buffer += 2
	case kindBinary, kindUTF8, kindLargeBinary, kindLargeUTF8:
		c.buffer += 3
	default:
		return false
	}
	for child := range field.tables(children) {
		if !c.skip(child) {
			return false
		}
	}
	return true
}
