package regroup

import (
	"context"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func fold() stages.Operator {
	return stages.Operator{
		Name:    "fold",
		Called:  []string{"fold_map", "coverage"},
		Family:  family,
		Summary: "Map the number of traces in each gather",
		Doc:     "It has no value where there is no gather. Dead and auxiliary traces do not count. It reads no samples.",
		Needs:   "the trace headers",
		Takes:   stages.Gathers,
		Grid:    stages.NewGrid,
		Build: func(s *stages.Stage, _ *stages.Args) error {
			s.Geometry = s.Geometry.AsMap("")
			folds, words := &folds{geometry: s.Geometry}, s.Inputs[0].Shape()[2]
			s.Relist = func(_ context.Context, in *volume.Listing, _ volume.ReadOptions) (*volume.Listing, error) {
				folds.listing = in
				return nil, nil
			}
			s.Derive = &stages.Derive{
				// It asks for one gather, so that it is made again when its input changes.
				Reads: []stages.Field{stages.Input},
				Needs: func(int, volume.Box) volume.Box { return volume.Shape{1, 1, words}.Box() },
				Open: func(inputs []volume.Source) (volume.Source, error) {
					folds.live = inputs[0].Live
					return folds, nil
				},
			}
			return nil
		},
	}
}

// folds is the map of a listing's folds.
type folds struct {
	geometry volume.Geometry
	listing  *volume.Listing
	live     func(i, j int, dst []bool) error
}

// Info counts no live traces, so that readers ask Live.
func (f *folds) Info() volume.Info { return volume.Info{Geometry: f.geometry} }

func (f *folds) Live(i, j int, dst []bool) error { return f.live(i, j, dst) }

func (f *folds) Read(dst volume.Block, _ []byte) (err error) {
	box := dst.Box()
	var entries []volume.Entry
	live := make([]bool, box.Shape()[1])
	for i := box.Min[0]; i < box.Max[0]; i++ {
		if err := f.live(i, box.Min[1], live); err != nil {
			return err
		}
		for n, present := range live {
			j := box.Min[1] + n
			if entries = entries[:0]; present {
				if entries, err = f.listing.List(entries, i, j); err != nil {
					return err
				}
			}
			dst.Trace(i, j)[0] = float32(len(entries))
			dst.SetLive(i, j, present)
		}
	}
	return nil
}

func (*folds) Close() error { return nil }
