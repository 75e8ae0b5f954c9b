package npy

import (
	"context"
	"fmt"
	"os"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/volume"
)

type source struct {
	file    *os.File
	info    volume.Info
	traces  flat.Traces
	fortran bool
}

func open(_ context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
	file, size, err := flat.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{file: file}
	if err := s.describe(size, opts); err != nil {
		file.Close()
		return nil, flat.Unreadable(path, err)
	}
	return s, nil
}

func (s *source) describe(size int64, opts volume.ReadOptions) error {
	h, err := readHeader(s.file)
	if err != nil {
		return err
	}
	switch len(h.dims) {
	case 2:
		h.dims = append([]int{1}, h.dims...)
		s.info.Inferences = append(s.info.Inferences, "the array has two dimensions, so it is one inline of [trace, sample]")
	case 3:
	default:
		return fmt.Errorf("the array is %dD: save it as [inline, crossline, sample] or as [trace, sample]", len(h.dims))
	}
	shape := volume.Shape(h.dims)
	s.info.Geometry = volume.Numbered(shape)
	s.info.Inferences = append(s.info.Inferences, "a .npy file has no line numbers, so they count from 1")
	if err := options.Apply(&s.info, opts); err != nil {
		return err
	}
	s.traces, s.fortran = flat.Traces{Shape: shape, Type: h.typ, Offset: h.offset}, h.fortran
	if end := s.traces.At(shape[0], 0, 0); size < end {
		return fmt.Errorf("the file is truncated: it has %d bytes, but %v samples of %s need %d; copy it again", size, shape, h.typ.Name(), end)
	} else if size > end {
		s.info.Warnings = append(s.info.Warnings, fmt.Sprintf("the %d bytes after the array are ignored", size-end))
	}

	s.info.LiveTraces, s.info.Layout.Buffer = shape.Traces(), flat.Buffer
	order := "C"
	if h.fortran {
		order = "Fortran"
		s.info.Layout.Grain, s.info.Layout.CrosslineSorted = volume.Shape{min(shape[0], fortranInlines), 1, 1}, true
	}
	s.info.Facts = []volume.Fact{{Name: "samples", Value: h.typ.String()}, {Name: "order", Value: order}}
	return nil
}

func (s *source) Info() volume.Info { return s.info }

func (s *source) Read(dst volume.Block, buf []byte) (err error) {
	if s.fortran {
		err = s.readFortran(dst, buf)
	} else {
		err = s.traces.Read(s.file, dst, buf)
	}
	if err != nil {
		return flat.Unreadable(s.file.Name(), err)
	}
	dst.SetAllLive()
	return nil
}

func (s *source) Live(_, _ int, dst []bool) error {
	for n := range dst {
		dst[n] = true
	}
	return nil
}

func (s *source) Close() error { return s.file.Close() }
