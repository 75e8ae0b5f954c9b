package polylines

import (
	"fmt"
	"strings"
	"testing"
)

var twoRings = map[string]string{
	"999":            "1.5 2 0\n\n3 4 0\n999.0 999.0 999.0\n5 6 0\n7 8 0\n999 999 999\n",
	"blank line":     "Licence block 7\n\n1.5,2\n3,4\n,\n5,6\n7,8",
	"ids":            "\ufeffPOLY_ID;Northing (m);Easting (m)\r\n1;2;1,5\r\n1;4;3\r\n\r\n2;6;5\r\n2;8;7\r\n",
	"labels":         "\"A 1\"\t1.5\t2\n\"A 1\"\t3\t4\nB\t5\t6\nB\t7\t8\n",
	"decimal commas": "# x and y are in metres\r1,5 2,0\r3 4\r\r5 6\r7 8\r",
	"wells":          "Well,X,Y\nA-1,1.5,2\nA-2,3,4\n\nB-7,5,6\nC,7,8\n",
	"numbered":       "id x y\n1 1.5 2\n2 3 4\n999 999 999\n3 5 6\n4 7 8\n",
	"margin":         ",x,y\n,1.5,2\n,3,4\n\n,5,6\n,7,8\n",
	"zmap":           "! c\n@FREE POINT, DATA, 80, 1\nX, 1, 1\nY, 2, 2\nSEG I.D., 3, 35\n@\n1.5 2 0\n3 4 0\n5 6 1\n7 8 1\n",
}

func TestEachWayToSaveTwoRings(t *testing.T) {
	for name, file := range twoRings {
		if got, err := Parse([]byte(file)); fmt.Sprint(got) != "[[[1.5 2] [3 4]] [[5 6] [7 8]]]" {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestABadRowIsNamed(t *testing.T) {
	for file, want := range map[string]string{
		"1 2\n3 4o\n":              `line 2: "4o" is not a number`,
		"1 2\n3o 4\n":              `line 2: "3o" is not a number`,
		"1 2\r\n\r\n3\r\n":         "line 3: the row has 1 of the 2 columns",
		"1,2\n3,\n":                "line 2: the point lacks a coordinate",
		"1,2\n#DIV/0!,4\n":         `line 2: "#DIV/0!" is not a number`,
		"x,y\nn/a,2\n3,4\n":        `line 2: "n/a" is not a number`,
		"x y\n":                    "no points",
		"1 2\n\x00":                "line 2: it is binary",
		strings.Repeat("1", 2<<20): "line 1 is past the limit",
	} {
		if _, err := Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", file, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range twoRings {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		lines, err := Parse(data)
		if err == nil && (len(lines) == 0 || len(lines[0]) == 0) {
			t.Errorf("got %v and no error", lines)
		}
	})
}
