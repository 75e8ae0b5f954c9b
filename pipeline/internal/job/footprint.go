package job

import "github.com/seispipe/pipe/pipeline/internal/machine"

// A footprint is the resident size of this process without any samples: as it
// started, and once it had shed the code that only start-up needs.
type footprint struct {
	started, idle int64
	mapped        int64 // the part of idle that is mapped from files
}

// measureFootprint sheds the code that only start-up needs, and measures the rest.
func measureFootprint() footprint {
	f := footprint{started: machine.RSS()}
	machine.ShedCode()
	own := machine.OwnRSS()
	f.mapped = machine.FileRSS()
	f.idle = own + f.mapped
	return f
}

// remeasure adds what the process has gained since, such as its stages' tables,
// short of the bytes that are accounted for elsewhere.
func (f *footprint) remeasure(accounted int64) {
	own := f.idle - f.mapped
	if machine.OwnRSS()-own > mebibyte {
		machine.Shed()
	}
	f.idle += max(machine.OwnRSS()-own-accounted, 0)
}

// usuallyMapped is the most that stays mapped as a rule. More is code that came
// straight back by chance, and is part of the growth that is expected anyway.
const usuallyMapped = 6 * mebibyte

// A run pages its code back in and fills its heap. These margins for that were
// measured, and the tests hold real processes to them.
func (f footprint) expected() int64 { return f.idle - max(f.mapped-usuallyMapped, 0) + 6*mebibyte }
func (f footprint) reserved() int64 {
	return max(f.idle+12*mebibyte, f.started+2*mebibyte) / mebibyte * mebibyte
}
func (f footprint) whileProbing() int64 { return f.idle + 8*mebibyte }

// probe returns the size of a probe before its slice. Its own start-up must fit
// in that and the least room for a slice.
func (f footprint) probe() int64 { return max(f.idle+5*mebibyte, f.started-4*mebibyte) }
