package machine

import (
	"os"
	"runtime"

	"github.com/shirou/gopsutil/v3/process"
	"golang.org/x/sys/unix"
)

// PeakRSS returns the most memory that this process has had resident, in bytes.
func PeakRSS() int64 {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return usage.Maxrss
}

// RSS returns the memory that this process has resident now, in bytes.
func RSS() int64 {
	info, err := (&process.Process{Pid: int32(os.Getpid())}).MemoryInfo()
	if err != nil {
		return PeakRSS()
	}
	return int64(info.RSS)
}

// FileRSS returns 0: what is mapped from files is not told apart here.
func FileRSS() int64 { return 0 }

// OwnRSS returns all that is resident, for the same reason.
func OwnRSS() int64 { return RSS() }

// ResetPeakRSS does nothing: the peak cannot be lowered here, so it errs high.
func ResetPeakRSS() {}

// Executable returns a path that runs this program.
func Executable() (string, error) { return os.Executable() }

// Processor returns the model of the CPU.
func Processor() string {
	if name, err := unix.Sysctl("machdep.cpu.brand_string"); err == nil {
		return name
	}
	return runtime.GOARCH
}

// ShedCode does nothing here.
func ShedCode() {}

// countingUnit returns the bytes in which a file system counts its blocks.
func countingUnit(s *unix.Statfs_t) int64 { return int64(s.Bsize) }

func networked(s *unix.Statfs_t) bool { return s.Flags&unix.MNT_LOCAL == 0 }
