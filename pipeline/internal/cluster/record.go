package cluster

import (
	"time"

	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/pipeline/internal/meter"
)

// Record sums up a submission that has finished. Its peak is that of the
// largest task, its time includes the queue, and each shard counts as a worker.
func (s *Submission) Record(outputs []string) *job.Record {
	r := &job.Record{Version: job.RecordVersion, Plan: s.Plan, Outputs: []string{}}
	since := func(t time.Time) float64 { return t.Sub(s.Created).Seconds() }
	for number := range s.Steps {
		for _, t := range s.tasks(number) {
			o := s.Outcome(t)
			if o == nil {
				continue // it had nothing to do
			}
			r.MeasuredPeak, r.Seconds = max(r.MeasuredPeak, o.MeasuredPeak), max(r.Seconds, since(o.Ended))
			r.OverBudget = max(r.OverBudget, o.OverBudget)
			if t != s.Last() {
				r.ChunksRun, r.ChunksResumed = r.ChunksRun+o.ChunksRun, r.ChunksResumed+o.ChunksResumed
				r.Timeline.Spans = append(r.Timeline.Spans, meter.Span{Pass: t.Step, Worker: t.Shard, Start: since(o.Started), End: since(o.Ended)})
			}
		}
	}
	homes, _ := home.NewLayout(s.Settings.Provenance, s.Settings.Scratch, outputs) // it was sound when it was submitted
	for _, output := range outputs {
		if p, err := home.ReadProvenance(homes.Of(output).Provenance); err == nil && p.Created.After(s.Created) {
			r.Outputs = append(r.Outputs, output)
		}
	}
	return r
}
