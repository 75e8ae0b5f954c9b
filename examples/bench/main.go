// Bench measures pipe, and prints what it finds as Markdown tables.
//
// Usage, from anywhere in the repository:
//
//	go run ./examples/bench [flags] [EXPERIMENT...]
//
// It builds pipe, makes its inputs with it, and drives the real binary. The
// sides of a ratio take turns within one run, and figures are medians. A missed
// target for speed only shows in the tables. A broken promise, such as a run over
// its budget or different bits, is also an error.
//
// Experiments that need Python run $PYTHON, or else python3. It must have numpy,
// scipy and dask.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
)

type experiment struct {
	name, summary string
	run           func(*bench) error
}

// experiments lists them all. The first is the default.
func experiments() []experiment {
	return []experiment{
		{"dask", "Four jobs against Dask and a synced copy", againstDask},
		{"formats", "SEG-Y against .npy and a synced copy", acrossFormats},
		{"scaling", "Trace length, workers, size and amplitude", scaling},
		{"operators", "Every operator against reference.py and a copy", everyOperator},
		{"ragged", "A ragged survey against a full one", raggedOutline},
		{"dips", "CPU time for each sample against a yardstick", inDips},
		{"shots", "Shots to a stack within 96 MiB, at two sizes", shotsToStack},
		{"distant", "The chain on a slow mount against dd; it needs root", onDistantStorage},
		{"lines", "A folder of small lines", manyLines},
		{"budget", "The published experiment within 128 MiB", withinBudget},
		{"chunks", "The planner's chunks, and the cost of planning", chunkChoice},
		{"left", "The time left on the progress bar", timeLeft},
		{"noise", "Safety factors and wrong predictions", underNoise},
		{"exec", "A greedy program within a budget", greedyProgram},
	}
}

func main() {
	// A child's peak RSS starts from that of its parent, which must stay small.
	debug.SetGCPercent(10)

	var o options
	flag.IntVar(&o.repeats, "repeats", 3, "time each run `N` times")
	flag.BoolVar(&o.quick, "quick", false, "use small volumes: a check of the experiments, not a measurement")
	flag.StringVar(&o.parent, "dir", "", "keep the files, up to 9 GB, under `DIR` and not the temporary folder")
	flag.Usage = usage
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err == nil && o.repeats < 1 {
		err = errors.New("-repeats must be at least 1")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		usage()
		os.Exit(2)
	}
	if err := run(o, chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "Usage: go run ./examples/bench [flags] [EXPERIMENT...]\n\nExperiments (the first is the default):")
	for _, e := range append(experiments(), experiment{name: "all", summary: "Each in turn"}) {
		fmt.Fprintf(os.Stderr, "  %-10s %s\n", e.name, e.summary)
	}
	fmt.Fprintln(os.Stderr, "\nFlags:")
	flag.PrintDefaults()
}

func choose(names []string) (chosen []experiment, err error) {
	all := experiments()
	if len(names) == 0 {
		return all[:1], nil
	}
	for _, name := range names {
		switch at := slices.IndexFunc(all, func(e experiment) bool { return e.name == name }); {
		case at >= 0:
			chosen = append(chosen, all[at])
		case name == "all":
			chosen = append(chosen, all...)
		default:
			return nil, fmt.Errorf("%q is not an experiment; flags go first", name)
		}
	}
	return chosen, nil
}

// run carries out the experiments. One that fails does not stop the rest.
func run(o options, chosen []experiment) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b, err := newBench(ctx, o, os.Stdout)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	if err := b.printHardware(); err != nil {
		return err
	}
	for _, e := range chosen {
		if err = errors.Join(err, b.conduct(e)); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return err
}
