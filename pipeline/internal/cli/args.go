package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/pipeline/internal/exit"
	"github.com/seispipe/pipe/stages"
)

// flagsFirst moves a command's flags between its name and its other arguments,
// wherever they were: urfave/cli stops reading flags at the first of those.
func flagsFirst(program *cli.App, args []string) ([]string, error) {
	var names []string
	valued := map[string]bool{}
	for _, command := range program.Commands {
		if !command.Hidden {
			names = append(names, command.Name)
		}
		for _, flag := range command.Flags {
			for _, name := range flag.Names() {
				valued[name] = flag.(cli.DocGenerationFlag).TakesValue()
			}
		}
	}

	var flags, words, given []string
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		if arg == "--" {
			words = append(words, rest[1:]...)
			break
		}
		if !strings.HasPrefix(arg, "-") || arg == "-" {
			words = append(words, arg)
			continue
		}
		name, _, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flags, given = append(flags, arg), append(given, name)
		if valued[name] && !joined {
			if len(rest) == 1 {
				return nil, exit.Usagef("%s needs a value", arg)
			}
			flags, rest = append(flags, rest[1]), rest[1:]
		}
	}

	if len(words) == 0 {
		for _, name := range given {
			if !slices.Contains([]string{"h", "help", "v", "version"}, name) {
				return nil, exit.Usagef("a command is missing; see `pipe --help`")
			}
		}
		return args, nil
	}
	command := program.Command(words[0])
	if words[0] == "help" {
		return args, nil
	} else if command == nil {
		return nil, &exit.UsageError{Err: stages.Unknown("command", words[0], names)}
	}
	known := []string{"--help", "--h"}
	for _, flag := range command.Flags {
		for _, name := range flag.Names() {
			known = append(known, "--"+name)
		}
	}
	for _, name := range given {
		if name == "h" || name == "help" {
			return []string{args[0], command.Name, "--help"}, nil
		}
		if !slices.Contains(known, "--"+name) {
			return nil, exit.Usagef("pipe %s: %w", command.Name, stages.Unknown("flag", "--"+name, known[2:]))
		}
	}
	return slices.Concat(args[:1], words[:1], flags, []string{"--"}, words[1:]), nil
}

// checkPaths refuses a URL in a flag that names a file, or as an argument that is not a volume.
func checkPaths(c *cli.Context) error {
	for _, flag := range []string{"scratch", "record", "report", "output", "catalog", "replay", "provenance"} {
		if err := stages.CheckPath(c.String(flag)); err != nil {
			return exit.Usagef("--%s: %w", flag, err)
		}
	}
	for _, path := range c.Args().Slice() {
		check := stages.CheckPath
		if s3.IsURL(path) && slices.Contains([]string{"info", "view", "verify"}, c.Command.Name) {
			check = s3.CheckURL
		}
		if err := check(path); err != nil {
			return &exit.UsageError{Err: err}
		}
	}
	return nil
}

// argument returns a command's one argument.
func argument(c *cli.Context) (string, error) {
	if c.NArg() != 1 {
		return "", exit.Usagef("usage: pipe %s %s [flags]; see `pipe %[1]s --help`", c.Command.Name, c.Command.ArgsUsage)
	}
	return c.Args().First(), nil
}
