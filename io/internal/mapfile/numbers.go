package mapfile

import (
	"bytes"
	"math"
	"strconv"
)

// AppendValue appends the fewest digits that read back as v, in at most 16 characters.
// They include a decimal point, without which Fortran's rules would imply one.
func AppendValue(dst []byte, v float32) []byte {
	if size := math.Abs(float64(v)); size != 0 && size < 1e-4 || size >= 1e12 {
		return strconv.AppendFloat(dst, float64(v), 'E', 8, 32)
	}
	start := len(dst)
	if dst = strconv.AppendFloat(dst, float64(v), 'f', -1, 32); bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

// AppendCoordinate appends v to 0.01, several times faster than strconv would.
func AppendCoordinate(dst []byte, v float64) []byte {
	hundredths := int64(math.Round(100 * v))
	if hundredths < 0 {
		dst, hundredths = append(dst, '-'), -hundredths
	}
	return append(strconv.AppendInt(dst, hundredths/100, 10), '.', byte('0'+hundredths/10%10), byte('0'+hundredths%10))
}
