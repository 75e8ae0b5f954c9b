package volume

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// hugePage is the size of one on amd64, and on arm64 with the usual small pages.
const hugePage = 2 << 20

// mapResident populates the mapping in one call, which is several times as
// fast as a fault for each page and makes the allocated size the resident one.
func mapResident(size int) (unsafe.Pointer, error) {
	const access, flags = unix.PROT_READ | unix.PROT_WRITE, unix.MAP_ANON | unix.MAP_PRIVATE
	length := uintptr(pages(size))
	if size < hugePage {
		return unix.MmapPtr(-1, 0, nil, length, access, flags|unix.MAP_POPULATE)
	}
	// Huge pages are quicker to walk and to hand to a disk. They need an aligned
	// start, so a larger mapping is trimmed to one.
	wide, err := unix.MmapPtr(-1, 0, nil, length+hugePage, access, flags)
	if err != nil {
		return nil, err
	}
	skip := -uintptr(wide) % hugePage
	start := unsafe.Add(wide, skip)
	// If these fail, they have left only untouched addresses or small pages.
	_, _ = unix.MunmapPtr(wide, skip), unix.MunmapPtr(unsafe.Add(start, length), hugePage-skip)
	b := unsafe.Slice((*byte)(start), size)
	_ = unix.Madvise(b, unix.MADV_HUGEPAGE)
	if unix.Madvise(b, unix.MADV_POPULATE_WRITE) != nil {
		touch(b) // Linux before 5.14
	}
	return start, nil
}
