package las

import (
	"fmt"
	"strings"
	"testing"
)

const header = "~Version\nVERS. 2.0 :\nWRAP. NO :\n~Well\nSTRT.M 7 :\nNULL. -999.25 :\n~Curve\nDEPT.M :\nDT.US/F : sonic\n~A\n"

func sameLogs() []string {
	return []string{
		header + "100 80.5\n101 -999.25\n102 90",
		header + "102\t90\n\n# a remark\n101\tNaN\n100\t80,5\n~Other\n1 2 3\n",
		header + "100,80.5\n101, -999.2500\n102,9e1\n",
		"A title\r\n~v\r\n VERS .  1.20: old\r\n wrap.yes:\r\n~w\r\nSTRT .m 7:\r\nnull.-9:\r\nCOMP. : Soci\xe9t\xe9\r\n~p\r\nDT.MS 4 :\r\n" +
			"~c\r\nDEPT. :\r\nDT  .US/F: 1 sonic\r\n~ascii DEPT DT\r\n100\r\n 80.5\r\n101\r\n -9\r\n102\r\n 90\r\n\x1a",
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	for _, text := range sameLogs() {
		f, err := Parse([]byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		depths, _ := f.Metres()
		unit, _ := f.Curves[1].SecondsPerMetre()
		if got := fmt.Sprintf("%v %v %.3g", depths, f.Curves[1].Values, unit); got != "[100 101 102] [80.5 NaN 90] 3.28e-06" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestBadFiles(t *testing.T) {
	wrapped := strings.Replace(header, "NO", "YES", 1)
	for text, want := range map[string]string{
		"100 80":                               "not a LAS file",
		"~V\nVERS. 3.0 :":                      "line 2: it is LAS version 3",
		"~W\nNULL. none :":                     `line 2: NULL is "none"`,
		"~C\nDEPT M":                           `line 2: "DEPT M" is not a curve`,
		"~V\n~A\n1 2":                          "line 2: the rows start, but no ~C",
		header:                                 "line 10: the file ends with no rows",
		header + "100 80\n101":                 "line 12: the row has 1 values, but there are 2 curves",
		header + "100 8O":                      `line 11: "8O" is not a number, in the column of DT`,
		header + "-999.25 80":                  "line 11: the row has no depth",
		header + "1 8\n2 8\n2 8\n1.5 8":        "line 14: depth 1.5 follows 2",
		header + "100 80\n" + header:           "line 18: a second set of logs",
		wrapped + "100\n80\n101":               "line 13: the last row has 1 of the 2 values",
		wrapped + "100\n80 101":                "line 12: the row runs past",
		"~C\n" + strings.Repeat("A.M\n", 2001): "line 2002: it has more than the limit",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range sameLogs() {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(data)
		if err != nil {
			return
		}
		depths := file.Curves[0].Values
		for row, depth := range depths {
			if !(depth >= depths[max(row-1, 0)]) {
				t.Fatalf("the depths are %v", depths)
			}
		}
		for _, curve := range file.Curves {
			if len(curve.Values) != len(depths) {
				t.Fatalf("%s has %d values at %d depths", curve.Name, len(curve.Values), len(depths))
			}
		}
	})
}
