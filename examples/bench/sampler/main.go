// Sampler runs a workflow on two workers while it samples their stacks, and
// prints where the time went as JSON. It is apart from the benchmarks so that
// their process stays small.
//
// Usage: sampler WORKFLOW BUDGET_BYTES
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"time"

	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages/builtin"
)

const workers = 2

// A profile is in seconds.
type profile struct {
	Busy float64 // of the clock, with at least one worker at work
	Work float64 // summed over the workers, as are the rest
	// Locks is the runtime's own count of waits for its locks and for mutexes.
	Locks float64
	// Cached and Direct are the two kinds of write, without the waits for the Disk.
	Cached, Direct, Disk float64
}

func main() {
	if err := run(pipeline.Start(builtin.Registry())); err != nil {
		log.Fatal(err)
	}
}

func run(pipe *pipeline.Pipeline) error {
	if len(os.Args) != 3 {
		return errors.New("usage: sampler WORKFLOW BUDGET_BYTES")
	}
	budget, err := strconv.ParseInt(os.Args[2], 10, 64)
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(workers + 1) // so that sampling waits for no worker
	done := make(chan error)
	go func() {
		r, err := pipe.Run(context.Background(), os.Args[1], pipeline.Options{Memory: budget, Workers: workers})
		if err == nil && (r.ChunksRun == 0 || r.ChunksResumed > 0) {
			err = errors.New("the run did not compute all its chunks")
		}
		done <- err
	}()

	var p profile
	stacks, ticks := make([]byte, 1<<16), time.Tick(time.Millisecond)
	for last := time.Now(); ; {
		select {
		case err := <-done:
			if err != nil {
				return err
			}
			waits := []metrics.Sample{{Name: "/sync/mutex/wait/total:seconds"}}
			metrics.Read(waits)
			p.Locks = waits[0].Value.Float64()
			return json.NewEncoder(os.Stdout).Encode(p)
		case <-ticks:
			now := time.Now()
			p.add(stacks[:runtime.Stack(stacks, true)], now.Sub(last).Seconds())
			last = now
		}
	}
}

// add counts one look at all goroutines, which stands for so many seconds.
func (p *profile) add(stacks []byte, seconds float64) {
	busy := false
	for stack := range bytes.SplitSeq(stacks, []byte("\n\n")) {
		in := func(function string) bool { return bytes.Contains(stack, []byte(function+"(")) }
		if !in("(*worker).run") {
			continue
		}
		busy, p.Work = true, p.Work+seconds
		switch {
		case in("store.flush") || in("uring.(*Ring).Wait"):
			p.Disk += seconds
		case in("store.(*cacheWriter).WriteAt"):
			p.Cached += seconds
		case in("store.(*direct).WriteAt"):
			p.Direct += seconds
		}
	}
	if busy {
		p.Busy += seconds
	}
}
