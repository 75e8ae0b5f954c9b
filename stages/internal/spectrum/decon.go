package spectrum

import (
	"math"

	"github.com/seispipe/pipe/kernels"
	"github.com/seispipe/pipe/stages"
)

func decon() stages.Operator {
	samples := stages.Between(0.5, longestFilter)
	return stages.Operator{
		Name:    "decon",
		Called:  []string{"deconvolution", "deconvolve", "spiking", "predictive", "supef"},
		Family:  family,
		Summary: "Spiking or predictive deconvolution",
		Doc: "`y[k] = x[k] - Σ a[m]·x[k-gap-m]`, where `a` is the least-squares prediction filter from each trace's own " +
			"autocorrelation. Lengths are rounded to whole samples." + manual,
		Needs: wholeTrace,
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "length", Doc: "length of the prediction filter", Kind: stages.Distance, Default: "160ms", Range: samples},
			{Name: "gap", Doc: "how far ahead it predicts; one sample is spiking", Kind: stages.Distance, Default: 1, Range: samples},
			prewhitenParam(),
			designParam(),
		},
		Build: buildDecon,
	}
}

func buildDecon(s *stages.Stage, a *stages.Args) error {
	axis := s.Geometry.Samples
	p := kernels.Prediction{Length: int(math.Round(a.Float("length"))), Gap: int(math.Round(a.Float("gap"))), Noise: prewhitening(a)}
	if p.Length+p.Gap > axis.Count {
		blamed := "length"
		if p.Gap > p.Length {
			blamed = "gap"
		}
		return a.Errorf(blamed, "the filter and its gap take %d samples, but a trace has only %d; shorten it (a bare number counts samples)",
			p.Length+p.Gap, axis.Count)
	}
	design, err := designSpan(a, axis, p.Length+p.Gap)
	if err != nil {
		return err
	}
	p.First, p.Count = design.first, design.len()
	s.Add(stages.FilterStep("", kernels.NewPredictionError(axis.Count, p)), stages.Input)
	return nil
}
