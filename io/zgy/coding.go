package zgy

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/internal/dtype"
)

// A coding turns stored samples into amplitudes.
type coding struct {
	dtype.Type
	// values holds the amplitude of each integer, by its bits. Floats have none.
	values []float32
	blank  float32 // what a brick that was never written holds
}

func codingOf(h header) (coding, error) {
	c := coding{Type: dtype.Type{Kind: dtype.Signed}}
	switch h.Type {
	case float32Type:
		return coding{Type: dtype.Type{Kind: dtype.Float, Size: 4}}, nil
	case int8Type:
		c.Size = 1
	case int16Type:
		c.Size = 2
	default:
		return c, fmt.Errorf("its samples are of type %d, and only int8, int16 and float32 are read; export it again", h.Type)
	}
	count := 1 << (8 * c.Size)
	low, high := float64(h.Range[0]), float64(h.Range[1])
	if !(low < high) || math.IsInf(high-low, 0) {
		low, high = float64(-count/2), float64(count/2-1)
	}
	c.values, c.blank = make([]float32, count), float32(low)
	for n := range count { // from the least integer up
		v := float32(low + float64(n)*(high-low)/float64(count-1))
		if c.values[n^(count/2)] = v; max(v, -v) < max(c.blank, -c.blank) {
			c.blank = v
		}
	}
	return c, nil
}

func (c coding) decode(dst []float32, src []byte) {
	switch c.Size {
	case 1:
		for k := range dst {
			dst[k] = c.values[src[k]]
		}
	case 2:
		for k := range dst {
			dst[k] = c.values[binary.LittleEndian.Uint16(src[2*k:])]
		}
	default:
		c.Decode(dst, src)
	}
}

// filling returns the one value of a brick, if its entry says that it has only one.
func (c coding) filling(entry uint64) (value float32, ok bool) {
	switch {
	case entry == 0:
		return c.blank, true
	case entry == 1:
		entry = 0
	case entry>>56 != constant:
		return 0, false
	}
	if c.values == nil {
		return math.Float32frombits(uint32(entry)), true
	}
	return c.values[entry%uint64(len(c.values))], true
}

func (c coding) String() string {
	if c.values == nil {
		return c.Name()
	}
	return fmt.Sprintf("%s, from %g to %g", c.Name(), c.values[len(c.values)/2], c.values[len(c.values)/2-1])
}
