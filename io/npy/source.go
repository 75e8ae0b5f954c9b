package npy

import (
	"context"
	"fmt"

	"github.com/seispipe/pipe/io/internal/flat"
	"github.com/seispipe/pipe/io/internal/options"
	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
)

type source struct {
	file    s3.File
	info    volume.Info
	traces  flat.Traces
	fortran bool
	fold    int // of gathers
}

func open(_ context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
	s, err := openAs(path, opts, (*source).volumeShape)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// OpenGathers opens an array of [inline, crossline, trace, sample]. The file has no
// offsets, so it is read as a volume in which each gather is fold crosslines.
func OpenGathers(path string) (_ volume.Source, fold int, _ error) {
	s, err := openAs(path, volume.ReadOptions{}, (*source).gathersShape)
	if err != nil {
		return nil, 0, err
	}
	return s, s.fold, nil
}

// A shaper says which volume an array stands for.
type shaper func(*source, header) (volume.Shape, error)

func (s *source) volumeShape(h header) (volume.Shape, error) {
	switch len(h.dims) {
	case 2:
		s.info.Inferences = append(s.info.Inferences, "the array has two dimensions, so it is one inline of [trace, sample]")
		return volume.Shape{1, h.dims[0], h.dims[1]}, nil
	case 3:
		return volume.Shape(h.dims), nil
	}
	return volume.Shape{}, fmt.Errorf("the array is %dD: save it as [inline, crossline, sample] or as [trace, sample]", len(h.dims))
}

func (s *source) gathersShape(h header) (volume.Shape, error) {
	if len(h.dims) != 4 || h.fortran || max(h.dims[1], h.dims[2]) > volume.MaxLines {
		return volume.Shape{}, fmt.Errorf("the array has shape %v: save gathers as [inline, crossline, trace, sample], in C order", h.dims)
	}
	s.fold = h.dims[2]
	return volume.Shape{h.dims[0], h.dims[1] * s.fold, h.dims[3]}, nil
}

func openAs(path string, opts volume.ReadOptions, shapeOf shaper) (*source, error) {
	file, size, err := flat.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{file: file}
	if err := s.describe(size, opts, shapeOf); err != nil {
		file.Close()
		return nil, flat.Unreadable(path, err)
	}
	return s, nil
}

func (s *source) describe(size int64, opts volume.ReadOptions, shapeOf shaper) error {
	h, err := readHeader(s.file)
	if err != nil {
		return err
	}
	shape, err := shapeOf(s, h)
	if err != nil {
		return err
	}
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
