// Package text decodes the text files that people write or export.
package text

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Decode returns a file as UTF-8 with bare line feeds, without byte order marks
// or DOS's end of file. It takes UTF-8, and UTF-16 that starts with a mark
// or an ASCII character. Anything else is read as Windows-1252, and reported as
// guessed. Whether the result is text at all is for its parser to say.
func Decode(raw []byte) (text string, guessed bool) {
	raw = bytes.TrimPrefix(raw, []byte("\ufeff"))
	source := encodingOf(raw)
	decoded, _ := source.NewDecoder().Bytes(raw) // these decoders replace what is invalid
	text = strings.NewReplacer("\ufeff", "", "\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(decoded))
	return strings.TrimRight(text, "\x1a"), source == charmap.Windows1252
}

func encodingOf(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}), len(raw) > 1 && raw[0] != 0 && raw[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}), len(raw) > 1 && raw[0] == 0 && raw[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case utf8.Valid(raw):
		return encoding.Nop
	}
	return charmap.Windows1252
}
