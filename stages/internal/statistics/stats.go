package statistics

import (
	"encoding/json"
	"io"

	"github.com/seispipe/pipe/stages"
)

func stats() stages.Operator {
	return stages.Operator{
		Name:    "stats",
		Family:  family,
		Summary: "Write the statistics of the volume as JSON, and pass it on",
		Doc: "The record holds `count`, `min`, `max`, `mean`, `std` and `rms` of the finite samples (the last five " +
			"are null if there are none), `nonfinite`, the number of NaN and Inf samples, and `dead_traces`, the " +
			"number of present traces that are all zero. Absent traces are not counted. `version` is 1.",
		Needs: "one sweep of the volume",
		Grid:  stages.SameGrid,
		Takes: stages.Volumes | stages.Maps,
		Params: []stages.Param{
			{Name: "path", Doc: "the JSON file to write", Kind: stages.Path, Access: stages.WritesReport, Required: true},
			{Name: "live_only", Doc: "leave dead (all-zero) traces out of the statistics", Kind: stages.Bool, Default: false},
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			s.NonFinite = true
			s.Sweeps = []stages.Sweep{summarise(a.Bool("live_only"))}
			s.Report = &stages.Report{Path: a.Text("path"), Heap: 64 << 10, Write: writeRecord}
			return nil
		},
	}
}

// The sums that follow the moments in the tally.
const (
	nonFiniteSum = momentsLength + iota
	deadSum
	summaryLength
)

func summarise(skipDead bool) stages.Sweep {
	return stages.Sweep{
		Sums:   summaryLength,
		Maxima: 2,
		Add: func(t stages.Tally, _, _ int, trace []float32, _ []float64) {
			if dead(trace) {
				t.Sums[deadSum]++
				if skipDead {
					return
				}
			}
			if addFinite(t, trace) {
				return
			}
			start := 0
			for k, x := range trace {
				if !isFinite(float64(x)) {
					t.Sums[nonFiniteSum]++
					addFinite(t, trace[start:k])
					start = k + 1
				}
			}
			addFinite(t, trace[start:])
		},
	}
}

// addFinite counts samples if there are some and all are finite.
func addFinite(t stages.Tally, samples []float32) (counted bool) {
	if len(samples) == 0 || !moments(t.Sums).add(samples) {
		return false
	}
	extremes(t.Maxima).add(samples)
	return true
}

const recordVersion = 1

type record struct {
	Version    int      `json:"version"`
	Count      int64    `json:"count"`
	Min        *float64 `json:"min"`
	Max        *float64 `json:"max"`
	Mean       *float64 `json:"mean"`
	Std        *float64 `json:"std"`
	RMS        *float64 `json:"rms"`
	NonFinite  int64    `json:"nonfinite"`
	DeadTraces int64    `json:"dead_traces"`
}

func writeRecord(w io.Writer, t stages.Tally, _ []float64) error {
	r := record{Version: recordVersion, Count: moments(t.Sums).count(), NonFinite: t.Sums[nonFiniteSum], DeadTraces: t.Sums[deadSum]}
	if r.Count > 0 {
		least, greatest := extremes(t.Maxima).values()
		mean, std, rms := moments(t.Sums).values()
		r.Min, r.Max, r.Mean, r.Std, r.RMS = &least, &greatest, &mean, &std, &rms
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
