package texture

import (
	"fmt"
	"slices"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/statistics"
)

func glcm() stages.Operator {
	outputs := []string{
		kernels.TextureContrast:      "contrast",
		kernels.TextureDissimilarity: "dissimilarity",
		kernels.TextureHomogeneity:   "homogeneity",
		kernels.TextureEnergy:        "energy",
		kernels.TextureEntropy:       "entropy",
		kernels.TextureMean:          "mean",
		kernels.TextureVariance:      "variance",
		kernels.TextureCorrelation:   "correlation",
	}
	return stages.Operator{
		Name:    "glcm",
		Called:  []string{"texture"},
		Family:  "Texture",
		Summary: "A statistic of the grey-level co-occurrence matrix of a window",
		Doc: "The grey level of a sample is `floor((x-low)/(high-low)·levels)`, clipped to `[0, levels-1]`. Each pair " +
			"of samples that lies `offset` apart within the window is counted in both orders, and the counts are " +
			"scaled to sum 1 to give `P[a,b]`. Both traces of a pair must be present; if no two are, the window's middle " +
			"trace is paired with itself.\n\n" +
			"| `output` | Value | In a constant window |\n|---|---|---|\n" +
			"| `contrast` | `Σ P (a-b)²` | 0 |\n" +
			"| `dissimilarity` | `Σ P abs(a-b)` | 0 |\n" +
			"| `homogeneity` | `Σ P/(1+(a-b)²)` | 1 |\n" +
			"| `energy` | `sqrt(Σ P²)` | 1 |\n" +
			"| `entropy` | `-Σ P ln P` | 0 |\n" +
			"| `mean` | `μ = Σ P a` | the level |\n" +
			"| `variance` | `σ² = Σ P (a-μ)²` | 0 |\n" +
			"| `correlation` | `Σ P (a-μ)(b-μ)/σ²` | 1 |",
		Needs: "half the window; without limits, a sweep of the volume",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "output", Doc: "the statistic", Kind: stages.Text, Default: "contrast", Choices: outputs},
			{
				Name: "size", Kind: stages.Window, Count: 3, Default: 5, Range: stages.Between(1, kernels.MaxTextureWindow),
				Doc: fmt.Sprintf("the window: at most %d traces across, and %d samples in all", kernels.MaxTextureSide, kernels.MaxTextureWindow),
			},
			{
				Name: "offset", Kind: stages.Offset, Count: 3, Default: []any{0, 1, 0},
				Doc: "from one sample of a pair to the other; shorter than the window, and not all zero",
			},
			{Name: "levels", Doc: "grey levels", Kind: stages.Integer, Default: 16, Range: stages.Between(2, kernels.MaxGreyLevels)},
			{Name: "limits", Doc: "the amplitudes low and high; by default, the volume's least and greatest", Kind: stages.Number, Count: 2},
			stages.AbsentParam(),
		},
		Check: checkGLCM,
		Build: func(s *stages.Stage, a *stages.Args) error {
			size, offset, output := a.Triple("size"), a.Triple("offset"), a.Text("output")
			matrix := kernels.NewCooccurrence(kernels.Texture(slices.Index(outputs, output)), a.Int("levels"), size, offset)
			s.Add(stages.PresentStep(fmt.Sprint("glcm ", output, size, offset), matrix), greyLevels(s, a.Int("levels"), a.Floats("limits")))
			return nil
		},
	}
}

func checkGLCM(a *stages.Args) error {
	if limits := a.Floats("limits"); limits != nil && limits[0] >= limits[1] {
		return a.Errorf("limits", "low (%g) must be less than high (%g)", limits[0], limits[1])
	}
	across := a.Across("size")
	if side := max(across[0], across[1]); side > kernels.MaxTextureSide {
		return a.Errorf("size", "the window is %g traces across; use at most %d", side, kernels.MaxTextureSide)
	}
	for axis, d := range a.Across("offset") {
		if err := checkPair(a, int(d), int(across[axis]), axis); err != nil {
			return err
		}
	}
	size, offset := a.Triple("size"), a.Triple("offset")
	if count := size[0] * size[1] * size[2]; count > kernels.MaxTextureWindow {
		return a.Errorf("size", "the window holds %d samples; use at most %d", count, kernels.MaxTextureWindow)
	}
	if offset == [3]int{} {
		return a.Errorf("offset", "zeros would pair each sample with itself; use one such as [0, 1, 0]")
	}
	return checkPair(a, offset[2], size[2], 2)
}

func checkPair(a *stages.Args, offset, size, axis int) error {
	if offset <= -size || offset >= size {
		return a.Errorf("offset", "no pair %d apart fits in a window of %d on axis %d; shorten it or raise size", offset, size, axis)
	}
	return nil
}

// greyLevels adds the step that turns amplitudes into levels, and if there are
// no limits, the sweep that finds them.
func greyLevels(s *stages.Stage, levels int, limits []float64) stages.Field {
	if limits == nil {
		s.Sweeps = append(s.Sweeps, statistics.Range())
	}
	return s.Add(stages.Step{
		Key: fmt.Sprint("grey levels ", levels, limits),
		Run: func(c *stages.Call) error {
			bounds := limits
			if bounds == nil {
				bounds = c.Facts
			}
			for j := range c.Out[0].Rows {
				if c.Present[0].Has(0, j) {
					kernels.GreyLevels(oneRow(c.Out[0].Row(j)), oneRow(c.In[0][0].Row(j)), bounds[0], bounds[1], levels)
				}
			}
			return nil
		},
	}, stages.Input)[0]
}

func oneRow(x []float32) kernels.Plane {
	return kernels.Plane{Data: x, Rows: 1, Cols: len(x), Stride: len(x)}
}
