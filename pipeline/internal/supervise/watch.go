package supervise

import (
	"context"
	"fmt"
	"time"
)

const (
	// fastestGrowth is about the most bytes that a program touches in a second.
	fastestGrowth = 8 << 30

	shortestPause = time.Millisecond
	steadyPause   = 3 * time.Millisecond // the shortest for a tree that is not growing
	longestPause  = 20 * time.Millisecond
	// blindPause applies while the kernel's own figure would be of no use, so
	// that little can happen after the last sample.
	blindPause = 4 * time.Millisecond
)

// A watch samples the memory of a tree.
type watch struct {
	tree  *tree
	limit int64
	// inherited is this process's own peak, from which the kernel starts its
	// count of a child's.
	inherited int64
	start     time.Time
	peak      int64
	// peaks, if set, brings requests for the peak up to that moment.
	peaks <-chan chan int64
}

// until samples until the program exits, or else returns why it must be stopped.
func (w *watch) until(ctx context.Context, exited <-chan struct{}, timeout time.Duration) error {
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	next := time.NewTimer(0)
	defer next.Stop()
	for {
		var reply chan int64
		select {
		case <-exited:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-expired:
			return fmt.Errorf("was stopped at its timeout of %v", timeout)
		case reply = <-w.peaks:
		case <-next.C:
		}
		held := w.tree.sample()
		growing := held > w.peak+1<<20
		if w.peak = max(w.peak, held); reply != nil {
			reply <- w.peak
		}
		if w.limit > 0 && held > w.limit {
			return ErrOutgrown
		}
		next.Reset(w.pause(held, growing))
	}
}

// pause returns how long the tree can safely be left alone.
func (w *watch) pause(held int64, growing bool) time.Duration {
	pause := min(longestPause, time.Since(w.start)/8)
	if w.limit > 0 {
		untilLimit := float64(w.limit-held) / fastestGrowth
		pause = time.Duration(min(pause.Seconds(), untilLimit) * float64(time.Second))
	}
	if !growing && time.Since(w.start) > longestPause {
		pause = max(pause, steadyPause)
	}
	if w.peak <= w.inherited && w.peaks == nil { // a server is still there to be sampled after its work
		pause = min(pause, blindPause)
		if growing {
			pause = 0
		}
	}
	return max(pause, shortestPause)
}

// conclude counts the kernel's figure for the largest process that was waited
// for, unless that may be only the one it inherited.
func (w *watch) conclude(maxrss int64) {
	const drift = 1 << 20 // the kernel's counters are approximate
	if maxrss > w.inherited+drift {
		w.peak = max(w.peak, maxrss+w.tree.guardRSS)
	}
}
