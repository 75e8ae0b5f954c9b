package pool

import (
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/ahead"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/finite"
)

// input returns how the worker reads one of the pass's stored results.
func (w *worker) input(place int) engine.Input {
	planned, screen := w.pass.work.Reads[place], w.screen(place)
	input, read := engine.Input{Batch: planned.Batch}, planned.Intermediate
	if read == nil {
		read = func(dst volume.Block, buf []byte) error { return finite.Read(planned.Node, dst, buf) }
	}
	// Without the memory, it is only slower.
	if memory, err := w.alloc.Bytes(int(planned.Ahead)); err == nil && planned.Ahead > 0 {
		reader := ahead.New(read, planned.Node.Stage.Geometry, planned.Layout, planned.Batch, memory)
		w.readers, w.lent = append(w.readers, reader), append(w.lent, memory)
		input.Expect, read = reader.Expect, reader.Read
	}
	input.Read = func(dst volume.Block, buf []byte) error {
		start := time.Now()
		err := read(dst, buf)
		if planned.Intermediate != nil || planned.Node.Stage.Open != nil && planned.Node.Stage.Open.Path != "" {
			w.pass.meter.Moved(start)
		}
		if err != nil {
			return err
		}
		return screen(dst)
	}
	return input
}
