package tracefile

import (
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// unixReadings returns the way to take a Seismic Unix file. Nothing in one
// gives its byte order, so both are tried.
func (f *File) unixReadings(opts volume.ReadOptions) ([]reading, error) {
	if f.Size < header.TraceBytes {
		return nil, f.Bad("the file holds no traces: it has %d bytes, and one Seismic Unix trace header takes %d",
			f.Size, header.TraceBytes)
	}
	f.Code = header.IEEECode
	if opts.SampleFormat != 0 {
		f.Code = opts.SampleFormat
	}
	var both [2]reading
	for n, little := range []bool{false, true} {
		r := &both[n]
		r.Frame = Frame{HeaderBytes: header.TraceBytes, Samples: opts.SampleCount, Type: header.SampleType(f.Code, little)}
		r.end = f.Size
		if r.Samples == 0 {
			first, err := f.signature(r.Frame, 0)
			if err != nil {
				return nil, err
			}
			if r.Samples = first.samples; r.Samples == 0 {
				return nil, f.Bad("no sample count: bytes %v of trace 1 are zero; set sample_count", header.Samples)
			}
		}
		readings := []reading{*r}
		if opts.SampleCount == 0 {
			readings = append(readings, r.unwrapped(r.Samples)...)
		}
		var err error
		if *r, err = f.choose(readings); err != nil || opts.ByteOrder != "" && little == (opts.ByteOrder == "little") {
			return []reading{*r}, err
		}
	}
	for n, r := range both {
		if r.beats(both[1-n]) {
			r.Infer("%s: the file fits the sample count at bytes %v in that order", header.OrderName(n == 1), header.Samples)
			return []reading{r}, nil
		}
	}
	return f.likelierOrder(both)
}

// likelierOrder settles the byte order where the sample count reads alike both
// ways: swapped, small integers become huge and ordinary amplitudes extreme.
func (f *File) likelierOrder(both [2]reading) ([]reading, error) {
	first := make([]byte, min(f.Size, int64(min(both[0].Stride(), both[1].Stride())), 1<<16))
	if err := f.Fill(first, 0); err != nil {
		return nil, err
	}
	var oddities [2]int
	for n, r := range both {
		h := r.Header(first)
		for at := 1; at <= header.CDP.Byte; at += 4 {
			if v := h.Int(header.Word(at)); max(v, -v) >= 1<<24 {
				oddities[n]++
			}
		}
		samples := make([]float32, (len(first)-header.TraceBytes)/r.Type.Size)
		r.Type.Decode(samples, first[header.TraceBytes:])
		for _, v := range samples {
			if extreme(v) {
				oddities[n]++
			}
		}
	}
	for n, r := range both {
		if oddities[n] < oddities[1-n] {
			r.Infer("%s: the numbers of trace 1 are plausible in that order", header.OrderName(n == 1))
			return []reading{r}, nil
		}
	}
	return nil, f.Bad("the byte order is ambiguous: bytes %v of trace 1 give %d samples big-endian and %d little-endian, "+
		"and the file fits neither better; if it is Seismic Unix, set byte_order", header.Samples, both[0].Samples, both[1].Samples)
}
