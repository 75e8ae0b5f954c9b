package horizon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages/internal/survey"
)

// placeGrid reads a file of nodes, whose values next gives in turn.
func (r *reading) placeGrid(ctx context.Context, format string, nodes volume.Geometry, next func() (float64, error)) error {
	shape, spacing := nodes.Shape(), survey.GroundOf(nodes).Spacing()
	switch {
	case r.columns != nil || r.name != "":
		return fmt.Errorf("it is one grid (%s), so it takes no `columns` and no `name`", format)
	case shape.Traces() > r.size:
		return fmt.Errorf("its header gives %d x %d nodes, which its %d bytes cannot hold; was it cut short?", shape[0], shape[1], r.size)
	case r.survey != nil && r.survey.Map == volume.Map{}:
		return errNoCoordinates
	}
	r.fact("format", "%s", format)
	if err := r.makeRaster(nodes); err != nil {
		return err
	}
	if err := r.readNodes(shape, next); err != nil {
		return err
	}
	if r.values.count == 0 {
		return errors.New("every node is null")
	}
	if r.extent = survey.Corners(nodes).Named("x", "y"); r.survey == nil {
		r.infer("the nodes are numbered from 1")
		return nil
	}
	r.infer("%s of %d x %d nodes, %.6g by %.6g apart and %d of them null, read bilinearly", format, shape[0], shape[1], spacing[0], spacing[1], r.values.nulls)
	from, ground := r.raster, survey.GroundOf(nodes)
	defer from.Close()
	if err := r.makeRaster(*r.survey); err != nil {
		return err
	}
	return r.raster.Resample(ctx, from, func(i, j int) (a, b float64) { return ground.Index(r.survey.Map.At(i, j)) })
}

func (r *reading) readNodes(shape volume.Shape, next func() (float64, error)) error {
	buf := make([]float32, 0, rowCells)
	for done, all := int64(0), shape.Traces(); done < all; done += int64(len(buf)) {
		for buf = buf[:0]; len(buf) < cap(buf) && done+int64(len(buf)) < all; {
			switch v, err := next(); {
			case errors.Is(err, io.EOF):
				return fmt.Errorf("it ends after %d of the %d values that its header gives; was it cut short?", done+int64(len(buf)), all)
			case err != nil:
				return err
			case isNull(v):
				buf, r.values.nulls = append(buf, float32(math.NaN())), r.values.nulls+1
			default:
				buf = append(buf, float32(r.convert(v)))
			}
		}
		if err := r.raster.Write(int(done/int64(shape[1])), int(done%int64(shape[1])), buf); err != nil {
			return err
		}
	}
	if _, err := next(); err == nil {
		return fmt.Errorf("it has more than the %d values that its header gives", shape.Traces())
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
