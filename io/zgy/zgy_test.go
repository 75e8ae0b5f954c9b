package zgy

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

// tiny returns a file of 3 x 2 x 3 int8 samples in bricks of 2, whose crosslines and
// samples run backwards. Its finest bricks are stored, constant, zero and unwritten.
func tiny(change func(h *header, entries []uint64)) []byte {
	h := header{
		Magic: [4]byte([]byte(magic)), Version: 2, Brick: [3]int32{2, 2, 2}, Shape: [3]int32{3, 2, 3}, Range: [2]float32{-100, 410},
		First: [3]float32{10, 7, 0.104}, Step: [3]float32{2, -3, -0.002}, Axis: twoWayTime, AxisFactor: 1,
		Inlines: [4]float32{12, 14, 12}, Crosslines: [4]float32{7, 7, 4}, Eastings: [4]float64{100, 125, 100}, Northings: [4]float64{0, 0, -10},
	}
	const tables = headerBytes + histogramBytes + 8*(3+5)
	entries := []uint64{0, tables, constant<<56 | 0xfe, 1, 0}
	if change != nil {
		change(&h, entries)
	}
	file, _ := binary.Append(nil, binary.LittleEndian, &h)
	file, _ = binary.Append(append(file, make([]byte, histogramBytes+8*3)...), binary.LittleEndian, entries)
	return append(file, 0x80, 1, 2, 3, 4, 5, 6, 0x7f)
}

func readAll(t *testing.T, source volume.Source) (samples []float32) {
	shape := source.Info().Geometry.Shape()
	block := volume.BlockIn(make([]byte, volume.BufferBytes(shape)), shape.Box())
	for box := range shape.Box().Tiles(volume.Shape{5, 33, 70}) {
		formattest.Must(t, source.Read(block.Slice(box), make([]byte, source.Info().Layout.Buffer)))
	}
	for box := range shape.Box().Tiles(volume.Shape{1, 1, shape[2]}) {
		samples = append(samples, block.Trace(box.Min[0], box.Min[1])...)
	}
	return samples
}

func TestEachKindOfBrickOnReversedAxes(t *testing.T) {
	for _, memory := range []int64{0, 1} {
		source := formattest.Open(t, Format(), formattest.File(t, "a.zgy", tiny(nil)), volume.ReadOptions{Memory: memory})
		// A stored s is 2s + 156.
		want := []float32{156, 162, 160, 156, 158, -100, 156, 410, 168, 156, 166, 164, 0, 152, 152, 0, 152, 152}
		if got := readAll(t, source); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		if got, want := source.Info().Geometry, (volume.Geometry{
			Inline: volume.Lines{First: 10, Step: 2, Count: 3}, Crossline: volume.Lines{First: 4, Step: 3, Count: 2},
			Samples: volume.Samples{First: 100, Interval: 2, Count: 3, Unit: volume.Milliseconds},
			Map:     volume.Map{Origin: [2]float64{75, -10}, Inline: [2]float64{25, 0}, Crossline: [2]float64{0, 10}},
		}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*header, []uint64){
		"compressed ZGY file (ZFP)":    func(_ *header, e []uint64) { e[2] = zfp << 56 },
		"compressed ZGY file of the o": func(h *header, _ []uint64) { h.Magic[1] = 'C' },
		"version 5":                    func(h *header, _ []uint64) { h.Version = 5 },
		"of type 4":                    func(h *header, _ []uint64) { h.Type = 4 },
		"not powers of two":            func(h *header, _ []uint64) { h.Brick[1] = 0 },
		"must be whole":                func(h *header, _ []uint64) { h.Step[0] = 0.5 },
		"but the tables":               func(h *header, _ []uint64) { h.Shape = [3]int32{1 << 16, 1 << 16, 1 << 16} },
		"but a brick":                  func(_ *header, e []uint64) { e[1]++ },
	} {
		formattest.Refused(t, Format(), formattest.File(t, "a.zgy", tiny(change)), volume.ReadOptions{}, want)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(tiny(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		source, err := open(t.Context(), formattest.File(t, "a.zgy", data), volume.ReadOptions{})
		if err != nil {
			return
		}
		defer source.Close()
		if source.Info().Geometry.Shape().Voxels() < 1<<16 {
			readAll(t, source)
		}
	})
}

// A ramp is a source whose mean over any box is its value at the centre.
type ramp struct{ volume.Source }

func (ramp) Read(dst volume.Block, _ []byte) error {
	for box := range dst.Box().Tiles(volume.Shape{1, 1, math.MaxInt32}) {
		for k := range box.Shape()[2] {
			dst.Trace(box.Min[0], box.Min[1])[k] = float32(10000*box.Min[0] + 100*box.Min[1] + box.Min[2] + k)
		}
	}
	return nil
}

type fileStore struct{ *os.File }

func (fileStore) Put(string, []byte) error { return os.ErrInvalid }

func TestWhatIsWrittenReadsBackWithItsLevels(t *testing.T) {
	g := volume.Numbered(volume.Shape{11, 131, 67})
	g.Samples, g.LengthUnit = volume.Samples{First: -12.5, Interval: 4.3093, Count: 67, Unit: volume.Feet}, volume.Metres
	g.Map = volume.Map{Origin: [2]float64{5e5, 6e6}, Inline: [2]float64{20, 15}, Crossline: [2]float64{-7.5, 10}}
	made, err := Format().NewEncoder(t.Context(), volume.Output{Geometry: g})
	formattest.Must(t, err)
	path := filepath.Join(t.TempDir(), "a.zgy")
	file, err := os.Create(path)
	formattest.Must(t, err)
	defer file.Close()
	formattest.Must(t, made.Encode(t.Context(), fileStore{file}, ramp{}, bytes.Repeat([]byte{0xff}, made.Info().Buffer)))

	source := formattest.Open(t, Format(), path, volume.ReadOptions{})
	if got := source.Info().Geometry; got != g {
		t.Errorf("got %+v, want %+v", got, g)
	}
	for n, got := range readAll(t, source) {
		if want := float32(10000*(n/67/131) + 100*(n/67%131) + n%67); got != want {
			t.Fatalf("sample %d is %v, want %v", n, got, want)
		}
	}
	e := made.(*encoder)
	for _, c := range []struct {
		level, i, j, k int
		want           float32
	}{{1, 0, 0, 0, 5050.5}, {1, 5, 65, 33, 113066}, {1, 4, 40, 32, 93114.5}, {2, 1, 31, 2, 67559.5}} {
		var got float32
		_, err := file.Seek(e.offset(e.levels[c.level], c.i, c.j, c.k)+int64(4*(c.j%edge*edge+c.k%edge)), 0)
		formattest.Must(t, err)
		if formattest.Must(t, binary.Read(file, binary.LittleEndian, &got)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
