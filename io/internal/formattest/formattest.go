// Package formattest drives a format as the engine does, for the tests of the
// formats that store bare arrays.
package formattest

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

// Sample returns a different value for each index of a small volume.
func Sample(i, j, k int) float32 { return float32(i*1_000_000+j*1000+k) + 0.5 }

// A Survey is a volume that is computed from its indices.
type Survey struct {
	Geometry volume.Geometry
	Sample   func(i, j, k int) float32
	Absent   func(i, j int) bool // nil if every trace is present
}

// Live is [volume.Source.Live].
func (s Survey) Live(i, j int, dst []bool) error {
	for n := range dst {
		dst[n] = s.Absent == nil || !s.Absent(i, j+n)
	}
	return nil
}

func (s Survey) trace(i, j int, box volume.Box) (samples []float32, live bool) {
	samples, live = make([]float32, box.Shape()[2]), s.Absent == nil || !s.Absent(i, j)
	for k := 0; live && k < len(samples); k++ {
		samples[k] = s.Sample(i, j, box.Min[2]+k)
	}
	return samples, live
}

// Write writes the survey to out.Path in boxes of a random shape, in a random
// order, each through a new sink, and checks that they keep to their extents.
func (s Survey) Write(t testing.TB, rng *rand.Rand, format volume.Format, out volume.Output) {
	t.Helper()
	out.Geometry, out.Live = s.Geometry, s.Live
	sink := func() volume.Sink {
		sink, err := format.Create(t.Context(), out)
		Must(t, err)
		t.Cleanup(func() { Must(t, sink.Close()) })
		return sink
	}
	info, store := sink().Info(), &store{path: out.Path}
	if format.Folder == nil {
		store.file = make([]byte, info.Bytes)
	}
	if info.Disjoint {
		store.written = make([]bool, info.Bytes)
	}
	boxes := tile(rng, s.Geometry.Shape(), info.Layout.Grain)
	for _, box := range boxes {
		start, end := sink().Extent(box)
		store.extents = append(store.extents, extent{box, start, end})
	}
	Must(t, sink().Begin(store))
	buf := dirty(info.Layout.Buffer)
	for _, box := range boxes {
		store.writing = box
		withBlock(t, box, func(block volume.Block) {
			eachTrace(box, func(i, j int) {
				samples, live := s.trace(i, j, box)
				copy(block.Trace(i, j), samples)
				block.SetLive(i, j, live)
			})
			_, err := sink().Write(store, block, buf)
			Must(t, err)
		})
	}
	store.writing = volume.Box{}
	Must(t, sink().Finish(store))
	if format.Folder == nil {
		Must(t, os.WriteFile(out.Path, store.file, 0o666))
	} else if store.put > info.Bytes {
		t.Errorf("wrote %d bytes, past the bound of %d", store.put, info.Bytes)
	}
}

// Check reads all of src in boxes of a random shape and compares it with s.
func (s Survey) Check(t testing.TB, rng *rand.Rand, src volume.Source) {
	t.Helper()
	info := src.Info()
	if info.Geometry != s.Geometry {
		t.Fatalf("geometry is %+v, want %+v", info.Geometry, s.Geometry)
	}
	buf, count := dirty(info.Layout.Buffer), int64(0)
	for _, box := range tile(rng, s.Geometry.Shape(), volume.Shape{}) {
		withBlock(t, box, func(block volume.Block) {
			Must(t, src.Read(block, buf))
			said := make([]bool, box.Shape()[1])
			eachTrace(box, func(i, j int) {
				if j == box.Min[1] {
					Must(t, src.Live(i, j, said))
				}
				want, live := s.trace(i, j, box)
				if block.Live(i, j) != live || said[j-box.Min[1]] != live {
					t.Fatalf("trace (%d, %d): Read says live is %t and Live says %t, want %t", i, j, block.Live(i, j), said[j-box.Min[1]], live)
				}
				for k, got := range block.Trace(i, j) {
					if math.Float32bits(got) != math.Float32bits(want[k]) {
						t.Fatalf("sample (%d, %d, %d) of box %v is %g, want %g", i, j, box.Min[2]+k, box, got, want[k])
					}
				}
				if live && box.Min[2] == 0 {
					count++
				}
			})
		})
	}
	if info.LiveTraces != count {
		t.Errorf("LiveTraces is %d, want %d", info.LiveTraces, count)
	}
}

// Open opens a volume until the end of the test.
func Open(t testing.TB, format volume.Format, path string, opts volume.ReadOptions) volume.Source {
	t.Helper()
	src, err := format.Open(t.Context(), path, opts)
	Must(t, err)
	t.Cleanup(func() { Must(t, src.Close()) })
	return src
}

// Try opens a volume and reads its first and last corners. It fails the test
// if that gives an error other than bad data.
func Try(t testing.TB, format volume.Format, path string, opts volume.ReadOptions) error {
	t.Helper()
	src, err := format.Open(t.Context(), path, opts)
	if err == nil {
		defer src.Close()
		if src.Info().Layout.Buffer > 16<<20 {
			return nil // as the planner would refuse it
		}
		shape, buf := src.Info().Geometry.Shape(), make([]byte, src.Info().Layout.Buffer)
		for _, corner := range []volume.Box{{}, {Min: shape, Max: shape}} {
			box := corner.Grow([3]int{8, 8, 8}).Intersect(shape.Box())
			if src.Info().Geometry.Kind == volume.GatherKind { // which are read whole
				box.Min[2], box.Max[2] = 0, shape[2]
			}
			withBlock(t, box, func(block volume.Block) {
				err = errors.Join(err, src.Read(block, buf), src.Live(box.Min[0], box.Min[1], make([]bool, box.Shape()[1])))
			})
			if h := src.Info().Headers; h != nil {
				i, j := box.Max[0]-1, box.Max[1]-1
				err = errors.Join(err, h.Positions(i, j, []int64{0}), h.Traces(i, j, make([]byte, h.Encoding().TraceBytes)))
			}
		}
	}
	if bad, ok := errors.AsType[*volume.DataError](err); err != nil && (!ok || bad.Path != path) {
		t.Fatalf("the error %q is not bad data in %s", err, path)
	}
	return err
}

// Refused checks that [Try] fails with a message that holds want.
func Refused(t testing.TB, format volume.Format, path string, opts volume.ReadOptions, want string) {
	t.Helper()
	if err := Try(t, format, path, opts); err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), path, ""), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// File writes a file in a new temporary folder and returns its path.
func File(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, data, 0o666))
	return path
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
