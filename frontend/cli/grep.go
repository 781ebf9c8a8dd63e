package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

// errNoMatch ends a grep that found nothing. As with ripgrep, its status tells that from a failure.
var errNoMatch = errors.New("no matches")

// failedGrep is any other error of a grep.
type failedGrep struct{ error }

func (f failedGrep) Unwrap() error { return f.error }

// likeRipgrep gives a verb's command the arguments, the layout and the exit statuses of ripgrep.
func (v *verbCommand) likeRipgrep(command *cobra.Command, query *retrieve.GrepQuery) {
	flags := command.Flags()
	heading := flags.Bool("heading", false, "list the lines under their file and symbol (default on a terminal)")
	flat := flags.Bool("no-heading", false, "start each line with its path (default in a pipe)")
	noNumbers := flags.BoolP("no-line-number", "N", false, "with no heading, leave out line numbers")
	noSymbols := flags.Bool("no-symbol", false, "with no heading, do not end a line with its symbol")
	caseSensitive := flags.BoolP("case-sensitive", "s", false, "cancel -i and -S")
	types := flags.StringArrayP("type", "t", nil, "the same as --lang")
	flags.BoolP("line-number", "n", true, "show line numbers")
	flags.BoolP("with-filename", "H", true, "show paths")
	flags.Bool("hidden", true, "search hidden files")
	colour := flags.String("color", "auto", "auto, always or never")
	for _, alwaysOn := range []string{"with-filename", "hidden"} {
		flags.Lookup(alwaysOn).Hidden = true
	}

	v.restyle = func(style *verbs.Style) {
		style.Flat = *flat || !*heading && !isTerminal(v.stdout)
		style.LineNumbers, style.NoSymbols = !*noNumbers, *noSymbols || query.OnlyMatching
		style.Colour = *colour == "always" || *colour == "auto" && style.Colour
	}
	command.Args = cobra.ArbitraryArgs
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(query.Patterns) == 0 && len(args) > 0 {
			query.Patterns, args = args[:1], args[1:]
		}
		query.Paths, query.Languages = append(query.Paths, args...), append(query.Languages, *types...)
		if *caseSensitive {
			query.IgnoreCase, query.SmartCase = false, false
		}
		if flags.Changed("max-count") && query.PerFile == 0 {
			return usagef("-m is 0; ask for at least one line of each file")
		}
		if err := v.run(command, nil); err != nil {
			return failedGrep{err}
		}
		if v.call.Answer.Empty() != "" {
			return errNoMatch
		}
		return nil
	}
}
