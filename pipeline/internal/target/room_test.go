package target

import (
	"errors"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/spill"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

const testBlock = 4096

// needed returns the bytes that a set of one target asks of a full disk.
func needed(s *Set, t Target) int64 {
	s.passes, s.Scratch = [][]Target{{t}}, home.Scratch{Home: home.Of("a.sgy")}
	err := s.checkDisk(func(string) (machine.Disk, error) { return machine.Disk{Block: testBlock}, nil })
	if short, ok := errors.AsType[*DiskError](err); ok {
		return short.Needed
	}
	return 0
}

// A sizedSink has a size, and no band of it lies in one piece.
type sizedSink struct {
	volume.Sink
	info volume.SinkInfo
}

func (s sizedSink) Info() volume.SinkInfo              { return s.info }
func (sizedSink) Extent(volume.Box) (start, end int64) { return 0, 0 }

func TestRoomForOutputs(t *testing.T) {
	const bytes, sideFiles = 10 * 1500 * 4, 3 * testBlock // ten traces, in a chunk each
	output := func(compression string) *written {
		l := tenTraces(t)
		l.wanted, l.region.Max[2] = true, 1500
		write := &stages.Write{Format: volume.Format{Name: "Zarr"}, Options: volume.WriteOptions{Compression: compression}}
		sink := sizedSink{info: volume.SinkInfo{Bytes: bytes, Layout: volume.Layout{Grain: volume.Shape{1, 1, 1500}}}}
		return &written{stored: stored{ledger: l, sink: sink}, at: place{node: &workflows.Node{Stage: &stages.Stage{Write: write}}}}
	}
	for name, c := range map[string]struct {
		target Target
		bands  [][]volume.Box
		want   int64
	}{
		"Zarr by default":       {&folder{output("")}, nil, 10 * 2 * testBlock},
		"Zarr, uncompressed":    {&folder{output("none")}, nil, 10 * 2 * testBlock},
		"Zarr, compressed":      {&folder{output("zstd")}, nil, 10 * (testBlock - 1)},
		"a file":                {&file{written: output("")}, nil, bytes},
		"a file with edge logs": {&file{written: output("")}, [][]volume.Box{{inlines(0, 5), inlines(5, 10)}}, 2 * bytes},
	} {
		if got := needed(&Set{plan: &planner.Plan{}, bands: c.bands}, c.target) - sideFiles; got < c.want || got >= c.want+testBlock {
			t.Errorf("%s needs %d bytes, not %d", name, got, c.want)
		}
	}
}

func TestAResumedRunNeedsOnlyTheScratchThatIsLeft(t *testing.T) {
	v := spill.Volume{Region: volume.Shape{1 << 20, 1 << 20, 1 << 18}.Box()}
	huge := &intermediate{stored: stored{ledger: tenTraces(t), sink: v}, volume: v}
	s := &Set{plan: &planner.Plan{ScratchBytes: huge.sink.Info().Bytes}}
	if got := needed(s, huge); got != 0 {
		t.Errorf("what is not wanted needs %d bytes", got)
	}
	if huge.wanted = true; needed(s, huge) < 1<<60 {
		t.Error("an exbibyte fits")
	}
}
