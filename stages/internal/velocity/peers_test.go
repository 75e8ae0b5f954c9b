//go:build peers

package velocity

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestPublicPickFiles(t *testing.T) {
	contents := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("PIPE_TEST_DATA"), "../../../../shared/data"), "gathers", name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var expected map[string]struct {
		Locations int
		Probes    [][3]float64
	}
	if err := json.Unmarshal(contents("expected.json"), &expected); err != nil {
		t.Fatal(err)
	}
	probes := 0
	for name, want := range expected {
		if want.Locations == 0 {
			continue
		}
		p, err := read(string(contents(name)), reading{})
		if err != nil || len(p.functions) != want.Locations {
			t.Fatalf("%s does not give %d functions: %v", name, want.Locations, err)
		}
		for _, probe := range want.Probes {
			if probes++; math.Abs(speedAt(p, 0, probe[0], probe[1])-probe[2]) > 0.1 {
				t.Errorf("%s gives %g, want %v", name, speedAt(p, 0, probe[0], probe[1]), probe)
			}
		}
	}
	if probes == 0 {
		t.Error("no pick file is listed")
	}
}
