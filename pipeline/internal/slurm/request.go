package slurm

import (
	"cmp"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
)

// A Request is what a user has asked of sbatch, as far as it bears on what pipe
// asks. An empty field was not given.
type Request struct {
	Partition, Clusters, Constraint, QOS string
	Time, LeastTime                      string
	// Memory is an option such as --mem-per-cpu=500M. Sbatch takes only one kind.
	Memory string
	// CPUsPerGPU cannot stand beside --cpus-per-task.
	CPUsPerGPU string
}

// An option is one of sbatch's, with the other ways in which it can be given.
type option struct{ name, shortest, letter, variable string }

// ReadRequest reads options of sbatch, each with its value in one word, and the
// variables that stand in for those that are missing.
func ReadRequest(words []string) Request {
	r := Request{
		Partition:  option{"partition", "part", "p", "SBATCH_PARTITION"}.value(words),
		Clusters:   cmp.Or(option{"clusters", "cluster", "M", "SBATCH_CLUSTERS"}.value(words), os.Getenv("SLURM_CLUSTERS")),
		Constraint: option{"constraint", "cons", "C", "SBATCH_CONSTRAINT"}.value(words),
		QOS:        option{"qos", "qo", "q", "SBATCH_QOS"}.value(words),
		Time:       option{"time", "time", "t", "SBATCH_TIMELIMIT"}.value(words),
		LeastTime:  option{"time-min", "time-", "", ""}.value(words),
		CPUsPerGPU: option{"cpus-per-gpu", "cpus-per-g", "", "SBATCH_CPUS_PER_GPU"}.value(words),
	}
	for _, o := range []option{
		{"mem", "mem", "", "SBATCH_MEM_PER_NODE"},
		{"mem-per-cpu", "mem-per-c", "", "SBATCH_MEM_PER_CPU"},
		{"mem-per-gpu", "mem-per-g", "", "SBATCH_MEM_PER_GPU"},
	} {
		if size := o.value(words); size != "" && (r.Memory == "" || o.among(words) != "") {
			r.Memory = "--" + o.name + "=" + size
		}
	}
	return r
}

func (o option) value(words []string) string { return cmp.Or(o.among(words), os.Getenv(o.variable)) }

// among returns the option's last value. A long name may be cut short.
func (o option) among(words []string) (value string) {
	for _, word := range words {
		if long, ok := strings.CutPrefix(word, "--"); ok {
			if name, given, _ := strings.Cut(long, "="); strings.HasPrefix(o.name, name) && strings.HasPrefix(name, o.shortest) {
				value = given
			}
		} else if given, ok := strings.CutPrefix(word, "-"+o.letter); ok && o.letter != "" {
			value = strings.TrimSpace(given)
		}
	}
	return value
}

// Forever is the time of a job or a partition that has no limit.
const Forever = time.Duration(math.MaxInt64)

// ParseTime reads a time limit, which Slurm rounds up to a minute: minutes,
// minutes:seconds, hours:minutes:seconds or days-hours[:minutes[:seconds]].
func ParseTime(text string) (limit time.Duration, ok bool) {
	if text == "-1" || strings.EqualFold(text, "infinite") || strings.EqualFold(text, "unlimited") {
		return Forever, true
	}
	fields, seconds := strings.Split(strings.Replace(text, "-", ":", 1), ":"), []int64{86400, 3600, 60, 1}
	switch {
	case strings.Contains(text, "-"):
	case len(fields) == 3:
		seconds = seconds[1:]
	default:
		seconds = seconds[2:]
	}
	var total int64
	for n, field := range fields {
		count, err := strconv.ParseUint(field, 10, 32)
		if err != nil || n >= len(seconds) {
			return 0, false
		}
		total += int64(count) * seconds[n]
	}
	minutes := time.Duration((total + 59) / 60)
	if minutes == 0 || minutes > Forever/time.Minute {
		return Forever, true
	}
	return minutes * time.Minute, true
}
