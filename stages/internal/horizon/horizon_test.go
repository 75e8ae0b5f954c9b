package horizon

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/seispipe/pipe/io/volume"
)

// grid has 2 x 3 traces, whose inlines run east, 50 apart, and crosslines north, 25 apart.
func grid() *volume.Geometry {
	return &volume.Geometry{
		Inline: volume.Lines{First: 100, Step: 2, Count: 2}, Crossline: volume.Lines{First: 300, Step: 1, Count: 3},
		Samples: volume.Samples{Interval: 4, Count: 9, Unit: volume.Milliseconds},
		Map:     volume.Map{Origin: [2]float64{500000, 6000000}, Inline: [2]float64{50, 0}, Crossline: [2]float64{0, 25}},
	}
}

const whole = "[700.5 701.5 702.5 710.5 711.5 712.5]"

// rows formats each cell, from its inline, crossline, x, y, z in ms, and z in s.
func rows(format string) (file string) {
	for n := range 6 {
		x, y := grid().Map.At(n/3, n%3)
		z := 700.5 + float64(n/3*10+n%3)
		file += fmt.Sprintf(format+"%.0[1]v", nothing{}, 100+n/3*2, 300+n%3, x, y, z, z/1000)
	}
	return file
}

type nothing struct{}

func (nothing) Format(fmt.State, rune) {}

func irapBinary() string {
	var file []byte
	for _, record := range [][]any{
		{int32(-996), int32(3), []float32{500000, 0, 6000000, 0, 50, 25}}, {int32(2), []float32{0, 500000, 6000000}}, {make([]int32, 7)},
		{[]float32{700.5}}, {[]float32{710.5, 701.5, 711.5, 702.5, 712.5}},
	} {
		var body []byte
		for _, field := range record {
			body, _ = binary.Append(body, binary.BigEndian, field)
		}
		file = binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(file, uint32(len(body))), body...), uint32(len(body)))
	}
	return string(file)
}

const (
	irapHeader = "-996 2 25 50\n500000 0 6000050 0\n3 -90 0 0\n0 0 0 0 0 0 0\n"
	zmapHeader = "! a\n@top, GRID, 3\n5, , -1., 1, 1\n3, 2, 500000, 500050, 6000000, 6000050,\n0., 0., 0.\n@\n+ data\n"
)

func layouts() map[string]string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(rows("%[2]d\t%d\t%[6]g\r\n"))
	return map[string]string{
		"lines":           rows("%[2]d %d %[6]g\n") + "100 301 -999.25\n101 301 5\n900 301 5\nEOB",
		"averaged":        rows("%[2]d %d %[6]g\n") + "100 301 700\n100 301 703",
		"coordinates":     "Top Chalk, version 2\n6\n" + rows("%.2[4]f, %.2f, %g\n"),
		"both":            rows("%.2[4]f\t%.2f\t%[2]d\t%d\t%[6]g\t1e30\n"),
		"named":           "TWT (s);X-Line;In-Line\r" + strings.ReplaceAll(rows("%.4[7]f;%[3]d;%[2]d\r"), ".", ","),
		"blanks and unit": "# Columns: Y (m) X (m) Time [s]\n" + rows("%.1[5]f %.1[4]f %.4[7]f\n"),
		"listed":          "# 1: Crossline\n# 2: Inline\n# 3: Pick\n" + rows("\"Top A\"\t%[3]d\t%[2]d\t%[6]g\n"),
		"label's name":    "Horizon,XL,IL,Z\n" + rows("Top A,%[3]d,%[2]d,%[6]g\n"),
		"aligned":         rows("\t%[2]d  %d\t%[6]g \n"),
		"UTF-16":          wide,
		"Charisma":        rows("INLINE : %[2]d XLINE : %d %.1f %.1f %g\n"),
		"OpenWorks":       "@File_Version: 4\n#Export_Z_Unit___-> seconds\n" + rows("%[2]d.0 %d %.1f %.1f %.4[7]f\n"),
		"IESX":            "PROFILE Top TYPE 1 4 x.ifdf m ms\nSNAPPING 5 0 1\n" + rows("EOD%16.8[4]E%16.8E  0 14%9.2f%10[3]d%10[3]d%5[3]d 3.4028235E+38 I%7[2]d\n\t1\t2\n"),
		"ZMAP+ points":    "@P, DATA, 80, 1\nZ, 1, 3\nX, 2, 1\nY, 3, 2\n@\n" + rows("%[6]g %.1[4]f %.1f\n"),
		"ZMAP+ grid":      zmapHeader + "702.5701.5700.5\n712.5 711.5 710.5\n",
		"IRAP on a line":  irapHeader + "702.5 701.5 700.5" + strings.Repeat(" ", 1<<20) + "712.5 711.5 710.5",
		"IRAP binary":     irapBinary(),
	}
}

func open(t *testing.T, r request, g *volume.Geometry, file string) (values string, info volume.Info, err error) {
	r.path = filepath.Join(t.TempDir(), "top")
	if err := os.WriteFile(r.path, []byte(file), 0o666); err != nil {
		t.Fatal(err)
	}
	opened, err := r.open(t.Context(), g, volume.ReadOptions{Scratch: filepath.Dir(r.path)})
	if err != nil {
		return "", info, err
	}
	defer opened.Close()
	cells := make([]float32, opened.Info().Geometry.Shape().Traces())
	err = opened.(*source).raster.Read(0, 0, cells)
	return fmt.Sprint(cells), opened.Info(), err
}

func TestEveryLayoutGivesTheSameMap(t *testing.T) {
	for name, file := range layouts() {
		if got, _, err := open(t, request{}, grid(), file); got != whole {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestWhatIsDroppedIsCounted(t *testing.T) {
	_, info, _ := open(t, request{}, grid(), layouts()["lines"])
	for _, want := range []string{"6 of 9 rows are placed", "1 rows are null", "1 lie outside the survey, and 1 between", "[inline, crossline, z]"} {
		if got := fmt.Sprint(info.Inferences, info.Warnings); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q", got, want)
		}
	}
}

func TestADoubtIsRefusedUntilItIsSettled(t *testing.T) {
	byCoordinates := request{columns: []string{"skip", "skip", "x", "y", "z"}}
	for _, c := range []struct {
		file, want string
		settled    request
	}{
		{rows("A %[2]d %d 1\n") + rows("B %[2]d %d %[6]g\n"), `"A", "B"; choose one with ` + "`name`", request{name: "b"}},
		{"il,xl,z,horizon\n" + rows("%[2]d,%d,1,A\n%[2]d,%d,%[6]g,B\n"), "`name`", request{name: "B"}},
		{rows("%[2]d %d %.4[7]f\n"), "`unit: s`", request{unit: "s"}},
		{rows("%[2]d %d -%[6]g\n"), "`negate: true`", request{sign: -1}},
		{rows("%[3]d %[2]d %[6]g\n"), "`columns: [crossline, inline, z]`", request{columns: []string{"crossline", "inline", "z"}}},
		{rows("1%[2]d %d %.1f %.1f %g\n"), "`columns: [skip, skip, x, y, z]`", byCoordinates},
		{rows("%[2]d %d 1%.1f %.1f %g\n"), "past ±50000", request{columns: []string{"inline", "crossline", "skip", "skip", "z"}}},
		{rows("0.5 1 %.1[4]f %.1f %g\n"), "neither as lines nor as coordinates", byCoordinates},
	} {
		if _, _, err := open(t, request{}, grid(), c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
		if got, _, err := open(t, c.settled, grid(), c.file); got != whole {
			t.Errorf("%s: once settled, got %s, %v", c.want, got, err)
		}
	}
}

func TestAFaultSaysWhereItIs(t *testing.T) {
	for file, want := range map[string]string{
		"100 300 700\n\n100 301 7o1\n":          `line 3: "7o1" is not a number`,
		"il xl z\n100 300 700\n100 301\n":       "line 3: the row has 2 of the 3 columns",
		"100 300 700\n1oo 301 700\n":            `line 2: "1oo" is not`,
		"1oo 300 700\n100 301 700\n":            `line 1: "1oo" is not`,
		"100 3oo 7oo\n100 301 700\n":            `line 1: "3oo" is not`,
		"il xl z\n1 2 700\n":                    "the file has inlines 1 to 1 and crosslines 2 to 2, and the survey has inlines 100 to 102",
		"100,300,\n":                            "every row is null",
		"":                                      "no rows",
		zmapHeader + "1 2 3\n4 x 6":             `line 9: "x" is not`,
		irapHeader + "1 2 3":                    "ends after 3 of the 6 values",
		irapHeader + "1 2 3 4 5 6 7":            "more than the 6 values",
		irapBinary()[:130]:                      "ends after",
		"-996 9e4" + irapHeader[len("-996 2"):]: "cannot hold",
	} {
		_, _, err := open(t, request{}, grid(), file)
		if _, ok := errors.AsType[*volume.DataError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", file, err, want)
		}
	}
}

func TestUnitsAreConvertedOnlyWithinADomain(t *testing.T) {
	deep := grid()
	deep.Samples.Unit = volume.Metres
	for g, want := range map[*volume.Geometry]string{deep: "m [304.8 NaN", grid(): "ft [1000 NaN"} {
		got, info, err := open(t, request{}, g, "il xl depth(ft)\n100 300 1000")
		if got = fmt.Sprint(info.Geometry.Samples.Unit, " ", got); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestAFileAloneGetsTheGridOfItsLines(t *testing.T) {
	got, info, err := open(t, request{}, nil, layouts()["both"])
	x, y := info.Geometry.Map.At(1, 2)
	if g := info.Geometry; got != whole || g.Inline != grid().Inline || g.Crossline != grid().Crossline || math.Hypot(x-500050, y-6000050) > 1e-3 {
		t.Errorf("got %s on %+v, %v", got, g, err)
	}
}

func TestStrayLineNumbersMakeNoHugeGrid(t *testing.T) {
	if _, _, err := open(t, request{}, nil, "1 1 700\n2 2 700\n99999 99999 700"); err == nil || !strings.Contains(err.Error(), "too thinly") {
		t.Error(err)
	}
}

func FuzzOpen(f *testing.F) {
	for _, file := range layouts() {
		if len(file) < 1000 {
			f.Add(file, uint8(len(file)))
		}
	}
	f.Fuzz(func(t *testing.T, file string, mode uint8) {
		g := []*volume.Geometry{grid(), nil}[mode%2]
		got, info, err := open(t, request{fill: []float64{0, 60, math.Inf(1)}[mode%3]}, g, file)
		if _, bad := errors.AsType[*volume.DataError](err); !bad && (info.LiveTraces == 0 || info.Geometry.Check() != nil || strings.Contains(got, "Inf")) {
			t.Errorf("got %.99s, %+v, %v", got, info, err)
		}
	})
}
