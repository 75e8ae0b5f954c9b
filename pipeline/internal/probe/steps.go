package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/engine"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/planner"
	"github.com/seispipe/pipe/workflows"
)

// roleVariable is set in the environment of a probe process.
const roleVariable = "PIPE_PROBE"

// steps measures a slice in a new process of this executable, which calls [Serve].
type steps struct{ *Prober }

func (p steps) overhead() int64 { return p.Held + p.Idle }

func (p steps) measure(ctx context.Context, s planner.Slice, limit int64) (r reply, err error) {
	header, err := json.Marshal(newRequest(s, limit, p.sample.shape))
	if err != nil {
		return r, err
	}
	self, err := machine.Executable()
	if err != nil {
		return r, err
	}

	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, self)
	cmd.Args[0] = os.Args[0]
	cmd.Env = append(os.Environ(), roleVariable+"=1", "GOMAXPROCS=2")
	cmd.Stdin = io.MultiReader(bytes.NewReader(header), bytes.NewReader(arrow.Float32Traits.CastToBytes(p.sample.data)))
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case err != nil:
		return r, fmt.Errorf("the probe failed (%w): %s", err, strings.TrimSpace(stderr.String()))
	}
	// An operator may have printed before the reply's line.
	if err := json.Unmarshal(out[bytes.LastIndexByte(out, '\n')+1:], &r); err != nil {
		return r, fmt.Errorf("reading the probe's reply: %w", err)
	}
	if r.Refused {
		return r, volume.ErrOverBudget
	}
	return r, nil
}

// compile returns the schedule of a slice whose reads are all filled by one function.
func compile(s planner.Slice, fill func(volume.Geometry, volume.Block), facts map[*workflows.Node][]float64) *engine.Schedule {
	pass := engine.Pass{Inputs: map[*workflows.Node]engine.Input{}, Facts: facts}
	for _, n := range s.Reads {
		pass.Inputs[n] = engine.Input{Read: func(dst volume.Block, _ []byte) error {
			fill(n.Stage.Geometry, dst)
			return nil
		}}
	}
	for _, n := range s.Results {
		pass.Outputs = append(pass.Outputs, engine.Output{Node: n})
	}
	return engine.Compile(pass)
}
