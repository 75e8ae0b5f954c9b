package segy

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

func FuzzSEGY(f *testing.F) {
	small := func(little bool) *fixture { return build(cells(2, 3), 2, little) }
	fuzz(f, false, small(false).located(181), small(true).linesAt(9, 21).set(3225, int16(1)),
		small(false).revision2().set(3507, uint16(1)).extended().set(3513, uint64(6)).set(3529, int32(-1)),
		small(true).text("((SEG: EndText))").set(3505, int16(-1)), small(false).resize(2, 5), small(false).linesAt(1, 5).word(21, counter))
}

func FuzzSeismicUnix(f *testing.F) {
	fuzz(f, true, build(cells(2, 3), 2, false).asUnix().located(73), build(cells(1, 3), 1, true).asUnix().linesAt(221, 225))
}

// fuzz checks that any bytes are either refused as bad data or read, and that
// what is read can be written and read again. The text header is fuzzed apart,
// so that mutations land where they matter.
func fuzz(f *testing.F, unix bool, seeds ...*fixture) {
	text := spaces(3200)
	if unix {
		text = nil
	}
	for n, seed := range seeds {
		f.Add(seed.bytes()[len(text):], uint8(n))
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		opts := volume.ReadOptions{Salvage: choice&1 != 0, Duplicates: []string{"error", "last"}[choice>>1&1], SampleFormat: []int{0, 7}[choice>>7]}
		src, err := openBytes(t, append(bytes.Clone(text), data...), unix, opts)
		if err != nil {
			if _, ok := errors.AsType[*volume.DataError](err); !ok || strings.Contains(err.Error(), "%!") {
				t.Fatalf("the error %q is not well-formed bad data", err)
			}
			return
		}
		g := src.info.Geometry
		block := newBlock(t, g.Shape().Box())
		must(t, src.Read(block, make([]byte, src.info.Layout.Buffer)))
		toUnix := choice&4 != 0
		out := volume.Output{Geometry: g, Origin: src, Options: volume.WriteOptions{FillHoles: choice&8 != 0, ByteOrder: []string{"", "little"}[choice>>4&1]}}
		sink, err := newSink(t.Context(), out, toUnix)
		if err != nil {
			return // the format cannot hold it
		}
		defer sink.Close()
		file := make(memoryStore, sink.Info().Bytes)
		must(t, sink.Begin(file))
		if _, err := sink.Write(file, block, make([]byte, sink.Info().Layout.Buffer)); err != nil || toUnix || len(sink.Info().Warnings) > 0 {
			return
		}
		var words volume.ReadOptions
		if e := src.info.Headers.Encoding(); out.Options.FillHoles && !unix {
			// More traces can make junk at 189/193 full enough to pass for the grid.
			if words.InlineByte, words.CrosslineByte = e.InlineByte, e.CrosslineByte; e.InlineByte == 0 {
				return
			}
		}
		again, err := openBytes(t, file, false, words)
		must(t, err)
		if got := again.info; got.Geometry.Samples != g.Samples || got.LiveTraces != src.info.LiveTraces {
			t.Errorf("wrote %d traces of %+v, and read %d of %+v", src.info.LiveTraces, g, got.LiveTraces, got.Geometry)
		}
	})
}

func openBytes(t *testing.T, data []byte, unix bool, opts volume.ReadOptions) (*source, error) {
	s, err := newSource(t.Context(), tracefile.Input{ReaderAt: bytes.NewReader(data), Size: int64(len(data)), Unix: unix}, io.NopCloser(nil), "", opts)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { must(t, s.Close()) })
	if stack, ok := s.(*source); ok {
		return stack, nil
	}
	if g := s.Info().Geometry; g.Shape().Voxels() < 1<<22 {
		readGathers(t, s)
	}
	return nil, volume.BadData("", "it holds gathers")
}
