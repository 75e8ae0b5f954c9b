package external

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/seispipe/pipe/pipeline/internal/supervise"
)

// A process is a way to have a program answer requests.
type process interface {
	call(ctx context.Context, req request) (supervise.Usage, error)
	// stop ends whatever has stayed since the last call, and returns what that took.
	stop() supervise.Usage
}

func newProcess(c Config, dir string) process {
	p := c.Stage.Program
	command := supervise.Command{Args: p.Command, Limit: c.Limit, Timeout: p.Timeout, Cleanup: []string{dir}}
	command.Env = []string{fmt.Sprintf("PIPE_PROFILING=%t", c.Probe)}
	if p.Threads > 0 {
		for _, library := range []string{"OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR", "NUMBA", "RAYON", "JULIA"} {
			command.Env = append(command.Env, fmt.Sprintf("%s_NUM_THREADS=%d", library, p.Threads))
		}
		command.Env = append(command.Env, fmt.Sprint("VECLIB_MAXIMUM_THREADS=", p.Threads), fmt.Sprint("TF_NUM_INTRAOP_THREADS=", p.Threads))
	}
	if p.GPUs > 0 {
		command.Env = append(command.Env, "CUDA_VISIBLE_DEVICES="+strings.Join(c.GPUs, ","))
	}
	if !p.Persistent {
		return brief{command}
	}
	// Python would otherwise keep its "done" in a buffer, and both sides would wait.
	command.Env = append(command.Env, "PYTHONUNBUFFERED=1", "PIPE_REQUEST=")
	return &persistent{command: command}
}

// brief starts the program for each request, which is in its arguments and environment.
type brief struct{ command supervise.Command }

func (b brief) call(ctx context.Context, req request) (supervise.Usage, error) {
	line, err := json.Marshal(req)
	if err != nil {
		return supervise.Usage{}, err
	}
	c := b.command
	c.Args = slices.Concat(c.Args, req.Inputs, req.Outputs)
	c.Env = slices.Concat(c.Env, req.environment(), []string{"PIPE_REQUEST=" + string(line)})
	return supervise.Run(ctx, c)
}

func (brief) stop() supervise.Usage { return supervise.Usage{} }

// persistent keeps the program from its first request until it fails.
type persistent struct {
	command supervise.Command
	server  *supervise.Server
}

func (p *persistent) call(ctx context.Context, req request) (supervise.Usage, error) {
	line, err := json.Marshal(req)
	if err == nil && p.server == nil {
		p.server, err = supervise.Start(ctx, p.command)
	}
	if err != nil {
		return supervise.Usage{}, err
	}
	usage, err := p.server.Ask(ctx, line)
	if err != nil {
		p.stop()
	}
	return usage, err
}

func (p *persistent) stop() (usage supervise.Usage) {
	if p.server != nil {
		usage, p.server = p.server.Stop(), nil
	}
	return usage
}
