package pool

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/spill"
	"github.com/seispipe/pipe/pipeline/internal/store"
	"github.com/seispipe/pipe/pipeline/internal/target"
)

const (
	// longPiece is the samples of a trace that are worth a write of their own.
	longPiece = 2048
	// A column past mostJoined would take room on disk that no plan has counted.
	mostJoined = 256 << 20
	// joinedRun is the bytes of whole traces that are handed over at a time.
	joinedRun = 256 << 10
)

// errNoRoom is the cause when a column cannot be set aside.
var errNoRoom = errors.New("no room to join traces")

// A joiner makes whole traces of the chunks of a column. A file would take a system call
// and a receipt for each piece of a trace, which costs more than computing it. So each
// chunk is set aside in one piece, in a file with no name that every column reuses.
type joiner struct {
	file interface {
		volume.Store
		io.ReaderAt
		io.Closer
	}
	outputs int
	samples int   // in a chunk
	slot    int64 // the bytes of the file for one output of one chunk
	column  volume.Box
}

// newJoiner returns nil if the pass would gain nothing by one, or cannot have one.
func newJoiner(p *pass, outputs int, scratch string) *joiner {
	column := volume.Shape{p.Chunk[0], p.Chunk[1], p.Region.Shape()[2]}
	bytes := int64(outputs*arrow.Float32SizeBytes) * column.Voxels()
	if p.Chunk[2] >= min(column[2], longPiece) || bytes > mostJoined || slices.ContainsFunc(p.work.Targets, takesPieces) {
		return nil
	}
	j := &joiner{outputs: outputs, samples: p.Chunk[2], slot: spill.Volume{Region: p.Chunk.Box()}.Info().Bytes}
	path := filepath.Join(scratch, "column-"+rand.Text())
	defer os.Remove(path)
	var err error
	if bytes > store.MostUnflushed {
		j.file, err = store.CreateFile(path, 0, true)
	} else {
		j.file, err = createUnflushed(path)
	}
	if err != nil {
		return nil
	}
	return j
}

// takesPieces reports whether a target needs its chunks as they are: it has storage
// chunks of its own, or samples that could pass for the mark of an absent trace.
func takesPieces(t target.Planned) bool {
	intake := t.Intake()
	return intake.Layout.Grain != volume.Shape{} || intake.NonFinite
}

// join hands to emit the whole traces of a column, whose chunks compute gives to keep.
// The engine must then be idle. If the error is errNoRoom, nothing has been emitted.
func (j *joiner) join(column volume.Box, e *engine.Worker, compute func(keep engine.Emit) error, emit engine.Emit) error {
	memory, buf := e.Idle()
	shape := column.Shape()
	// A block also takes a bit for each trace.
	trace := arrow.Float32SizeBytes*volume.Stride(shape[2]) + 1
	traces := min(max(joinedRun/trace, 1), len(memory)/trace)
	if traces == 0 {
		return errNoRoom
	}
	j.column = column
	if err := compute(j.keep); err != nil {
		return err
	}
	for run := range column.Tiles(volume.Shape{1, traces, shape[2]}) {
		for output := range j.outputs {
			block := volume.BlockIn(memory, run)
			for piece := range run.Tiles(volume.Shape{1, traces, j.samples}) {
				layout, file := j.place(output, piece)
				if err := layout.Read(file, block.Slice(piece), buf); err != nil {
					return err
				}
			}
			if err := emit(output, block, buf); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *joiner) keep(output int, planes volume.Block, buf []byte) error {
	layout, file := j.place(output, planes.Box())
	if _, err := layout.Write(file, planes, buf); err != nil {
		return fmt.Errorf("%w: %w", errNoRoom, err)
	}
	return nil
}

// place returns where the chunk that holds a box is kept.
func (j *joiner) place(output int, box volume.Box) (spill.Volume, slot) {
	chunk := j.column
	chunk.Min[2], chunk.Max[2] = box.Min[2], box.Max[2]
	number := (box.Min[2]-j.column.Min[2])/j.samples*j.outputs + output
	return spill.Volume{Region: chunk}, slot{j.file, j.file, int64(number) * j.slot}
}

func (j *joiner) release() {
	if j != nil {
		_ = j.file.Close() // nothing in it is wanted
	}
}

// A slot is the part of a file from some offset on.
type slot struct {
	volume.Store
	reader io.ReaderAt
	start  int64
}

func (s slot) WriteAt(p []byte, offset int64) (int, error) { return s.Store.WriteAt(p, s.start+offset) }
func (s slot) ReadAt(p []byte, offset int64) (int, error)  { return s.reader.ReadAt(p, s.start+offset) }

func createUnflushed(path string) (store.Unflushed, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	return store.Unflushed{File: file}, err
}
