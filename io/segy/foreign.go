package segy

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/seispipe/pipe/io/volume"
)

// nameForeign returns the refusal of a file, or a better one if the file starts
// as another format does. A signature alone refuses nothing: text headers may
// hold any bytes.
func nameForeign(f io.ReaderAt, path string, refusal error) error {
	if _, bad := errors.AsType[*volume.DataError](refusal); !bad {
		return refusal
	}
	start := make([]byte, 16)
	if _, err := f.ReadAt(start, 0); err != nil {
		return refusal
	}
	const convert, unpack = "convert it to SEG-Y", "unpack it"
	for _, format := range []struct {
		name, remedy string
		at           int
		signatures   []string
	}{
		{"compressed with gzip", unpack, 0, []string{"\x1f\x8b\x08"}},
		{"a ZIP archive", unpack, 0, []string{"PK\x03\x04"}},
		{"VDS", convert, 0, []string{"HueDataStoreFile"}},
		{"SEG-2", convert, 0, []string{"\x55\x3a\x01\x00", "\x3a\x55\x00\x01"}},
		{"SEG-D", convert, 4, []string{"SD1.", "SD2.", "SD3."}},                                     // a storage unit label
		{"SEG-D", convert, 2, []string{"\x80\x15", "\x80\x36", "\x80\x38", "\x80\x48", "\x80\x58"}}, // a format code
	} {
		if slices.ContainsFunc(format.signatures, func(s string) bool { return bytes.HasPrefix(start[format.at:], []byte(s)) }) {
			return volume.BadData(path, "the file seems to be %s, which pipe does not read: %s first (as it is: %w)",
				format.name, format.remedy, errors.Unwrap(refusal))
		}
	}
	return refusal
}
