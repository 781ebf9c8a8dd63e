package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/model/mine"
	"github.com/codeindex-go/indexer/bench/internal/model/train"
	"github.com/codeindex-go/indexer/embed"
)

// A workspace is what the subcommands share.
type workspace struct {
	dir, listFile, teacher string
	questions              []string
	training, heldOut      []mine.Repository
	log                    io.Writer
}

// Command returns the command that trains and measures the built-in model.
func Command() *cobra.Command {
	w := new(workspace)
	command := &cobra.Command{
		Use:   "model",
		Short: "Train the built-in embedding model, or measure models by their vectors alone",
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			w.log = command.ErrOrStderr()
			return w.readList()
		},
	}
	flags := command.PersistentFlags()
	flags.StringVar(&w.dir, "work", "", "`folder` that keeps the clones, the mined pairs and the teacher's vectors (required)")
	flags.StringVar(&w.listFile, "list", "", "`file` of repositories (default: the committed repositories.txt)")
	flags.StringVar(&w.teacher, "teacher", "sentence-transformers/all-mpnet-base-v2", "the transformer to start from: a Hugging Face `name` or a folder")
	flags.StringArrayVar(&w.questions, "questions", nil, "`file` of questions to measure on; files joined by commas are one set")
	command.AddCommand(w.trainCommand(), w.measureCommand(), w.ablateCommand())
	return command
}

func (w *workspace) readList() (err error) {
	if w.dir == "" {
		return errors.New("name a folder with --work; the committed list's clones take about 30 GB")
	}
	list := []byte(committedList)
	if w.listFile != "" {
		if list, err = os.ReadFile(w.listFile); err != nil {
			return err
		}
	}
	w.training, w.heldOut, err = ParseList(string(list))
	return err
}

func (w *workspace) trainCommand() *cobra.Command {
	var out, folder string
	command := &cobra.Command{
		Use:   "train",
		Short: "Mine the repositories, train, and write the file that package embed builds in",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if _, err := os.Stat(filepath.Dir(out)); err != nil {
				return fmt.Errorf("%w; run this from the repository's root, or pass --out", err)
			}
			fit, err := w.prepare(command.Context())
			if err != nil {
				return err
			}
			model, err := fit(train.Defaults())
			if err != nil {
				return err
			}
			if folder == "" {
				folder = filepath.Join(w.dir, "trained")
			}
			if err := model.Write(folder); err != nil {
				return err
			}
			return compile(command.Context(), folder, out)
		},
	}
	command.Flags().StringVar(&out, "out", filepath.Join("embed", "builtin", "model.bin"), "`file` for the compiled model")
	command.Flags().StringVar(&folder, "folder", "", "`folder` for the same model, as --model takes it (default: trained/ in --work)")
	return command
}

// prepare reads the pairs and the teacher, and returns a function that trains on them.
func (w *workspace) prepare(ctx context.Context) (func(train.Options) (*train.Model, error), error) {
	if len(w.training) == 0 {
		return nil, errors.New("the list has no repository to train on")
	}
	base, err := train.NewBase(ctx, w.teacher, w.dir)
	if err != nil {
		return nil, err
	}
	corpus := new(train.Corpus)
	for i, r := range w.training {
		pairs, err := mine.Cache(w.dir).Pairs(ctx, r)
		if err != nil {
			return nil, err
		}
		corpus.Add(pairs)
		fmt.Fprintf(w.log, "%d/%d %s: %d pairs\n", i+1, len(w.training), r.URL, len(pairs))
	}
	fmt.Fprintln(w.log, "distinct pairs:", corpus.Count())
	return func(o train.Options) (*train.Model, error) {
		return train.Train(ctx, base, corpus, o, func(pairs int, loss float64) {
			fmt.Fprintf(w.log, "learnt from %d pairs, with a loss of %.3f\n", pairs, loss)
		})
	}, nil
}

// compile writes the form that package embed makes of a model for its own cache.
func compile(ctx context.Context, folder, out string) error {
	cache, err := os.MkdirTemp("", "indexer-model")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)
	model, err := embed.Load(ctx, folder, embed.Options{CacheDir: cache})
	if err != nil {
		return err
	}
	defer model.Close()
	data, err := os.ReadFile(filepath.Join(cache, "compiled-v1", model.Info().ID+".model"))
	if err != nil {
		return err
	}
	return os.WriteFile(out, data, 0o644)
}
