package quality

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/rerank/learned"
	"github.com/codeindex-go/indexer/retrieve"
)

func (s *study) header(first string, columns ...string) {
	s.printf("\n| %s | %s |\n|%s\n", first, strings.Join(columns, " | "), strings.Repeat("---|", 1+len(columns)))
}

// table starts a table with a column for each system, and returns what writes its rows.
func (s *study) table(title string, systems []system) func(label string, cell func(answers) any) {
	var names []string
	for _, system := range systems {
		names = append(names, system.name)
	}
	s.header(title, names...)
	return func(label string, cell func(answers) any) {
		s.printf("| %s |", label)
		for _, system := range systems {
			s.printf(" %v |", cell(system.answers))
		}
		s.printf("\n")
	}
}

func (s *study) quality(ctx context.Context) error {
	systems, err := s.systems(ctx, slices.Concat(s.questions, s.docs))
	if err != nil {
		return err
	}
	cases := casesOf(s.questions)
	_, pairs := groupBy(casesOf(s.docs), byCategory)
	s.printf("%d questions on %d repositories; %s mode; model %s. In brackets: 95%% bootstrap intervals.\n", len(cases), len(s.questions), s.mode, s.modelName)
	row := s.table("NDCG@10", systems)
	row("all, averaged by repository and language", func(a answers) any { return macro(cases, a.ndcg) })
	row("lead of the first column", func(a answers) any {
		return macro(cases, func(l *labelled) float64 { return systems[0].ndcg(l) - a.ndcg(l) })
	})
	for _, by := range []func(*labelled) string{byCategory, byLanguage} {
		names, groups := groupBy(cases, by)
		for _, name := range names {
			row(fmt.Sprintf("%s (%d)", name, len(groups[name])), func(a answers) any { return average(groups[name], a.ndcg) })
		}
	}
	row = s.table("Other measures", systems)
	row("tokens read before the first hit, mean", func(a answers) any { return int(average(cases, a.tokensRead).mean) })
	for _, kind := range [][2]string{{"doc", "doc comment to function"}, {"literal", "unique message or name to its line"}} {
		for _, k := range []int{1, 5} {
			if asked := pairs[kind[0]]; len(asked) > 0 {
				row(fmt.Sprintf("%s, top %d (%d)", kind[1], k, len(asked)), func(a answers) any { return average(asked, a.within(k)) })
			}
		}
	}
	s.reportSpeed(systems)
	var published map[string]float64
	if readJSON(filepath.Join(s.labelsDir, "published-ndcg10.json"), &published) == nil {
		s.printf("\nsemble's published NDCG@10 on these repositories: %.3f\n", macro(cases, func(l *labelled) float64 { return published[l.corpus.name] }).mean)
	}
	s.listWorst(cases, systems[0].answers)
	if s.brief {
		return nil
	}
	return s.reportCosts(ctx)
}

func (s *study) reportSpeed(systems []system) {
	s.printf("\n")
	for _, system := range systems {
		if times := system.times; len(times) > 0 {
			s.printf("A search by %s: %s.\n", system.name, percentiles(times))
		}
	}
	if s.syncTime > 0 {
		s.printf("Indexing took %v, for %d files parsed and %d fragments embedded.\n", s.syncTime.Round(time.Millisecond), s.parsed, s.embedded)
	}
	if s.smallest > 0 {
		names, _ := groupBy(casesOf(s.questions), byRepository)
		s.printf("The smallest repositories: %s.\n", strings.Join(names, ", "))
	}
}

func percentiles(times []time.Duration) string {
	slices.Sort(times)
	return fmt.Sprintf("p50 %v, p99 %v", times[len(times)/2].Round(time.Microsecond), times[len(times)*99/100].Round(time.Microsecond))
}

func (s *study) locate(ctx context.Context) error {
	systems, err := s.systems(ctx, s.issues)
	if err != nil {
		return err
	}
	cases := casesOf(s.issues)
	s.printf("%d issues; %s mode; model %s. In brackets: 95%% bootstrap intervals.\n", len(cases), s.mode, s.modelName)
	row := s.table("Issue to file", systems)
	for _, k := range []int{1, 3, 5, 10} {
		row(fmt.Sprintf("Acc@%d", k), func(a answers) any { return average(cases, a.within(k)) })
	}
	names, groups := groupBy(cases, byRepository)
	for _, name := range names {
		row(fmt.Sprintf("Acc@5, %s (%d)", name, len(groups[name])), func(a answers) any { return average(groups[name], a.within(5)) })
	}
	s.listWorst(cases, systems[0].answers)
	return nil
}

func (s *study) listWorst(cases []*labelled, a answers) {
	if s.worst <= 0 {
		return
	}
	cases = slices.SortedStableFunc(slices.Values(cases), func(x, y *labelled) int { return cmp.Compare(a.ndcg(x), a.ndcg(y)) })
	s.header("Worst queries", "repository", "NDCG@10", "wanted", "first result")
	for _, l := range cases[:min(s.worst, len(cases))] {
		first := "none"
		if len(a[l]) > 0 {
			first = fmt.Sprintf("%s:%d", a[l][0].Path, a[l][0].StartLine)
		}
		title, _, _ := strings.Cut(l.query, "\n")
		s.printf("| %s | %s | %.2f | %s | %s |\n", strings.TrimSpace(title), l.corpus.name, a.ndcg(l), l.targets[0].Path, first)
	}
}

// reportCosts times the reranking, and counts the queries that are judged to have no answer.
func (s *study) reportCosts(ctx context.Context) error {
	own, err := s.record(ctx, s.questions, retrieve.Mode(s.mode))
	if err != nil {
		return err
	}
	var times []time.Duration
	for _, r := range own {
		start := time.Now()
		if _, err := r.replay(ctx, learned.Builtin()); err != nil {
			return err
		}
		times = append(times, time.Since(start))
	}
	s.printf("\nReranking, both stages, without reading text: %s.\n", percentiles(times))

	var swapped []*corpus
	for i, c := range s.questions {
		other := *s.questions[(i+len(s.questions)/2)%len(s.questions)]
		other.cases = c.cases
		swapped = append(swapped, &other)
	}
	foreign, err := s.record(ctx, swapped, retrieve.Mode(s.mode))
	if err != nil {
		return err
	}
	s.printf("Cut to a few results as unanswered: %.1f%% of the questions, and %.1f%% when each is put to another repository.\n", unanswered(own), unanswered(foreign))
	return nil
}

func unanswered(recordings []*recording) (percent float64) {
	for _, r := range recordings {
		if !learned.Answered(r.Query, r.shortlist(learned.Builtin())) {
			percent += 100 / float64(len(recordings))
		}
	}
	return percent
}

func (s *study) ablate(ctx context.Context) error {
	recordings, err := s.record(ctx, s.all(), retrieve.Hybrid)
	if err != nil {
		return err
	}
	s.printf("Held out by repository; model %s. Candidates are found as usual; only the ranking goes without.\n", s.modelName)
	_, pairs := groupBy(casesOf(s.docs), byCategory)
	s.header("Without", "NDCG@10", "doc comment, top 1", "issue Acc@5")
	for _, family := range append([]string{"nothing"}, slices.Compact(learned.Families())...) {
		a, err := crossValidate(ctx, recordings, family)
		if err != nil {
			return err
		}
		s.printf("| %s | %.3f | %.3f | %.3f |\n", family, macro(casesOf(s.questions), a.ndcg).mean,
			average(pairs["doc"], a.within(1)).mean, average(casesOf(s.issues), a.within(5)).mean)
	}
	return nil
}
