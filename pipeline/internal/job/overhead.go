package job

import (
	"slices"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/workflows"
)

// An overhead is the resident size of this process without any samples: as it
// started, and once it had shed the code that only start-up needs.
type overhead struct {
	started, idle int64
	mapped        int64 // the part of idle that is mapped from files
	bookkeeping   int64 // that planning and running will add
	code          int64 // that only some workflows bring in
}

// measureOverhead sheds the code that only start-up needs, and measures the rest.
func measureOverhead() overhead {
	o := overhead{started: machine.StartupRSS()}
	machine.ShedCode()
	own := machine.OwnRSS()
	o.mapped = machine.FileRSS()
	o.idle = own + o.mapped
	return o
}

// remeasure adds what the process has gained since, such as its stages' tables,
// short of the bytes that are accounted for elsewhere.
func (o *overhead) remeasure(accounted int64) {
	own := o.idle - o.mapped
	if machine.OwnRSS()-own > mebibyte {
		machine.Shed()
	}
	o.idle += max(machine.OwnRSS()-own-accounted, 0)
}

// passBytes is what a pass takes in the plan, among the targets, and in the record
// while that is printed. It was measured on thousands of them.
const passBytes = 10 << 10

// allowFor sets memory aside for the most passes that a graph can have.
func (o *overhead) allowFor(g *workflows.Graph) {
	for _, n := range g.Nodes {
		o.bookkeeping += passBytes * int64(1+len(n.Stage.Sweeps))
	}
}

const (
	// networkBytes is what the client of S3 takes in code, connections and garbage, as
	// measured with all its requests under way.
	networkBytes = 12 * mebibyte
	// batchBytes is the code of planning and publishing, which a batch needs
	// throughout and so never sheds.
	batchBytes = 4 * mebibyte
)

// allowForCode sets memory aside if a workflow names any URL, or has several parts.
func (o *overhead) allowForCode(w *workflows.Workflow) {
	if slices.ContainsFunc(slices.Concat(w.Inputs(), w.Outputs()), s3.IsURL) {
		o.code += networkBytes
	}
	if len(w.Parts()) > 1 {
		o.code += batchBytes
	}
}

// usuallyMapped is the most that stays mapped as a rule. More is code that came
// straight back by chance, and is part of the growth that is expected anyway.
const usuallyMapped = 6 * mebibyte

// A run pages its code back in and fills its heap. These margins for that were
// measured, and the tests hold real processes to them.
func (o overhead) expected() int64 {
	return o.idle - max(o.mapped-usuallyMapped, 0) + o.bookkeeping + o.code + 6*mebibyte
}

// reserved returns the part of a budget that workers may not have. Start-up is over by
// then, and varies by megabytes, so it counts only against a budget that it would pass.
func (o overhead) reserved(budget int64) int64 {
	bytes := o.expected() + 8*mebibyte
	if started := o.started + 2*mebibyte; started > budget {
		bytes = max(bytes, started)
	}
	return bytes / mebibyte * mebibyte
}

func (o overhead) whileProbing() int64 { return o.idle + o.bookkeeping/2 + 8*mebibyte }

// probe returns the size of a probe before its slice. Its own start-up must fit
// in that and the least room for a slice.
func (o overhead) probe() int64 { return max(o.idle+5*mebibyte, o.started-4*mebibyte) }
