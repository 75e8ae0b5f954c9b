package segy

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/seispipe/pipe/io/internal/numbers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/rewrite"
	"github.com/seispipe/pipe/io/volume"
)

func declareOptions(unix bool) *volume.Options {
	const lastByte, lastCode = header.TraceBytes - 1, 16
	widths, orders := []string{"2", "4"}, []string{"big", "little"}
	declared := &volume.Options{
		Read: []volume.Option{
			{Name: "inline_byte", Type: volume.IntegerOption, Min: 1, Max: lastByte, Doc: "where the inline number starts in a trace header, from 1"},
			{Name: "crossline_byte", Type: volume.IntegerOption, Min: 1, Max: lastByte, Doc: "where the crossline number starts in a trace header, from 1"},
			{Name: "inline_width", Type: volume.IntegerOption, Choices: widths, Doc: "bytes in the inline number: 2 or 4"},
			{Name: "crossline_width", Type: volume.IntegerOption, Choices: widths, Doc: "bytes in the crossline number: 2 or 4"},
			{Name: "sample_format", Type: volume.IntegerOption, Min: 1, Max: lastCode, Doc: "the SEG-Y format code: 1 is IBM float, 5 is IEEE float"},
			{Name: "sample_count", Type: volume.IntegerOption, Min: 1, Max: volume.MaxSamples, Doc: "samples in a trace"},
			{Name: "byte_order", Choices: orders, Doc: "the byte order of headers and samples"},
			{Name: "duplicates", Choices: []string{"error", "first", "last"}, Doc: "which of two traces in one cell to keep; an error if not given"},
			{Name: "salvage", Type: volume.BoolOption, Doc: "read the whole traces of a truncated file"},
			{Name: "layout", Choices: []string{"auto", "line"}, Doc: "`line` reads the traces as one line in file order, whatever their headers say"},
			{Name: "gathers", Choices: []string{"cmp", "shot", "receiver", "none"}, Doc: "how to group prestack traces, whatever their order; `none` says that the file is a stack"},
			{Name: "offset_byte", Type: volume.IntegerOption, Min: 1, Max: lastByte - 2, Doc: "where the 4 bytes of the offset start in a trace header; 37 if not given"},
			{Name: "offset_unit", Choices: []string{"m", "ft", "deg"}, Doc: "the unit of the offsets, if it is not the file's; `deg` for angle gathers"},
			{Name: "delays", Choices: []string{"error", "pad"}, Doc: "`pad` puts traces that start at different times on one axis; an error if not given"},
			{Name: "weighting", Choices: []string{"apply", "ignore"}, Doc: "whether integer samples are scaled by the weighting factor at byte 169; they are if not given"},
		},
		Write: []volume.Option{
			{Name: "sample_format", Type: volume.IntegerOption, Min: 1, Max: lastCode, Doc: "the SEG-Y format code: 5 (IEEE float) if not given, 1 for IBM float; an integer format needs `scale`"},
			{Name: "scale", Type: volume.NumberOption, AboveMin: true, Max: math.Inf(1), Doc: "multiplies samples on their way to an integer format"},
			{Name: "byte_order", Choices: orders, Doc: "the byte order of a SEG-Y or Seismic Unix file"},
			{Name: "fill_holes", Type: volume.BoolOption, Doc: "write a dead SEG-Y trace wherever the outline has none"},
			{Name: "inline_byte", Type: volume.IntegerOption, Min: 1, Max: lastByte - 2, Doc: "where to write the inline number in a trace header, from 1, as 4 bytes; it also stays where it was"},
			{Name: "crossline_byte", Type: volume.IntegerOption, Min: 1, Max: lastByte - 2, Doc: "where to write the crossline number, likewise"},
		},
		CheckRead:  checkRead,
		CheckWrite: func(o volume.WriteOptions) error { return checkWrite(o, unix) },
	}
	if !unix {
		declared.Write = append(declared.Write, volume.Option{
			Name: "text_header", Type: volume.FileOption, Choices: []string{rewrite.KeepText, rewrite.AutoText},
			Doc: "the SEG-Y text header: `keep` the input's (the default), `auto` for the true geometry and history, or a template file",
		})
	}
	return declared
}

func checkRead(o volume.ReadOptions) error {
	if o.Values().Text("layout") == "line" && cmp.Or(o.InlineByte, o.CrosslineByte, o.InlineWidth, o.CrosslineWidth) != 0 {
		return errors.New("layout: line numbers the traces in file order: remove it, or the bytes and widths of the line numbers")
	}
	if by := o.Values().Text("gathers"); by != "" && by != "none" && o.Values().Text("layout") == "line" {
		return errors.New("layout: line takes the traces one by one as they lie: remove it, or gathers")
	}
	return cmp.Or(checkWord("inline", o.InlineByte, o.InlineWidth), checkWord("crossline", o.CrosslineByte, o.CrosslineWidth), checkCode(o.SampleFormat))
}

func checkWord(axis string, at, width int) error {
	width = cmp.Or(width, 4)
	if last := header.TraceBytes - width + 1; at > last {
		return fmt.Errorf("%s_byte must be from 1 to %d for a number of %d bytes, not %d", axis, last, width, at)
	}
	return nil
}

func checkCode(code int) error {
	if code != 0 && !header.SampleType(code, false).Valid() {
		return fmt.Errorf("sample_format must be %s, not %d", header.FormatCodes, code)
	}
	return nil
}

func checkWrite(o volume.WriteOptions, unix bool) error {
	if err := cmp.Or(checkCode(o.SampleFormat), checkLineBytes(o.Values())); err != nil {
		return err
	}
	code := cmp.Or(o.SampleFormat, header.IEEECode)
	t := header.SampleType(code, false)
	switch integer := t.Kind == numbers.Int || t.Kind == numbers.Uint; {
	case unix && code != header.IEEECode:
		return fmt.Errorf("samples of Seismic Unix are always float32, not %v: remove sample_format", t)
	case integer && o.Scale == 0:
		return fmt.Errorf("sample_format %d is %v, which needs a positive scale to multiply the samples by; "+
			"set scale, to 1 if they are whole numbers already", code, t)
	case !integer && o.Scale != 0 && o.Scale != 1:
		return errors.New("scale applies only to an integer sample_format: remove it, or scale the samples with expr")
	}
	return nil
}

// checkLineBytes refuses places for the line numbers that would spoil the file.
func checkLineBytes(options volume.Values) error {
	var chosen []header.Field
	for _, name := range []string{"inline_byte", "crossline_byte"} {
		if options.Int(name) == 0 {
			continue
		}
		f := header.Word(options.Int(name))
		switch axis := sampleAxisWord(f); {
		case axis != "":
			return fmt.Errorf("%s cannot be %d: %s", name, f.Byte, axis)
		case f.Overlaps(header.TraceKind):
			return fmt.Errorf("%s cannot be %d: bytes %v must say whether a trace is dead", name, f.Byte, header.TraceKind)
		case f.Overlaps(header.TimeScalar):
			return fmt.Errorf("%s cannot be %d: bytes %v scale the first sample", name, f.Byte, header.TimeScalar)
		case len(chosen) > 0 && f.Overlaps(chosen[0]):
			return fmt.Errorf("inline_byte and crossline_byte must be at least 4 apart, but bytes %v and %v overlap", chosen[0], f)
		}
		chosen = append(chosen, f)
	}
	return nil
}
