package spill

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// counted is a store that adds up what it is given.
type counted struct {
	*os.File
	bytes int
}

func (c *counted) WriteAt(p []byte, at int64) (int, error) {
	c.bytes += len(p)
	return c.File.WriteAt(p, at)
}

func (*counted) Put(string, []byte) error { return os.ErrInvalid }

func TestOnlyTheTracesOfGathersAreStored(t *testing.T) {
	g := volume.Numbered(volume.Shape{1, 3, 16})
	g.Kind, g.Gathers = volume.GatherKind, volume.Gathers{Fold: 100}
	v := New(g, g.Shape().Box())
	newBlock := func() volume.Block {
		return volume.BlockIn(make([]byte, volume.BufferBytes(g.Shape())), g.Shape().Box())
	}
	src, dst := newBlock(), newBlock()
	for j, fold := range []int{2, 7, 1} {
		gather := g.Gather(src.Trace(0, j))
		gather.SetFold(fold)
		gather.Trace(fold - 1)[15] = float32(j + 1)
		src.SetLive(0, j, j != 1) // whose fold is stale
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "data"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	written := &counted{File: file}
	if _, err := v.Write(written, src, make([]byte, bufferBytes)); err != nil {
		t.Fatal(err)
	}
	if err := v.Read(file, dst, nil); err != nil {
		t.Fatal(err)
	}
	if last := g.Gather(dst.Trace(0, 2)); written.bytes != 3*128+4 || dst.Live(0, 1) || !dst.Live(0, 2) || last.Fold() != 1 || last.Trace(0)[15] != 3 {
		t.Errorf("wrote %d bytes, and read %d traces: %v", written.bytes, last.Fold(), last.Trace(0))
	}
	if start, end := v.Extent(volume.Box{Min: [3]int{0, 1, 0}, Max: [3]int{1, 2, 1}}); start != store.Block || end != 2*store.Block {
		t.Errorf("the second gather has bytes %d to %d, which two nodes would share", start, end)
	}
}
