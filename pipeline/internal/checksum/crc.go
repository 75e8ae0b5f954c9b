package checksum

import (
	"hash/crc32"
	"sync"
)

// A CRC-32 is the remainder of its message, taken as a polynomial. So the CRC of
// a part follows from those of its pieces, in any order: each is moved to its
// place by a power of x, and they are added.

// one is the polynomial 1. The bits are reflected, as in [crc32.IEEE].
const one = 1 << 31

// Update returns the remainder of some bytes and then p, given that of the former.
// It starts from 0. Unlike a standard CRC-32 it inverts nothing, and so is linear.
func Update(remainder uint32, p []byte) uint32 {
	return ^crc32.Update(^remainder, crc32.IEEETable, p)
}

// standard returns the usual CRC-32 of so many bytes, given their remainder.
func standard(remainder uint32, size int64) uint32 { return ^(remainder ^ pad(^uint32(0), size)) }

// pad returns the remainder of a message once so many zero bytes follow it.
func pad(remainder uint32, zeros int64) uint32 {
	for place := 0; zeros > 0; place, zeros = place+1, zeros>>8 {
		if digit := byte(zeros); digit != 0 {
			remainder = multiply(remainder, powers()[place][digit])
		}
	}
	return remainder
}

// powers holds the factor that pads by digit × 256^place bytes, at [place][digit].
var powers = sync.OnceValue(func() *[8][256]uint32 {
	table, step := new([8][256]uint32), uint32(one>>8)
	for place := range table {
		power := uint32(one)
		for digit := range table[place] {
			table[place][digit], power = power, multiply(power, step)
		}
		step = power
	}
	return table
})

func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b & -(a >> 31)
		b = b>>1 ^ crc32.IEEE&-(b&1)
	}
	return product
}
