// Package array reads Zarr arrays of versions 2 and 3 and up to three
// dimensions. It knows nothing of surveys.
package array

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
)

const maxMetadataBytes = 8 << 20

// A Node is a group or an array, as its metadata describes it.
type Node struct {
	Name       string // its path in the store; "." for the root
	Version    int
	Group      bool
	Shape      []int
	Dimensions []string // as long as Shape, and "" where there is no name

	store      fs.FS
	attributes map[string]json.RawMessage
	// storage is called only for the arrays that are opened, so that others
	// may use types and codecs that are not known here.
	storage func() (storage, error)
}

// Load reads the metadata of a node. If there is none, the error wraps
// [fs.ErrNotExist].
func Load(store fs.FS, name string) (*Node, error) {
	n := &Node{Name: name, store: store}
	err := n.loadV3()
	if errors.Is(err, fs.ErrNotExist) {
		err = n.loadV2()
	}
	if err != nil {
		return nil, err
	}
	if len(n.Dimensions) != len(n.Shape) {
		n.Dimensions = make([]string, len(n.Shape))
	}
	return n, nil
}

// Attribute decodes an attribute into v, and reports whether there was one of
// that name and type.
func (n *Node) Attribute(name string, v any) bool {
	value := n.attributes[name]
	return value != nil && string(value) != "null" && json.Unmarshal(value, v) == nil
}

// Encode returns a metadata file, with its keys in order.
func Encode(document any) ([]byte, error) {
	data, err := json.MarshalIndent(document, "", "  ")
	return append(data, '\n'), err
}

// AsEncoded reports whether the node's metadata is just as [Encode] writes it.
// Other programs that rewrite an array keep its attributes, but not that.
func (n *Node) AsEncoded() bool {
	var raw json.RawMessage
	if n.readJSON(MetadataFile, &raw) != nil {
		return false
	}
	var document any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if decoder.UseNumber(); decoder.Decode(&document) != nil {
		return false
	}
	again, err := Encode(document)
	return err == nil && bytes.Equal(bytes.TrimSpace(again), raw)
}

// readJSON decodes one of the node's metadata files.
func (n *Node) readJSON(file string, v any) error {
	name := path.Join(n.Name, file)
	size, err := regularSize(n.store, name)
	if err != nil {
		return err
	}
	if size > maxMetadataBytes {
		return fmt.Errorf("%q has %d bytes, past the limit of %d for metadata", name, size, maxMetadataBytes)
	}
	data, err := fs.ReadFile(n.store, name)
	if err != nil {
		return err
	}
	if !json.Valid(data) {
		data = quoteNonFinite(data)
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%q is not Zarr metadata: %w", name, err)
	}
	return nil
}

// quoteNonFinite mends the bare NaN and Infinity that Python writes in JSON.
func quoteNonFinite(data []byte) []byte {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`).ReplaceAllFunc(data, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return fmt.Appendf(nil, "%q", token)
	})
}

// regularSize comes before every open, which would wait on a named pipe.
func regularSize(store fs.FS, name string) (int64, error) {
	info, err := fs.Stat(store, name)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%q is not a regular file", name)
	}
	return info.Size(), nil
}
