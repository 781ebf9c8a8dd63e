package quality

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/learned"
)

func TestCommands(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs git")
	}
	repo, labels, work, model := testcli.Repo(t, "shop"), t.TempDir(), t.TempDir(), testmodel.Dir(t)
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm start"} {
		_, err := git(t.Context(), repo, strings.Fields(args)...)
		testcli.Check(t, err)
	}
	revision, err := git(t.Context(), repo, "rev-parse", "HEAD")
	testcli.Check(t, err)
	revision = strings.TrimSpace(revision)
	t.Setenv("GIT_ALLOW_PROTOCOL", "file") // the issues' repository is the clone that the labels made

	testcli.Write(t, labels, "repos.json", fmt.Sprintf(`[{"name":"shop","language":"go","url":%q,"revision":%q}]`, repo, revision))
	testcli.Write(t, labels, "annotations/shop.json", `[
		{"query":"total_invoice","category":"symbol","relevant":[{"path":"invoice.py","start_line":1,"end_line":2}]},
		{"query":"fetch a failed download","category":"semantic","relevant":["net/download.go"]},
		{"query":"mislabelled upload","category":"wrong","relevant":["absent.go"]}]`)
	issue := `{"repo":"made-up/shop","base_commit":%q,"problem_statement":"Wrong invoice total\nThe sum\nof items\nis off",%s}` + "\n"
	testcli.Write(t, labels, "issues.jsonl", fmt.Sprintf(issue, revision, `"patch":"--- a/invoice.py\n+++ b/invoice.py\n@@ -2 +2 @@\n-old\n+new\n"`)+fmt.Sprintf(issue, revision, `"files":["absent.go"]`))
	issues := filepath.Join(labels, "issues.jsonl")

	run := func(args ...string) (string, error) {
		var out strings.Builder
		root := &cobra.Command{SilenceUsage: true}
		root.AddCommand(Commands()...)
		root.SetOut(&out)
		root.SetErr(t.Output())
		root.SetArgs(append(args, "--work", work, "--model", model))
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}
	expect := func(args []string, lines ...string) {
		t.Helper()
		out, err := run(args...)
		testcli.Check(t, err)
		for _, line := range lines {
			if !strings.Contains(out, line) || strings.Contains(out, "NaN") {
				t.Errorf("%s: NaN, or no %q in:\n%s", args[0], line, out)
			}
		}
	}
	expect([]string{"quality", "--labels", labels, "--worst", "1"}, "NDCG@10 (3) | 0.667 (",
		"| symbol (1) | 1.000", "| wrong (1) | 0.000", "doc comment to function, top 5 (2) | 1.000", "| mislabelled upload | shop | 0.00 | absent.go |")
	expect([]string{"quality", "--labels", labels, "--held-out"}, "| indexer, held out | indexer, as shipped |")
	expect([]string{"locate", "--issues", issues}, "file Acc@1 (2) | 0.500", "every changed function in the top 10 (1) | 1.000")
	question := `{"repo":"made-up/shop","commit":%q,"query":"total of an invoice","targets":[{"path":"invoice.py","start_line":%d,"end_line":%[2]d}]}` + "\n"
	testcli.Write(t, labels, "asked.jsonl", fmt.Sprintf(question, revision, 1)+fmt.Sprintf(question, revision, 900))
	expect([]string{"quality", "--questions", filepath.Join(labels, "asked.jsonl")}, "right code first (2) | 0.500", "right file in the top 10 (2) | 1.000")
	expect([]string{"train", "--labels", labels, "--issues", issues, "--ablate"}, "| nothing | ", "| vectors | ")

	out := filepath.Join(work, "model.json")
	expect([]string{"train", "--labels", labels, "--issues", issues, "--out", out})
	data, err := os.ReadFile(out)
	testcli.Check(t, err)
	var trained learned.Model
	testcli.Check(t, json.Unmarshal(data, &trained))
	match := rerank.Match{BM25: 5, Words: 1}
	ranked, err := trained.Rerank(t.Context(), rerank.Query{Text: "fetch a download", Mode: rerank.Lexical},
		[]rerank.Candidate{{Path: "a.go"}, {Path: "b.go", Evidence: rerank.Evidence{Match: match, File: match, Best: match}}})
	if err != nil || ranked[0].Path != "b.go" {
		t.Errorf("the trained model does not prefer a match: %+v, %v", ranked, err)
	}

	if _, err := run("quality", "--labels", work); err == nil || !strings.Contains(err.Error(), "takes a folder with repos.json") {
		t.Errorf("a folder without labels: %v", err)
	}
	testcli.Write(t, labels, "annotations/shop.json", `[{"query":"unlabelled"}]`)
	if _, err := run("quality", "--labels", labels); err == nil || !strings.Contains(err.Error(), "unlabelled") {
		t.Errorf("a query without a relevant file: %v", err)
	}
}
