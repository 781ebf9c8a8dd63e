package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/model/measure"
	"github.com/codeindex-go/indexer/bench/internal/model/mine"
	"github.com/codeindex-go/indexer/bench/internal/model/train"
	"github.com/codeindex-go/indexer/embed"
)

func (w *workspace) measureCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "measure MODEL...",
		Short: "Score static models on the questions and the held-out repositories",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			ctx := command.Context()
			r, err := w.newReport(ctx, command.OutOrStdout())
			if err != nil {
				return err
			}
			for _, name := range names {
				model, err := embed.Load(ctx, name, embed.Options{CacheDir: filepath.Join(w.dir, "models")})
				if err != nil {
					return err
				}
				if err := errors.Join(r.add(ctx, name, model), model.Close()); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func (w *workspace) ablateCommand() *cobra.Command {
	known := slices.Sorted(maps.Keys(variants))
	var share float64
	var epochs int
	command := &cobra.Command{
		Use:       "ablate VARIANT...",
		Short:     "Train and score variants of the built-in model",
		Long:      "Train and score variants of the built-in model: " + strings.Join(known, ", "),
		ValidArgs: known,
		Args:      cobra.MatchAll(cobra.MinimumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, names []string) error {
			if !(share > 0 && share <= 1) || epochs < 0 {
				return errors.New("--share must be above 0 and at most 1, and --epochs 0 or more")
			}
			ctx := command.Context()
			r, err := w.newReport(ctx, command.OutOrStdout())
			if err != nil {
				return err
			}
			fit, err := w.prepare(ctx)
			if err != nil {
				return err
			}
			for _, name := range names {
				options := train.Defaults()
				options.Share, options.Epochs = share, epochs
				variants[name](&options)
				model, err := fit(options)
				if err != nil {
					return err
				}
				if err := r.add(ctx, name, model); err != nil {
					return err
				}
			}
			return nil
		},
	}
	command.Flags().Float64Var(&share, "share", 1, "of the repositories to train on")
	command.Flags().IntVar(&epochs, "epochs", train.Defaults().Epochs, "passes over the pairs")
	return command
}

// A report prints a Markdown table, with a row for each model and set.
type report struct {
	out  io.Writer
	sets []measure.Set
}

func (w *workspace) newReport(ctx context.Context, out io.Writer) (*report, error) {
	r := &report{out: out}
	for _, list := range w.questions {
		files := strings.Split(list, ",")
		set, err := measure.Questions(ctx, mine.Cache(w.dir), filepath.Base(files[0]), files...)
		if err != nil {
			return nil, err
		}
		r.sets = append(r.sets, set)
	}
	mined, err := measure.Mined(ctx, mine.Cache(w.dir), w.heldOut)
	if err != nil {
		return nil, err
	}
	r.sets = slices.DeleteFunc(append(r.sets, mined...), func(s measure.Set) bool { return s.Len() == 0 })
	if len(r.sets) == 0 {
		return nil, errors.New("there is nothing to measure on; pass --questions, or mark a repository of the list as held-out")
	}
	fmt.Fprintln(out, "Each score is: first, top 10, mean reciprocal rank.")
	fmt.Fprintln(out, "\n| Model | Set | Queries | Vectors | BM25 | Both | Both, and names | Vectors where BM25 misses |\n|---|---|--:|--:|--:|--:|--:|--:|")
	return r, nil
}

func (r *report) add(ctx context.Context, name string, model embed.Embedder) error {
	for _, set := range r.sets {
		result, err := set.Run(ctx, model)
		if err != nil {
			return err
		}
		fmt.Fprintf(r.out, "| %s | %s | %d | %v | %v | %v | %v | %v |\n",
			name, set.Name, set.Len(), result.Vectors, result.Words, result.Fused, result.Named, result.Rescued)
	}
	return nil
}
