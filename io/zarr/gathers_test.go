package zarr

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

// The fixture is 2 synthetic shots of 3 channels and 4 samples, sorted by CMP. Each sample
// is its trace's offset plus its time.
const gatherFixture = "testdata/version2.zarr"

func TestVersion2Opens(t *testing.T) {
	src := formattest.Open(t, Format(), gatherFixture, volume.ReadOptions{})
	info := src.Info()
	g := info.Geometry
	block := volume.BlockIn(make([]byte, volume.BufferBytes(g.Shape())), g.Shape().Box())
	formattest.Must(t, src.Read(block, make([]byte, info.Layout.Buffer)))
	if info.FileTraces != 6 || info.LiveTraces != 5 || g.Gathers.By != volume.ByCMP || !info.Listing.Regrouped || len(info.Listing.File) != 3600 {
		t.Fatalf("got %+v", info)
	}
	gather := g.Gather(block.Trace(0, 2))
	if gather.Fold() != 2 || gather.ID(1) != 5 || gather.Offset(1) != 150 || gather.Trace(1)[3] != 162 || binary.BigEndian.Uint32(gather.Header(1)[36:]) != 150 {
		t.Errorf("the middle gather has %d traces, and the second is %d at %g: %v", gather.Fold(), gather.ID(1), gather.Offset(1), gather.Trace(1))
	}
}

func TestALostChunkOfGathersIsNamed(t *testing.T) {
	for _, name := range []string{samplesName + "/c/0/0/0/0", traceHeaderName + "/c/0/0/0/0", offsetName + "/c/0/0/0", maskName + "/c/0/0/0"} {
		path := filepath.Join(t.TempDir(), "a.zarr")
		formattest.Must(t, os.CopyFS(path, os.DirFS(gatherFixture)))
		formattest.Must(t, os.Remove(filepath.Join(path, name)))
		if err := formattest.Try(t, Format(), path, volume.ReadOptions{}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}
