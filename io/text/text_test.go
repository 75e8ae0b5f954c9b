package text_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/seispipe/pipe/io/text"
)

func TestDecode(t *testing.T) {
	const want = "a€\nb"
	for raw, wantGuess := range map[string]bool{
		want:                               false,
		"\ufeffa€\r\nb":                    false,
		"a€\rb\x1a":                        false,
		"a€\r\r\n\ufeffb":                  false,
		"\xff\xfea\x00\xac\x20\n\x00b\x00": false,
		"\xfe\xff\x00a\x20\xac\x00\n\x00b": false,
		"a\x00\xac\x20\n\x00b\x00":         false,
		"\x00a\x20\xac\x00\n\x00b":         false,
		"a\x80\nb":                         true,
		"\ufeffa\x80\nb":                   true,
	} {
		if got, guessed := text.Decode([]byte(raw)); got != want || guessed != wantGuess {
			t.Errorf("%q gives %q, guessed %t; want %q, %t", raw, got, guessed, want, wantGuess)
		}
	}
}

func TestAnyBytesGiveUTF8AndAreNotCutShort(t *testing.T) {
	awkward := rapid.SampledFrom([]byte{0, 'a', '\r', 0x81, 0xd8, 0xdc, 0xfe, 0xff})
	rapid.Check(t, func(t *rapid.T) {
		raw := append(rapid.SliceOf(awkward).Draw(t, "raw"), "zzzz"...)
		if got, _ := text.Decode(raw); got == "" || !utf8.ValidString(got) || strings.Contains(got, "\r") {
			t.Fatalf("%q gives %q", raw, got)
		}
	})
}
