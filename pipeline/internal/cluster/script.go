package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/seispipe/pipe/pipeline/internal/exit"
)

// warning is the seconds before its time limit at which a task is told to stop.
const warning = 60

// Script returns the batch script of a step. The only text of the user's in it is
// two quoted paths; a workflow and its params are read from the submission.
func (s *Submission) Script(number int) (string, error) {
	step, name := s.Steps[number], s.stepName(number)
	command, err := s.Command(number, `"$SLURM_ARRAY_TASK_ID"`)
	if err != nil {
		return "", err
	}
	options := []string{"--job-name=pipe-" + name}
	if number != s.Last().Step {
		options = append(options, "--array="+ranges(s.tasks(number)))
	}
	options = append(append(options, "--nodes=1", "--ntasks=1"), s.site.requests(step)...)
	// Only the batch shell gets the signal, so pipe must take its place.
	options = append(options, fmt.Sprintf("--signal=B:USR1@%d", warning), "--requeue", "--open-mode=append")
	return "#!/bin/sh\n#SBATCH " + strings.Join(options, "\n#SBATCH ") + "\n" +
		fmt.Sprintf(addressSpaceCheck, leastAddressSpace>>10, exit.DoesNotFit) + "exec " + command + "\n", nil
}

// addressSpaceCheck says in words what Go's runtime, which fails before pipe
// begins, would say with a stack.
const addressSpaceCheck = `space=$(ulimit -v)
if [ "$space" != unlimited ] && [ "$space" -lt %[1]d ]; then
	echo "pipe needs %[1]d KiB of address space and has $space (ulimit -v); under VSizeFactor, ask for more memory" >&2
	exit %[2]d
fi
`

// Command returns the shell command of a step's task, given that of its shard.
func (s *Submission) Command(number int, shard string) (string, error) {
	self, err := os.Executable()
	command := Quote(self) + " task " + Quote(s.Dir)
	if number == s.Last().Step {
		return command + " --finish", err
	}
	return fmt.Sprintf("%s --pass %d --shard %s", command, number+1, shard), err
}

// Shards lists the shards of a step that have work, as 0-3,7.
func (s *Submission) Shards(number int) string { return ranges(s.tasks(number)) }

// SbatchOptions returns the command line of sbatch for a step that follows a job.
func (s *Submission) SbatchOptions(number int, opts Options, after string) []string {
	log := filepath.Join(strings.ReplaceAll(s.Dir, "%", "%%"), s.stepName(number))
	if number != s.Last().Step {
		log += "-%a"
	}
	options := []string{"--output=" + log + ".log"}
	options = append(options, opts.sbatch()...)
	if after != "" {
		// Without the second, the jobs after a failed one would wait for ever.
		options = append(options, "--dependency=afterok:"+after, "--kill-on-invalid-dep=yes")
	}
	return options
}

// Quote makes any text one word of a shell command.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=/.,:"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\'':
			b.WriteString(`'\''`)
		case r == '\n' || r == '\t' || unicode.IsGraphic(r) && r != utf8.RuneError:
			b.WriteRune(r)
		default: // a command that is printed must not steer the terminal, and must still work
			b.WriteString(`'"$(printf '`)
			for _, c := range []byte(text[:size]) {
				fmt.Fprintf(&b, `\%03o`, c)
			}
			b.WriteString(`')"'`)
		}
		text = text[size:]
	}
	return "'" + b.String() + "'"
}

func ranges(tasks []Task) string {
	var list []string
	for n := 0; n < len(tasks); n++ {
		first := n
		for n+1 < len(tasks) && tasks[n+1].Shard == tasks[n].Shard+1 {
			n++
		}
		item := strconv.Itoa(tasks[first].Shard)
		if n > first {
			item += "-" + strconv.Itoa(tasks[n].Shard)
		}
		list = append(list, item)
	}
	return strings.Join(list, ",")
}
