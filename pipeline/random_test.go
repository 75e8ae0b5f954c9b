package pipeline_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

// The peers tag runs the whole deal, and so every operator.
func TestRandomWorkflowsStayWithinTightBudgets(t *testing.T) {
	runHands(t, 0, deal(0)[:2])
}

// deal shuffles the operators of the registry into hands, one for each workflow.
func deal(seed uint64) [][]stages.Operator {
	deck := volumeOperators()
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(deck), func(a, b int) { deck[a], deck[b] = deck[b], deck[a] })
	return slices.Collect(slices.Chunk(deck, 5))
}

// runHands makes a branching workflow of each hand, and runs it in a budget that a
// refusal names.
func runHands(t *testing.T, seed uint64, hands [][]stages.Operator) {
	inputs := []string{raggedSurvey(t, volume.Shape{6, 150, 500})}
	for _, write := range []string{"in.arrow", "in.zarr, compression: zstd"} {
		path := must[string](t)(filepath.Abs(write))
		must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, "read: "+inputs[0], "write: {path: "+path+"}"), pipeline.Options{}))
		inputs = append(inputs, strings.Split(path, ",")[0])
	}
	for number, hand := range hands {
		t.Run(fmt.Sprint(seed, "-", number), func(t *testing.T) {
			enterArgumentFolder(t)
			d := &drawing{T: t, r: rand.New(rand.NewPCG(seed, uint64(number+1))), results: []string{"survey"}}
			d.stages = []string{"as: survey, read: " + pick(d.r, inputs)}
			for _, op := range hand {
				d.addStage(op)
			}
			for _, result := range d.results[1:] {
				if !slices.Contains(d.read, result) || d.r.IntN(3) == 0 {
					d.addWrite(result)
				}
			}
			flags := pick(d.r, []string{"", "", "--no-fuse", "--chunking cubic", "--chunking 3x70x500"}) + fmt.Sprint(" --workers ", 1+d.r.IntN(4))
			d.Logf("%s\n%s", flags, contents(t, workflow(t, d.stages...)))
			d.run(flags)
			d.run(flags) // in a far smaller budget, now that no probe needs room
		})
	}
}

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

// A drawing is a random workflow in the making.
type drawing struct {
	*testing.T
	r             *rand.Rand
	stages        []string
	results, read []string // their names, and those that a stage reads
}

// add appends the first of some stages, in a random order, with which the workflow opens.
func (d *drawing) add(choices []string) (chosen int) {
	var err error
	for _, chosen = range d.r.Perm(len(choices)) {
		if err = d.opens(choices[chosen]); err == nil {
			d.stages = append(d.stages, choices[chosen])
			return chosen
		}
	}
	d.Fatalf("none of %q can follow %q; does it need an entry in arguments? %v", choices, d.stages, err)
	return 0
}

func (d *drawing) opens(stage string) error {
	list := append(slices.Clone(d.stages), stage)
	for _, result := range d.results { // since one that nothing uses is a fault
		list = append(list, fmt.Sprintf("from: %s, write: %[1]s-used.npy", result))
	}
	w, err := workflows.Load(workflow(d, list...), builtin.Registry(), nil)
	if err != nil {
		return err
	}
	j, err := job.Open(d.Context(), w, job.Options{})
	if err != nil {
		return err
	}
	return j.Close()
}

// addStage puts an operator after any result that it can take.
func (d *drawing) addStage(op stages.Operator) {
	args, name := arguments()[op.Name], fmt.Sprint("r", len(d.results))
	if args == "" {
		args = "{}"
	}
	var choices []string
	for _, from := range d.results {
		choices = append(choices, fmt.Sprintf("from: %s, as: %s, %s: %s", from, name, op.Name, args))
	}
	d.results = append(d.results, name)
	d.read = append(d.read, d.results[d.add(choices)])
}

// addWrite writes a result in any format that can hold it, perhaps with an option.
func (d *drawing) addWrite(result string) {
	var choices []string
	for _, format := range builtin.Registry().Formats {
		if format.Create == nil && format.NewEncoder == nil {
			continue
		}
		options := []string{""}
		for _, option := range format.Options.Write {
			if option.Type == volume.TextOption && len(option.Choices) > 0 {
				options = append(options, fmt.Sprintf(", %s: %s", option.Name, pick(d.r, option.Choices)))
			}
		}
		choices = append(choices, fmt.Sprintf("from: %s, write: {path: %[1]s%s%s}", result, format.Extensions[0], pick(d.r, options)))
	}
	d.add(choices)
}

func (d *drawing) run(flags string) {
	path := workflow(d, d.stages...)
	attempt := func(mebibytes int) (status int, out, log []byte) {
		var stderr bytes.Buffer
		cmd := command(append([]string{"run", path, "--json", "--force", "--memory", fmt.Sprint(mebibytes, "MiB")}, strings.Fields(flags)...)...)
		cmd.Stderr = &stderr
		out, _ = cmd.Output() // the status says more
		return cmd.ProcessState.ExitCode(), out, stderr.Bytes()
	}
	status, _, log := attempt(8)
	if bytes.Contains(log, []byte("is not measured yet")) { // only running a user's program tells what it needs
		status, _, log = attempt(256)
		if status != 0 && status != exit.BadData {
			d.Fatalf("256 MiB gave status %d: %s", status, log)
		}
		status, _, log = attempt(8)
	}
	named := regexp.MustCompile(`--memory (\d+)MiB`).FindSubmatch(log)
	if status != exit.DoesNotFit || named == nil {
		d.Fatalf("8 MiB gave status %d: %s", status, log)
	}
	budget := must[int](d)(strconv.Atoi(string(named[1]))) + pick(d.r, []int{0, 0, 1, 4})
	status, out, log := attempt(budget)
	if status == exit.BadData {
		d.Skipf("one stage cannot use what another gave: %s", log)
	}
	var r job.Record
	if err := json.Unmarshal(out, &r); status != 0 || err != nil {
		d.Fatalf("%s MiB was named, and %d gave status %d: %s", named[1], budget, status, log)
	}
	d.Logf("the run peaked at %d KiB and its probes at %d, of %d", r.MeasuredPeak>>10, r.ProbePeak>>10, budget<<10)
	if max(r.MeasuredPeak, r.ProbePeak) > int64(budget)*mebibyte {
		d.Errorf("that is over the budget:\n%s", r.Plan)
	}
}
