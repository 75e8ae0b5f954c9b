package examples

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
)

// surveys makes a survey whose first 10 samples are muted, its opposite, a
// 30 Hz tone, a hard bed, a base survey with two overlapping pieces and a monitor 3 ms later, and a dipping
// peak that grows with the inline. Last come gathers whose amplitude is 1 - 2 sin²θ, at 2000 m/s.
const surveys = `
stages:
  - synthetic: {shape: [12, 14, 100], seed: 1}
  - expr: where(time < 40, 0, x)
  - write: survey.sgy
  - scale: -3
  - write: opposite.sgy
  - expr: where(inline > 6, x, x / -3)
  - write: changed.sgy
  - expr: cos(2 * pi * 30 * time / 1000)
  - write: tone.sgy
  - expr: 0 * x + where(time == 180, 1, 0) - where(time == 220, 1, 0)
  - convolve: {ricker: 30Hz}
  - write: bed.sgy
  - {synthetic: {shape: [25, 24, 100]}, as: blank}
  - expr: 0 * x + cos(easting / 300 + northing / 200 + time / 12)
  - {write: base.sgy, as: base}
  - crop: {inline: [1, 16]}
  - write: south.sgy
  - {crop: {inline: [9, 25]}, from: base}
  - decimate: [2, 1, 1]
  - scale: 5
  - write: north.sgy
  - {decimate: [2, 1, 1], from: blank}
  - expr: 0 * x + cos(easting / 300 + northing / 200 + (time - 3) / 12)
  - write: later.sgy
  - {expr: 0 * x + inline * cos((time - 150 - 3 * inline - crossline) / 12), from: blank}
  - write: dipping.sgy
  - synthetic: {shape: [1, 30, 200], channels: 40}
  - sort: cmp
  - expr: 0 * x + (1 - 2 * offset * offset / (offset * offset + 4 * time * time)) * cos((time - 600) / 12)
  - nmo: {velocity: 2000, inverse: true}
  - write: shuey.sgy
`

func TestWorkflows(t *testing.T) {
	examples, err := os.Getwd()
	must(t, err)
	pipe := filepath.Join(t.TempDir(), "pipe")
	run(t, "go", "build", "-o", pipe, "../pipeline/cmd/pipe")
	t.Setenv("PIPE_CACHE", t.TempDir())
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("surveys.yaml", []byte(surveys), 0o644))
	run(t, pipe, "run", "surveys.yaml")

	example := func(name string, settings []string, check func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			args := []string{"run", filepath.Join(examples, name+".yaml"), "--memory", "256MiB", "--workers", "2"}
			for _, setting := range settings {
				args = append(args, "--set", setting)
			}
			run(t, pipe, args...)
			check(t)
		})
	}
	example("attributes", nil, func(t *testing.T) {
		for _, name := range []string{"edges.sgy", "spectral_15Hz.zarr", "spectral_30Hz.zarr", "spectral_45Hz.zarr"} {
			within(t, "out/"+name, 0, 10)
		}
	})
	example("conditioning", []string{"survey=survey.sgy", "balance=true"}, func(t *testing.T) {
		for trace := range slices.Chunk(samples(t, "out/conditioned.sgy"), 100) {
			if slices.IndexFunc(trace, func(v float32) bool { return v != 0 }) != 10 {
				t.Fatalf("the mute is not 10 samples long: %v", trace[:12])
			}
		}
		exist(t, "out/conditioned.png", "out/removed.png", "out/removed.json")
	})
	example("faults", []string{"survey=survey.sgy", "out=faults"}, func(t *testing.T) {
		within(t, "faults/discontinuity.sgy", 0, 1)
		within(t, "faults/dip.sgy", 0, 90)
		within(t, "faults/azimuth.sgy", 0, 360)
		negative := samples(t, "faults/curvature_most_negative.sgy")
		for n, positive := range samples(t, "faults/curvature_most_positive.sgy") {
			if positive < negative[n] {
				t.Fatalf("at sample %d the most positive curvature is %g, below the most negative, %g", n, positive, negative[n])
			}
		}
	})
	example("lines", []string{"lines=[os]*.sgy"}, func(t *testing.T) {
		opposite := samples(t, "out/opposite.sgy")
		for n, v := range samples(t, "out/survey.sgy") {
			if math.Abs(float64(v+opposite[n])) > 1e-3 {
				t.Fatalf("once balanced, sample %d is %g in a survey and %g in its opposite", n, v, opposite[n])
			}
		}
	})
	example("spectral", []string{"survey=tone.sgy", "freqs=30Hz,90Hz", "balance=no", "out=tone"}, func(t *testing.T) {
		for f, want := range map[int]float64{30: 1, 90: 0} {
			if got := samples(t, fmt.Sprintf("tone/spectral_%dHz.sgy", f))[50]; math.Abs(float64(got)-want) > 0.01 {
				t.Errorf("a 30 Hz tone has amplitude %g at %d Hz, want %g", got, f, want)
			}
		}
	})
	example("inversion", []string{"survey=bed.sgy", "q=500", "out=bed"}, func(t *testing.T) {
		trace := samples(t, "bed/impedance.sgy")[:100]
		if above, inside, below := slices.Max(trace[38:45]), slices.Min(trace[47:54]), slices.Max(trace[56:63]); above >= 0 || inside <= 0 || below >= 0 {
			t.Errorf("a hard bed from sample 45 to 55 gives %.2f", trace[38:63])
		}
	})
	example("demo", []string{"shape=[12, 14, 230]", "out=demo"}, func(t *testing.T) {
		within(t, "demo/dip.sgy", 0, 90)
		within(t, "demo/semblance.sgy", 0, 1)
		within(t, "demo/phase.zarr", -180, 180)
		within(t, "demo/faults.sgy", 0, 1)
		exist(t, "demo/horizon.png", "demo/amplitude.png", "demo/blend.png")
	})
	var picks []byte
	for n := range 20 * 24 { // the last 5 inlines are not picked
		picks = fmt.Appendln(picks, 1+n/24, 1+n%24, 154+3*(n/24)+n%24)
	}
	must(t, os.WriteFile("top.dat", picks, 0o644))
	example("horizon", []string{"survey=dipping.sgy", "horizon=top.dat"}, func(t *testing.T) {
		exist(t, "out/amplitude.png")
		amplitudes, flat := values(t, "out/amplitude.xyz"), samples(t, "out/flat.sgy")
		if len(amplitudes) != 20*24 || slices.Max(flat[20*24*100:]) != 0 {
			t.Fatalf("%d amplitudes for 480 picks, or traces where there is none", len(amplitudes))
		}
		const datum = 194.0 / 4 // the mean of the picks, in samples
		for n, rms := range amplitudes {
			inline := float64(1 + n/24)
			peak := max(flat[100*n+int(math.Floor(datum))], flat[100*n+int(math.Ceil(datum))])
			if math.Abs(rms/inline-math.Sqrt(0.5+math.Sin(2)/4)) > 0.002 || math.Abs(float64(peak)/inline-1) > 0.002 {
				t.Fatalf("on inline %g the RMS is %g, and the flattened peak %g", inline, rms, peak)
			}
		}
	})
	example("blend", []string{"survey=tone.sgy", "horizon=top.dat"}, func(t *testing.T) {
		exist(t, "out/blend.png")
		// At 45 Hz, six cycles leave the tone two sigmas from the centre of the band.
		for colour, want := range map[string]float64{"red": 0, "green": 1, "blue": math.Exp(-2)} {
			if got := values(t, "out/"+colour+".xyz"); slices.Min(got) < want-0.03 || slices.Max(got) > want+0.03 {
				t.Errorf("a 30 Hz tone is from %g to %g in %s, want %g", slices.Min(got), slices.Max(got), colour, want)
			}
		}
	})
	must(t, os.WriteFile("fast.txt", []byte("0 4000\n"), 0o644)) // at which 4 ms are 8 m
	example("depth", []string{"survey=dipping.sgy", "horizon=top.dat", "picks=fast.txt", "interval=8m", "last=792m"}, func(t *testing.T) {
		proportional(t, "out/depth.sgy", "dipping.sgy", 1, 0.01)
		if depths := values(t, "out/top_depth.xyz"); math.Abs(depths[0]-2*154) > 0.01 {
			t.Errorf("a pick at 154 ms is at %g m", depths[0])
		}
	})
	example("merge", []string{"survey=south.sgy", "other=north.sgy"}, func(t *testing.T) {
		proportional(t, "out/merged.sgy", "base.sgy", math.Sqrt2, 0.05) // a cosine whose RMS is 1
	})
	example("shots", []string{"shape=[1, 50, 300]", "out=shots"}, func(t *testing.T) {
		const middle = 89*300 + 200 // at 800 ms, where the shots were made with 2280 m/s
		if v := samples(t, "shots/velocity.sgy")[middle]; math.Abs(float64(v)/2280-1) > 0.02 {
			t.Errorf("the picked velocity is %g", v)
		}
		within(t, "shots/migrated.sgy", -10, 10)
		const cmps = 2*49 + 80 // each shot moves the spread on by two
		if info, err := os.Stat("shots/migrated.sgy"); err != nil || info.Size() != 3600+cmps*(240+4*300) {
			t.Errorf("the migrated line lacks some of its %d CMPs: %v", cmps, err)
		}
	})
	must(t, os.WriteFile("picks.txt", []byte("0 2000\n"), 0o644))
	example("avo", []string{"gathers=shuey.sgy", "picks=picks.txt", "out=avo"}, func(t *testing.T) {
		const peak = 49*200 + 150
		if a, b := samples(t, "avo/intercept.sgy")[peak], samples(t, "avo/gradient.sgy")[peak]; math.Abs(float64(a-1)) > 0.02 || math.Abs(float64(b+2)) > 0.1 {
			t.Errorf("the intercept is %g and the gradient %g, want 1 and -2", a, b)
		}
	})
	example("timelapse", []string{"survey=base.sgy", "monitor=later.sgy", "out=4d"}, func(t *testing.T) {
		const middle = (11*24+12)*100 + 50 // on an inline that the monitor lacks
		if shift, nrms := samples(t, "4d/time_shift.sgy")[middle], samples(t, "4d/nrms.sgy")[middle]; math.Abs(float64(shift)-3) > 0.1 || nrms > 1 {
			t.Errorf("a monitor that is 3 ms later has a shift of %g ms, and then an NRMS of %g", shift, nrms)
		}
	})
	example("difference", []string{"survey=survey.sgy", "monitor=opposite.sgy"}, func(t *testing.T) {
		within(t, "out/nrms.sgy", 199.9, 200.1)
	})
	example("difference", []string{"survey=survey.sgy", "monitor=changed.sgy"}, func(t *testing.T) {
		nrms := samples(t, "out/nrms.sgy")
		if same, changed := slices.Max(nrms[:14*100]), slices.Max(nrms); same > 0.01 || changed < 199 {
			t.Errorf("the NRMS is %g where the surveys agree, and %g where they are opposite", same, changed)
		}
	})
}

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
}

// within checks that a volume is not all zeros, and lies in a range.
func within(t *testing.T, path string, low, high float32) {
	t.Helper()
	all := samples(t, path)
	if least, most := slices.Min(all), slices.Max(all); !(least >= low && most <= high && most > 0) {
		t.Errorf("%s runs from %g to %g, want %g to %g", path, least, most, low, high)
	}
}

// proportional checks that a volume is a multiple of another.
func proportional(t *testing.T, path, other string, factor, tolerance float64) {
	t.Helper()
	near := func(a, b float32) bool { return math.Abs(float64(a)-factor*float64(b)) <= tolerance }
	if !slices.EqualFunc(samples(t, path), samples(t, other), near) {
		t.Errorf("%s is not %g times %s", path, factor, other)
	}
}

func exist(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		_, err := os.Stat(path)
		must(t, err)
	}
}

// values returns the third column of an XYZ file.
func values(t *testing.T, path string) (all []float64) {
	t.Helper()
	points, err := os.ReadFile(path)
	must(t, err)
	for point := range slices.Chunk(strings.Fields(string(points)), 3) {
		z, err := strconv.ParseFloat(point[2], 64)
		must(t, err)
		all = append(all, z)
	}
	return all
}

// samples returns the traces of a volume, one after another.
func samples(t *testing.T, path string) (all []float32) {
	t.Helper()
	read, err := builtin.Registry().Build(stages.Spec{Operator: "read", Args: map[string]any{"path": path}})
	must(t, err)
	source, err := read.Open.Source(t.Context(), read.Open.Options)
	must(t, err)
	defer source.Close()
	shape := source.Info().Geometry.Shape()
	buffer, err := volume.NewBuffer(volume.NewAllocator(1<<30), shape)
	must(t, err)
	defer buffer.Release()
	block := buffer.Block(shape.Box())
	must(t, source.Read(block, make([]byte, source.Info().Layout.Buffer)))
	for n := range int(shape.Traces()) {
		all = append(all, block.Trace(n/shape[1], n%shape[1])...)
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
