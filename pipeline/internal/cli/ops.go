package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

func (a *app) opsCommand() *cli.Command {
	return &cli.Command{
		Name: "ops", ArgsUsage: "[NAME]",
		Usage: "list the operators, or describe one",
		Flags: outputFlags(),
		Action: func(c *cli.Context) error {
			if c.NArg() == 0 {
				var list []any
				for _, op := range a.registry.List() {
					list = append(list, describeOperator(op))
				}
				return a.print(c, list, a.registry.Help)
			}
			name, err := argument(c)
			if err != nil {
				return err
			}
			op, err := a.registry.Lookup(name)
			if err != nil {
				return &exit.UsageError{Err: err}
			}
			return a.print(c, describeOperator(op), op.Help)
		},
	}
}

func describeOperator(op stages.Operator) any {
	return map[string]any{"name": op.Name, "family": op.Family, "summary": op.Summary, "schema": op.Schema()}
}

func (a *app) schemaCommand() *cli.Command {
	return &cli.Command{
		Name:  "schema",
		Usage: "print the JSON Schema of workflow files, for editors",
		Action: func(*cli.Context) error {
			schema, err := workflows.Schema(a.registry)
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "%s\n", schema)
			}
			return err
		},
	}
}
