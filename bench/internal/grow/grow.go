// Package grow makes a large corpus from real trees. Each further copy of a tree
// has its names replaced, so that neither files nor vocabulary repeat.
package grow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/settings"
)

type options struct {
	files   int
	maxSize int64
	seed    uint64
}

// Command returns `bench grow`.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{Use: "grow DIR... OUT", Short: "Make a corpus of any size from real trees", Args: cobra.MinimumNArgs(2)}
	command.Flags().IntVar(&o.files, "files", 100_000, "how many files to write")
	command.Flags().Uint64Var(&o.seed, "seed", 1, "seed of the renaming")
	maxSize := command.Flags().String("max-size", "1MiB", "use only files up to this `size`")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if o.maxSize, err = settings.ParseSize(*maxSize); err != nil {
			return fmt.Errorf("--max-size: %w", err)
		}
		if o.files < 1 {
			return errors.New("--files must be at least 1")
		}
		summary, err := o.grow(command.Context(), args[:len(args)-1], args[len(args)-1])
		if err == nil {
			_, err = fmt.Fprintln(command.OutOrStdout(), summary)
		}
		return err
	}
	return command
}

// original is a file of the tree at root, which has the given name in each copy.
type original struct {
	harness.File
	root, name string
}

func (o options) originals(ctx context.Context, dirs []string, out string) (originals []original, err error) {
	for i, dir := range dirs {
		if dir, err = harness.Resolve(dir); err != nil {
			return nil, err
		}
		if harness.Inside(out, dir) {
			return nil, fmt.Errorf("%s is inside %s, which is never written; choose another directory", out, dir)
		}
		files, err := harness.List(ctx, dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if file.Size > 0 && file.Size <= o.maxSize && !walk.IsRuleFile(file.Path) && !text.IsNotebook(file.Path) {
				originals = append(originals, original{file, dir, fmt.Sprintf("%d-%s", i, filepath.Base(dir))})
			}
		}
	}
	if len(originals) == 0 {
		return nil, errors.New("no file is small enough; raise --max-size")
	}
	return originals, nil
}

func (o options) grow(ctx context.Context, dirs []string, out string) (summary string, err error) {
	if entries, _ := os.ReadDir(out); len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty; name a new directory", out)
	}
	originals, err := o.originals(ctx, dirs, out)
	if err != nil {
		return "", err
	}
	counts := map[string]int{}
	for _, file := range originals {
		src, err := file.Text(file.root)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return "", err
		}
		countWords(counts, src)
	}
	words := newVocabulary(counts)
	var size atomic.Int64
	err = harness.Parallel(ctx, o.files, func(_, i int) error {
		round, file := i/len(originals), originals[i%len(originals)]
		src, err := file.Text(file.root)
		if err != nil {
			return err
		}
		if round > 0 {
			src = words.rename(src, o.seed<<32+uint64(round))
		}
		// Some files have no name to replace, and some are twins already.
		src = slices.Concat(src, []byte("\n"+harness.Comment(file.Language, fmt.Sprintf("file %d", i))))
		size.Add(int64(len(src)))
		target := file.In(filepath.Join(out, fmt.Sprintf("copy%03d", round), file.name))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		return os.WriteFile(target, src, 0o644)
	})
	return fmt.Sprintf("%s: %d files, %s, from %d real ones", out, o.files, harness.Bytes.Format(float64(size.Load())), len(originals)), err
}
