package tracefile

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

const (
	scanBytes      = 128 << 10 // of headers in a batch, and of scratch
	maxScanWorkers = 16
	// requestBytes is the scratch of each worker on distant storage, if there is room.
	requestBytes = 1 << 20
)

// Scan calls visit with every trace header, one at a time and in the file's
// order, while several workers read ahead.
func (f *File) Scan(ctx context.Context, opts volume.ReadOptions, visit func(position int64, h header.Header) error) error {
	batch, scratchBytes := int64(scanBytes/f.HeaderBytes), scanBytes
	if f.Distant { // they wait, and take no processor
		opts.Workers = maxScanWorkers
		scratchBytes = int(min(max(cmp.Or(opts.Memory, math.MaxInt64)/maxScanWorkers, scanBytes), requestBytes))
		if together := int64(scratchBytes / f.Stride()); together > 0 && together < batch {
			batch -= batch % together // so that no request is a sliver
		}
	}
	workers := int(min(int64(max(opts.Workers, 1)), maxScanWorkers, (f.Traces+batch-1)/batch))
	// Mapped buffers leave the resident size as soon as the scan is over.
	alloc := volume.NewAllocator(math.MaxInt64)
	buffers, err := alloc.Bytes(workers * (scanBytes + scratchBytes))
	if err != nil {
		return err
	}
	defer alloc.Free(buffers)

	// One token goes round the workers; whoever holds it may call visit.
	turns := make([]chan struct{}, workers)
	for w := range turns {
		turns[w] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	group, ctx := errgroup.WithContext(ctx)
	for w := range workers {
		own := buffers[w*(scanBytes+scratchBytes):]
		headers, scratch := own[:scanBytes], own[scanBytes:][:scratchBytes]
		place := func(n int) []byte { return headers[n*f.HeaderBytes:][:f.HeaderBytes] }
		group.Go(func() error {
			for first := int64(w) * batch; first < f.Traces; first += int64(workers) * batch {
				count := int(min(batch, f.Traces-first))
				if err := f.ReadHeaders(first, count, scratch, place); err != nil {
					return err
				}
				select {
				case <-turns[w]:
				case <-ctx.Done():
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				for n := range count {
					if err := visit(first+int64(n), f.Header(place(n))); err != nil {
						return err
					}
				}
				if opts.Progress != nil {
					opts.Progress(first+int64(count), f.Traces)
				}
				turns[(w+1)%workers] <- struct{}{}
			}
			return nil
		})
	}
	return group.Wait()
}

// Spread returns the positions of all traces, or of about count that are spread
// over the file. A fixed stride could land on the same crossline every time.
func (f *File) Spread(count int) []int64 {
	var positions []int64
	for n := range min(int64(count), f.Traces) {
		if f.Traces > int64(count) {
			_, part := math.Modf(float64(n) * math.Phi)
			n = int64(part * float64(f.Traces))
		}
		positions = append(positions, n)
	}
	positions = append(positions, f.Traces-1)
	slices.Sort(positions)
	return slices.Compact(positions)
}
