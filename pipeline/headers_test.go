package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline"
)

func runStages(t *testing.T, stages ...string) {
	t.Helper()
	must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, stages...), pipeline.Options{Workers: 2}))
}

// A segyTrace is a header and its samples.
type segyTrace []byte

func (h segyTrace) word(at int) int { return int(int32(binary.BigEndian.Uint32(h[at-1:]))) }

func segyTraces(t *testing.T, path string) (traces []segyTrace) {
	data := contents(t, path)
	for trace := range slices.Chunk(data[3600:], 240+4*int(binary.BigEndian.Uint16(data[3220:]))) {
		traces = append(traces, trace)
	}
	return traces
}

func textHeader(t *testing.T, path string) string {
	return string(must[[]byte](t)(charmap.CodePage037.NewDecoder().Bytes(contents(t, path)[:3200])))
}

func TestHeadersReachEveryFormatThroughLaterStages(t *testing.T) {
	ragged := raggedSurvey(t, volume.Shape{7, 12, 20})
	original := map[[2]int]segyTrace{}
	for _, h := range segyTraces(t, ragged) {
		if h.word(189) >= 2 && h.word(193)%2 == 1 {
			original[[2]int{h.word(189), h.word(193)}] = h
		}
	}
	runStages(t, "read: "+ragged, "headers: {sx: sy, source_y: source_x, cdp: 'inline * 100 + xline'}", "crop: {inline: [2, 7]}",
		"headers: {offset: -cdp / 3}", "decimate: [1, 2, 1]", "write: a.sgy", "write: a.zarr", "write: a.arrow", "write: a.su")
	runStages(t, "read: a.zarr", "write: zarr.sgy", "read: a.arrow", "write: arrow.sgy", "read: a.su", "write: su.sgy")
	for _, path := range []string{"a.sgy", "zarr.sgy", "arrow.sgy", "su.sgy"} {
		traces := segyTraces(t, path)
		if len(traces) != len(original) {
			t.Fatalf("%s has %d traces, want %d", path, len(traces), len(original))
		}
		for _, h := range traces {
			was, cdp := original[[2]int{h.word(189), h.word(193)}], h.word(189)*100+h.word(193)
			got, want := []int{h.word(73), h.word(77), h.word(21), h.word(37)}, []int{was.word(77), was.word(73), cdp, int(math.Round(-float64(cdp) / 3))}
			if !slices.Equal(got, want) || !bytes.Equal(h[240:], was[240:]) || !bytes.Equal(h[:20], was[:20]) {
				t.Fatalf("%s, cdp %d: the words are %v, want %v and all else as it was", path, cdp, got, want)
			}
		}
	}
}

func TestHeadersOfABareVolumeStayOnTheirBranch(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, offset := range []string{"5", "6"} { // the second must not pass for up to date
		runStages(t, "as: plain, "+synthetic(3, 4, 20), "headers: {offset: "+offset+", inline: inline + 100}", "write: a.sgy", "from: plain, write: b.sgy")
	}
	a, b := segyTraces(t, "a.sgy")[5], segyTraces(t, "b.sgy")[5]
	if got := []int{a.word(37), a.word(189), b.word(37), b.word(189)}; !slices.Equal(got, []int{6, 102, 0, 2}) {
		t.Errorf("the offsets and inlines are %v", got)
	}
}

func TestAnArrayLikeASurveyGetsItsHeadersAndOutline(t *testing.T) {
	survey := []string{"read: " + raggedSurvey(t, volume.Shape{7, 12, 20}), "headers: {offset: 9}", "as: part, crop: {inline: [2, 6], time: [8ms, 60ms]}"}
	runStages(t, append(survey, "write: direct.sgy", "write: bare.npy")...)
	if err := os.Rename("bare.npy", "bare.dat"); err != nil {
		t.Fatal(err)
	}
	runStages(t, append(survey, "read: {path: bare.dat, format: NPY, like: part}", "write: like.sgy")...)
	if !bytes.Equal(contents(t, "like.sgy"), contents(t, "direct.sgy")) {
		t.Error("the way through a bare array changes the file")
	}
	says(t, 4, "its shape is", "run", workflow(t, "as: whole, "+survey[0], "read: {path: bare.dat, format: npy, like: whole}", "write: x.sgy"))
	says(t, 4, "headers of its own", "run", workflow(t, "as: a, read: like.sgy", "read: {path: direct.sgy, like: a}", "write: x.sgy"))
	says(t, 2, "sample_format", "info", "like.sgy", "--format", "5")
}

func TestTextHeaders(t *testing.T) {
	ragged := raggedSurvey(t, volume.Shape{7, 12, 20})
	save(t, "template.txt", "CLIENT: ÅSGARD\r\n{samples} AT {interval}\r\n{history}\r\n")
	runStages(t, "read: "+ragged, "crop: {inline: [2, 6]}", "resample: {interval: 2ms}", "write: keep.sgy",
		"write: {path: auto.sgy, text_header: auto, inline_byte: 9, crossline_byte: 21}", "write: {path: own.sgy, text_header: template.txt}")
	for path, lines := range map[string][]string{
		"auto.sgy": {"INLINES 2 TO 6", "40 SAMPLES, 2 MS APART", "INLINE AT BYTES 9-12, CROSSLINE AT 21-24", " 1. read ragged.sgy ", "2. crop inline=(2, 6)"},
		"own.sgy":  {"C 1 CLIENT: ÅSGARD", "C 2 40 AT 2 MS", "C 5 3. resample interval=2ms", "C40 END TEXTUAL HEADER"},
	} {
		for _, line := range lines {
			if text := textHeader(t, path); !strings.Contains(text, line) {
				t.Errorf("%s lacks %q:\n%s", path, line, text)
			}
		}
	}
	if textHeader(t, "keep.sgy") != textHeader(t, ragged) {
		t.Error("the text header is not kept by default")
	}
	for _, h := range segyTraces(t, "auto.sgy") {
		if h.word(9) != h.word(189) || h.word(21) != h.word(193) {
			t.Fatalf("inline %d, crossline %d is written as %d, %d", h.word(189), h.word(193), h.word(9), h.word(21))
		}
	}
	says(t, 0, "9-12     shot", "info", "--headers", "auto.sgy")
	says(t, 0, `"max": 6`, "info", "--headers", "--json", "auto.sgy")
}

func TestFaultsInHeadersAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	for words, want := range map[string]string{
		"{cdpp: 1}":           `did you mean "cdp"`,
		"{cdp: ofset}":        `did you mean "offset"`,
		"{i4_239: 1}":         "unknown header word",
		"{dt: 2000}":          "true sample interval",
		"{cdp: 1, i2_23: 2}":  "overlap",
		"{cdp: present(cdp)}": "a header has all its words",
		"{}":                  "sets no word",
		"cdp":                 "takes a mapping",
	} {
		says(t, 2, want, "validate", workflow(t, synthetic(3, 4, 20), "headers: "+words, "write: a.sgy"))
	}
	says(t, 4, "hold only -32768 to 32767", "run", workflow(t, synthetic(3, 4, 20), "headers: {fold: inline * 20000}", "write: a.sgy"))
	says(t, 4, "guard what is undefined", "run", workflow(t, synthetic(3, 4, 20), "headers: {cdp: 1 / offset}", "write: a.zarr"))
}
