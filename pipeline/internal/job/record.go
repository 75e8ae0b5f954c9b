package job

import (
	"fmt"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/meter"
	"github.com/seispipe/pipe/planner"
)

// RecordVersion is that of the JSON form of a [Record].
const RecordVersion = 1

// A Record says what one run did.
type Record struct {
	Version int           `json:"version"`
	Plan    *planner.Plan `json:"plan"`
	// MeasuredPeak is the high-water mark of the process, plus that of each
	// worker's program, as if they had all peaked at once.
	MeasuredPeak int64 `json:"measured_peak_bytes"`
	// OverBudget is the bytes by which that, or ProbePeak, passed the budget, if at all.
	OverBudget    int64   `json:"over_budget_bytes,omitempty"`
	Seconds       float64 `json:"seconds"`
	ChunksRun     int64   `json:"chunks_run"`
	ChunksResumed int64   `json:"chunks_resumed"`
	// Retries counts the chunks that were split because memory was refused.
	Retries int64 `json:"retries"`
	// Voxels counts those that the passes computed, without halos.
	Voxels int64 `json:"voxels"`
	// WorkerSeconds adds up the time for which each worker was busy, and StorageSeconds
	// the part of that in reads and writes.
	WorkerSeconds  float64 `json:"worker_seconds"`
	StorageSeconds float64 `json:"storage_seconds"`
	// Outputs lists those that were written. The rest were up to date.
	Outputs []string `json:"outputs"`
	Kernels string   `json:"kernels"`

	// Probes counts the slices that had to be measured. ProbePeak is the most
	// that the process and a probe held together.
	Probes          int     `json:"probes"`
	ProbePeak       int64   `json:"probe_peak_bytes"`
	PlanningSeconds float64 `json:"planning_seconds"`

	Timeline meter.Timeline `json:"-"`
}

func (j *Job) record(plan *planner.Plan, m *meter.Meter, published []string) *Record {
	peak := m.Peak()
	busy, moving := m.Seconds()
	return &Record{
		WorkerSeconds: busy, StorageSeconds: moving,
		Version: RecordVersion, Plan: plan, MeasuredPeak: peak, OverBudget: j.checkPeak(peak), Seconds: time.Since(j.started).Seconds(),
		ChunksRun: m.ChunksRun.Load(), ChunksResumed: m.ChunksResumed.Load(), Retries: m.Retries.Load(), Voxels: m.Voxels.Load(),
		Outputs: append([]string{}, published...), Kernels: j.book.Kernels, Timeline: m.Timeline(),
		Probes: j.prober.Probes, ProbePeak: j.prober.Peak, PlanningSeconds: j.planning.Seconds(),
	}
}

// checkPeak returns the bytes by which the job has passed its budget, given a peak
// that was just measured. It warns whenever that has grown.
func (j *Job) checkPeak(peak int64) int64 {
	budget := j.planner.ProbeBudget // which is the one for this machine
	if excess := peak - budget; excess > j.host.excess.Load() {
		j.host.excess.Store(excess)
		j.opts.Log.Warn(fmt.Sprintf("memory peaked at %s, which is %s over the budget of %s; where the limit is hard, "+
			"leave that much room between it and --memory", planner.FormatSize(peak), planner.FormatSize(excess), planner.FormatSize(budget)))
	}
	return j.host.excess.Load()
}
