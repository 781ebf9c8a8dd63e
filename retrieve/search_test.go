package retrieve_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/internal/search/tokens"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
)

func search(t *testing.T, s retrieve.Searcher, query retrieve.Query) retrieve.Result {
	t.Helper()
	result, err := s.Search(t.Context(), query)
	testcli.Check(t, err)
	return result
}

func TestStagesMakeASearch(t *testing.T) {
	ix, query := build(t, shop(t)), retrieve.Query{Text: "retry a failed upload", Limit: 3, Exclude: []string{"docs"}}
	found, err := retrieve.Retrieve(t.Context(), ix, query)
	testcli.Check(t, err)
	if len(found.Candidates) <= query.Limit || found.Mode != retrieve.Hybrid || found.Rarity["upload"] <= 0 ||
		slices.ContainsFunc(found.Candidates, func(c rerank.Candidate) bool { return c.Content == "" || c.Path == "docs/uploads.md" }) {
		t.Fatalf("want spare candidates, filtered and loaded: %+v", found)
	}
	ranked, err := retrieve.Rank(t.Context(), nil, query, found)
	testcli.Check(t, err)
	whole, err := retrieve.Search(t.Context(), ix, nil, query)
	testcli.Check(t, err)
	want := search(t, ix, query)
	if diff := cmp.Diff(want, retrieve.Fragments(query, ranked)) + cmp.Diff(want, whole); diff != "" || len(want.Fragments) != query.Limit {
		t.Errorf("%d fragments; %s", len(want.Fragments), diff)
	}
}

type rerankFunc func([]rerank.Candidate) ([]rerank.Candidate, error)

func (f rerankFunc) Rerank(_ context.Context, _ rerank.Query, candidates []rerank.Candidate) ([]rerank.Candidate, error) {
	return f(candidates)
}

func TestAnotherRerankerDecides(t *testing.T) {
	ix, query := build(t, shop(t)), retrieve.Query{Text: "Uploader"}
	result, err := retrieve.Search(t.Context(), ix, rerankFunc(func(all []rerank.Candidate) ([]rerank.Candidate, error) {
		return slices.DeleteFunc(all, func(c rerank.Candidate) bool { return c.Symbol != "TestUploadRetries" }), nil
	}), query)
	if err != nil || len(result.Fragments) != 1 || result.Fragments[0].Path != "transfer/upload_test.go" {
		t.Errorf("%+v, %v", result, err)
	}
	failing := rerankFunc(func([]rerank.Candidate) ([]rerank.Candidate, error) { return nil, errors.ErrUnsupported })
	if _, err := retrieve.Search(t.Context(), ix, failing, query); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("the reranker's failure became %v", err)
	}
}

func TestRetrieveLeavesOutWhatChanged(t *testing.T) {
	ix := build(t, shop(t))
	testcli.Write(t, ix.Root(), "billing/tax.py", "pass\n")
	found, err := retrieve.Retrieve(t.Context(), ix, retrieve.Query{Text: "sales_tax"})
	testcli.Check(t, err)
	if slices.ContainsFunc(found.Candidates, func(c rerank.Candidate) bool { return c.Path == "billing/tax.py" }) || !strings.Contains(fmt.Sprint(found.Warnings), "billing/tax.py") {
		t.Errorf("%+v", found)
	}
}

func TestUnansweredQueriesGetFewResults(t *testing.T) {
	result := search(t, build(t, shop(t)), retrieve.Query{Text: "quantum teleportation of zebras"})
	if len(result.Fragments) > 3 || !strings.Contains(fmt.Sprint(result.Warnings), "guesses") {
		t.Errorf("%d results, and warnings %q", len(result.Fragments), result.Warnings)
	}
}

func TestInvalidQueries(t *testing.T) {
	ix := build(t, nil)
	for _, query := range []retrieve.Query{
		{Text: " \n"}, {Text: strings.Repeat("x", retrieve.MaxQueryBytes+1)}, {Text: "x", Limit: -1}, {Text: "x", Limit: retrieve.MaxLimit + 1},
		{Text: "x", MaxTokens: -1}, {Text: "x", Mode: "psychic"}, {Text: "x", Exclude: []string{"{a"}}, {Text: "x", Languages: []string{"klingon"}},
	} {
		if _, err := retrieve.Search(t.Context(), ix, nil, query); !errors.Is(err, retrieve.ErrInvalid) {
			t.Errorf("%.20v: %v", query, err)
		}
	}
}

// steps returns a file of functions that each make a fragment, with growing gaps between them.
func steps(name string, count int) string {
	text := "package steps\n"
	for i := range count {
		text += fmt.Sprintf("%sfunc %s%d() {\n%s}\n", strings.Repeat("\n", i%6), name, i, strings.Repeat("\tupload(file, order, customer)\n", 12+i))
	}
	return text
}

func TestNeighboursMergeAndCopiesFold(t *testing.T) {
	ix := build(t, map[string]string{"a.go": steps("first", 3), "b.go": steps("twin", 1), "copy/b.go": steps("twin", 1)})
	query := retrieve.Query{Text: "upload", Paths: []string{"a.go"}}
	apart := search(t, ix, query).Fragments
	query.MaxTokens = 5000
	merged := search(t, ix, query).Fragments
	if len(apart) < 3 || len(merged) != 1 || merged[0].Content+"\n" != steps("first", 3) || merged[0].Symbol != apart[0].Symbol || merged[0].Score != apart[0].Score {
		t.Errorf("%d fragments merged into %+v", len(apart), merged)
	}

	query = retrieve.Query{Text: "twin0", Exclude: []string{"a.go"}, Limit: 1}
	if folded := search(t, ix, query).Fragments; len(folded) != 1 || len(folded[0].Copies) != 1 || folded[0].Copies[0].Path == folded[0].Path {
		t.Errorf("copies: %+v", folded)
	}
	query.Files, query.Limit = true, 5
	if files := search(t, ix, query).Fragments; len(files) != 2 {
		t.Errorf("each file should be listed, even a copy: %+v", files)
	}
}

func TestEveryResultKeepsItsPromises(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		testcli.Check(t, errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "400")))
	}
	files := shop(t)
	files["steps.go"], files["transfer/steps.go"], files["transfer/copy.go"] = steps("first", 14), steps("second", 7), steps("second", 7)
	ix := build(t, files)
	words := rapid.SampledFrom(strings.Fields("upload file customer Pool.Get total first3 session return the zebra"))
	rapid.Check(t, func(t *rapid.T) {
		query := retrieve.Query{
			Text:      strings.Join(rapid.SliceOfN(words, 1, 4).Draw(t, "words"), " "),
			Mode:      rapid.SampledFrom([]retrieve.Mode{"", retrieve.Lexical, retrieve.Semantic, retrieve.Outline}).Draw(t, "mode"),
			Limit:     rapid.IntRange(0, 30).Draw(t, "limit"),
			MaxTokens: 37 * rapid.IntRange(0, 100).Draw(t, "budget"),
			Files:     rapid.Bool().Draw(t, "files"),
			Paths:     rapid.SliceOfN(rapid.SampledFrom([]string{"transfer", "billing"}), 0, 1).Draw(t, "paths"),
		}
		result, err := ix.Search(t.Context(), query)
		limit := query.Limit
		if limit == 0 {
			limit = 10
			if query.MaxTokens > 0 {
				limit = 50
			}
		}
		if err != nil || result.Fragments == nil || result.Warnings == nil || len(result.Fragments) > limit {
			t.Fatalf("%+v, %v", result, err)
		}
		spent := 0
		for i, f := range result.Fragments {
			spent += tokens.Count(f.Content)
			if lines := strings.Split(files[f.Path], "\n")[f.StartLine-1 : f.EndLine]; f.Content != strings.Join(lines, "\n") {
				t.Fatalf("not the file's lines: %+v", f)
			}
			if len(query.Paths) > 0 && !strings.HasPrefix(f.Path, query.Paths[0]+"/") {
				t.Fatalf("%s passed the filter", f.Path)
			}
			for _, better := range result.Fragments[:i] {
				overlap := better.StartLine <= f.EndLine && f.StartLine <= better.EndLine
				if better.Score < f.Score || better.Path == f.Path && (query.Files || overlap) || better.Content == f.Content && !query.Files {
					t.Fatalf("%+v follows %+v", f, better)
				}
			}
		}
		if spent > result.Tokens || query.MaxTokens > 0 && result.Tokens > query.MaxTokens {
			t.Fatalf("%d tokens, reported as %d", spent, result.Tokens)
		}
	})
}

func TestAnotherRerankerKeepsAllItsGuesses(t *testing.T) {
	all := rerankFunc(func(all []rerank.Candidate) ([]rerank.Candidate, error) { return all, nil })
	result, err := retrieve.Search(t.Context(), build(t, shop(t)), all, retrieve.Query{Text: "quantum teleportation of zebras"})
	if err != nil || len(result.Fragments) != 10 {
		t.Errorf("%d results, %v", len(result.Fragments), err)
	}
}

func TestALongFunctionIsOneResult(t *testing.T) {
	long := "package steps\n\nfunc long() {\n"
	for i := range 150 {
		long += fmt.Sprintf("\tupload(file%d, order, customer)\n", i)
	}
	ix := build(t, map[string]string{"long.go": long + "}\n", "short.go": steps("short", 2)})
	var symbols []string
	for _, f := range search(t, ix, retrieve.Query{Text: "upload the order of a customer"}).Fragments {
		symbols = append(symbols, f.Symbol)
	}
	if slices.Sort(symbols); !slices.Equal(symbols, []string{"", "long", "short0", "short1"}) {
		t.Errorf("want the package clause and each function once: %q", symbols)
	}
}

func TestTranslationsAndChangelogsLeaveRoomForCode(t *testing.T) {
	files := map[string]string{"src/jobs.go": "package src\n\nfunc sweep() {\n\tfor _, account := range expired() {\n\t\tdelete(all, account)\n\t}\n}\n"}
	for i := range 40 {
		files[fmt.Sprintf("locales/%d.json", i)] = fmt.Sprintf("{\"delete_expired\": \"Delete expired accounts %d\"}\n", i)
		files[fmt.Sprintf("changelog/%d.md", i)] = fmt.Sprintf("Delete expired accounts after %d days.\n", i)
	}
	found := search(t, build(t, files), retrieve.Query{Text: "where do we delete accounts that have expired", Limit: 3}).Fragments
	if !slices.ContainsFunc(found, func(f retrieve.Fragment) bool { return f.Path == "src/jobs.go" }) {
		t.Errorf("no code among %+v", found)
	}
}
