package velocity

import (
	"math"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
)

func read(file string, r reading) (*picks, error) {
	t, err := parse([]byte(file))
	if err != nil {
		return nil, err
	}
	return t.picks(r)
}

// speedAt reads the velocity at a place, and a time in ms that is a multiple of 4.
func speedAt(p *picks, inline, crossline, time float64) float64 {
	trace := make([]float32, int(time/4)+9)
	p.read(trace, volume.Samples{Interval: 4}, inline, crossline, 1)
	return float64(trace[int(time/4)])
}

// forms holds one set of picks as people write them.
func forms() []string {
	return []string{
		"cdp=10,20\ntnmo=0.2,1\nvnmo=1500,2500\ntnmo=0.2,1\nvnmo=1700,2900\n",
		"# line 7\r\nsunmo CDP = 20, 10 \\\r\n tnmo=.2,1 vnmo=1700,\\\r\n2900 smute=2\r\n\r\ntnmo=200e-3,1 \\\r\nvnmo=1500,2500",
		"VFUNC picks of 2019\nHANDVEL 10\n200 1500\n1000\n2500\n*vfunc 20 1\n200,1700,1000,2900\nEND\n",
		"Line 7, final\nCDP_corr t_corr vnmo\n10 200 1500 # sea bed\n20 200 1700\n10 1000 2500 \\\n20 1000 2900\n",
		"\ufeffVrms (m/s);TWT (s);CMP;\r\n1500;0,2;10;\r\n2500;1;10;\r\n;;;\r\n1700,0;0,2;20;\r\n2900;1;20;\r\n",
		"1,10,200,1500\n1,10,1000,2500\n1,20,200,1700\n1,20,1000,2900\n",
	}
}

func TestEveryFormGivesTheSameVelocity(t *testing.T) {
	for _, file := range forms() {
		p, err := read(file, reading{})
		if err != nil {
			t.Errorf("%q: %v", file, err)
			continue
		}
		for _, c := range [][3]float64{{3, 0, 1500}, {10, 600, 2000}, {15, 600, 2150}, {19, 1000, 2860}, {99, 2000, 2900}} {
			if got := speedAt(p, 0, c[0], c[1]); math.Abs(got-c[2]) > 0.01 {
				t.Errorf("%q gives %g at CDP %g, %g ms; want %g", file, got, c[0], c[1], c[2])
			}
		}
	}
}

func TestBetweenPlaces(t *testing.T) {
	for file, cases := range map[string][][3]float64{
		"1 1 0 1000\n1 5 0 2000\n5 3 0 3000\n5 7 0 4000\n": {{1, 3, 1500}, {3, 3, 2250}, {2, 9, 2500}, {9, 4, 3250}},
		"1 4 0 1000\n5 4 0 2000\n":                         {{2, 99, 1250}},
		// Scattered; and the ninth nearest has no say.
		"1 1 0 1000\n4 5 0 2000\n": {{1, 1, 1000}, {1, 5, (1000.0/16 + 2000.0/9) / (1.0/16 + 1.0/9)}},
		"1 1 0 9000\n2 2 0 1000\n3 3 0 1000\n4 4 0 1000\n5 5 0 1000\n6 6 0 1000\n7 7 0 1000\n8 8 0 1000\n9 9 0 1000\n": {{6, 5, 1000}},
	} {
		p, err := read(file, reading{})
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range cases {
			if got := speedAt(p, c[0], c[1], 40); math.Abs(got-c[2]) > 0.01 {
				t.Errorf("%q gives %g at %v", file, got, c)
			}
		}
	}
}

func TestWhatTheUserSaysWins(t *testing.T) {
	p, err := read("1500 7 8\n2500 - 24\n", reading{columns: []string{"velocity", "skip", "time"}, timeUnit: "ms"})
	if err != nil || speedAt(p, 0, 0, 16) != 2000 {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for file, want := range map[string]string{
		"":                                 "holds no picks",
		"t v\n0 1500\n\n2 2000\n1 1800\n":  "line 5: the times at one place must rise, but 1 follows 2",
		"0 1500\n1 -3\n":                   "line 2: the velocity is -3",
		"0,1500\n1,\n":                     "line 2: the velocity is missing",
		"cdp,t,v\n1,5,\n2,6,\n":            "line 2: the velocity is missing",
		"0 1500\n1 2OOO\n":                 "line 2: the velocity is missing, or is not a number",
		"7 0 1500\n1 2000\n":               "line 2: the row has 2 columns",
		"1 2 3 4 5\n":                      "say what they hold in `columns`",
		"x y time vel\n5 6 0 1500\n":       `the heading of column 1 is "x"`,
		"tnmo=0,1\nvnmo=1500\n":            "line 2: vnmo= has 1 values, but its tnmo= has 2",
		"tnmo=0,1\nvnmo=1500,0\n":          "line 2: the velocity is 0",
		"\ncdp=1,2\ntnmo=0\nvnmo=1500\n":   "line 2: cdp= lists 2",
		"HANDVEL 5\n0 1500 100\n":          "line 1: CDP 5 is followed by 3 numbers",
		"VFUNC 5\n0 1500\nl00 1600\n":      `line 3: "l00" is not a number`,
		"0 1500\n\x00":                     "binary",
		strings.Repeat("1 ", maxColumns+1): "past the limit",
	} {
		if _, err := read(file, reading{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

// Whatever is accepted gives velocities between its slowest pick and its fastest.
func FuzzPicks(f *testing.F) {
	for _, file := range forms() {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		p, err := read(file, reading{})
		if err != nil {
			return
		}
		for _, time := range []float64{0, 4, 600} {
			if v, slack := speedAt(p, 2, 15, time), 1e-4*p.fastest+1e-30; !(v >= p.slowest-slack && v <= p.fastest+slack) {
				t.Errorf("picks from %g to %g give %g at %g ms", p.slowest, p.fastest, v, time)
			}
		}
	})
}
