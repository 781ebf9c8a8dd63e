package retrieve_test

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
)

func noise(seed int) string {
	sum := sha512.Sum512(fmt.Append(nil, seed))
	return base64.StdEncoding.EncodeToString(sum[:48])
}

type spy struct{ read *strings.Builder }

func (s spy) Rerank(_ context.Context, _ rerank.Query, candidates []rerank.Candidate) ([]rerank.Candidate, error) {
	for _, c := range candidates {
		s.read.WriteString(c.Content)
	}
	return candidates, nil
}

func TestEveryVerbMasksSecrets(t *testing.T) {
	token := "ghp_" + strings.NewReplacer("+", "a", "/", "b").Replace(noise(0)[:36])
	hidden, key := []string{token}, ""
	for i := 1; i <= 100; i++ { // more than two fragments hold
		hidden, key = append(hidden, noise(i)), key+"    "+noise(i)+"\n"
	}
	ix := build(t, map[string]string{
		"settings.py": "def connect(token='" + token + "'):\n    client = Client(token='" + token + "')\n    return client\n",
		"other.py":    "def check(user, password):\n    client = Client()\n    return user.password == hash(password)\n",
		"notes.md":    "# Use " + token + "\n\nFor the client.\n",
		"deploy.yaml": "tls:\n  name: 'edge'\n  key: |\n    -----BEGIN RSA PRIVATE" + " KEY-----\n" + key + "    -----END RSA PRIVATE" + " KEY-----\n",
	})
	var out strings.Builder
	keep := func(result retrieve.Result, err error) {
		t.Helper()
		testcli.Check(t, err)
		testcli.Check(t, render.JSON(&out, result))
		for _, f := range result.Fragments {
			if f.Redacted == (f.Path == "other.py" || f.Path == "deploy.yaml" && f.EndLine < 4) || strings.Count(f.Content, "\n") != f.EndLine-f.StartLine {
				t.Errorf("%+v", f)
			}
		}
		if len(result.Fragments) == 0 {
			t.Errorf("nothing was found: %q", result.Warnings)
		}
	}
	ctx := t.Context()
	for _, text := range []string{"client token", "tls key", noise(50)} {
		keep(ix.Search(ctx, retrieve.Query{Text: text}))
		keep(ix.Search(ctx, retrieve.Query{Text: text, MaxTokens: 9000}))
		keep(retrieve.Search(ctx, ix, spy{&out}, retrieve.Query{Text: text}))
	}
	keep(ix.Definitions(ctx, retrieve.Query{Text: "connect"}))
	keep(ix.Definitions(ctx, retrieve.Query{Text: "tls"}))
	keep(ix.References(ctx, retrieve.Query{Text: "Client"}))
	keep(ix.Similar(ctx, retrieve.Query{Text: "other.py:2"}))
	outlines, _ := outline(t, ix, "notes.md", 0)
	testcli.Check(t, render.JSON(&out, outlines))
	outlines, _ = outline(t, ix, "", 0)
	testcli.Check(t, render.JSON(&out, outlines))
	for _, pattern := range []string{"Client", ".", "ghp_", "[A-Z]{2}", "name"} {
		for _, only := range []bool{false, true} {
			matches, err := ix.Grep(ctx, retrieve.GrepQuery{Patterns: []string{pattern}, Context: 3, OnlyMatching: only})
			testcli.Check(t, errors.Join(err, render.JSON(&out, matches)))
		}
	}
	for pattern, want := range map[string]int{token[:9]: 0, "token='" + token[:5]: 0, noise(50)[:12]: 0, token: 3} {
		if matches, err := ix.Grep(ctx, retrieve.GrepQuery{Patterns: []string{pattern}, Fixed: true}); err != nil || matches.Total != want {
			t.Errorf("patterns must not spell out a secret, but %q has %d matches: %v", pattern, matches.Total, err)
		}
	}
	for _, secret := range hidden {
		if strings.Contains(out.String(), secret) {
			at := strings.Index(out.String(), secret)
			t.Fatalf("shown: %s", out.String()[max(at-200, 0):at+len(secret)])
		}
	}
	if !strings.Contains(out.String(), "client = Client(token='[REDACTED:secret]')") {
		t.Error("the code around a secret is gone")
	}
}
