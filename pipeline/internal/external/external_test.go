package external

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/stages"
)

const mebibyte = 1 << 20

// The test binary is also a user's program, which the scripts call as "$0".
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || strings.HasPrefix(os.Args[1], "-") {
		os.Exit(m.Run())
	}
	switch os.Args[1] {
	case "hoard":
		held := bytes.Repeat([]byte{1}, 128*mebibyte)
		time.Sleep(time.Minute)
		os.Exit(int(held[0]))
	case "spoil": // makes the last sample of a file NaN
		data, err := os.ReadFile(os.Args[2])
		if err == nil {
			binary.LittleEndian.PutUint32(data[len(data)-4:], math.Float32bits(float32(math.NaN())))
			err = os.WriteFile(os.Args[2], data, 0o666)
		}
		if err != nil {
			panic(err)
		}
	}
}

const (
	copying  = `cp "$1" "$2"`
	spoiling = copying + ` && "$0" spoil "$2"`
)

func survey() volume.Geometry {
	return volume.Geometry{
		Inline: volume.Lines{First: 100, Step: 2, Count: 6}, Crossline: volume.Lines{First: 300, Step: 5, Count: 7},
		Samples: volume.Samples{First: 40, Interval: 4, Unit: volume.Milliseconds, Count: 8},
	}
}

func value(i, j, k int) float32 { return float32(1 + 100*i + 10*j + k) }

// A trial runs a shell script on a box of the survey, in a folder of its own.
type trial struct {
	script    string
	footprint stages.Footprint
	box       volume.Box
	absent    [][2]int
	probe     bool

	given  volume.Box           // what was read for the program
	traces map[[2]int][]float32 // what came back
	live   map[[2]int]bool
}

// run also checks that no file or memory is left behind, however the program ends.
func (c *trial) run(t *testing.T) error {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	program := &stages.Program{Command: []string{"sh", "-c", c.script, self}, Footprint: c.footprint}
	alloc := volume.NewAllocator(16 * mebibyte)
	r, err := New(Config{
		Stage:   &stages.Stage{Inputs: []volume.Geometry{survey()}, Geometry: survey(), Program: program},
		Scratch: t.TempDir(), Alloc: alloc, Limit: 64 * mebibyte, Probe: c.probe,
	})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if c.box.Empty() {
		c.box = survey().Shape().Box()
	}
	c.traces, c.live = map[[2]int][]float32{}, map[[2]int]bool{}
	_, err = r.Chunk(t.Context(), Work{Box: c.box, Inputs: []engine.Input{{Read: c.read, Batch: 2}}, Outputs: []int{0}, Batch: 2, Emit: c.emit})
	if left, _ := os.ReadDir(r.Scratch); len(left) > 0 || alloc.Used() > 0 {
		t.Errorf("%v and %d bytes of memory are left", left, alloc.Used())
	}
	return err
}

func (c *trial) read(dst volume.Block, _ []byte) error {
	c.given = c.given.Union(dst.Box())
	for sample := range dst.Box().Tiles(volume.Shape{1, 1, 1}) {
		i, j, k := sample.Min[0], sample.Min[1], sample.Min[2]
		dst.Trace(i, j)[k-dst.Box().Min[2]] = value(i, j, k)
		dst.SetLive(i, j, !slices.Contains(c.absent, [2]int{i, j}))
	}
	return nil
}

func (c *trial) emit(_ int, block volume.Block, _ []byte) error {
	for trace := range block.Box().Tiles(volume.Shape{1, 1, block.Box().Shape()[2]}) {
		i, j := trace.Min[0], trace.Min[1]
		c.traces[[2]int{i, j}], c.live[[2]int{i, j}] = slices.Clone(block.Trace(i, j)), block.Live(i, j)
	}
	return nil
}

// checkCopied checks that just the box came back, unchanged but for absent traces.
func (c *trial) checkCopied(t *testing.T) {
	t.Helper()
	if got, want := int64(len(c.traces)), c.box.Shape().Traces(); got != want {
		t.Errorf("%d traces came back, want %d", got, want)
	}
	for at, got := range c.traces {
		want, present := make([]float32, c.box.Shape()[2]), !slices.Contains(c.absent, at)
		for k := 0; present && k < len(want); k++ {
			want[k] = value(at[0], at[1], c.box.Min[2]+k)
		}
		if !slices.Equal(got, want) || c.live[at] != present {
			t.Errorf("trace %v is %v and present is %t, want %v and %t", at, got, c.live[at], want, present)
		}
	}
}

func TestTheHaloIsClippedAtTheFacesAndTakenOffAgain(t *testing.T) {
	box := volume.Box{Min: [3]int{0, 3, 4}, Max: [3]int{3, 6, 6}}
	for want, c := range map[string]trial{
		"[0:5, 1:7, 3:7]": {footprint: stages.Footprint{Halo: [3]int{2, 2, 1}}},
		"[0:4, 3:6, 0:8]": {footprint: stages.Footprint{Halo: [3]int{1, 0, 0}, Trace: true}},
		"[0:6, 0:7, 0:8]": {footprint: stages.Footprint{Volume: true}},
		"[0:3, 3:6, 4:6]": {footprint: stages.Footprint{Halo: [3]int{2, 2, 1}}, probe: true},
	} {
		c.script, c.box = copying, box
		if err := c.run(t); err != nil || c.given.String() != want {
			t.Errorf("%+v: given %v, want %s: %v", c.footprint, c.given, want, err)
		}
		c.checkCopied(t)
	}
}

func TestTheEnvironmentSaysWhereTheInputLies(t *testing.T) {
	c := trial{script: "env > env.txt && " + copying, footprint: stages.Footprint{Halo: [3]int{1, 1, 1}},
		box: volume.Box{Min: [3]int{2, 3, 4}, Max: [3]int{4, 5, 6}}}
	if err := c.run(t); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile("env.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"PIPE_FIRST_INLINE=102", "PIPE_INLINE_STEP=2", "PIPE_FIRST_CROSSLINE=310", "PIPE_CROSSLINE_STEP=5", "PIPE_FIRST_SAMPLE=52",
		"PIPE_SAMPLE_INTERVAL=4", "PIPE_SAMPLE_UNIT=ms", "PIPE_ORIGIN=1,2,3", "PIPE_VOLUME_SHAPE=6,7,8", "PIPE_PROFILING=false",
	} {
		if !slices.Contains(strings.Split(string(text), "\n"), want) {
			t.Errorf("the environment lacks %s", want)
		}
	}
}

func TestAProgramsFaultsAreNamed(t *testing.T) {
	for script, want := range map[string][]string{
		"echo forgot >&2":                   {"sh wrote no output", "forgot"},
		`echo text > "$2"`:                  {"sh wrote an output that cannot be read"},
		"echo broken >&2; exit 3":           {"sh failed", "3", "broken"},
		spoiling:                            {"sh returned NaN at inline 110, crossline 330"},
		`sed '1s/(6, 7/(7, 6/' "$1" > "$2"`: {"returned shape 7x6x8 for an input of shape 6x7x8"},
	} {
		err := (&trial{script: "export LC_ALL=C; " + script}).run(t)
		for _, part := range want {
			if err == nil || !strings.Contains(err.Error(), part) || errors.Is(err, volume.ErrOverBudget) {
				t.Errorf("%s: got %v, want %q", script, err, part)
			}
		}
	}
}

func TestAbsentTracesAreZeroWhateverTheProgramPutsThere(t *testing.T) {
	c := trial{script: spoiling, absent: [][2]int{{0, 0}, {3, 2}, {5, 6}}}
	if err := c.run(t); err != nil {
		t.Fatal(err)
	}
	c.checkCopied(t)
}

func TestAProbeLetsNaNPass(t *testing.T) {
	c := trial{script: spoiling, probe: true}
	if err := c.run(t); err != nil || !math.IsNaN(float64(c.traces[[2]int{5, 6}][7])) {
		t.Errorf("got %v, %v", c.traces[[2]int{5, 6}], err)
	}
}

func TestAProgramOverItsLimitIsStoppedAndGivesNothing(t *testing.T) {
	c := trial{script: copying + ` && "$0" hoard`}
	if err := c.run(t); !errors.Is(err, volume.ErrOverBudget) || len(c.traces) > 0 {
		t.Errorf("got %d traces and %v", len(c.traces), err)
	}
}
