package zarr

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/internal/carry"
	"github.com/seispipe/pipe/io/internal/dtype"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr/internal/array"
	"github.com/seispipe/pipe/io/zarr/internal/codec"
)

// mdioKey is the attribute of a group in which MDIO names its samples.
const mdioKey = "attributes"

type mdioAttributes struct {
	Variable string `json:"defaultVariableName"`
}

type object = map[string]any

// A variable is an array to be written. Its dimensions are the first of the
// three that shapes and boxes have, and the rest are of size 1.
type variable struct {
	name         string
	dimensions   []string
	typ          dtype.Type
	shape, chunk volume.Shape
	// depth, if set, is the size of a fourth dimension, which the third has absorbed.
	depth      int
	compress   bool
	attributes object
	// row fills dst with the elements from (i, j, 0) up to (i, j+count, 0).
	row func(i, j, count int, dst []byte) error
}

func (v *variable) chunkBytes() int { return int(v.chunk.Voxels()) * v.typ.Size }

// bufferBytes returns the working space for a chunk and its compressed form.
func (v *variable) bufferBytes() int {
	if v.compress {
		return v.chunkBytes() + codec.Bound(v.chunkBytes())
	}
	return v.chunkBytes()
}

func (v *variable) chunks() (count volume.Shape) {
	for axis := range count {
		count[axis] = divideUp(v.shape[axis], v.chunk[axis])
	}
	return count
}

// chunksFrom calls do with each chunk whose first element lies in box, which
// gives every chunk one writer however the boxes fall.
func (v *variable) chunksFrom(box volume.Box, do func(chunk volume.Box) error) error {
	box = box.Intersect(v.shape.Box())
	first := func(axis int) int { return divideUp(box.Min[axis], v.chunk[axis]) * v.chunk[axis] }
	for i := first(0); i < box.Max[0]; i += v.chunk[0] {
		for j := first(1); j < box.Max[1]; j += v.chunk[1] {
			for k := first(2); k < box.Max[2]; k += v.chunk[2] {
				chunk := volume.Box{Min: [3]int{i, j, k}, Max: [3]int{i + v.chunk[0], j + v.chunk[1], k + v.chunk[2]}}
				if err := do(chunk.Intersect(v.shape.Box())); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// key returns the name of the file that holds a chunk.
func (v *variable) key(chunk volume.Box) string {
	parts := []string{v.name, "c"}
	for axis := range min(len(v.dimensions), len(v.chunk)) {
		parts = append(parts, strconv.Itoa(chunk.Min[axis]/v.chunk[axis]))
	}
	if v.depth > 0 {
		parts = append(parts, "0")
	}
	return strings.Join(parts, "/")
}

func (v *variable) metadata() object {
	extension := func(name string, configuration object) object {
		return object{"name": name, "configuration": configuration}
	}
	codecs := []object{extension("bytes", object{"endian": "little"})}
	if v.compress {
		codecs = append(codecs, extension("zstd", object{"level": 1, "checksum": true}))
	}
	var fill any = 0
	if v.typ.Kind == dtype.Bool {
		fill = false
	}
	attributes := object{}
	maps.Copy(attributes, v.attributes)
	extents := func(s volume.Shape) []int {
		if v.depth > 0 {
			return []int{s[0], s[1], s[2] / v.depth, v.depth}
		}
		return s[:len(v.dimensions)]
	}
	return object{
		"zarr_format":        3,
		"node_type":          "array",
		"shape":              extents(v.shape),
		"data_type":          v.typ.Name(),
		"chunk_grid":         extension("regular", object{"chunk_shape": extents(v.chunk)}),
		"chunk_key_encoding": extension("default", object{"separator": "/"}),
		"fill_value":         fill,
		"codecs":             codecs,
		"dimension_names":    v.dimensions,
		"attributes":         attributes,
	}
}

// metadataFiles returns the metadata of a group and of its arrays, by name. The
// group repeats that of the arrays, without which xarray warns.
func metadataFiles(d carry.Description, variables []*variable) (map[string][]byte, error) {
	arrays := object{}
	documents := object{array.MetadataFile: object{
		"zarr_format":           3,
		"node_type":             "group",
		"attributes":            object{carry.Key: d, mdioKey: mdioAttributes{samplesName}},
		"consolidated_metadata": object{"kind": "inline", "must_understand": false, "metadata": arrays},
	}}
	for _, v := range variables {
		arrays[v.name] = v.metadata()
		documents[v.name+"/"+array.MetadataFile] = arrays[v.name]
	}
	files := map[string][]byte{}
	for name, document := range documents {
		data, err := array.Encode(document)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name] = data
	}
	return files, nil
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// even returns the size, at most limit, that cuts n into the fewest parts with
// the least padding. Chunks at the faces are stored at their full size.
func even(n, limit int) int { return divideUp(n, divideUp(n, max(limit, 1))) }
