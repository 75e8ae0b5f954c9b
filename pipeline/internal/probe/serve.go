package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

const (
	// enough is the time after which a probe stops. A worker takes all its memory
	// at the start, so the rest of the slice would show nothing new.
	enough = 20 * time.Millisecond
	// rolledPlanes is the most planes that are timed while rolling.
	rolledPlanes = 24
	// sweptTraces is the traces of each plane that a sweep is timed on.
	sweptTraces = 48
	// A gather that takes slowGather is no slower for the caches, so timedGathers of a plane are enough.
	slowGather, timedGathers = 500 * time.Microsecond, 3
)

var errEnough = errors.New("enough planes are timed")

// Serve does nothing unless this process was started as a probe. Then it
// measures the slice that it is sent, and exits.
func Serve(r stages.Registry) {
	if os.Getenv(roleVariable) == "" {
		return
	}
	if err := serve(r, os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(registry stages.Registry, in io.Reader, out io.Writer) error {
	machine.ShedCode()
	var req request
	decoder := json.NewDecoder(in)
	if err := decoder.Decode(&req); err != nil {
		return err
	}
	s := sample{shape: req.Sample, data: make([]float32, req.Sample.Voxels())}
	if _, err := io.ReadFull(io.MultiReader(decoder.Buffered(), in), arrow.Float32Traits.CastToBytes(s.data)); err != nil {
		return err
	}
	slice, err := req.slice(registry)
	if err != nil {
		return err
	}

	runtime.LockOSThread() // for the thread's clock
	r, err := measure(slice, req.Limit, s)
	if r.Refused = errors.Is(err, volume.ErrOverBudget); err != nil && !r.Refused {
		return err
	}
	encoded, err := json.Marshal(r)
	if err == nil {
		_, err = fmt.Fprintf(out, "\n%s", encoded)
	}
	return err
}

func measure(slice planner.Slice, limit int64, s sample) (r reply, err error) {
	alloc := volume.NewAllocator(limit)
	facts := map[*workflows.Node][]float64{}
	for _, n := range slice.Stages {
		if facts[n], r.SweepSeconds, err = sweep(alloc, n, s); err != nil {
			return r, err
		}
		if r.Facts += int64(arrow.Float64SizeBytes * cap(facts[n])); len(facts[n]) > 0 {
			debug.FreeOSMemory() // of what it took to find them
		}
	}
	var reading time.Duration
	var gathers int64 // the most that were read at once
	schedule := compile(slice, func(g volume.Geometry, dst volume.Block) {
		defer func(start time.Duration) { reading += machine.ThreadTime() - start }(machine.ThreadTime())
		if s.fill(g, dst); g.Kind == volume.GatherKind {
			gathers = max(gathers, dst.Box().Shape().Traces())
		}
	}, facts)
	clock := func() time.Duration { return machine.ThreadTime() - reading }

	// A first, thin chunk pages the code in and builds any tables, which all
	// workers share.
	started := machine.PeakRSS()
	machine.ResetPeakRSS()
	bare := machine.OwnRSS()
	thin := engine.Chunk{Shape: volume.Shape{1, 1, slice.Chunk[2]}}
	one, err := run(schedule, alloc, thin, 0, 1, clock, func() {
		r.Shared = max(machine.PeakRSS()-machine.FileRSS()-alloc.Used()-bare, 0)
	})
	if err == nil && gathers == 1 && one > slowGather.Seconds() { // unless that was the paging
		one, err = run(schedule, alloc, thin, 0, 1, clock, func() {})
	}
	if err != nil {
		return r, err
	}
	// A few slow gathers stand for the rest, which take their memory even when absent.
	share := 1.0
	if gathers == 1 && one > slowGather.Seconds() && slice.Chunk[1] > timedGathers {
		s.gathers, share = timedGathers, timedGathers/float64(slice.Chunk[1])
	}
	debug.FreeOSMemory()
	idle, code := machine.OwnRSS(), machine.FileRSS()
	started = max(started, machine.PeakRSS())
	machine.ResetPeakRSS()

	planes := slice.Chunk[0]
	if !slice.Resident {
		planes = min(rolled(schedule), slice.Results[0].Stage.Geometry.Inline.Count)
	}
	// A chunk at a face is spared the patches that reach into others from that side.
	crossline := 0
	if schedule.Patched() {
		crossline = (slice.Results[0].Stage.Geometry.Crossline.Count - slice.Chunk[1]) / 2
	}
	r.Seconds, err = run(schedule, alloc, engine.Chunk{Shape: slice.Chunk, Resident: slice.Resident}, crossline, planes, clock, func() {
		// The high-water mark catches memory that has been freed again. It also counts
		// code, which the kernel pages in and out as it likes, so that is taken off.
		peak := machine.PeakRSS()
		r.Peak, r.Process = max(machine.OwnRSS(), peak-max(code, machine.FileRSS()), idle)-idle, max(peak, started)
	})
	r.Seconds /= share
	return r, err
}

// rolled returns the most planes of a rolling chunk that are timed.
func rolled(s *engine.Schedule) int { return max(rolledPlanes, 3*s.Period()) }

// run computes planes of a chunk that starts at a crossline, and returns the seconds
// of one. It calls full at the end, while the chunk's memory is still held.
func run(s *engine.Schedule, alloc *volume.Allocator, c engine.Chunk, crossline, planes int, clock func() time.Duration, full func()) (float64, error) {
	w, err := s.NewWorker(alloc, c)
	if err != nil {
		return 0, err
	}
	defer w.Release()
	var times []float64 // of a plane
	var start, last time.Duration
	var untimed int // planes
	emit := func(result int, block volume.Block, _ []byte) error {
		if result > 0 {
			return nil
		}
		// Patches do the work of many planes at once, so those are timed together.
		if untimed += block.Box().Shape()[0]; untimed < s.Period() {
			return nil
		}
		now := clock()
		times, last, untimed = append(times, (now-last).Seconds()/float64(untimed)), now, 0
		if now-start > enough && len(times)*s.Period() > 3 {
			return errEnough
		}
		return nil
	}
	compute := func(planes int) error {
		times, start, untimed = times[:0], clock(), 0
		last = start
		box := volume.Box{Min: [3]int{0, crossline, 0}, Max: [3]int{planes, crossline + c.Shape[1], c.Shape[2]}}
		err := w.Run(context.Background(), box, emit)
		// A stage gets the sample, not what earlier stages would make of it, so bad
		// values say nothing about the run.
		if bad := (*volume.DataError)(nil); errors.Is(err, errEnough) || errors.As(err, &bad) {
			return nil
		}
		return err
	}
	if c.Resident && planes > 1 {
		// A resident chunk cannot be stopped halfway, so time one plane to see how
		// many there is time for.
		if err := compute(1); err != nil {
			return 0, err
		}
		planes = min(planes, s.Period()+int(2*enough/max(clock()-start, 1)))
	}
	if err := compute(planes); err != nil {
		return 0, err
	}
	if len(times) == 0 {
		times = append(times, (clock()-start).Seconds()/float64(s.Period()))
	}
	slices.Sort(times)
	full()
	return times[(len(times)-1)/2], nil
}

// sweep runs a stage's sweeps on the sample, for the facts that its steps need.
// It returns them, and the mean seconds of a voxel.
func sweep(alloc *volume.Allocator, n *workflows.Node, s sample) (facts []float64, seconds float64, err error) {
	stage := n.Stage
	words := 0
	for number, sweep := range stage.Sweeps {
		swept := n.Swept(number)
		counter, err := engine.NewCounter(alloc, sweep, len(swept))
		if err != nil {
			return nil, 0, err
		}
		shape := swept[0].Stage.Geometry.Shape()
		trace, spent := make([]float32, shape[2]), time.Duration(math.MaxInt64)
		for input := range counter.Traces {
			counter.Traces[input] = trace
		}
		for i := range min(3, shape[0]) {
			start, traces := machine.ThreadTime(), min(sweptTraces, shape[1])
			for j := range traces {
				s.position(swept[0].Stage.Geometry, trace, i, j, 0)
				counter.Add(i, j, facts)
			}
			spent = min(spent, (machine.ThreadTime()-start)/time.Duration(traces))
		}
		seconds, words = seconds+spent.Seconds(), words+shape[2]
		if sweep.Conclude != nil {
			facts = append(facts, sweep.Conclude(counter.Tally.Tally, facts)...)
		}
		counter.Release()
	}
	return facts, seconds / float64(max(words, 1)), nil
}
