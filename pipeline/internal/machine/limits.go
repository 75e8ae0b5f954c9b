// Package machine finds what this process may use, and what it is using.
package machine

import (
	"io/fs"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v3/mem"
	"golang.org/x/sys/unix"
)

// RuntimeAddressSpace is what a Go process maps beyond the memory that it uses:
// about 1.25 GiB, and room for its heap to grow.
const RuntimeAddressSpace = 1408 << 20

// Limits are the memory, in bytes, and the CPUs that this process was given.
// A source names a limit in words that fit into a sentence.
type Limits struct {
	// Memory is what can be used without harm: the least of Hard, the limits
	// that only slow a process down, and the memory available now.
	Memory       int64
	MemorySource string
	// Hard is the least of the cgroup limits, the scheduler's allocation and
	// the machine's memory.
	Hard       int64
	HardSource string
	// CPUs is the least of the affinity mask, the cgroup quotas and the
	// scheduler's allocation.
	CPUs int
}

// Detect returns the limits of this process. It passes over what it cannot
// read; with nothing to go by, a memory limit is the largest int64.
func Detect() Limits {
	h := host{root: os.DirFS("/"), getenv: os.Getenv, affinity: runtime.NumCPU()}
	if m, err := mem.VirtualMemory(); err == nil {
		h.total, h.available = int64(m.Total), int64(m.Available)
	}
	var rss unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_RSS, &rss) == nil && rss.Cur < math.MaxInt64 {
		h.rlimitRSS = int64(rss.Cur)
	}
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) == nil && space.Cur < math.MaxInt64 {
		h.addressSpace = int64(space.Cur)
	}
	return h.limits()
}

// unsetMemory is what Slurm takes a node to have if its RealMemory is unset.
const unsetMemory = 1 << 20

// A host is all that limits are read from. A zero is an unknown.
type host struct {
	root                        fs.FS
	getenv                      func(string) string
	total, available, rlimitRSS int64
	addressSpace                int64
	affinity                    int
}

func (h host) limits() Limits {
	l := Limits{Memory: math.MaxInt64, Hard: math.MaxInt64, CPUs: h.affinity}
	l.hard(h.total, "the machine's memory")
	h.slurm(&l)
	h.lsf(&l)
	h.cgroups(&l)
	l.soft(h.addressSpace-RuntimeAddressSpace, "ulimit -v")
	if h.rlimitRSS > unsetMemory {
		l.soft(h.rlimitRSS, "ulimit -m")
	}
	l.soft(h.available, "available memory")
	return l
}

func (h host) slurm(l *Limits) {
	const source = "the Slurm allocation"
	onNode := number(h.getenv("SLURM_CPUS_ON_NODE"))
	perTask := number(h.getenv("SLURM_CPUS_PER_TASK"))
	l.cpus(onNode)
	l.cpus(perTask)
	allocated := func(bytes int64) {
		if bytes > unsetMemory {
			l.hard(bytes, source)
		}
	}
	allocated(number(h.getenv("SLURM_MEM_PER_NODE")) << 20)
	if onNode == 0 {
		onNode = max(perTask, 1)
	}
	allocated(number(h.getenv("SLURM_MEM_PER_CPU")) * onNode << 20)
	// A job that asks for a whole node gets neither variable, only this.
	if h.getenv("SLURM_JOB_ID") != "" {
		allocated(h.rlimitRSS)
	}
}

func (h host) lsf(l *Limits) {
	l.cpus(number(h.getenv("LSB_DJOB_NUMPROC")))
	l.hard(number(h.getenv("LSB_CG_MEMLIMIT")), "the LSF allocation")
}

func (l *Limits) soft(bytes int64, source string) {
	if bytes > 0 && bytes < l.Memory {
		l.Memory, l.MemorySource = bytes, source
	}
}

func (l *Limits) hard(bytes int64, source string) {
	l.soft(bytes, source)
	if bytes > 0 && bytes < l.Hard {
		l.Hard, l.HardSource = bytes, source
	}
}

func (l *Limits) cpus(n int64) {
	if n > 0 && n < int64(l.CPUs) {
		l.CPUs = int(n)
	}
}

// number reads a positive decimal or hexadecimal number. Anything else, such
// as the "max" and -1 that stand for no limit, is zero.
func number(text string) int64 {
	base := 10
	text, hex := strings.CutPrefix(strings.TrimSpace(text), "0x")
	if hex {
		base = 16
	}
	n, err := strconv.ParseInt(text, base, 64)
	if err != nil {
		return 0
	}
	return max(n, 0)
}
