// Embed runs a workflow from Go, with an operator of its own.
//
//	go run ./examples/embed examples/embed/workflow.yaml
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/seispipe/pipe/pipeline"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
)

func main() {
	registry := builtin.Registry()
	registry.Operators = append(registry.Operators, teager())
	p := pipeline.Start(registry) // first, since probes run this program again

	if len(os.Args) != 2 {
		log.Fatal("usage: embed WORKFLOW")
	}
	result, err := p.Run(context.Background(), os.Args[1], pipeline.Options{Memory: 128 << 20})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote", result.Outputs)
}

func teager() stages.Operator {
	return stages.Operator{
		Name:    "teager",
		Summary: "Teager-Kaiser energy",
		Params:  []stages.Param{{Name: "lag", Doc: "how far to look", Kind: stages.Offset, Default: 1, Range: stages.Between(1, 100)}},
		Build: func(s *stages.Stage, a *stages.Args) error {
			lag := a.Int("lag")
			s.Add(stages.Step{Halo: [3]int{0, 0, lag}, Run: func(c *stages.Call) error {
				for j := range c.Out[0].Rows {
					in, out := c.In[0][0].Row(j), c.Out[0].Row(j) // in starts lag samples earlier
					for k := range out {
						out[k] = in[k+lag]*in[k+lag] - in[k]*in[k+2*lag]
					}
				}
				return nil
			}}, stages.Input)
			return nil
		},
	}
}
