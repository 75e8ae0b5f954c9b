package planner

import (
	"encoding/json"
	"fmt"
	"slices"
)

const (
	// cacheBytes is the working set at which half the cache misses have set in.
	cacheBytes = 8 * mebibyte
	// leastUncached is the least that those misses cost, as a multiple of a voxel's
	// own time. A probe may measure less, since it has the shared cache to itself.
	leastUncached = 3
)

// A TimeModel predicts the seconds of one call: a plane for steps, and a whole
// chunk for a user's program. It can be printed and stored, but its terms are
// the planner's own, and may change.
type TimeModel struct {
	call, voxel float64
	uncached    float64 // is added for each voxel as the chunk outgrows the caches
	sweep       float64 // for a voxel in one of the stage's sweeps
}

// fitTime returns the least-squares time model of the points. It has a term for
// cache misses only if caches is set.
func fitTime(points []Point, caches bool) TimeModel {
	var rows [][]float64
	var ones, sweeps []float64
	for _, p := range points {
		// Dividing by the time makes the errors relative.
		t := max(p.Seconds, 1e-9)
		missed := pressure(p.Peak) * indicator(caches)
		rows = append(rows, []float64{1 / t, p.Work * (1 + leastUncached*missed) / t, p.Work * missed / t})
		ones, sweeps = append(ones, 1), append(sweeps, p.SweepSeconds)
	}
	c := regress(rows, ones, []bool{true, true, true})
	return TimeModel{call: c[0], voxel: c[1], uncached: (leastUncached*c[1] + c[2]) * indicator(caches), sweep: slices.Min(sweeps)}
}

func (t TimeModel) seconds(voxels float64, memory int64) float64 {
	return t.call + voxels*(t.voxel+t.uncached*pressure(memory))
}

// pressure rises from 0 to 1 as a working set outgrows the caches.
func pressure(memory int64) float64 { return float64(memory) / float64(memory+cacheBytes) }

// String formats the time model as a range of costs.
func (t TimeModel) String() string {
	text := fmt.Sprintf("%.2f", t.voxel*1e9)
	if text == "0.00" && t.uncached > 0 {
		text = fmt.Sprintf("up to %.2f", (t.voxel+t.uncached)*1e9)
	} else if t.uncached > 0 {
		text += fmt.Sprintf(" to %.2f", (t.voxel+t.uncached)*1e9)
	}
	if t.call >= 0.01 {
		return fmt.Sprintf("%s ns a voxel, %s a chunk", text, FormatSeconds(t.call))
	}
	return fmt.Sprintf("%s ns a voxel, %.0f µs a plane", text, t.call*1e6)
}

type storedTime struct {
	Call     float64 `json:"call"`
	Voxel    float64 `json:"voxel"`
	Uncached float64 `json:"uncached"`
	Sweep    float64 `json:"sweep,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (t TimeModel) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedTime{t.call, t.voxel, t.uncached, t.sweep})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *TimeModel) UnmarshalJSON(data []byte) error {
	var s storedTime
	err := json.Unmarshal(data, &s)
	*t = TimeModel{s.Call, s.Voxel, s.Uncached, s.Sweep}
	return err
}
