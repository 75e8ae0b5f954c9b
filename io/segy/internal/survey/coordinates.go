package survey

import (
	"math"
	"slices"

	"github.com/seispipe/pipe/io/segy/internal/gathers"
	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/segy/internal/index"
	"github.com/seispipe/pipe/io/segy/internal/tracefile"
	"github.com/seispipe/pipe/io/volume"
)

// A point is the indices of a trace and the coordinates in its header.
type point struct {
	position int64
	cell, xy [2]float64
	quantum  float64 // the coordinates' resolution
	unit     int
}

// fitMap fits the grid to the coordinates of traces spread over the file. The
// map is zero if there are none to trust.
func (r *reader) fitMap() (volume.Map, error) {
	fields := [][2]header.Field{header.CDPXY, header.SourceXY}
	if r.Unix {
		fields = fields[1:]
	}
	points := make([][]point, len(fields))
	err := r.eachExamined(256, func(position int64, h header.Header) {
		cell, scalar := r.found.cell(position, h), h.Int(header.CoordinateScalar)
		p := point{position: position, quantum: header.Scale(1, scalar), unit: h.Int(header.CoordinateUnit)}
		for n, pair := range fields {
			raw := h.Pair(pair)
			for axis, lines := range r.found.Grid {
				p.cell[axis], p.xy[axis] = float64((cell[axis]-lines.First)/lines.Step), header.Scale(raw[axis], scalar)
			}
			if raw != [2]int{} {
				points[n] = append(points[n], p)
			}
		}
	})
	if err != nil {
		return volume.Map{}, err
	}
	for n, pair := range fields {
		if m, ok := r.mapOf(points[n], Words(pair)); ok {
			return m, nil
		}
	}
	return volume.Map{}, nil
}

// mapOf fits the points from one pair of fields, and notes how that went.
func (r *reader) mapOf(points []point, at Words) (volume.Map, bool) {
	if len(points) == 0 {
		return volume.Map{}, false
	}
	// The largest longitude in arc seconds, in degrees and as DDDMMSS. Files
	// often claim these units for eastings and northings.
	if limit, ok := map[int]float64{2: 1296000, 3: 360, 4: 3600000}[points[0].unit]; ok &&
		!slices.ContainsFunc(points, func(p point) bool { return max(math.Abs(p.xy[0]), math.Abs(p.xy[1])) > limit }) {
		r.found.Infer("the coordinates at bytes %v are angles (unit %d at bytes %v), so they give no map positions",
			at, points[0].unit, header.CoordinateUnit)
		return volume.Map{}, false
	}
	total := len(points)
	var firstOutlier int64
	for 10*len(points) >= 9*total {
		m, bin, ok := leastSquares(points)
		if !ok {
			break
		}
		worst, miss := farthest(points, m)
		if miss <= max(bin/2, 1.5*points[worst].quantum) {
			r.found.Infer("map positions are fitted to the coordinates at bytes %v of %d traces, to within %.2g", at, len(points), miss)
			if len(points) < total {
				r.found.Warn("the coordinates at bytes %v lie off the grid in %d of %d traces examined, such as trace %d",
					at, total-len(points), total, firstOutlier+1)
			}
			return m, true
		}
		if len(points) == total {
			firstOutlier = points[worst].position
		}
		points = slices.Delete(points, worst, worst+1)
	}
	if grid := r.found.Grid; grid[0].Count == 1 || grid[1].Count == 1 {
		r.found.Infer("the coordinates at bytes %v are not evenly spaced on a straight line, so they give no map positions", at)
	} else {
		r.found.Warn("the coordinates at bytes %v do not form a regular grid and are not used; traces are placed by line number", at)
	}
	return volume.Map{}, false
}

// leastSquares returns the map nearest to the points and its smaller bin size.
// It fails if the points move along an axis while their coordinates do not.
func leastSquares(points []point) (m volume.Map, bin float64, ok bool) {
	// Sums are taken about the first point, so that an axis with one line gives exact zeros.
	var mean [4]float64
	var moment [2][4]float64
	for _, p := range points {
		o := points[0]
		v := [4]float64{p.cell[0] - o.cell[0], p.cell[1] - o.cell[1], p.xy[0] - o.xy[0], p.xy[1] - o.xy[1]}
		for n := range v {
			mean[n] += v[n] / float64(len(points))
			moment[0][n] += v[0] * v[n] / float64(len(points))
			moment[1][n] += v[1] * v[n] / float64(len(points))
		}
	}
	var moves [2]bool
	for axis := range moment {
		for n := range mean {
			moment[axis][n] -= mean[axis] * mean[n]
		}
		if moves[axis] = moment[axis][axis] > 0; !moves[axis] {
			moment[axis][axis] = 1
		}
	}
	u, v := moment[0], moment[1]
	determinant := u[0]*v[1] - u[1]*v[0]
	if determinant < 1e-9*u[0]*v[1] {
		return m, 0, false
	}
	for c := range 2 {
		m.Inline[c] = (u[2+c]*v[1] - v[2+c]*u[1]) / determinant
		m.Crossline[c] = (v[2+c]*u[0] - u[2+c]*v[0]) / determinant
		m.Origin[c] = points[0].xy[c] + mean[2+c] -
			(points[0].cell[0]+mean[0])*m.Inline[c] - (points[0].cell[1]+mean[1])*m.Crossline[c]
	}
	bin = math.Inf(1)
	for axis, step := range [2][2]float64{m.Inline, m.Crossline} {
		if moves[axis] {
			bin = min(bin, math.Hypot(step[0], step[1]))
		}
	}
	return m, bin, bin > 1e-6*points[0].quantum
}

// farthest returns the point that m misses by most, and by how much.
func farthest(points []point, m volume.Map) (worst int, miss float64) {
	for n, p := range points {
		x, y := m.At(int(p.cell[0]), int(p.cell[1]))
		if d := math.Hypot(x-p.xy[0], y-p.xy[1]); d > miss {
			worst, miss = n, d
		}
	}
	return worst, miss
}

// FitGathers fits the grid of CMP gathers to their coordinates. The map is zero if there
// are none to trust.
func FitGathers(g volume.Geometry, l *volume.Listing) (volume.Map, error) {
	return new(reader).fitGathers(g, l)
}

func (r *reader) fitGathers(g volume.Geometry, l *volume.Listing) (_ volume.Map, err error) {
	if g.Gathers.By != volume.ByCMP {
		return volume.Map{}, nil
	}
	var stated, midpoints []point
	var entries []volume.Entry
	encoding := g.Gathers.Headers
	for _, cell := range (&tracefile.File{Traces: g.Shape().Traces()}).Spread(256) {
		i, j := int(cell/int64(g.Crossline.Count)), int(cell%int64(g.Crossline.Count))
		if entries, err = l.List(entries[:0], i, j); err != nil {
			return volume.Map{}, err
		}
		err := gathers.EachHeader(entries[:min(len(entries), 1)], l, encoding, func(e *volume.Entry, h header.Header) error {
			scalar, raw := h.Int(header.CoordinateScalar), h.Pair(header.CDPXY)
			p := point{position: e.ID, cell: [2]float64{float64(i), float64(j)}, quantum: header.Scale(1, scalar), unit: h.Int(header.CoordinateUnit)}
			if p.xy = gathers.Midpoint(entries); p.xy != [2]float64{} {
				midpoints = append(midpoints, p)
			}
			if p.xy = [2]float64{header.Scale(raw[0], scalar), header.Scale(raw[1], scalar)}; raw != [2]int{} && !encoding.SeismicUnix {
				stated = append(stated, p)
			}
			return nil
		})
		if err != nil {
			return volume.Map{}, err
		}
	}
	r.found.Grid = index.Grid{g.Inline, g.Crossline}
	m, ok := r.mapOf(stated, Words(header.CDPXY))
	if !ok {
		m, _ = r.mapOf(midpoints, Words{header.SourceXY[0], header.ReceiverXY[0]})
	}
	return m, nil
}
