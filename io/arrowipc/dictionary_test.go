package arrowipc

import (
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
)

func TestDictionariesOfLineNumbers(t *testing.T) {
	const rows = `[{"inline": 100, "crossline": 7, "a": [0]}, {"inline": 100, "crossline": 9, "a": [1]},
		{"inline": 104, "crossline": 7, "a": [2]}, {"inline": 104, "crossline": 9, "a": [3]}]`
	samples := arrow.Field{Name: "a", Type: arrow.FixedSizeListOf(1, arrow.PrimitiveTypes.Float32)}
	path := rewrite(t, table(t, rows,
		arrow.Field{Name: "inline", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.PrimitiveTypes.Int64}},
		arrow.Field{Name: "crossline", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.PrimitiveTypes.Int16}},
		samples))
	s := formattest.Survey{Geometry: volume.Numbered(volume.Shape{2, 2, 1}), Sample: func(i, j, _ int) float32 { return float32(2*i + j) }}
	s.Geometry.Inline, s.Geometry.Crossline = volume.Lines{First: 100, Step: 4, Count: 2}, volume.Lines{First: 7, Step: 2, Count: 2}
	s.Check(t, rand.New(rand.NewPCG(1, 1)), formattest.Open(t, Format(), path, volume.ReadOptions{}))

	path = rewrite(t, table(t, `[{"inline": "100", "crossline": 7, "a": [0]}]`,
		arrow.Field{Name: "inline", Type: arrow.BinaryTypes.String}, arrow.Field{Name: "crossline", Type: arrow.PrimitiveTypes.Int32}, samples))
	formattest.Refused(t, Format(), path, volume.ReadOptions{}, "cast it to int32")
}
