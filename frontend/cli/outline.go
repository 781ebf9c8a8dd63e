package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/retrieve"
)

func (a *app) outlineCommand() *cobra.Command {
	var s scope
	var query retrieve.OutlineQuery
	command := &cobra.Command{
		Use:   "outline [PATH]",
		Short: "List a file's symbols, or map a directory by its most central ones",
		Example: `  indexer outline src/upload.go
  indexer outline src --max-tokens 500`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if query.MaxTokens < 0 { // before the sync, which may take minutes
				return usagef("--max-tokens is %d; give a positive budget", query.MaxTokens)
			}
			outlines, c, err := ask(command.Context(), a, s, func(c *session) (retrieve.Outlines, error) {
				if len(args) > 0 {
					query.Path = s.resolve(args[0], c.roots)
				}
				if len(c.roots) == 1 {
					query.Repo = c.roots[0]
				}
				return c.Outline(command.Context(), query)
			})
			if err != nil {
				return err
			}
			outlines.Warnings = append([]string{}, slices.Concat(c.warnings, outlines.Warnings)...)
			if a.warn(outlines.Warnings...); outlines.Omitted > 0 && len(outlines.Files) == 0 && query.MaxTokens > 0 {
				a.warn("no symbol fits; raise --max-tokens")
			}
			return a.print(outlines, func(style render.Style) string { return style.Outlines(outlines) })
		},
	}
	s.addFlags(command.Flags())
	command.Flags().IntVar(&query.MaxTokens, "max-tokens", 0, "the budget (default 2000 for a directory, none for a file)")
	return command
}
