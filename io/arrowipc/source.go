package arrowipc

import (
	"context"
	"errors"
	"strconv"
	"unsafe"

	"github.com/seispipe/pipe/io/arrowipc/internal/framing"
	"github.com/seispipe/pipe/io/internal/carry"
	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
)

type source struct {
	index
	file s3.File
	info volume.Info
}

func open(ctx context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
	file, size, err := flat.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{index: index{file: file}, file: file}
	if err := s.describe(ctx, size, opts); err != nil {
		file.Close()
		if errors.Is(err, ctx.Err()) {
			return nil, err
		}
		return nil, s.badData(err)
	}
	return s, nil
}

func (s *source) describe(ctx context.Context, size int64, opts volume.ReadOptions) error {
	footer, err := framing.ReadFooter(s.file, size)
	if err != nil {
		return err
	}
	var recorded carry.Description
	described, err := footer.Metadata(carry.Key)
	if err == nil && described != nil {
		recorded, err = carry.Parse(described)
	}
	if err != nil {
		return err
	}
	columns, err := footer.Columns()
	if err != nil {
		return err
	}
	if err := s.chooseColumns(columns, opts.Variable); err != nil {
		return err
	}
	if err := s.prepareNumbers(footer); err != nil {
		return err
	}
	if err := s.readBatches(ctx, footer.Blocks); err != nil {
		return err
	}
	if err := s.findGrid(recorded.Geometry); err != nil {
		return err
	}
	if err := options.Apply(&s.info, opts); err != nil {
		return err
	}
	samples := s.columns[samplesRole]
	s.info.Layout.Buffer, s.info.LiveTraces, s.info.Text = flat.Buffer, s.live, recorded.Text
	s.info.Resident = int64(cap(s.batches))*int64(unsafe.Sizeof(batch{})) + 8*int64(cap(s.dictionaries[inlineRole])+cap(s.dictionaries[crosslineRole]))
	s.info.Facts = []volume.Fact{
		{Name: "variable", Value: strconv.Quote(samples.Name)},
		{Name: "samples", Value: samples.Type.String()},
		{Name: "record batches", Value: strconv.Itoa(len(footer.Blocks))},
	}
	return s.findHeaders(footer, recorded)
}

func (s *source) Info() volume.Info { return s.info }

func (s *source) row(i, j int) int64 {
	return int64(i)*int64(s.info.Geometry.Crossline.Count) + int64(j)
}

func (s *source) Read(dst volume.Block, buf []byte) error {
	box, step := dst.Box(), len(buf)/8
	for i := box.Min[0]; i < box.Max[0]; i++ {
		for j := box.Min[1]; j < box.Max[1]; j += step {
			run := volume.Box{Min: [3]int{i, j, box.Min[2]}, Max: [3]int{i + 1, min(j+step, box.Max[1]), box.Max[2]}}
			if err := s.readRun(dst.Slice(run), buf); err != nil {
				return s.badData(err)
			}
		}
	}
	return nil
}

// readRun reads traces of one inline, for each of which buf has eight bytes.
func (s *source) readRun(dst volume.Block, buf []byte) error {
	box := dst.Box()
	i, j, count := box.Min[0], box.Min[1], box.Shape()[1]
	if s.numbered() {
		if err := s.checkNumbers(i, j, count, buf); err != nil {
			return err
		}
	}
	err := s.each(s.row(i, j), count, func(b *batch, _ int64, start, end int) error {
		traces := flat.Traces{Shape: s.info.Geometry.Shape(), Type: s.columns[samplesRole].Type}
		traces.Offset = b.values[samplesRole] - b.first*traces.At(0, 1, 0)
		box.Min[1], box.Max[1] = j+start, j+end
		return traces.Read(s.file, dst.Slice(box), buf)
	})
	if err != nil {
		return err
	}
	return s.eachLive(s.row(i, j), count, buf, func(n int, live bool) {
		if live {
			dst.SetLive(i, j+n, true)
		} else {
			dst.SetAbsent(i, j+n)
		}
	})
}

func (s *source) Live(i, j int, dst []bool) error {
	return s.badData(s.eachLive(s.row(i, j), len(dst), make([]byte, len(dst)/8+2), func(n int, live bool) { dst[n] = live }))
}

func (s *source) badData(err error) error {
	if err == nil {
		return nil
	}
	return flat.Unreadable(s.file.Name(), err)
}

func (s *source) Close() error { return s.file.Close() }
