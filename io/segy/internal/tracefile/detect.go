package tracefile

import (
	"context"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// Detect finds the traces of an input.
func Detect(ctx context.Context, in Input, opts volume.ReadOptions) (*File, error) {
	f := &File{Input: in}
	propose := f.segyReadings
	if in.Unix {
		propose = f.unixReadings
	}
	readings, err := propose(opts)
	if err != nil {
		return nil, err
	}
	best, err := f.choose(readings)
	if err != nil {
		return nil, err
	}
	if best.Start > MaxHeadBytes {
		return nil, f.Bad("bytes %v put %d bytes of headers before the first trace, past the limit of %d; "+
			"export the file with fewer extended text headers", header.ExtendedText, best.Start, MaxHeadBytes)
	}
	f.Frame = best.Frame
	f.Inferences = append(f.Inferences, best.Inferences...)
	f.Warnings = append(f.Warnings, best.Warnings...)
	if err := f.countTraces(ctx, best, opts.Salvage); err != nil {
		return nil, err
	}
	f.Head = make([]byte, f.Start)
	if err := f.Fill(f.Head, 0); err != nil {
		return nil, err
	}
	return f, f.checkSamples(opts)
}

// segyReadings lists the ways to take a SEG-Y file, the most literal first.
func (f *File) segyReadings(opts volume.ReadOptions) ([]reading, error) {
	if f.Size < header.FileBytes {
		return nil, f.Bad("the file is too short to be SEG-Y: it holds %d bytes, and the text and binary headers alone "+
			"take %d; check that it was copied or downloaded whole", f.Size, header.FileBytes)
	}
	head := make([]byte, header.FileBytes)
	if err := f.Fill(head, 0); err != nil {
		return nil, err
	}
	orders, err := f.byteOrders(head, opts)
	if err != nil {
		return nil, err
	}
	var all []reading
	var failure error
	for _, little := range orders {
		readings, err := f.readingsOf(header.Header{Bytes: head, Little: little}, opts)
		if failure == nil {
			failure = err
		}
		for _, r := range readings {
			if len(orders) > 1 {
				r.Infer("%s: the file size fits that order", header.OrderName(little))
			}
			all = append(all, r)
		}
	}
	if len(all) == 0 {
		return nil, failure
	}
	return all, nil
}

// byteOrders returns whether the file is little-endian: both answers if only
// its size can tell.
func (f *File) byteOrders(head []byte, opts volume.ReadOptions) ([]bool, error) {
	if opts.ByteOrder != "" {
		return []bool{opts.ByteOrder == "little"}, nil
	}
	switch mark := (header.Header{Bytes: head}).Int(header.OrderMark); mark {
	case header.Mark, 0x04030201:
		return []bool{mark != header.Mark}, nil
	case 0x02010403, 0x03040102:
		return nil, f.Bad("bytes %v hold %#08x, so the file's bytes are swapped in pairs, which cannot be read; "+
			"export it again as big- or little-endian, or set byte_order if only the mark is wrong", header.OrderMark, mark)
	}
	for _, little := range []bool{false, true} {
		code := header.Header{Bytes: head, Little: little}.Int(header.FormatCode)
		if header.SampleType(code, little).Valid() || code == header.FixedPointCode {
			f.Infer("%s: the format code at bytes %v is valid in that order", header.OrderName(little), header.FormatCode)
			return []bool{little}, nil
		}
	}
	return []bool{false, true}, nil
}

// readingsOf lists every combination of the claims of a binary header with
// what is true instead when they are stale.
func (f *File) readingsOf(h header.Header, opts volume.ReadOptions) ([]reading, error) {
	f.Code = h.Int(header.FormatCode)
	switch {
	case opts.SampleFormat != 0:
		f.Code = opts.SampleFormat
	case f.Code == header.FixedPointCode:
		return nil, f.Bad("bytes %v give sample format 4, fixed point with gain, which is obsolete and not read; "+
			"if the code is wrong, set sample_format to %s", header.FormatCode, header.FormatCodes)
	case !header.SampleType(f.Code, h.Little).Valid():
		return nil, f.Bad("unknown sample format %d at bytes %v; if the file is SEG-Y, set sample_format to %s",
			f.Code, header.FormatCode, header.FormatCodes)
	}
	base := reading{Frame: Frame{HeaderBytes: header.TraceBytes, Type: header.SampleType(f.Code, h.Little)}, end: f.Size}
	readings, err := f.withStarts(base, h)
	if err != nil {
		return nil, err
	}
	stated, field := h.Int(header.FileSamples), header.FileSamples
	if h.Revision2() {
		if readings, err = f.withRevision2(readings, h); err != nil {
			return nil, err
		}
		if long := h.Int(header.LongSamples); long != 0 {
			stated, field = long, header.LongSamples
		}
	}
	if stated > volume.MaxSamples && opts.SampleCount == 0 {
		return nil, f.Bad("bytes %v claim %d samples a trace, past the limit of %d; set sample_count to the true number",
			field, stated, volume.MaxSamples)
	}
	return f.withSamples(readings, stated, field, opts.SampleCount)
}

// withStarts varies where the first trace lies.
func (f *File) withStarts(r reading, h header.Header) ([]reading, error) {
	if first := int64(h.Int(header.FirstTrace)); first != 0 && h.Revision2() {
		if first < header.FileBytes || first > min(f.Size, MaxHeadBytes) {
			return nil, f.Bad("bytes %v put the first trace at offset %d, but it must lie between %d and %d; mend the header",
				header.FirstTrace, uint64(first), header.FileBytes, min(f.Size, MaxHeadBytes))
		}
		r.Start = first
		return []reading{r}, nil
	}
	r.Start = header.FileBytes
	claimed := h.Int(header.ExtendedText)
	blocks := claimed
	if claimed == -1 {
		var err error
		if blocks, err = f.countText(); err != nil {
			return nil, err
		}
	}
	var readings []reading
	if start := r.Start + int64(blocks)*header.TextBytes; blocks > 0 && start <= f.Size {
		readings = append(readings, r)
		readings[0].Start = start
		if claimed == -1 {
			readings[0].Infer("%d extended text headers: the last holds ((SEG: EndText))", blocks)
		}
	}
	if claimed != 0 {
		r.Infer("no extended text headers: the file does not fit the count of %d at bytes %v", claimed, header.ExtendedText)
	}
	return append(readings, r), nil
}

// countText counts extended text headers up to the one that ends them, and
// returns 0 if none does.
func (f *File) countText() (int, error) {
	block := make([]byte, header.TextBytes)
	for n := 1; header.FileBytes+int64(n)*header.TextBytes <= min(f.Size, MaxHeadBytes); n++ {
		if err := f.Fill(block, header.FileBytes+int64(n-1)*header.TextBytes); err != nil {
			return 0, err
		}
		if header.EndsText(block) {
			return n, nil
		}
	}
	return 0, nil
}

// withRevision2 varies the extra trace headers and the trailer.
func (f *File) withRevision2(readings []reading, h header.Header) ([]reading, error) {
	extras := []int{h.Int(header.ExtraHeaders)}
	if wide := h.Int(header.WideExtraHeaders); wide > 0 && wide <= MaxExtraHeaders && wide != extras[0] {
		extras = append(extras, wide)
	}
	if extras[0] > MaxExtraHeaders {
		return nil, f.Bad("bytes %v claim %d extra headers on each trace, past the limit of %d; mend the header",
			header.ExtraHeaders, extras[0], MaxExtraHeaders)
	}
	declared := int64(h.Int(header.TraceCount))
	if declared < 0 {
		declared = 1<<63 - 1
	}
	trailers := trailerCounts(h.Int(header.Trailers), declared)
	var varied []reading
	for _, r := range readings {
		r.declared, r.openEnded = declared, h.Int(header.Trailers) < 0
		for _, extra := range extras {
			for _, blocks := range trailers {
				v := r.clone()
				v.HeaderBytes += extra * header.TraceBytes
				v.end -= int64(blocks) * header.TextBytes
				if blocks > 0 {
					v.Infer("%d trailer blocks (bytes %v) are skipped", blocks, header.Trailers)
				}
				varied = append(varied, v)
			}
		}
	}
	return varied, nil
}

// trailerCounts lists the numbers of trailer blocks to try. A negative claim
// means that there are some, and a count of traces then says where they start.
func trailerCounts(claimed int, traces int64) []int {
	const mostUncounted = 64
	counts := []int{0}
	if claimed > 0 {
		return []int{claimed, 0}
	}
	for claimed < 0 && traces == 0 && len(counts) <= mostUncounted {
		counts = append(counts, len(counts))
	}
	return counts
}

// withSamples varies the length of a trace: as stated in a field of the binary
// header, or as the first trace has it.
func (f *File) withSamples(readings []reading, stated int, field header.Field, given int) ([]reading, error) {
	var varied []reading
	for _, r := range readings {
		first, err := f.signature(r.Frame, r.Start)
		if err != nil {
			return nil, err
		}
		counts := slices.Compact([]int{stated, first.samples})
		if given != 0 {
			counts = []int{given}
		}
		for _, count := range counts {
			v := r.clone()
			v.Samples = count
			switch {
			case count == 0:
				continue
			case given != 0:
			case count != stated:
				v.Infer("%d samples a trace, from bytes %v of trace 1: the file does not fit the %d at bytes %v",
					count, header.Samples, stated, field)
			case first.samples != count && first.samples != 0:
				v.Infer("%d samples a trace, from bytes %v: the %d at bytes %v of trace 1 is stale",
					count, field, first.samples, header.Samples)
			}
			varied = append(varied, v)
		}
		if given == 0 {
			varied = append(varied, r.unwrapped(first.samples)...)
		}
	}
	switch {
	case len(varied) > 0:
		return varied, nil
	case f.Size <= readings[0].Start:
		return nil, f.noTraces()
	}
	return nil, f.Bad("no sample count: bytes %v of the file and %v of trace 1 are zero; set sample_count", field, header.Samples)
}

func (f *File) noTraces() error {
	return f.Bad("the file holds no traces: its %d bytes are only headers; check that it was exported whole", f.Size)
}
