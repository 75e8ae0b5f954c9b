package segy

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

func TestRefusals(t *testing.T) {
	type opts = volume.ReadOptions
	repeated := func() *fixture { return build(append(cells(4, 5), [2]int{11, 22}), 6, false) }
	stray := func() *fixture { return plain().setIn(7, 189, int32(900000)) }
	silent := build(cells(1, 2), 257, false).asUnix().set(9, int32(0)).set(21, int32(0))
	clear(silent.traces[0].data)
	for _, c := range []struct {
		name string
		file *fixture
		opts opts
		want []string
	}{
		{"empty", &fixture{}, opts{}, []string{"too short", "0 bytes"}},
		{"no traces", build(nil, 6, false), opts{}, []string{"no traces"}},
		{"no traces after text", build(nil, 6, false).text("a").set(3505, int16(1)), opts{}, []string{"no traces"}},
		{"pairs swapped", plain().set(3297, uint32(0x02010403)), opts{}, []string{"3297-3300", "swapped in pairs"}},
		{"unknown format", plain().set(3225, int16(13)), opts{}, []string{"format 13", "3225", "sample_format"}},
		{"fixed point", plain().set(3225, int16(4)), opts{}, []string{"obsolete"}},
		{"absurd count", plain().revision2().set(3269, uint32(4e9)), opts{}, []string{"3269-3272", "limit"}},
		{"absurd extra headers", plain().revision2().set(3507, uint16(60000)), opts{}, []string{"3507-3508", "limit"}},
		{"absurd offset", plain().revision2().set(3521, uint64(1<<63)), opts{}, []string{"3521-3528"}},
		{"absurd trace count", plain().revision2().set(3513, uint64(1<<63)), opts{}, []string{"truncated"}},
		{"no count", plain().set(3221, int16(0)).set(115, int16(0)), opts{}, []string{"no sample count", "sample_count"}},
		{"partial trace", plain().cut(), opts{}, []string{"truncated", "19 whole traces", "salvage"}},
		{"partial trace, stale count fits", plain().cut().set(115, int16(1259)), opts{}, []string{"truncated", "19 whole traces"}},
		{"partial trace past a stale total", plain().revision2().set(3513, uint64(10)).cut(), opts{}, []string{"truncated"}},
		{"fewer traces than declared", plain().revision2().set(3513, uint64(25)), opts{}, []string{"truncated", "declare 25", "20 whole"}},
		{"nothing to salvage", build(cells(1, 1), 6, false).cut(), opts{Salvage: true}, []string{"truncated", "0 whole"}},
		{"variable length", plain().resize(3, 9), opts{Salvage: true}, []string{"variable", "9 in trace 4"}},
		{"short last trace", plain().resize(19, 2), opts{}, []string{"variable", "2 in trace 20"}},
		{"lengths that add up", plain().resize(3, 9).resize(8, 3), opts{}, []string{"variable", "9 in trace 4"}},
		{"no interval", plain().set(3217, int16(0)).set(117, int16(0)), opts{}, []string{"no sample interval", "sample_interval"}},
		{"two intervals", plain().set(117, int16(2000)), opts{}, []string{"disagree", "4000", "2000", "sample_interval"}},
		{"one odd interval", plain().setIn(9, 117, int16(2000)), opts{}, []string{"disagree", "2000 in trace 10"}},
		{"negative long interval", plain().revision2().set(3273, -1.0), opts{}, []string{"3273-3280"}},
		{"delays", plain().setIn(9, 109, int16(16)), opts{}, []string{"delay differs", "trace 10 at 16 ms", "109-110"}},
		{"no depth unit", plain(), opts{Domain: "depth"}, []string{"3255", "unit"}},
		{"duplicates", repeated(), opts{}, []string{"duplicate", "traces 8 and 21", "inline 11, crossline 22", "duplicates"}},
		{"a full count with a repeat", plain().setIn(6, 193, int32(20)), opts{}, []string{"traces 6 and 7"}},
		{"prestack", repeated().setIn(20, 37, int32(50)), with("gathers", "none"), []string{"prestack", "offsets 0 and 50"}},
		{"stray", stray(), opts{}, []string{"too sparse", "trace 8", "900000", "189-192"}},
		{"stray beside a CDP counter", stray().word(21, counter), opts{}, []string{"too sparse", "trace 8"}},
		{"stray in given words", stray(), opts{InlineByte: 189}, []string{"too sparse", "trace 8"}},
		{"stray at 9/21", plain().linesAt(9, 21).setIn(2, 21, int32(-7000)), opts{}, []string{"too sparse", "trace 3", "21-24"}},
		{"shots as CMPs", plain().linesAt(9, 13), with("gathers", "cmp"), []string{"no CDP numbers", "`headers`"}},
		{"no receivers", plain(), with("gathers", "receiver"), []string{"81/85", "`headers`"}},
		{"no seismic traces", plain().set(29, int16(4)), with("gathers", "shot"), []string{"dead or auxiliary"}},
		{"a stray CDP", unnumbered(4, 5).word(21, inlineOf).setIn(3, 21, int32(9e6)), with("gathers", "cmp"), []string{"too sparse", "9000000"}},
		{"a grid at unusual bytes", plain().linesAt(25, 233), opts{}, []string{"no inline and crossline", "25 (10 to 13), 233 (20 to 24)", "inline_byte", "layout: line"}},
		{"a grid of coordinates alone", plain().set(189, int64(0)).located(181), opts{}, []string{"sweep", "layout: line"}},
		{"gzip", &fixture{head: append([]byte("\x1f\x8b\x08"), spaces(5000)...)}, opts{}, []string{"gzip"}},
		{"SEG-2", &fixture{head: append([]byte("\x55\x3a\x01\x00"), spaces(5000)...)}, opts{}, []string{"SEG-2"}},
		{"SEG-D", &fixture{head: append([]byte("\x00\x01\x80\x58"), spaces(5000)...)}, opts{}, []string{"SEG-D"}},
		{"CDP turns back", plain().linesAt(1, 25).word(21, counter).setIn(19, 21, int32(0)), opts{}, []string{"no inline and crossline"}},
		{"word past the header", plain(), opts{InlineByte: 238}, []string{"inline_byte", "237"}},
		{"odd width", plain(), opts{CrosslineWidth: 3}, []string{"crossline_width"}},
		{"words past the limits", plain().word(1, func(n, _, _ int) int { return n * n * n * n * 999 }).word(5, func(n, _, _ int) int { return n * n * n * n }),
			opts{InlineByte: 1, CrosslineByte: 5}, []string{"too large", "limits"}},
		{"option of another format", plain(), opts{Variable: "a"}, []string{"variable"}},
		{"empty Seismic Unix", &fixture{unix: true}, opts{}, []string{"no traces"}},
		{"truncated Seismic Unix", little().asUnix().cut(), opts{}, []string{"truncated", "19 whole"}},
		{"Seismic Unix of either order", silent, opts{}, []string{"ambiguous", "byte_order"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := c.file.file(t)
			for _, want := range c.want {
				formattest.Refused(t, c.file.format(), path, c.opts, want)
			}
		})
	}
}

func TestMissingFile(t *testing.T) {
	formattest.Refused(t, Format(), filepath.Join(t.TempDir(), "gone.sgy"), volume.ReadOptions{}, "no such file")
}

func TestFileShrinksWhileOpen(t *testing.T) {
	path := plain().file(t)
	src := formattest.Open(t, Format(), path, volume.ReadOptions{})
	must(t, os.Truncate(path, 5000))
	err := src.Read(newBlock(t, src.Info().Geometry.Shape().Box()), make([]byte, src.Info().Layout.Buffer))
	if _, ok := errors.AsType[*volume.DataError](err); !ok {
		t.Errorf("got %v, want bad data", err)
	}
}

func TestScanIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	opts := volume.ReadOptions{Workers: 3, Progress: func(_, _ int64) { cancel() }}
	if _, err := Format().Open(ctx, build(cells(50, 60), 1, false).file(t), opts); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
