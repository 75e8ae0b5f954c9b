package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/advise"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner/advisor"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

const observedExample = "machine_type=standard,nodes=4,time=35m"

// observe records runs that were made elsewhere: all of them, or none.
func (a *app) observe(texts []string, j *job.Job, catalog advisor.Catalog) error {
	runs := make([]advisor.Run, len(texts))
	for n, text := range texts {
		var err error
		if runs[n], err = parseObserved(text, catalog); err != nil {
			return exit.Usagef("--observed %s: %w", text, err)
		}
	}
	for _, run := range runs {
		if err := advise.Observe(j.Graph, run); err != nil {
			return err
		}
		a.console.log.Info(fmt.Sprintf("recorded a run on %d x %s", run.Nodes, run.Machine))
	}
	return nil
}

func parseObserved(text string, catalog advisor.Catalog) (run advisor.Run, err error) {
	for field := range strings.SplitSeq(text, ",") {
		key, value, valued := strings.Cut(field, "=")
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); !valued && (key == "failed" || key == "resumed") {
			value = "true"
		}
		switch key {
		case "machine_type":
			run.Machine = value
		case "nodes":
			run.Nodes, err = strconv.Atoi(value)
		case "time":
			var elapsed time.Duration
			elapsed, err = parseElapsed(value)
			run.Seconds = elapsed.Seconds()
		case "input":
			run.InputBytes, err = workflows.ParseSize(value)
		case "failed":
			run.Failed, err = strconv.ParseBool(value)
		case "resumed":
			run.Resumed, err = strconv.ParseBool(value)
		default:
			known := []string{"machine_type", "nodes", "time", "input", "failed", "resumed"}
			return run, fmt.Errorf("%w (a run is written as %s)", stages.Unknown("field", key, known), observedExample)
		}
		if errors.As(err, new(*strconv.NumError)) {
			return run, fmt.Errorf("%s cannot be %q", key, value)
		} else if err != nil {
			return run, err
		}
	}
	if run.Machine == "" || run.Nodes == 0 || run.Seconds == 0 && !run.Failed {
		return run, errors.New("give the machine type, the nodes and the time, as in " + observedExample)
	}
	at := catalog.Index(run.Machine, run.Nodes)
	if at < 0 {
		return run, fmt.Errorf("%d x %s is not in the catalog; add a row for it", run.Nodes, run.Machine)
	}
	run.Machine, run.Cost = catalog[at].Machine, catalog[at].Cost(run.Seconds)
	return run, nil
}

// parseElapsed reads a time with units, or as Slurm reports one: [D-]H:MM:SS.
func parseElapsed(text string) (time.Duration, error) {
	withUnits := text
	if m := regexp.MustCompile(`^(?:(\d{1,4})-)?(\d+):([0-5]\d):([0-5]\d)$`).FindStringSubmatch(text); m != nil {
		days, _ := strconv.Atoi(m[1]) // none is 0
		withUnits = fmt.Sprintf("%dh%sh%sm%ss", 24*days, m[2], m[3], m[4])
	}
	elapsed, err := time.ParseDuration(withUnits)
	if err != nil || elapsed <= 0 {
		return 0, fmt.Errorf("%q is not a time above 0, such as 90s, 1h30m or 1:30:00", text)
	}
	return elapsed, nil
}
