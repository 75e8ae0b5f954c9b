package cli

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/pipeline/internal/job"
	"github.com/seispipe/pipe/stages"
)

//go:embed templates/pipe.*
var scripts embed.FS

func shells() []string { return []string{"bash", "zsh", "fish"} }

func (a *app) completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", ArgsUsage: "SHELL",
		Usage: "print the completion script for bash, zsh or fish",
		Action: func(c *cli.Context) error {
			shell, err := argument(c)
			if err != nil {
				return err
			}
			if !slices.Contains(shells(), shell) {
				return &exit.UsageError{Err: stages.Unknown("shell", shell, shells())}
			}
			return a.describeCommands("pipe." + shell)
		},
	}
}

func (a *app) manualCommand() *cli.Command {
	return &cli.Command{
		Name:   "manual",
		Usage:  "print the man page; read it with `pipe manual | man -l -`",
		Action: func(*cli.Context) error { return a.describeCommands("pipe.1") },
	}
}

// A commandHelp is a command as completion scripts and the man page need it.
type commandHelp struct {
	*cli.Command
	Options []flagHelp
	// Words are what the argument may be. Without them it is a file.
	Words []string
}

type flagHelp struct {
	Name, Short, Usage, Default string
	// Value names the flag's value, if it takes one, and Words are its choices.
	Value string
	Words []string
}

// describeCommands prints one of the templates that list every command and flag.
func (a *app) describeCommands(name string) error {
	var operators []string
	for _, op := range a.registry.Operators {
		operators = append(operators, op.Name)
	}
	choices := map[string][]string{"chunking": {"auto", "cubic"}, "log-format": {"text", "json"}}
	for _, operator := range []string{"read", "qc"} {
		for flag, p := range a.flagParams(operator) {
			choices[flag] = p.Choices
		}
	}
	var commands []commandHelp
	for _, command := range a.program().VisibleCommands() {
		help := commandHelp{Command: command, Words: map[string][]string{"ops": operators, "completion": shells()}[command.Name]}
		for _, flag := range command.VisibleFlags() {
			help.Options = append(help.Options, describeFlag(flag.(cli.DocGenerationFlag), choices))
		}
		commands = append(commands, help)
	}
	t := template.Must(template.New(name).Funcs(template.FuncMap{
		"join": func(words []string) string { return strings.Join(words, " ") },
		"fish": strings.NewReplacer(`\`, `\\`, `'`, `\'`, "`", "").Replace,
		"zsh":  strings.NewReplacer(`'`, `'\''`, `[`, `\[`, `]`, `\]`, `:`, `\:`, "`", "").Replace,
		"roff": func(text string) string {
			return `\&` + strings.NewReplacer(`\`, `\e`, `-`, `\-`, "`", "", "\n", "\n"+`\&`).Replace(text)
		},
		"version": job.Version,
	}).ParseFS(scripts, "templates/"+name))
	if err := t.Execute(a.stdout, commands); err != nil {
		return fmt.Errorf("printing %s: %w", name, err)
	}
	return nil
}

func describeFlag(flag cli.DocGenerationFlag, choices map[string][]string) flagHelp {
	names := flag.Names()
	help := flagHelp{Name: names[0], Usage: flag.GetUsage(), Words: choices[names[0]]}
	if last := names[len(names)-1]; len(last) == 1 {
		help.Short = last
	}
	if flag.TakesValue() {
		help.Value, help.Default = "VALUE", strings.Trim(flag.GetDefaultText(), `"`)
		if parts := strings.Split(help.Usage, "`"); len(parts) > 2 {
			help.Value = parts[1]
		}
	}
	return help
}
