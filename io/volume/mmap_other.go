//go:build !linux

package volume

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func mapResident(size int) (unsafe.Pointer, error) {
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		touch(unsafe.Slice((*byte)(start), size))
	}
	return start, err
}
