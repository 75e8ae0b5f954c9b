package job

import (
	"cmp"
	"math"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/calibrate"
	"github.com/seispipe/pipe/pipeline/internal/forecast"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
	"github.com/seispipe/pipe/pipeline/internal/pool"
	"github.com/seispipe/pipe/pipeline/internal/target"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

const (
	sampleBytes = 4
	// A run that writes less is over before the disk could be timed for it.
	worthTiming = 64 * mebibyte
	// An outline is sampled in about so many runs of crosslines, of at most this length.
	sampledRuns, sampledRun = 128, 1024
	// Tracing an outline takes time in proportion to the workflow, so the passes after
	// the first few are taken to have the last one.
	outlinedPasses = 16
)

// forecast returns that of a run of a plan, or nil if nobody would be told of it.
func (j *Job) forecast(plan *planner.Plan, targets *target.Set) *forecast.Forecast {
	if j.opts.TimeLeft == nil {
		return nil
	}
	passes, present, outlined := make([]forecast.Pass, len(plan.Passes)), 1.0, 0
	disk, spilled := calibrate.Closing{}, map[int]float64{} // bytes, by node
	if plan.OutputBytes+plan.ScratchBytes >= worthTiming {
		disk = j.bench().Closing(j.scratch.Nearby())
	}
	for number, pass := range plan.Passes {
		result, boxes := targets.Left(number)
		var voxels float64
		for _, box := range boxes {
			voxels += float64(box.Shape().Voxels())
		}
		for _, t := range pass.Targets {
			if t.Kind == planner.Spill {
				spilled[t.Node] = sampleBytes * float64(pass.Voxels())
			}
		}
		if voxels == 0 {
			continue
		}
		if outlined++; outlined <= outlinedPasses {
			present = presentShare(result, boxes, voxels)
		}
		share, cuts := voxels/float64(pass.Voxels()), math.Ceil(float64(pass.Region.Shape()[2])/float64(pass.Chunk[2]))
		passes[number] = forecast.Pass{
			Work:    forecast.Work{Present: present * voxels, Absent: (1 - present) * voxels},
			Columns: share * float64(pass.Chunks) / cuts, Workers: pass.Memory.Busy, Seconds: share * pass.PredictedSeconds,
		}
		// Checkpoints sync all but the last of a long pass as it goes.
		unsynced := min(share, cmp.Or(j.opts.Checkpoint, pool.DefaultInterval).Seconds()/pass.PredictedSeconds)
		passes[number].Closing = disk.Sync * unsynced * float64(pass.Traffic.WrittenBytes)
		for _, node := range pass.Frees {
			passes[number].Closing += disk.Delete * spilled[node]
		}
	}
	return forecast.New(passes, time.Now())
}

// presentShare returns about how much of some boxes of a result, with so many voxels, is present.
func presentShare(result *workflows.Node, boxes []volume.Box, voxels float64) (share float64) {
	if lineage.Full(result) {
		return 1
	}
	outline, live := lineage.Live(result), make([]bool, sampledRun)
	for _, box := range boxes {
		shape := box.Shape()
		weight, run := float64(shape.Voxels())/voxels, live[:min(sampledRun, shape[1])]
		runs := int(math.Ceil(weight * sampledRuns))
		for n := range runs {
			// Steps of the golden ratio spread the runs evenly across the crosslines.
			_, across := math.Modf(0.5 + float64(n)*math.Phi)
			if outline(box.Min[0]+(2*n+1)*shape[0]/(2*runs), box.Min[1]+int(across*float64(shape[1]-len(run)+1)), run) != nil {
				return 1 // the pass will say what is wrong
			}
			for _, present := range run {
				if present {
					share += weight / float64(runs*len(run))
				}
			}
		}
	}
	return min(share, 1)
}
