package segy

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

func checkBytes(t *testing.T, path string, want []byte) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	for n := range min(len(got), len(want)) {
		if got[n] != want[n] {
			t.Fatalf("byte %d is %#x, want %#x", n+1, got[n], want[n])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("the file has %d bytes, want %d", len(got), len(want))
	}
}

// busy gives a fixture fields of each width, and private bytes.
func busy(f *fixture) *fixture {
	return f.set(3201, int32(77)).set(3227, int16(48)).set(3401, []byte("private")).
		word(1, counter).set(33, int16(3)).set(111, int16(12)).located(73).set(233, []byte("private!"))
}

// raised marks a fixture as an output that needed revision 2.
func (f *fixture) raised() *fixture { return f.revision2().set(3503, int16(1)) }

// card fills a line of the text header, counted from 1.
func (f *fixture) card(n int, text string) *fixture {
	copy(f.head[80*(n-1):], fmt.Sprintf("C%2d %-76s", n, text))
	return f
}

func TestHeadersAreKeptAndCorrected(t *testing.T) {
	type opts = volume.WriteOptions
	long := func(f *fixture) *fixture {
		return busy(f).revision2().text("a").set(3505, int16(1)).set(3507, uint16(1)).extended().
			set(3269, uint32(6)).set(3273, 4000.0).set(3513, uint64(20)).set(3521, uint64(6800)).set(240+137, uint32(6)).set(240+145, 4000.0)
	}
	unix := func(f *fixture) *fixture { return busy(f).asUnix().set(181, float32(0.004)).set(205, int32(20)) }
	for _, c := range []struct {
		name     string
		in, want *fixture
		opts     opts
	}{
		{"unchanged", busy(plain()), busy(plain()), opts{}},
		{"little-endian", busy(little()), busy(little()).raised(), opts{}},
		{"other words", plain().linesAt(9, 21), plain().linesAt(9, 21), opts{}},
		{"stale counts", plain().set(115, int16(462)).set(3505, int16(9)), plain(), opts{}},
		{"missing interval", plain().set(117, int16(0)), plain(), opts{}},
		{"ended text", plain().text("((SEG: EndText))").set(3505, int16(-1)), plain().text("((SEG: EndText))").set(3505, int16(1)), opts{}},
		{"revision 2", long(plain()).set(3529, int32(1)).then(spaces(3200)), long(plain()), opts{}},
		{"4-byte count of extra headers", long(plain()).set(3507, int32(1)), long(plain()), opts{}},
		{"to little-endian", busy(plain()), busy(little()).raised(), opts{ByteOrder: "little"}},
		{"revision 2 to big-endian", long(little()), long(plain()), opts{ByteOrder: "big"}},
		{"Seismic Unix", unix(little()), unix(little()), opts{}},
		{"Seismic Unix to big-endian", unix(little()), unix(plain()), opts{ByteOrder: "big"}},
		{"to Seismic Unix", little().located(181).set(109, int16(80)).set(111, int16(120)).set(215, int16(-10)),
			little().asUnix().set(9, int32(0)).set(21, int32(0)).linesAt(221, 225).located(73).set(109, []int16{8, 12}), opts{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkBytes(t, convert(t, c.in.open(t, volume.ReadOptions{}), c.want.format(), volume.Output{Options: c.opts}), c.want.bytes())
		})
	}
}

func TestHeadersFollowTheSampleAxis(t *testing.T) {
	muted := func() *fixture { return plain().set(111, int16(12)) }
	long := func() *fixture { return plain().revision2().set(3507, uint16(1)).extended() }
	unix := func(d1, f1 float32) *fixture { return plain().asUnix().set(181, []float32{d1, f1}) }
	for _, c := range []struct {
		name     string
		in, want *fixture
		axis     volume.Samples
	}{
		{"later and coarser", muted(), muted().set(109, int16(100)).set(117, int16(8000)).set(3217, int16(8000)), volume.Samples{First: 100, Interval: 8, Unit: "ms"}},
		{"own scalar", plain().set(215, int16(-100)), plain().set(215, int16(-100)).set(109, int16(-250)), volume.Samples{First: -2.5, Interval: 4, Unit: "ms"}},
		{"new scalar", muted(), plain().set(215, int16(-10)).set(109, []int16{25, 120}), volume.Samples{First: 2.5, Interval: 4, Unit: "ms"}},
		{"junk scalar", plain().set(215, int16(37)), plain().set(109, int16(8)), volume.Samples{First: 8, Interval: 4, Unit: "ms"}},
		{"deep", plain(), plain().card(38, "PIPE: SAMPLES ARE DEPTHS IN FT").set(3255, int16(2)).set(109, int16(4000)).set(215, int16(10)), volume.Samples{First: 40000, Interval: 4, Unit: "ft"}},
		{"fractional interval", long().set(240+145, 4000.0), long().set(240+145, 62.5).set(3273, 62.5).set(117, int16(0)).set(3217, int16(0)),
			volume.Samples{Interval: 0.0625, Unit: "ms"}},
		{"Seismic Unix", unix(0.004, 0), unix(0.002, 0.1).set(109, int16(100)).set(117, int16(2000)), volume.Samples{First: 100, Interval: 2, Unit: "ms"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			src := c.in.open(t, volume.ReadOptions{})
			s := everything(t, src)
			s.Geometry.Samples, s.Geometry.Samples.Count = c.axis, 6
			checkBytes(t, write(t, s, c.in.format(), volume.Output{Origin: src}), c.want.bytes())
		})
	}
}

func TestTraceAbsentFromTheOutputIsDead(t *testing.T) {
	src := busy(plain()).open(t, volume.ReadOptions{})
	s := everything(t, src)
	s.Absent = func(i, j int) bool { return i == 1 && j == 2 }
	want := busy(plain()).setIn(7, 29, int16(2))
	clear(want.traces[7].data)
	checkBytes(t, write(t, s, Format(), volume.Output{Origin: src}), want.bytes())
}

func TestSamplesOutsideTheOutlineAreNotDropped(t *testing.T) {
	src := build(slices.Delete(cells(4, 5), 7, 8), 6, false).open(t, volume.ReadOptions{})
	sink, err := Format().Create(t.Context(), volume.Output{Geometry: src.Info().Geometry, Origin: src})
	must(t, err)
	defer sink.Close()
	block := newBlock(t, src.Info().Geometry.Shape().Box())
	block.SetLive(1, 2, true)
	_, err = sink.Write(make(memoryStore, sink.Info().Bytes), block, make([]byte, sink.Info().Layout.Buffer))
	if err == nil || !strings.Contains(err.Error(), "inline 11, crossline 22") {
		t.Errorf("got %v, want an error that names the trace", err)
	}
}

func TestNewHeaders(t *testing.T) {
	want := plain().set(3213, int16(1)).set(3227, []int16{1, 4}).set(3503, int16(1)).
		word(1, func(_, _, j int) int { return j - 19 }).word(5, counter).set(71, int16(-100)).set(89, int16(1))
	for _, at := range []int{73, 181} {
		want.word(at, func(_, i, _ int) int { return 100 + 1250*(i-10) }).word(at+4, func(_, _, j int) int { return 200 + 2500*(j-20) })
	}
	g := geometry(4, 5, 6)
	g.Map = volume.Map{Origin: [2]float64{1, 2}, Inline: [2]float64{12.5, 0}, Crossline: [2]float64{0, 25}}
	path := write(t, want.survey(g), Format(), volume.Output{})
	got, err := os.ReadFile(path)
	must(t, err)
	copy(want.head[:3200], got)
	checkBytes(t, path, want.bytes())
	text := formattest.Open(t, Format(), path, volume.ReadOptions{}).Info().Text
	if !bytes.HasPrefix(got, []byte("\xc3\x40\xf1")) || !strings.HasSuffix(text, "C39 SEG Y REV1\nC40 END TEXTUAL HEADER") {
		t.Errorf("the text header is not that of revision 1 in EBCDIC:\n%s", text)
	}
}

func TestSeismicUnixToSEGY(t *testing.T) {
	src := busy(little()).asUnix().set(181, float32(0.004)).open(t, volume.ReadOptions{})
	got, err := os.ReadFile(convert(t, src, Format(), volume.Output{}))
	must(t, err)
	want := busy(plain()).word(9, inlineOf).word(21, crosslineOf).located(181)
	if !bytes.Equal(got[3600:], want.bytes()[3600:]) {
		t.Errorf("the first trace header is\n%x, want\n%x", got[3600:3840], want.traces[0].header)
	}
}

type memoryStore []byte

func (m memoryStore) WriteAt(b []byte, at int64) (int, error) { return copy(m[at:], b), nil }
func (memoryStore) Put(string, []byte) error                  { return os.ErrInvalid }

func TestSampleFormats(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, c := range []struct {
		code    int
		stored  string // -1.25, 1.75 and Inf, doubled if the format is of integers
		read    []float32
		clipped int64
	}{
		{1, "c1140000 411c0000", []float32{-1.25, 1.75}, 0},
		{5, "bfa00000 3fe00000 7f800000", []float32{-1.25, 1.75, inf}, 0},
		{6, "bff4000000000000 3ffc000000000000 7ff0000000000000", []float32{-1.25, 1.75, inf}, 0},
		{8, "fe 04 7f", []float32{-2, 4, 127}, 1},
		{3, "fffe 0004 7fff", []float32{-2, 4, 32767}, 1},
		{7, "fffffe 000004 7fffff", []float32{-2, 4, 1<<23 - 1}, 1},
		{2, "fffffffe 00000004 7fffffff", []float32{-2, 4, 1 << 31}, 1},
		{9, "fffffffffffffffe 0000000000000004 7fffffffffffffff", []float32{-2, 4, 1 << 63}, 1},
		{16, "00 04 ff", []float32{0, 4, 255}, 2},
		{11, "0000 0004 ffff", []float32{0, 4, 65535}, 2},
		{15, "000000 000004 ffffff", []float32{0, 4, 1<<24 - 1}, 2},
		{10, "00000000 00000004 ffffffff", []float32{0, 4, 1 << 32}, 2},
		{12, "0000000000000000 0000000000000004 ffffffffffffffff", []float32{0, 4, 1 << 64}, 2},
	} {
		for _, order := range []string{"big", "little"} {
			out := volume.Output{Geometry: geometry(1, 1, len(c.read)), Options: volume.WriteOptions{SampleFormat: c.code, ByteOrder: order}}
			if c.clipped > 0 {
				out.Options.Scale = 2
			}
			sink, err := Format().Create(t.Context(), out)
			must(t, err)
			file, block := make(memoryStore, sink.Info().Bytes), newBlock(t, out.Geometry.Shape().Box())
			copy(block.Trace(0, 0), []float32{-1.25, 1.75, inf})
			block.SetLive(0, 0, true)
			must(t, sink.Begin(file))
			clipped, err := sink.Write(file, block, make([]byte, sink.Info().Layout.Buffer))
			must(t, err)
			must(t, sink.Close())
			var want []byte
			for number := range strings.FieldsSeq(c.stored) {
				b, _ := hex.DecodeString(number)
				if order == "little" {
					slices.Reverse(b)
				}
				want = append(want, b...)
			}
			src := formattest.Open(t, Format(), formattest.File(t, "a.sgy", file), volume.ReadOptions{})
			if read, _ := readAll(t, src); !bytes.Equal(file[3840:], want) || clipped != c.clipped || !slices.Equal(read, c.read) {
				t.Errorf("format %d, %s-endian: stored %x, clipped %d and read %v", c.code, order, file[3840:], clipped, read)
			}
			if again, _ := os.ReadFile(convert(t, src, Format(), volume.Output{})); again[3224]+again[3225] != 5 {
				t.Errorf("format %d was inherited", c.code)
			}
		}
	}
}

func TestWriteRefusals(t *testing.T) {
	for want, change := range map[string]func(*volume.Output){
		"needs a positive scale": func(o *volume.Output) { o.Options.SampleFormat = 3 },
		"scale applies only":     func(o *volume.Output) { o.Options.Scale = 2 },
		"not 4":                  func(o *volume.Output) { o.Options.SampleFormat = 4 },
		"compression":            func(o *volume.Output) { o.Options.Compression = "zstd" },
		"65536 samples":          func(o *volume.Output) { o.Geometry.Samples.Count = 65536 },
		"interval of 66 ms":      func(o *volume.Output) { o.Geometry.Samples.Interval = 66 },
		"interval of 0.0625 ms":  func(o *volume.Output) { o.Geometry.Samples.Interval = 0.0625 },
		"at 4000.5 ms":           func(o *volume.Output) { o.Geometry.Samples.First = 4000.5 },
		"line numbers":           func(o *volume.Output) { o.Geometry.Inline.First = math.MaxInt32 },
		"coordinate of 3e+09":    func(o *volume.Output) { o.Geometry.Map.Origin[0] = 3e9 },
		"no traces":              func(o *volume.Output) { o.Live = func(_, _ int, dst []bool) error { clear(dst); return nil } },
	} {
		for _, format := range []volume.Format{Format(), SeismicUnix()} {
			out := volume.Output{Path: "out", Geometry: geometry(4, 5, 6)}
			change(&out)
			_, err := format.Create(t.Context(), out)
			if err == nil || !strings.Contains(err.Error(), want) && !strings.Contains(err.Error(), "always float32") {
				t.Errorf("%s: got %v, want an error with %q", format.Name, err, want)
			}
		}
	}
}

func TestWriteWarnings(t *testing.T) {
	corners := func(i, j int, dst []bool) error {
		for n := range dst {
			dst[n] = i%9 == 0 && (j+n)%9 == 0
		}
		return nil
	}
	for want, out := range map[string]volume.Output{
		"only assumed": {Geometry: volume.Numbered(volume.Shape{2, 2, 2})},
		"only 4%":      {Geometry: geometry(10, 10, 2), Live: corners},
	} {
		sink, err := Format().Create(t.Context(), out)
		must(t, err)
		checkNotes(t, volume.Info{Warnings: sink.Info().Warnings}, "", want)
		must(t, sink.Close())
	}
}

func TestExtentOfABand(t *testing.T) {
	src := plain().open(t, volume.ReadOptions{})
	sink, err := Format().Create(t.Context(), volume.Output{Geometry: src.Info().Geometry, Origin: src})
	must(t, err)
	defer sink.Close()
	if start, end := sink.Extent(volume.Box{Min: [3]int{1, 0, 0}, Max: [3]int{3, 5, 6}}); start != 3600+5*264 || end != 3600+15*264 {
		t.Errorf("inlines 1 and 2 take bytes %d to %d", start, end)
	}
}
