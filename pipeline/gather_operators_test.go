package pipeline_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
)

// gatherArguments is [arguments] for the operators that take only gathers. Each string is a case.
func gatherArguments() map[string][]string {
	return map[string][]string{
		"sort":          {"shot", "receiver"},
		"select":        {"offset > 100"},
		"bin":           {"{origin: [0, 0], size: 40}"},
		"top_mute":      {"{offsets: [0, 400], times: [10ms, 90ms]}"},
		"stack":         {"{}", "{angles: [10, 30], velocity: picks.txt}"},
		"nmo":           {"picks.txt"},
		"avo":           {"{velocity: picks.txt, output: gradient}"},
		"velocity_scan": {"{velocities: [1500, 3000, 100]}", "{velocities: [1500, 3000, 100], output: velocity}"},
		"radon":         {"{moveout: [-20ms, 80ms], iterations: 2}"},
	}
}

// raggedGathers writes 7 by 9 CMP gathers of noise under a mute, of every fold from 0 to 9.
func raggedGathers(t *testing.T) string {
	const samples = 70
	random, order, file := rand.New(rand.NewPCG(1, 0)), binary.BigEndian, make([]byte, 3600)
	for at, value := range map[int]uint16{3216: 4000, 3220: samples, 3224: 5} {
		order.PutUint16(file[at:], value)
	}
	for cell := range 7 * 9 {
		for n := range (cell + 3) % 10 {
			trace, offset := make([]byte, 240+4*samples), 45*n+cell%7
			for at, value := range map[int]int{8: 1 + n, 12: 1 + cell, 20: 1 + cell, 36: offset, 72: 25*cell + offset, 80: 25 * cell, 188: 1 + cell/9, 192: 1 + cell%9} {
				order.PutUint32(trace[at:], uint32(value))
			}
			for k := n; k < samples; k++ {
				order.PutUint32(trace[240+4*k:], math.Float32bits(float32(math.Sin(0.6*float64(k+cell))+random.NormFloat64()/4)))
			}
			file = append(file, trace...)
		}
	}
	path := filepath.Join(t.TempDir(), "gathers.sgy")
	if err := os.WriteFile(path, file, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryOperatorOnGathersGivesTheSameBitsInAnyChunks(t *testing.T) {
	gathers := raggedGathers(t)
	for _, op := range builtin.Registry().Operators {
		if op.Takes != stages.Gathers {
			continue
		}
		cases, listed := gatherArguments()[op.Name]
		if !listed {
			cases = []string{"{}"}
		}
		for _, args := range cases {
			t.Run(op.Name, func(t *testing.T) {
				enterArgumentFolder(t)
				sameBits(t, workflow(t, "read: "+gathers, op.Name+": "+args, "write: out.npy"), "out.npy",
					pipeline.Options{Workers: 1, Chunking: "1000x1000x1000"}, pipeline.Options{Workers: 3, Chunking: "2x4x29"})
			})
		}
	}
}
