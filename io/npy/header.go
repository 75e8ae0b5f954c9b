package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/seispipe/pipe/io/internal/dtype"
)

const (
	magic          = "\x93NUMPY"
	maxHeaderBytes = 64 << 10
	alignment      = 64 // of the samples, as NumPy writes them
)

// A header describes the array in a file.
type header struct {
	dims    []int
	typ     dtype.Type
	fortran bool
	offset  int64 // of the first sample
}

func readHeader(r io.ReaderAt) (header, error) {
	var start [len(magic) + 6]byte // the magic, a version and the longest length
	if _, err := r.ReadAt(start[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return header{}, err
	}
	if string(start[:len(magic)]) != magic {
		return header{}, errors.New("this is not a .npy file: it lacks the signature that numpy.save writes at byte 0")
	}
	var offset, length int64
	switch version := start[6]; version {
	case 1:
		offset, length = 10, int64(binary.LittleEndian.Uint16(start[8:]))
	case 2, 3:
		offset, length = 12, int64(binary.LittleEndian.Uint32(start[8:]))
	default:
		return header{}, fmt.Errorf("byte 6 gives .npy version %d, but only 1 to 3 are known", version)
	}
	if length > maxHeaderBytes {
		return header{}, fmt.Errorf("the header claims %d bytes, past the limit of %d", length, maxHeaderBytes)
	}
	text := make([]byte, length)
	if _, err := r.ReadAt(text, offset); errors.Is(err, io.EOF) {
		return header{}, fmt.Errorf("the file is truncated within its header of %d bytes: copy it again", offset+length)
	} else if err != nil {
		return header{}, err
	}
	h, err := parseDict(string(text))
	h.offset = offset + length
	return h, err
}

// parseDict reads the Python literal that is the body of a header.
func parseDict(text string) (h header, err error) {
	field := func(key, value string) (string, bool) {
		found := regexp.MustCompile(`[{,]\s*['"]`+key+`['"]\s*:\s*`+value).FindAllStringSubmatch(text, 2)
		if len(found) != 1 {
			return "", false
		}
		return found[0][1], true
	}
	descr, hasType := field("descr", `(['"][^'"]*|\[)`)
	order, hasOrder := field("fortran_order", `(True|False)\b`)
	shape, hasShape := field("shape", `\(([^()]*)\)`)
	switch {
	case !hasType || !hasOrder || !hasShape:
		return h, fmt.Errorf("the header does not give descr, fortran_order and shape once each: %.120q", strings.TrimSpace(text))
	case descr == "[":
		return h, errors.New("the array holds records, not numbers: save one field of it")
	}
	h.fortran = order == "True"
	if h.typ, err = dtype.Parse(descr[1:]); err != nil {
		return h, err
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(shape, ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(word, "L")) // Python 2 marked long integers
		if err != nil || n < 0 {
			return h, fmt.Errorf("the header's shape holds %.40q, which is not a size", word)
		}
		h.dims = append(h.dims, n)
	}
	return h, nil
}

// formatHeader returns the header of a float32 array in C order.
func formatHeader(shape ...int) []byte {
	counts := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	text := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }", counts)
	out := []byte(magic + "\x01\x00")
	text += strings.Repeat(" ", alignment-1-(len(out)+2+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16(out, uint16(len(text))), text...)
}
