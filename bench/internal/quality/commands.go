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
	labelsDir, issuesFile, fixesFile string
	questionFiles, testFiles         []string
	python, remote                   string
	mode                             string
	heldOut                          bool
	worst, smallest                  int
	brief                            bool

	corpora   []*corpus
	questions []string // the suites of questions
}

// Commands returns quality and train.
func Commands() []*cobra.Command {
	return []*cobra.Command{new(study).measuring(), new(study).training()}
}

func (s *study) command(command *cobra.Command, run func(context.Context) error) *cobra.Command {
	flags := command.Flags()
	flags.StringArrayVar(&s.questionFiles, "questions", nil, "`file` of questions, as in bench/testdata/questions; may be repeated")
	flags.StringArrayVar(&s.testFiles, "test-questions", nil, "the same, for a `file` that is never trained on")
	flags.StringVar(&s.issuesFile, "issues", "", "`file` of SWE-bench's JSON lines")
	flags.StringVar(&s.fixesFile, "fixes", "", "`file` of bug reports with the lines that their fixes changed, in the format of questions")
	flags.StringVar(&s.labelsDir, "labels", "", "`folder` with repos.json and annotations/, as in semble's benchmark")
	command.MarkFlagsOneRequired("questions", "test-questions", "issues", "fixes", "labels")
	return s.attach(command, func(ctx context.Context) error {
		if err := s.load(ctx); err != nil {
			return err
		}
		return run(ctx)
	})
}

func (s *study) measuring() *cobra.Command {
	command := &cobra.Command{Use: "quality", Aliases: []string{"locate"}, Short: "Score the ranking of labelled questions and bug reports"}
	flags := command.Flags()
	flags.StringVar(&s.python, "semble", "", "also score semble, with this `python`")
	flags.StringVar(&s.remote, "remote", "", "also score a search through the cluster at this `URL`, in its namespace bench-quality")
	flags.StringVar(&s.mode, "mode", string(retrieve.Hybrid), "the search mode")
	flags.BoolVar(&s.heldOut, "held-out", false, "also rank each repository by a model trained on the others")
	flags.IntVar(&s.worst, "worst", 10, "list this many of the worst queries")
	flags.IntVar(&s.smallest, "smallest", 0, "use only this many repositories of --labels, those with the fewest bytes")
	flags.BoolVar(&s.brief, "brief", false, "ask only the labelled queries, and none from doc comments or history")
	s.addFlags(flags)
	return s.command(command, s.quality)
}

func (s *study) load(ctx context.Context) (err error) {
	if s.labelsDir != "" {
		if s.corpora, err = s.loadSemble(ctx, s.labelsDir); err != nil {
			return err
		}
	}
	if s.smallest > 0 {
		if s.corpora, err = smallest(s.corpora, s.smallest); err != nil {
			return err
		}
	}
	add := func(file, suite string, testOnly bool) error {
		if file == "" {
			return nil
		}
		corpora, err := s.loadLines(ctx, file, suite)
		for _, l := range casesOf(corpora) {
			l.testOnly = testOnly
		}
		s.corpora = append(s.corpora, corpora...)
		return err
	}
	for i, file := range slices.Concat(s.questionFiles, s.testFiles) {
		s.questions = append(s.questions, filepath.Base(file))
		if err := add(file, filepath.Base(file), i >= len(s.questionFiles)); err != nil {
			return err
		}
	}
	if err := errors.Join(add(s.issuesFile, issueSuite, false), add(s.fixesFile, fixSuite, false)); err != nil || s.brief {
		return err
	}
	return s.mine(ctx)
}

// mine adds the queries that repositories supply themselves. Those of the issues supply none, since their history holds the fixes.
func (s *study) mine(ctx context.Context) error {
	spared := map[string]bool{}
	for _, l := range casesOf(s.corpora) {
		spared[l.corpus.origin] = spared[l.corpus.origin] || l.suite == issueSuite
	}
	for _, from := range s.corpora {
		if len(from.cases) == 0 || spared[from.origin] || from.cases[0].testOnly || from.cases[0].suite == fixSuite {
			continue
		}
		miners := []func(context.Context, *corpus) (*corpus, error){s.history}
		if from.cases[0].suite == sembleSuite {
			miners = append(miners, s.docPairs)
		}
		for _, mine := range miners {
			c, err := mine(ctx, from)
			if err != nil {
				return err
			}
			if len(c.cases) > 0 {
				s.corpora = append(s.corpora, c)
			}
		}
	}
	return nil
}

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
		recordings, err := s.record(ctx, s.corpora, retrieve.Mode(s.mode))
		if err != nil {
			return nil, err
		}
		found, err := crossValidate(ctx, recordings[retrieve.Mode(s.mode)])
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
	var modes []string
	command := &cobra.Command{Use: "train", Short: "Train the ranking model, or show what each family of signals is worth"}
	command.Flags().StringVar(&out, "out", filepath.Join("rerank", "learned", "model.json"), "where to write the model")
	command.Flags().BoolVar(&ablate, "ablate", false, "write nothing; validate without each family of signals in turn")
	command.Flags().StringSliceVar(&modes, "modes", []string{"hybrid", "lexical", "semantic", "outline"}, "the `modes` to train; the others keep their weights")
	return s.command(command, func(ctx context.Context) error {
		if ablate {
			return s.ablate(ctx)
		}
		return s.train(ctx, modes, out)
	})
}

func (s *study) train(ctx context.Context, names []string, out string) error {
	var modes []retrieve.Mode
	for _, name := range names {
		modes = append(modes, retrieve.Mode(name))
	}
	recordings, err := s.record(ctx, s.corpora, modes...)
	if err != nil {
		return err
	}
	model := learned.Builtin().Clone()
	for _, mode := range modes {
		s.logf("training %s", mode)
		prepareUnread(recordings[mode])
		fit(model, recordings[mode], learned.Unread)
		for _, r := range recordings[mode] {
			r.prepareRead(model)
		}
		fit(model, recordings[mode], learned.Read)
		delete(recordings, mode)
	}
	data, err := json.Marshal(model)
	if err != nil {
		return err
	}
	// A line for each signal, so that a new model is a readable diff.
	data = regexp.MustCompile(`(\],|":\{)"`).ReplaceAll(data, []byte("$1\n\""))
	return os.WriteFile(out, append(bytes.TrimSpace(data), '\n'), 0o644)
}
