package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/advise"
	"github.com/seispipe/pipe/pipeline/internal/cluster"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/planner/advisor"
	"github.com/seispipe/pipe/workflows"
)

func (a *app) adviseCommand() *cli.Command {
	return &cli.Command{
		Name: "advise", ArgsUsage: "WORKFLOW --catalog FILE",
		Usage: "name the cluster configuration to try next, or score a method with --replay",
		Flags: workflowFlags(slices.Concat(adviceFlags(), []cli.Flag{
			&cli.StringSliceFlag{Name: "observed", Usage: "record a `RUN` made elsewhere: " + observedExample + "[,failed][,resumed][,input=SIZE]"},
		}, replayFlags())...),
		Action: func(c *cli.Context) error {
			if c.IsSet("replay") {
				return a.replay(c)
			}
			if err := refuseFlags(c, "needs --replay", "repeats", "keep-failed"); err != nil {
				return err
			}
			return a.withJob(a.advise)(c)
		},
	}
}

// adviceFlags are shared by the commands that take advice.
func adviceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "catalog", Usage: "choose among the configurations in `FILE.csv`"},
		&cli.StringFlag{Name: "method", Value: "default", Usage: "search by `METHOD`: default, ruya, cherrypick or cheapest"},
		&cli.StringFlag{Name: "deadline", Usage: "the longest `TIME` that a run may take, such as 90m or 1:30:00"},
		&cli.IntFlag{Name: "remaining-runs", Usage: "explore only while that pays over `N` more runs", DefaultText: "no end"},
		&cli.StringFlag{Name: "profile-time", Value: "60s", Usage: "grow the samples no further than runs in this `TIME`"},
		&cli.Uint64Flag{Name: "seed", Value: 1, Usage: "seed the random picks of ruya and cherrypick with `N`"},
	}
}

// refuseFlags returns an error if any of some flags was given.
func refuseFlags(c *cli.Context, why string, names ...string) error {
	if at := slices.IndexFunc(names, c.IsSet); at >= 0 {
		return exit.Usagef("--%s %s", names[at], why)
	}
	return nil
}

// request reads the flags of [adviceFlags].
func (a *app) request(c *cli.Context) (r advise.Request, err error) {
	r.Registry, r.Log = a.registry, a.console.log
	r.Method, r.RemainingRuns, r.Seed = advisor.Method(c.String("method")), c.Int("remaining-runs"), c.Uint64("seed")
	if err := r.Method.Check(); err != nil {
		return r, exit.Usagef("--method: %w", err)
	}
	if c.IsSet("remaining-runs") && r.RemainingRuns < 1 {
		return r, exit.Usagef("--remaining-runs counts the next run too, so it must be at least 1")
	}
	if c.IsSet("deadline") {
		deadline, err := parseElapsed(c.String("deadline"))
		if err != nil {
			return r, exit.Usagef("--deadline: %w", err)
		}
		r.Deadline = deadline.Seconds()
	}
	if r.ProfileTime, err = parseElapsed(c.String("profile-time")); err != nil {
		return r, exit.Usagef("--profile-time: %w", err)
	}
	if c.String("catalog") == "" {
		return r, exit.Usagef("--catalog is missing: name a CSV file of configurations, like examples/nodes.csv")
	}
	if r.Catalog, err = advisor.ReadCatalog(c.String("catalog")); err != nil {
		return r, &exit.UsageError{Err: err}
	}
	return r, nil
}

func (a *app) advise(c *cli.Context, j *job.Job) error {
	r, err := a.request(c)
	if err != nil {
		return err
	}
	if err := a.observe(c.StringSlice("observed"), j, r.Catalog); err != nil {
		return err
	}
	answer, err := advise.Advise(c.Context, j, r)
	if err != nil {
		return err
	}
	result := struct {
		*advise.Answer
		Submit string `json:"submit"`
	}{answer, submitLine(c, answer)}
	return a.print(c, result, func() string { return describeAnswer(answer, len(r.Catalog), result.Submit) })
}

// followAdvice fits the options of a submission to the advice, if it asks for any.
func (a *app) followAdvice(c *cli.Context, w *workflows.Workflow, opts *cluster.Options) error {
	if !c.Bool("advise") {
		return refuseFlags(c, "needs --advise", "catalog", "method", "deadline", "remaining-runs", "profile-time", "seed")
	}
	if err := refuseFlags(c, "is chosen by --advise; leave one of them out", "nodes", "workers"); err != nil {
		return err
	}
	r, err := a.request(c)
	if err != nil {
		return err
	}
	j, err := job.Open(c.Context, w, opts.Options)
	if err != nil {
		return err
	}
	defer j.Close()
	answer, err := advise.Advise(c.Context, j, r)
	if err != nil {
		return err
	}
	a.console.log.Info(fmt.Sprintf("advised %v, for %s: %s", answer.Next.Config, describeEstimate(answer.Next), answer.Reason))
	answer.Follow(opts)
	return nil
}

// submitLine returns the shell command that runs a workflow as advised.
func submitLine(c *cli.Context, a *advise.Answer) string {
	words := []string{"pipe", "submit", c.Args().First()}
	add := func(flag, value string) {
		if value != "" {
			words = append(words, "--"+flag, value)
		}
	}
	add("nodes", strconv.Itoa(a.Next.Nodes))
	add("workers", strconv.Itoa(a.Workers))
	add("memory", fmt.Sprintf("%dMiB", a.Budget>>20))
	add("partition", a.Next.Partition)
	add("constraint", a.Next.Constraint)
	words = append(words, "--sbatch=--exclusive")
	for _, setting := range c.StringSlice("set") {
		add("set", setting)
	}
	for _, flag := range []string{"worker-memory", "safety", "chunking", "scratch"} {
		if c.IsSet(flag) {
			add(flag, c.String(flag))
		}
	}
	if c.Bool("no-fuse") {
		words = append(words, "--no-fuse")
	}
	for n, word := range words {
		words[n] = cluster.Quote(word)
	}
	return strings.Join(words, " ")
}

func describeAnswer(a *advise.Answer, configurations int, submit string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	heading := "Keep to"
	if a.Exploring {
		heading = "Try"
	}
	fmt.Fprintf(w, "%s:\t%v (%d cores and %g GiB each)\n", heading, a.Next.Config, a.Next.Cores, a.Next.MemoryGiB)
	fmt.Fprintf(w, "Why:\t%s\n", a.Reason)
	fmt.Fprintf(w, "Expect:\t%s\n", describeEstimate(a.Next))
	if a.Best == nil {
		fmt.Fprintf(w, "Best:\tnone yet (runs so far: %d)\n", a.Runs)
	} else {
		fmt.Fprintf(w, "Best:\t%v, %s (runs so far: %d)\n", a.Best.Config, describeEstimate(*a.Best), a.Runs)
	}
	fmt.Fprintf(w, "Memory:\t%s\n", describeGrowth(a.Profile))
	fmt.Fprintf(w, "Fits:\t%d of %d configurations\n", a.Fitting, configurations)
	fmt.Fprintf(w, "\n%s\n", submit)
	_ = w.Flush() // a Builder does not fail
	return text.String()
}

func describeEstimate(e advisor.Estimate) string {
	cost := strconv.FormatFloat(e.Cost, 'f', 2, 64)
	if e.Cost < 0.1 {
		cost = strconv.FormatFloat(e.Cost, 'g', 3, 64)
	}
	return planner.FormatSeconds(e.Seconds) + " at a cost of " + cost
}

func describeGrowth(p *advise.Profile) string {
	text := string(p.Class)
	if len(p.Samples) > 0 {
		first, last := p.Samples[0], p.Samples[len(p.Samples)-1]
		text += fmt.Sprintf(", %s to %s on %d samples of %s to %s", planner.FormatSize(first.Peak), planner.FormatSize(last.Peak),
			len(p.Samples), planner.FormatSize(first.Bytes), planner.FormatSize(last.Bytes))
	}
	if p.Need > 0 {
		text += "; the whole input needs " + planner.FormatSize(p.Need)
	}
	if p.OneNode {
		text += "; it must fit on one node"
	}
	if p.Note != "" {
		text += " (" + p.Note + ")"
	}
	return text
}
