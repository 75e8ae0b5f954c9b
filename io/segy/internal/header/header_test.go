package header

import (
	"strings"
	"testing"
)

func TestHolds(t *testing.T) {
	for f, limits := range map[Field][2]int{Delay: {-32768, 32767}, Samples: {0, 65535}, CDP: {-1 << 31, 1<<31 - 1}} {
		for _, little := range []bool{false, true} {
			for n, v := range limits {
				h := Header{make([]byte, TraceBytes), little}
				h.Set(f, v)
				if !f.Holds(v) || f.Holds(v+2*n-1) || h.Int(f) != v {
					t.Errorf("bytes %v do not end at %d: they read %d", f, v, h.Int(f))
				}
			}
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(EncodeCards([]string{"((SEG: EndText))", ""}, false))
	f.Add([]byte("C 1 \x1b[2J" + strings.Repeat("\x00", 80)))
	f.Fuzz(func(t *testing.T, block []byte) {
		EndsText(block)
		text, _ := Text(block)
		for line := range strings.SplitSeq(Wrap(text), "\n") {
			if len(line) > Columns || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
				t.Errorf("the line %q is not safe to print", line)
			}
		}
	})
}
