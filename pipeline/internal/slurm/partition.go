package slurm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Partition describes the most that a job can have on the least node of one
// partition, or of several. A zero is no limit, or one that is not known.
type Partition struct {
	Names  []string
	CPUs   int
	Memory int64
	// MaxTime is the limit that all of them allow, and LongestTime what any does.
	MaxTime, LongestTime time.Duration
	// VSizeFactor is the address space that a job gets, in percent of its memory.
	VSizeFactor int64
}

// Describe returns the partitions that a request names, or else the default one.
func Describe(ctx context.Context, r Request) (Partition, error) {
	var cluster []string
	if r.Clusters != "" {
		cluster = []string{"--clusters=" + r.Clusters}
	}
	args := slices.Concat(cluster, []string{"--noheader", "--exact", "--format=%P %c %m %l %B"})
	if r.Partition != "" {
		args = append(args, "--partition="+r.Partition)
	}
	out, err := call(ctx, "", "sinfo", args...)
	if err != nil {
		return Partition{}, err
	}
	p := parsePartition(out, r.Partition == "")
	if p.CPUs == 0 {
		return p, fmt.Errorf("sinfo shows no nodes in %s; choose a partition with --partition", cmp.Or(r.Partition, "a default partition"))
	}
	// A site may keep these from its users, and most set none of them.
	config, _ := call(ctx, "", "scontrol", append(cluster, "show", "config")...)
	p.VSizeFactor = setting(config, "VSizeFactor")
	for _, name := range p.Names {
		own, _ := call(ctx, "", "scontrol", append(cluster, "show", "partition", name)...)
		p.Memory = least(p.Memory, cmp.Or(maxMemory(own, p.CPUs), maxMemory(config, p.CPUs)))
	}
	return p, nil
}

func parsePartition(listing string, onlyDefault bool) (p Partition) {
	for line := range strings.Lines(listing) {
		var name, limit, allowed string
		var cpus int
		var mebibytes int64
		n, _ := fmt.Sscan(line, &name, &cpus, &mebibytes, &limit, &allowed)
		name, isDefault := strings.CutSuffix(name, "*")
		if n < 4 || cpus == 0 || onlyDefault && !isDefault {
			continue
		}
		if !slices.Contains(p.Names, name) {
			p.Names = append(p.Names, name)
		}
		maxCPUs, _ := strconv.Atoi(allowed) // or UNLIMITED
		p.CPUs = least(p.CPUs, least(cpus, maxCPUs))
		if mebibytes > 1 { // which is what a node has whose RealMemory is unset
			p.Memory = least(p.Memory, mebibytes<<20)
		}
		if maxTime, ok := ParseTime(limit); ok {
			p.MaxTime, p.LongestTime = least(p.MaxTime, maxTime), max(p.LongestTime, maxTime)
		}
	}
	return p
}

// maxMemory returns what the settings that scontrol shows allow a job of so many CPUs.
func maxMemory(settings string, cpus int) int64 {
	return cmp.Or(setting(settings, "MaxMemPerNode"), setting(settings, "MaxMemPerCPU")*int64(cpus)) << 20
}

// setting returns a number from what scontrol shows, or 0.
func setting(settings, name string) (number int64) {
	if match := regexp.MustCompile(`\b` + name + ` *= *(\d+)`).FindStringSubmatch(settings); match != nil {
		number, _ = strconv.ParseInt(match[1], 10, 64)
	}
	return number
}

// least returns the lesser of two limits, of which zero is none.
func least[T int | int64 | time.Duration](a, b T) T {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
