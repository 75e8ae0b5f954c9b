package machine

import (
	"testing"
	"testing/fstest"
)

const (
	mib = int64(1) << 20
	gib = int64(1) << 30

	mountV2 = "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
	mountV1 = "35 25 0:30 / /cg/memory rw - cgroup cgroup rw,memory\n" +
		"36 25 0:31 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" +
		"37 25 0:32 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
)

func TestLimits(t *testing.T) {
	type texts = map[string]string
	unlimited := Limits{48 * gib, "available memory", 64 * gib, "the machine's memory", 32}
	limited := func(bytes int64, source string, cpus int) Limits { return Limits{bytes, source, bytes, source, cpus} }
	const cgroup, slurm = "the cgroup limit", "the Slurm allocation"
	for _, test := range []struct {
		name       string
		files, env texts
		rlimit     int64
		want       Limits
	}{
		{name: "bare machine", want: unlimited},
		{name: "v2 ancestor binds", want: limited(2*gib, cgroup, 3), files: texts{
			"proc/self/mountinfo":               mountV2,
			"proc/self/cgroup":                  "0::/job/step\n",
			"sys/fs/cgroup/job/memory.max":      "2147483648\n",
			"sys/fs/cgroup/job/cpu.max":         "250000 100000\n",
			"sys/fs/cgroup/job/step/memory.max": "max\n",
			"sys/fs/cgroup/job/step/cpu.max":    "max 100000\n",
			"sys/fs/cgroup/other/memory.max":    "4096\n",
		}},
		{name: "v2 container that throttles", want: Limits{gib, "the cgroup's memory.high", 2 * gib, cgroup, 1}, files: texts{
			"proc/self/mountinfo":       mountV2,
			"proc/self/cgroup":          "0::/\n",
			"sys/fs/cgroup/memory.max":  "2147483648\n",
			"sys/fs/cgroup/memory.high": "1073741824\n",
			"sys/fs/cgroup/cpu.max":     "20000 100000\n",
		}},
		{name: "v1 ancestor binds", want: limited(gib, cgroup, 4), files: texts{
			"proc/self/mountinfo":                             mountV1 + mountV2,
			"proc/self/cgroup":                                "5:cpuset:/\n4:memory:/slurm/job/step\n3:cpu,cpuacct:/batch\n0::/\n",
			"cg/memory/memory.limit_in_bytes":                 "9223372036854771712\n",
			"cg/memory/slurm/job/memory.limit_in_bytes":       "1073741824\n",
			"cg/memory/slurm/job/step/memory.limit_in_bytes":  "2147483648\n",
			"cg/cpu,cpuacct/cpu.cfs_quota_us":                 "-1\n",
			"cg/cpu,cpuacct/cpu.cfs_period_us":                "100000\n",
			"cg/cpu,cpuacct/batch/cpu.cfs_quota_us":           "400000\n",
			"cg/cpu,cpuacct/batch/cpu.cfs_period_us":          "100000\n",
			"cg/cpu,cpuacct/slurm/job/step/cpu.cfs_quota_us":  "100000\n",
			"cg/cpu,cpuacct/slurm/job/step/cpu.cfs_period_us": "100000\n",
		}},
		{name: "v1 container under a hidden ancestor", want: limited(512*mib, cgroup, 32), files: texts{
			"proc/self/mountinfo":         `35 25 0:30 /docker/abc /my\040cg ro - cgroup cgroup rw,memory` + "\n",
			"proc/self/cgroup":            "4:memory:/docker/abc\n",
			"my cg/memory.limit_in_bytes": "9223372036854771712\n",
			"my cg/memory.stat":           "cache 0\nhierarchical_memory_limit 536870912\n",
		}},
		{name: "another group's mount", want: unlimited, files: texts{
			"proc/self/mountinfo": "30 23 0:26 /job /cg rw - cgroup2 cgroup2 rw\n",
			"proc/self/cgroup":    "0::/job2\n",
			"cg/memory.max":       "4096\n",
		}},
		{name: "nonsense", want: unlimited,
			files: texts{"proc/self/mountinfo": "x - \n" + mountV2, "proc/self/cgroup": "?\n0::/\n", "sys/fs/cgroup/cpu.max": "5 0"},
			env:   texts{"SLURM_MEM_PER_NODE": "lots", "SLURM_CPUS_PER_TASK": "-2"}},
		{name: "Slurm per node", want: limited(500*mib, slurm, 2),
			env: texts{"SLURM_MEM_PER_NODE": "500", "SLURM_CPUS_PER_TASK": "2", "SLURM_CPUS_ON_NODE": "8"}},
		{name: "Slurm per CPU", want: limited(800*mib, slurm, 8),
			env: texts{"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "8"}},
		{name: "Slurm whole node", want: limited(2*gib, slurm, 32), rlimit: 2 * gib, env: texts{"SLURM_JOB_ID": "7"}},
		{name: "ulimit", want: Limits{2 * gib, "ulimit -m", 64 * gib, "the machine's memory", 32}, rlimit: 2 * gib},
		{name: "LSF", want: limited(gib, "the LSF allocation", 6),
			env: texts{"LSB_CG_MEMLIMIT": "0x40000000", "LSB_DJOB_NUMPROC": "6"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			root := fstest.MapFS{}
			for name, text := range test.files {
				root[name] = &fstest.MapFile{Data: []byte(text)}
			}
			h := host{
				root: root, getenv: func(name string) string { return test.env[name] },
				total: 64 * gib, available: 48 * gib, rlimitRSS: test.rlimit, affinity: 32,
			}
			if got := h.limits(); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestDetectReadsTheEnvironment(t *testing.T) {
	t.Setenv("SLURM_MEM_PER_NODE", "3")
	if l := Detect(); l.Hard != 3*mib || l.Memory != 3*mib || l.CPUs < 1 {
		t.Errorf("got %+v", l)
	}
}

func TestLimitsThatSitesLeaveOdd(t *testing.T) {
	slurm := map[string]string{"SLURM_JOB_ID": "7", "SLURM_MEM_PER_NODE": "1"}
	h := host{root: fstest.MapFS{}, getenv: func(name string) string { return slurm[name] }, total: 8 << 30, rlimitRSS: 1 << 20}
	if l := h.limits(); l.Memory != h.total {
		t.Errorf("with RealMemory unset: %+v", l)
	}
	if h.addressSpace = RuntimeAddressSpace + 1<<30; h.limits().Memory != 1<<30 {
		t.Errorf("with little address space: %+v", h.limits())
	}
}
