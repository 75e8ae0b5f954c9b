package machine

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"reflect"
	"strings"

	"golang.org/x/sys/unix"
)

// ShedCode lets go of the pages of this program's code and constants. Start-up
// runs a little of every library and the kernel maps the pages around each,
// which comes to twice what a run goes on to use. They stay in the page cache,
// and any that is needed again comes back for a minor fault.
func ShedCode() {
	maps, err := os.Open("/proc/self/smaps")
	if err != nil {
		return
	}
	defer maps.Close()
	code := reflect.ValueOf(ShedCode).Pointer()
	var program uint64 // its inode, once its code has been found
	var start, end uintptr
	var sheddable bool
	// The kernel walks the pages of a mapping as it is read, so none is read early.
	lines := bufio.NewScanner(maps)
	lines.Buffer(make([]byte, 256), bufio.MaxScanTokenSize)
	for lines.Scan() {
		line := lines.Bytes()
		// A mapping starts with its range, in lower case; its fields do not.
		if line[0] < 'A' || line[0] > 'Z' {
			var permissions, offset, device string
			var inode uint64
			_, err := fmt.Sscanf(string(line), "%x-%x %s %s %s %d", &start, &end, &permissions, &offset, &device, &inode)
			if start <= code && code < end {
				program = inode
			} else if program != 0 && (inode != program || strings.Contains(permissions, "w")) {
				return // its variables come last
			}
			sheddable = err == nil && program != 0
		}
		// A page that was changed, by the loader or a debugger, would be lost.
		if rest, ok := bytes.CutPrefix(line, []byte("Anonymous:")); ok && sheddable && string(bytes.TrimSpace(rest)) == "0 kB" {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED) // only an economy
		}
	}
}
