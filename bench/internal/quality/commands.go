package quality

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/rerank/learned"
	"github.com/codeindex-go/indexer/retrieve"
)

// study is the labelled data of one run.
type study struct {
	workspace
	labelsDir, issuesFile string
	python, remote        string
	mode                  string
	heldOut               bool
	worst, smallest       int
	brief                 bool

	questions, issues, docs []*corpus
}

// Commands returns quality, locate and train.
func Commands() []*cobra.Command {
	return []*cobra.Command{
		new(study).measuring("labels", (*study).quality, &cobra.Command{
			Use:   "quality --labels DIR",
			Short: "Score the ranking of labelled questions, and of doc comments against their functions",
		}),
		new(study).measuring("issues", (*study).locate, &cobra.Command{
			Use:   "locate --issues FILE",
			Short: "Score finding the file that an issue's fix must change",
		}),
		new(study).training(),
	}
}

func (s *study) command(command *cobra.Command, run func(context.Context) error, required ...string) *cobra.Command {
	command.Flags().StringVar(&s.labelsDir, "labels", "", "`folder` with repos.json and annotations/, as in semble's benchmark")
	command.Flags().StringVar(&s.issuesFile, "issues", "", "`file` of SWE-bench's JSON lines")
	for _, name := range required {
		_ = command.MarkFlagRequired(name) // defined just above
	}
	return s.attach(command, func(ctx context.Context) error {
		if err := s.load(ctx); err != nil {
			return err
		}
		return run(ctx)
	})
}

func (s *study) measuring(required string, run func(*study, context.Context) error, command *cobra.Command) *cobra.Command {
	flags := command.Flags()
	flags.StringVar(&s.python, "semble", "", "also score semble, with this `python`")
	flags.StringVar(&s.remote, "remote", "", "also score a search through the cluster at this `URL`, in its namespace bench-quality")
	flags.StringVar(&s.mode, "mode", string(retrieve.Hybrid), "the search mode")
	flags.BoolVar(&s.heldOut, "held-out", false, "also rank each repository by a model trained on the others")
	flags.IntVar(&s.worst, "worst", 10, "list this many of the worst queries")
	s.addFlags(flags)
	if required == "labels" {
		flags.IntVar(&s.smallest, "smallest", 0, "use only this many repositories, those with the fewest bytes")
		flags.BoolVar(&s.brief, "brief", false, "ask only the labelled questions, once: for a slow model")
	}
	return s.command(command, func(ctx context.Context) error { return run(s, ctx) }, required)
}

func (s *study) load(ctx context.Context) (err error) {
	if s.labelsDir != "" {
		if s.questions, err = s.loadQuestions(ctx, s.labelsDir); err != nil {
			return err
		}
	}
	if s.smallest > 0 {
		if s.questions, err = smallest(s.questions, s.smallest); err != nil {
			return err
		}
	}
	if s.brief {
		return nil
	}
	for _, c := range s.questions {
		docs, err := s.docPairs(ctx, c)
		if err != nil {
			return err
		}
		if len(docs.cases) > 0 {
			s.docs = append(s.docs, docs)
		}
	}
	if s.issuesFile != "" {
		s.issues, err = s.loadIssues(ctx, s.issuesFile)
	}
	return err
}

func (s *study) all() []*corpus { return slices.Concat(s.questions, s.docs, s.issues) }

// system is one column of a report.
type system struct {
	name string
	answers
	times []time.Duration // of each search, if it was timed
}

// systems answers the queries of some corpora. The first is the fairest measure of ours.
func (s *study) systems(ctx context.Context, corpora []*corpus) ([]system, error) {
	if len(casesOf(corpora)) == 0 {
		return nil, errors.New("the labels hold no query")
	}
	shipped, err := s.search(ctx, "indexer, as shipped", corpora, retrieve.Mode(s.mode), nil)
	if err != nil {
		return nil, err
	}
	systems := []system{shipped}
	if s.reranker.URL != "" {
		reranker, err := s.newReranker()
		if err != nil {
			return nil, err
		}
		reranked, err := s.search(ctx, "indexer, with the reranker", corpora, retrieve.Mode(s.mode), reranker)
		if err != nil {
			return nil, err
		}
		systems = slices.Insert(systems, 0, reranked)
	}
	if s.heldOut {
		recordings, err := s.record(ctx, s.all(), retrieve.Mode(s.mode))
		if err != nil {
			return nil, err
		}
		found, err := crossValidate(ctx, recordings)
		if err != nil {
			return nil, err
		}
		systems = slices.Insert(systems, 0, system{name: "indexer, held out", answers: found})
	}
	if s.remote != "" {
		found, err := s.throughCluster(ctx, corpora)
		if err != nil {
			return nil, err
		}
		systems = append(systems, found)
	}
	if s.python != "" {
		found, err := s.semble(ctx, s.python, corpora)
		if err != nil {
			return nil, err
		}
		systems = append(systems, system{name: "semble", answers: found})
	}
	return systems, nil
}

func (s *study) training() *cobra.Command {
	var out string
	var ablate bool
	command := &cobra.Command{Use: "train --labels DIR --issues FILE", Short: "Train the ranking model, or show what each family of signals is worth"}
	command.Flags().StringVar(&out, "out", filepath.Join("rerank", "learned", "model.json"), "where to write the model")
	command.Flags().BoolVar(&ablate, "ablate", false, "write nothing; validate without each family of signals in turn")
	return s.command(command, func(ctx context.Context) error {
		if ablate {
			return s.ablate(ctx)
		}
		return s.train(ctx, out)
	}, "labels", "issues")
}

func (s *study) train(ctx context.Context, out string) error {
	model := &learned.Model{}
	for _, mode := range []retrieve.Mode{retrieve.Hybrid, retrieve.Lexical, retrieve.Semantic, retrieve.Outline} {
		s.logf("training %s", mode)
		recordings, err := s.record(ctx, s.all(), mode)
		if err != nil {
			return err
		}
		fit(model, recordings)
	}
	data, err := json.Marshal(model)
	if err != nil {
		return err
	}
	// A line for each signal, so that a new model is a readable diff.
	data = regexp.MustCompile(`(\],|":\{)"`).ReplaceAll(data, []byte("$1\n\""))
	return os.WriteFile(out, append(bytes.TrimSpace(data), '\n'), 0o644)
}
