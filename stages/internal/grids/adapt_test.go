package grids

import (
	"math"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func TestAVelocityReachesOneBinPastItsGrid(t *testing.T) {
	velocity := &survey{geometry: grid(point{}, 0, point{100, 50}, volume.Shape{5, 7, 3}), value: plane}
	seismic := grid(point{}, 25, point{19, 13}, volume.Shape{40, 50, 9})
	s := &stages.Stage{Inputs: []volume.Geometry{seismic, velocity.geometry}, Names: []string{"v"}}
	if err := Adapt(s, 1); err != nil || len(s.Warnings) != 1 {
		t.Fatal(err, s.Warnings)
	}
	got := result(t, s.Adapters[1], velocity, volume.Shape{7, 11, 2})
	each(seismic, func(i, j int, x, y float64) {
		if got.Live(i, j) != (math.Abs(x) <= 300.13 && math.Abs(y) <= 200.13) {
			t.Fatalf("present at (%g, %g): %v", x, y, got.Live(i, j))
		}
		want := plane(min(max(x, -200), 200), min(max(y, -150), 150), 8)
		if got.Live(i, j) && math.Abs(float64(got.Trace(i, j)[2])-want) > 0.1 { // snapping moves it by up to 0.13
			t.Fatalf("at (%g, %g): got %v, want %v", x, y, got.Trace(i, j)[2], want)
		}
	})
}

func TestAVelocityElsewhereIsRefused(t *testing.T) {
	shape := volume.Shape{5, 5, 3}
	s := &stages.Stage{Inputs: []volume.Geometry{grid(point{}, 0, point{10, 10}, shape), grid(point{900, 0}, 0, point{10, 10}, shape)}, Names: []string{"v"}}
	if err := Adapt(s, 1); err == nil || !strings.Contains(err.Error(), "v covers eastings 880 to 920 and northings -20 to 20, and the stage's input eastings -20") {
		t.Error(err)
	}
}
