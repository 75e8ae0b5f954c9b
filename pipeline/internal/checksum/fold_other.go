//go:build !amd64

package checksum

// fold leaves all of p to package crc32.
func fold(remainder uint32, p []byte) (_ uint32, rest []byte) { return remainder, p }
