package lineage

import (
	"errors"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// stacked stands for some gathers as the origin of what is made from them.
type stacked struct {
	info volume.Info
	live Outline
}

// newStacked is given the sample axis that the headers describe.
func newStacked(n *workflows.Node, axis volume.Samples) *stacked {
	s := &stacked{volume.Info{Geometry: n.Stage.Geometry.Stacked()}, Live(n)}
	if s.info.Geometry.Samples = axis; n.Listing != nil && n.Listing.Headers != nil {
		s.info.Headers, s.info.Text = segy.StackedHeaders(n.Stage.Geometry, n.Listing), n.Listing.Text
	}
	return s
}

// Info counts no live traces, so that readers ask Live.
func (s *stacked) Info() volume.Info { return s.info }

func (s *stacked) Live(i, j int, dst []bool) error { return s.live(i, j, dst) }

func (*stacked) Read(volume.Block, []byte) error {
	return errors.New("the origin of a stack's headers has no samples")
}

func (*stacked) Close() error { return nil }
