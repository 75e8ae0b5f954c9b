package spectrum

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/band"
	"github.com/seispipe/pipe/stages/internal/las"
	"github.com/seispipe/pipe/stages/internal/stagetest"
)

// timedWavelets all hold 0.5, 1, -2 and 0.25, from -2 ms on, 2 ms apart.
func timedWavelets() []string {
	return []string{
		"-2 0.5\n0 1\n2 -2\n4 0.25",
		"Landmark ASCII Wavelet\n4\n2\n2.00\n0.5\n1\n-2\n0.25\n",
		"30 Hz Ricker\r\n4 # samples\r\n2\r\n2\r\n0.5 1 -2\r\n0.25\r\n",
		"Well 12 wavelet, 2 ms\n\nms;amplitude\n-2;0,5\n0;1\n\n2;-2\n4;0,25;\n",
		"\ufeffAmplitude,Time (s)\n0.25,0.004\n-2,0.002\n1,0\n0.5,-0.002\n",
		"Ricker 30\ntime,amplitude,note\n-2,0.5,checked\n0,1,\n2,-2,7\n4,0.25\n",
		"# ms amplitude\n-2\t5e-1 # early\n0\t1\n2\t-2\n4\t.25\nEnd\n",
	}
}

func TestWaveletFiles(t *testing.T) {
	check := func(file string, want wavelet) {
		if got, err := parseWavelet([]byte(file)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v and %v", file, got, err)
		}
	}
	for _, file := range timedWavelets() {
		check(file, wavelet{[]float64{0.5, 1, -2, 0.25}, -2, 2})
	}
	for _, file := range []string{"1\n2\n1\n", "amplitude\n1\n2\n1", "1, 2, 1"} {
		check(file, wavelet{amplitudes: []float64{1, 2, 1}})
	}
}

func TestBadWaveletFiles(t *testing.T) {
	for file, want := range map[string]string{
		"":                               "no numbers",
		"0\n0\n0":                        "all its amplitudes are 0",
		"1\n2\n":                         "line 2: it ends after 2 amplitudes",
		"1\nx\n2\n1":                     `line 2: "x" is not a number`,
		"0 abc\n2 1\n4 1":                `line 1: "abc" is not a number`,
		"0 1\n2 NaN\n4 1":                "line 2: column 2 has no value",
		"0 1\n2 1\n6 1":                  "line 3: time 6 follows 2",
		"ms,amp\nn/a,1\n2,1\n4,1":        `line 2: "n/a,1" has an amplitude but no time`,
		"0 1\n0 1":                       "line 2: time 0 follows 0",
		"0 1\n2\n4 1":                    "line 2: each row needs",
		"0 1 2\n2 1 2":                   "line 1: the row has 3 numbers",
		"Title\n5\n3\n4\n1\n2":           "line 2: it says that the Landmark wavelet has 5 samples, but 2",
		"Landmark\n2\n3\n4\n1\n2":        "line 3: time 0 is at sample 3",
		"Landmark\n2\n1\n0\n1\n2":        "line 4: 0 is no sample interval",
		"1\n\x00\x01":                    "line 2: it is binary",
		strings.Repeat("0.5\n", 20003):   "line 20002: the wavelet is past the limit",
		strings.Repeat("0 1\n", 20003):   "line 20002: the wavelet is past the limit",
		"0,1\n0,5\n1,0\n0,5\n0,1\n0,2\n": "is a comma a decimal point?",
	} {
		if _, err := parseWavelet([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", file, err, want)
		}
	}
}

func TestAWaveletIsResampledAtItsOwnHeight(t *testing.T) {
	t.Chdir(t.TempDir())
	lopsided := func(t float64) float64 { return rickerAt(t, 15) - 0.5*rickerAt(t-0.022, 12) }
	spike := stagetest.New(volume.Shape{1, 1, 101}, func(_, _, k int) float64 { return map[int]float64{40: 1}[k] })
	for _, c := range [][2]float64{{-120, 4}, {-121, 4}, {-120, 0.5}, {-119, 3}, {-120, 6}} {
		var file strings.Builder
		for ms := c[0]; ms < 170; ms += c[1] {
			fmt.Fprintln(&file, ms, lopsided(ms/1000))
		}
		write(t, "w.txt", file.String())
		stagetest.Near(t, apply(t, convolve(), args{"wavelet": "w.txt"}, spike),
			stagetest.New(spike.Shape, func(_, _, k int) float64 { return lopsided(dt * float64(k-40)) }), 1e-4)
	}
	for file, want := range map[string]string{"-0.004 1\n0 2\n0.004 1": "its times must be in ms", "900 1\n904 1": "further from time 0"} {
		write(t, "bad.txt", file)
		if _, err := stagetest.Build(convolve(), args{"wavelet": "bad.txt"}, spike); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func FuzzWavelet(f *testing.F) {
	for _, file := range timedWavelets() {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		w, err := parseWavelet(data)
		if err != nil {
			return
		}
		taps, origin, err := w.taps(4, 20)
		if err == nil && (origin < 0 || origin >= len(taps) || math.IsNaN(taps[origin])) {
			t.Errorf("%v has the taps %v about %d", w, taps, origin)
		}
	})
}

func wellOf(curves, rows, sonic string) (well, error) {
	file, err := las.Parse([]byte("~W\nNULL. -999.25 :\n~C\n" + strings.ReplaceAll(curves, " ", " :\n") + "\n~A\n" + rows))
	if err != nil {
		return well{}, err
	}
	return newWell(file, sonic, "")
}

func TestAWellIsPutInTimeWithItsNullsBridged(t *testing.T) {
	w, err := wellOf("DEPT.M DT.US/M DTS.US/M DEN.", "0 -999.25 1 2\n100 400 1 2\n200 0 1 -999.25\n500 400 1 4\n600 400 1 -999.25", "")
	if err != nil || fmt.Sprintf("%.4f %.4f", w.times, w.impedance) != fmt.Sprintf("[0.0000 0.0800 0.3200] %.4f", []float64{math.Log(2. / 400), math.Log(2.5 / 400), math.Log(4. / 400)}) {
		t.Errorf("got %v and %v", w, err)
	}
	if len(w.warnings) != 1 {
		t.Errorf("a sonic of 0 gives the warnings %q", w.warnings)
	}
}

func TestUnusableWells(t *testing.T) {
	const rows = "0 400 400 2\n500 400 400 2"
	for _, c := range [][4]string{
		{"DEPT.M DTC.US/M DTS.US/M RHOB.", rows, "", "line 6: DTS makes the sonic ambiguous: it may be any of DTC, DTS"},
		{"DEPT.M DT.US/M DT.US/M RHOB.", rows, "", "any of DT:1, DT:2"},
		{"DEPT.M DT.US/M DT.MS RHOB.", rows, "dt:2", `line 6: DT:2 has the unknown unit "MS"`},
		{"DEPT.M GR. DTS.US/M RHOB.", rows, "", "not the compressional one"},
		{"DEPT.M GR. AC.US/M RHOB.", rows, "", "no sonic curve"},
		{"DEPT.M GR. AC.US/M RHOB.", rows, "DT", `no curve "DT" for the sonic; it has GR, AC, RHOB`},
		{"DEPT.M GR. DT.US/M SP.", rows, "", "no density curve"},
		{"TIME.S GR. DT.US/M RHOB.", rows, "", `line 4: TIME has the unknown unit "S"`},
		{"DEPT.FT GR. DT.US/M RHOB.", rows, "", "span 122 ms of two-way time, which is too short"},
		{"DEPT.M DT.US/F RHOB.", "0 400 2\n50000 400 2", "", "past the limit of 20 s"},
		{"DEPT.M DT.US/M RHOB.", "0 -999.25 2\n500 -999.25 2", "", "line 5: DT is null on every row"},
		{"DEPT.M DT.US/M RHOB.", "0 -999.25 2\n500 400 -999.25", "", "no value at any depth where RHOB"},
	} {
		if _, err := wellOf(c[0], c[1], c[2]); err == nil || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[3])
		}
	}
}

func FuzzWell(f *testing.F) {
	f.Add([]byte("~V\nWRAP. NO:\n~W\nNULL. -9:\n~C\nD.M :\nDT.US/M :\nRHOB. :\n~A\n0 400 2\n200 300 -9\n200 350 2.2\n900 200 2.5\n"))
	f.Add([]byte("~V\nWRAP. YES:\n~C\nD.F :\nDT.US/F :\nDEN. :\n~A\n3000\n90 2\n0\n100 2.1\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := las.Parse(data)
		if err != nil {
			return
		}
		w, err := newWell(file, "", "")
		if err != nil {
			return
		}
		if law, err := fitWells([]well{w}, band.Band{0.02, 0.04, 0.2, 0.3}, dt); err == nil && !(law.scale > 0 && math.Abs(law.slope) < 100) {
			t.Errorf("the fit is %v", law)
		}
	})
}
