package remote_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/files/secrets/secretstest"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/remote"
)

func TestRerankerIsSentNoSecret(t *testing.T) {
	sent := make(chan string, 1)
	r := open(t, remote.Config{URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Query     string
			Documents []string
		}
		if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
			t.Error(err)
		}
		sent <- asked.Query + strings.Join(asked.Documents, "\n")
		_, _ = w.Write([]byte(`{"results":[{"index":0,"relevance_score":1},{"index":1,"relevance_score":0}]}`))
	})})
	made := secretstest.Files(1)
	for _, file := range made {
		list := candidates()[:2]
		list[0].Path, list[0].Content = file.Path, file.Text
		if _, err := r.Rerank(t.Context(), rerank.Query{Text: file.Text}, list); err != nil {
			t.Fatal(err)
		}
		if text := <-sent; secretstest.Leaks(made, text) != nil || !strings.Contains(text, file.Path) {
			t.Errorf("for %s the reranker was sent %s", file.Path, text)
		}
	}
}
