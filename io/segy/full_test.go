package segy_test

import (
	"testing"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
)

func TestAFullGridIsLaidOutWithoutAskingOfEachTrace(t *testing.T) {
	lines := volume.Lines{First: 1, Step: 1, Count: 130000}
	out := volume.Output{Path: "a.sgy", Full: true, Live: func(int, int, []bool) error {
		t.Fatal("the outline was asked for")
		return nil
	}}
	out.Geometry.Inline, out.Geometry.Crossline = lines, lines
	out.Geometry.Samples.Count, out.Geometry.Samples.Interval, out.Geometry.Samples.Unit = 100, 4, "ms"
	sink, err := segy.Format().Create(t.Context(), out)
	if err != nil {
		t.Fatal(err)
	}
	defer sink.Close()
	if got, want := sink.Info().Bytes, int64(3600+130000*130000*(240+400)); got != want {
		t.Errorf("the output has %d bytes, want %d", got, want)
	}
}
