package planner

import (
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/volume"
)

// Traffic is about what a pass asks of storage. Samples count as four bytes.
type Traffic struct {
	ReadBytes    int64 `json:"read_bytes"`
	Reads        int64 `json:"reads"`
	WrittenBytes int64 `json:"written_bytes"`
	Writes       int64 `json:"writes"`
	// Latency is the seconds of a request to the farthest storage, or 0 if all is local.
	Latency float64 `json:"latency_seconds,omitempty"`
}

// mostOverlap is the reads that a worker may have on their way at once.
const mostOverlap = 16

// ahead returns the memory with which each worker reads one distant source ahead of
// need: its share of what a choice leaves unused, after the queues.
func (s *sizer) ahead(read Storage, c choice) int64 {
	if read.Ahead == 0 || !s.executor.batched(c.resident) {
		return 0
	}
	var distant int64
	for _, other := range s.sources {
		if other.Ahead > 0 {
			distant++
		}
	}
	spare := s.spare(c) - s.queues(c)/int64(s.busy(c))
	return min(max(spare/distant, 0), read.Ahead) / mebibyte * mebibyte
}

// spare returns what a choice leaves of each worker's budget for reading ahead and for queues.
func (s *sizer) spare(c choice) int64 {
	bytes := s.workerBudget(c.workers) - s.needs(c)
	if s.distant {
		bytes -= s.waitingBytes(c, bytes)
	}
	return bytes
}

// waitingBytes returns each worker's part of the threads, and of the runtime's memory,
// that wait on so many bytes of its requests. These were measured.
func (s *sizer) waitingBytes(c choice, requested int64) int64 {
	return 8*mebibyte/int64(s.busy(c)) + requested/16
}

// requests returns how many move a box, batch planes at a time, and the voxels that
// they carry.
func (s *sizer) requests(l volume.Layout, box [3]float64, c choice, batch int) (count, voxels float64) {
	voxels, calls := s.moved(l, box, c, batch)
	if l.Grain != (volume.Shape{}) {
		return voxels / float64(l.Grain.Voxels()), voxels
	}
	return max(calls, sampleBytes*voxels/float64(max(l.Buffer, mebibyte))), voxels
}

// readWait returns the seconds for which a worker waits on the reads of a box.
func (s *sizer) readWait(read Storage, box [3]float64, c choice) float64 {
	if read.Latency == 0 {
		return 0
	}
	count, _ := s.requests(read.Layout, box, c, batchOf(read.Layout, c.batch))
	overlap := min(max(float64(s.ahead(read, c))/(2*mebibyte), 1), mostOverlap)
	return count * read.Latency / overlap
}

// writeWait is readWait for the writes of a box, with a queue of so many bytes.
func (s *sizer) writeWait(write Storage, box [3]float64, c choice, queue int64) float64 {
	if write.Latency == 0 {
		return 0
	}
	count, _ := s.requests(write.Layout, box, c, writeBatchOf(write.Layout, c.batch))
	return count * write.Latency / max(float64(queue)/float64(s.busy(c)*max(write.Layout.Buffer, mebibyte)), 1)
}

func (s *sizer) traffic(c choice) (t Traffic) {
	counts := s.counts(c.chunk)
	mean, chunks := s.meanChunk(counts), float64(s.extents*counts.Voxels())
	for _, read := range s.sources {
		count, voxels := s.requests(read.Layout, mean.read(), c, batchOf(read.Layout, c.batch))
		t.Reads, t.ReadBytes = t.Reads+int64(math.Ceil(chunks*count)), t.ReadBytes+int64(chunks*voxels*sampleBytes)
		t.Latency = max(t.Latency, read.Latency)
	}
	box, written := s.written(mean.own, c)
	for _, write := range s.sinks {
		count, _ := s.requests(write.Layout, box, written, writeBatchOf(write.Layout, c.batch))
		t.Writes, t.WrittenBytes = t.Writes+int64(math.Ceil(chunks*count)), t.WrittenBytes+int64(chunks*product(mean.own)*sampleBytes)
		t.Latency = max(t.Latency, write.Latency)
	}
	return t
}

// decodings returns how often a choice decodes each storage chunk of the source that fares worst.
func (s *sizer) decodings(c choice) (most float64) {
	counts := s.counts(c.chunk)
	mean := s.meanChunk(counts)
	for _, read := range s.sources {
		if grain := read.Layout.Grain; grain != (volume.Shape{}) {
			_, voxels := s.requests(read.Layout, mean.read(), c, batchOf(read.Layout, c.batch))
			once := 1.0
			for axis, count := range s.reach.span(s.extent) {
				once *= float64(ceilDiv(count, grain[axis]) * grain[axis])
			}
			most = max(most, voxels*float64(counts.Voxels())/once)
		}
	}
	return most
}

// decodingNote names a budget in which large storage chunks would be decoded fewer
// times, if they are decoded often and there is one.
func (s *sizer) decodingNote(c choice, number int) (string, bool) {
	const often, doublings = 3, 10
	now := s.decodings(c)
	if now < often || s.Chunking != (Chunking{}) {
		return "", false
	}
	richer := *s.planning
	richer.WorkerBudget = 0
	for range doublings {
		richer.Budget = (2*richer.Budget + mebibyte - 1) / mebibyte * mebibyte
		other := richer.sizer(s.draft, s.model)
		if c, fits := other.choose(); fits && other.decodings(c) < min(often, now/2) {
			return fmt.Sprintf("pass %d: each storage chunk of its input is decoded about %.0f times; with --memory %dMiB that would be %.0f",
				number, now, richer.Budget/mebibyte, max(other.decodings(c), 1)), true
		}
	}
	return "", false
}

func (t Traffic) String() string {
	text := fmt.Sprintf("reads %s in %s, writes %s in %s", FormatSize(t.ReadBytes), plural(t.Reads, "request"), FormatSize(t.WrittenBytes), plural(t.Writes, "request"))
	if t.Latency > 0 {
		text += fmt.Sprintf("; each waits %.2g ms", 1000*t.Latency)
	}
	return text
}
