package job

import (
	"encoding/json"
	"os"
	"testing"
)

func TestVersion1RecordOpens(t *testing.T) {
	file, err := os.Open("testdata/record-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var r Record
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		t.Fatal(err)
	}
	if r.Version != 1 || r.Plan.Budget != 96<<20 || r.ChunksRun != 1 || r.MeasuredPeak == 0 || r.Outputs[0] != "out.npy" ||
		len(r.Plan.Notes) != 1 || len(r.Plan.Warnings) != 1 || r.Plan.Passes[0].Title == "" {
		t.Errorf("got %+v", r)
	}
}
