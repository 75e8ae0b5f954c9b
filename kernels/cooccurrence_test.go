package kernels

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/seispipe/pipe/kernels/internal/simd"
)

func textureFilter(texture Texture, side, levels int) windowCase {
	return func(rows, cols int) func(Plane) {
		size := [3]int{side, side, side}
		src, grey := windowPlanes(size, rows, cols, (*rand.Rand).NormFloat64), make([]Plane, side)
		for i, plane := range src {
			grey[i] = blankTraces(plane.Rows, plane.Cols)
			GreyLevels(grey[i], plane, -3, 3, levels)
		}
		run := bound(NewCooccurrence(texture, levels, size, [3]int{0, 1, 0}), rows, cols, grey)
		return func(dst Plane) {
			GreyLevels(grey[0], src[0], -3, 3, levels) // a rolling window gains one plane
			run(dst)
		}
	}
}

func TestTexturesAgreeAcrossFamilies(t *testing.T) {
	for texture := range TextureCorrelation + 1 {
		t.Run(fmt.Sprint(texture), func(t *testing.T) { checkFamilies(t, textureFilter(texture, 5, 16)) })
	}
}

// The plain family always slides a matrix. The others do so only where many cells are in use.
func TestCountingCellsGivesTheBitsOfTheMatrix(t *testing.T) {
	for _, c := range []struct{ levels, least, used int }{{2, 0, 2}, {5, 0, 5}, {16, 6, 5}, {16, 0, 16}, {33, 29, 4}, {64, 58, 6}} {
		for _, size := range [][3]int{{1, 3, 1}, {5, 5, 5}, {3, 3, 61}, {17, 17, 1}} {
			grey := windowPlanes(size, 1, 299, func(r *rand.Rand) float64 { return float64(c.least + r.IntN(c.used)) })
			for _, texture := range []Texture{TextureEnergy, TextureEntropy} {
				var want []float32
				simd.Each(func(family simd.Family) {
					got := blankTraces(1, 299)
					applyFilter(NewCooccurrence(texture, c.levels, size, [3]int{0, 1, 0}), got, grey)
					if family == simd.Go {
						want = got.Row(0)
					} else if !slices.Equal(got.Row(0), want) {
						t.Errorf("texture %d of %+v in a window of %v differs on %v", texture, c, size, family)
					}
				})
			}
		}
	}
}

func BenchmarkTexture(b *testing.B) {
	benchmarkWindow(b, "contrast", textureFilter(TextureContrast, 5, 16))
	benchmarkWindow(b, "homogeneity", textureFilter(TextureHomogeneity, 5, 16))
	benchmarkWindow(b, "correlation", textureFilter(TextureCorrelation, 5, 16))
	benchmarkWindow(b, "energy", textureFilter(TextureEnergy, 5, 16))
	benchmarkWindow(b, "entropy", textureFilter(TextureEntropy, 5, 16))
	benchmarkWindow(b, "entropy2levels", textureFilter(TextureEntropy, 5, 2))
	benchmarkWindow(b, "entropy5levels", textureFilter(TextureEntropy, 5, 5))
	benchmarkWindow(b, "entropy9wide", textureFilter(TextureEntropy, 9, 32))
}
