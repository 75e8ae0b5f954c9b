//go:build slurm

package slurm

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// newSite returns a folder whose commands go to a cluster of their own, of one node.
// Each site has a number, which sets its ports.
func newSite(t *testing.T, number int, settings ...string) folder {
	f := newFolder(t, "work")
	port, err := strconv.Atoi(cmp.Or(os.Getenv("SLURM_LOCAL_PORT"), "16817"))
	f.check(err)
	dir := fmt.Sprint(filepath.Dir(os.Getenv("SLURM_CONF")), number)
	stop, err := startCluster(dir, append(settings, "SLURM_LOCAL_NODES=1", fmt.Sprint("SLURM_LOCAL_PORT=", port+10*number))...)
	f.check(err)
	t.Cleanup(func() { f.check(stop()) })
	f.env = []string{"SLURM_CONF=" + filepath.Join(dir, "slurm.conf")}
	return f
}

// shell runs a command line, checks its exit code, and returns all that it printed.
func (f folder) shell(code int, line string) string {
	f.Helper()
	return f.exits(code, "sh", "-c", "exec 2>&1; "+line)
}

const submitSmall = "pipe submit small.yaml --force "

func TestAStrictPartition(t *testing.T) {
	f := newSite(t, 1, "SLURM_LOCAL_CONFIG=PartitionName=strict Nodes=ALL MaxTime=5 MaxCPUsPerNode=1 MaxMemPerNode=300")
	f.shell(0, "SBATCH_PARTITION=strict "+submitSmall+"--wait --set inlines=200")
	for _, line := range []string{submitSmall + "--sbatch=-pstrict --time 6", "SBATCH_TIMELIMIT=1:00:00 " + submitSmall + "--partition strict"} {
		f.contains(f.shell(2, line), "past the limit of 5 min in partition strict")
	}

	const why = "it asks for more memory than the partition allows (MaxMemPerLimit)"
	f.contains(f.shell(75, submitSmall+`--partition strict --sbatch=--mem=400M --wait 2>log &
		until grep waiting: log || ! kill -0 $!; do sleep 0.2; done; pipe status small.yaml >status; pipe cancel small.yaml; wait $!`), why)
	f.contains(f.shell(0, "cat status"), why)
}

func TestTheUsersMemoryWins(t *testing.T) {
	f := newSite(t, 2)
	for line, want := range map[string]string{
		submitSmall + "--sbatch=--mem-per-cpu=500M": "MinMemoryCPU=500M",
		"SBATCH_MEM_PER_CPU=400M " + submitSmall:    "MinMemoryCPU=400M",
	} {
		f.contains(f.shell(0, line+" --wait && scontrol show jobs"), want)
	}
}

func TestNodesWithoutRealMemory(t *testing.T) {
	newSite(t, 3, "SLURM_LOCAL_MEM_MB=unset").shell(0, submitSmall+"--wait")
}

func TestVSizeFactor(t *testing.T) {
	f := newSite(t, 4, "SLURM_LOCAL_MEM_MB=4096", "SLURM_LOCAL_CONFIG=VSizeFactor=110")
	f.shell(0, submitSmall+"--wait")
	f.contains(f.shell(1, submitSmall+"--wait --sbatch=--mem=300M"), "under VSizeFactor, ask for more memory")
}
