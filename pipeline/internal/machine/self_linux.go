package machine

import (
	"cmp"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// PeakRSS returns the most memory that this process has had resident, in
// bytes. Unlike getrusage, it does not inherit the peak of the parent.
func PeakRSS() int64 { return status("VmHWM:") }

// RSS returns the memory that this process has resident now, in bytes.
func RSS() int64 { return status("VmRSS:") }

// FileRSS returns the part of [RSS] that is mapped from files, such as code.
func FileRSS() int64 { return status("RssFile:") }

// ResetPeakRSS lowers the peak to what is resident now, where the kernel allows it.
func ResetPeakRSS() {
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // else the peak errs high
}

// Executable returns a path that runs this very program, even after its file
// has been replaced.
func Executable() (string, error) {
	const self = "/proc/self/exe"
	if _, err := os.Stat(self); err != nil {
		return os.Executable()
	}
	return self, nil
}

// OwnRSS returns the resident memory that this process shares with no other.
func OwnRSS() int64 { return status("RssAnon:") }

func status(name string) int64 {
	text, _ := os.ReadFile("/proc/self/status") // without /proc, nothing is known
	return number(strings.TrimSuffix(field(string(text), name), "kB")) << 10
}

// Processor returns the model of the CPU.
func Processor() string {
	f, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return runtime.GOARCH
	}
	defer f.Close()
	// The kernel describes a core only when it is read, and the first will do.
	first := make([]byte, 1024)
	n, _ := io.ReadFull(f, first)
	return processorIn(string(first[:n]))
}

func processorIn(cpuinfo string) string {
	if name := field(cpuinfo, "model name"); name != "" {
		return name
	}
	// Arm cores have numbers in place of a name.
	return strings.TrimSpace(runtime.GOARCH + " " + field(cpuinfo, "CPU implementer") + " " + field(cpuinfo, "CPU part"))
}

// countingUnit returns the bytes in which a file system counts its blocks.
func countingUnit(s *unix.Statfs_t) int64 { return int64(cmp.Or(s.Frsize, s.Bsize)) } //nolint:unconvert // the types differ by processor

func networked(s *unix.Statfs_t) bool {
	const lustre, gpfs, beegfs, panfs, weka = 0x0bd00bd0, 0x47504653, 0x19830326, 0xaad7aaea, 0x18031977
	switch uint32(s.Type) {
	case unix.NFS_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC,
		unix.V9FS_MAGIC, unix.AFS_SUPER_MAGIC, lustre, gpfs, beegfs, panfs, weka:
		return true
	}
	return false
}
