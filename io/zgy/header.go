package zgy

import "github.com/seispipe/pipe/io/volume"

// A header starts the file, packed and little-endian. Triples run inline, crossline, sample.
type header struct {
	Magic   [4]byte
	Version uint32
	_       byte

	Brick        [3]int32
	Type         uint8
	Range        [2]float32 // that integers are spread over
	Data, Edit   [16]byte   // GUIDs
	_            [16]byte
	SourceType   uint8
	First, Step  [3]float32
	Shape        [3]int32
	_            [3]int32
	ShapeAgain   [3]int32
	Count        int64
	Sum, Squares float64
	Extremes     [2]float32
	FirstAgain   [3]float32
	Extent       [3]float32
	GridKind     uint8
	_            [4]float64

	// Of four control points.
	Inlines, Crosslines [4]float32
	Eastings, Northings [4]float64

	MapUnit     uint8
	MapFactor   float64 // metres in one
	Axis        uint8
	AxisFactor  float64 // metres or seconds in one
	StringBytes uint32
}

const headerBytes = 346

// The sample types.
const int8Type, int16Type, float32Type = 0, 2, 6

// What the map and the sample axis may measure. Both start at 0, for unknown.
const (
	lengths, angles                  = 1, 2
	depth, twoWayTime, oneWayTime    = 1, 2, 3
	metresPerFoot, secondsPerMilli   = 0.3048, 0.001
	magic, compressedMagic, constant = "VBS\x00", "VCS\x00", 0x80
	zfp                              = 0xc0 // like constant, the top byte of a brick's entry
)

// A histogram follows the header and its strings.
type histogram struct {
	Count   int64
	Centres [2]float32 // of the first bin and the last
	Bins    [256]int64
}

const histogramBytes, entryBytes = 2064, 8

// A level is the volume at one level of detail.
type level struct {
	shape, bricks volume.Shape
	before        int64 // the bricks that the table lists first
}

// levelsOf returns the levels from the finest on.
func levelsOf(shape, brick volume.Shape) (levels []level) {
	l := level{shape: shape}
	for axis := range brick {
		l.bricks[axis] = (shape[axis] + brick[axis] - 1) / brick[axis]
	}
	for levels = append(levels, l); l.bricks.Voxels() > 1; levels = append(levels, l) {
		for axis := range brick {
			l.shape[axis], l.bricks[axis] = (l.shape[axis]+1)/2, (l.bricks[axis]+1)/2
		}
	}
	for n := len(levels) - 2; n >= 0; n-- {
		levels[n].before = levels[n+1].before + levels[n+1].bricks.Voxels()
	}
	return levels
}

// place returns that of a brick among those of its level.
func (l level) place(i, j, k int) int64 {
	return (int64(k)*int64(l.bricks[1])+int64(j))*int64(l.bricks[0]) + int64(i)
}

// tables returns where the table of bricks starts and ends.
func (h *header) tables(levels []level) (start, end int64) {
	start = headerBytes + int64(h.StringBytes) + histogramBytes
	for _, l := range levels {
		start += entryBytes * l.bricks.Traces() // the alpha table, which nothing uses
	}
	return start, start + entryBytes*(levels[0].before+levels[0].bricks.Voxels())
}

func shapeOf(counts [3]int32) volume.Shape {
	return volume.Shape{int(counts[0]), int(counts[1]), int(counts[2])}
}
