package derived

import (
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/lineage"
)

// outlined is a source without the traces that lie outside another's outline.
type outlined struct {
	volume.Source
	outline lineage.Outline
}

// Info counts no live traces, so that readers ask Live.
func (o *outlined) Info() volume.Info {
	info := o.Source.Info()
	info.LiveTraces = 0
	return info
}

func (o *outlined) Live(i, j int, dst []bool) error {
	inside := make([]bool, len(dst))
	if err := o.outline(i, j, inside); err != nil {
		return err
	}
	err := o.Source.Live(i, j, dst)
	for n := range dst {
		dst[n] = dst[n] && inside[n]
	}
	return err
}

func (o *outlined) Read(dst volume.Block, buf []byte) error {
	if err := o.Source.Read(dst, buf); err != nil {
		return err
	}
	box := dst.Box()
	inside := make([]bool, box.Shape()[1])
	for i := box.Min[0]; i < box.Max[0]; i++ {
		if err := o.outline(i, box.Min[1], inside); err != nil {
			return err
		}
		for n, live := range inside {
			if !live {
				dst.SetAbsent(i, box.Min[1]+n)
			}
		}
	}
	return nil
}

func (o *outlined) Shed() { volume.Shed(o.Source) }
