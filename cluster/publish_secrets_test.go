package cluster_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/files/secrets/secretstest"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

// contents returns all that is stored of files and fragments, dead ones too, in a fixed order.
func (s site) contents(fields ...string) []string {
	indexes := "/" + s.namespace + "-v1-files," + s.namespace + "-v1-fragments"
	s.send(http.MethodPost, indexes+"/_refresh", "")
	var reply struct {
		Hits struct {
			Hits []struct {
				Source map[string]any `json:"_source"`
			}
		}
	}
	check(s.t, json.Unmarshal([]byte(s.send(http.MethodGet, indexes+"/_search?size=1000", "")), &reply))
	var documents []string
	for _, hit := range reply.Hits.Hits {
		var parts []string
		for name, value := range hit.Source {
			if !slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(name, field) }) {
				continue
			}
			text, isText := value.(string)
			if name == "record" {
				record, err := base64.StdEncoding.DecodeString(text)
				check(s.t, err)
				text = string(record)
			} else if !isText {
				data, err := json.Marshal(value)
				check(s.t, err)
				text = string(data)
			}
			parts = append(parts, name+"="+text)
		}
		slices.Sort(parts)
		documents = append(documents, strings.Join(parts, " "))
	}
	slices.Sort(documents)
	return documents
}

func writeSecrets(t *testing.T, seed uint64) (root string, made []secretstest.File) {
	root, made = t.TempDir(), secretstest.Files(seed)
	made = append(made, secretstest.File{Path: "heading.md", Text: "# Use " + made[0].Secrets[0] + "\n\nTo sign in.\n", Secrets: made[0].Secrets, Kept: "To sign in"})
	for _, file := range made {
		testcli.Write(t, root, file.Path, file.Text)
	}
	return root, made
}

func TestPublishSendsNothingMadeFromASecret(t *testing.T) {
	var derived [2][]string
	for seed := range derived {
		s := newSite(t)
		root, made := writeSecrets(t, uint64(seed))
		c := s.open()
		equal(t, "warnings", publish(t, c, s.index(root), "shop", "").Warnings, []string{})
		stored := strings.Join(s.contents("text", "record"), "\n")
		equal(t, "leaks", secretstest.Leaks(made, stored), nil)
		for _, file := range made {
			if !strings.Contains(stored, file.Kept) {
				t.Errorf("%s has lost %q", file.Path, file.Kept)
			}
		}
		hit := search(t, c, retrieve.Query{Text: "POSTGRES_PASSWORD", Mode: retrieve.Lexical}).Fragments[0]
		if hit.Path != "docker-compose.yml" || !strings.Contains(hit.Content, "POSTGRES_PASSWORD: "+secrets.Marker) {
			t.Errorf("the first hit is %+v", hit)
		}
		// The key in values.yaml fills several fragments, and its text decides at which lines they end.
		derived[seed] = slices.DeleteFunc(s.contents("path", "text", "terms", "marks", "vector"), func(document string) bool {
			return strings.Contains(document, "path=values.yaml")
		})
	}
	if diff := cmp.Diff(derived[0], derived[1]); diff != "" {
		t.Errorf("two trees that differ only in their secrets have different terms or vectors:\n%s", diff)
	}
}

// The fixture is what release 282cd40 wrote for these files.
func TestRepublishingReplacesUnmaskedText(t *testing.T) {
	s := newSite(t)
	root, password := t.TempDir(), "plum"+"tree42"
	testcli.Write(t, root, "compose.yml", "services:\n  db:\n    environment:\n      POSTGRES_PASSWORD: "+password+"\n")
	testcli.Write(t, root, "upload.py", "def upload():\n    return 1\n")
	data, err := os.ReadFile("testdata/unmasked.json")
	check(t, err)
	var writes []write
	check(t, json.Unmarshal([]byte(strings.NewReplacer(anyNamespace, s.namespace, "MADE_UP", password).Replace(string(data))), &writes))
	for _, w := range writes {
		s.send(w.Method, w.Path, w.Body)
	}
	holdsPassword := func() bool { return strings.Contains(strings.Join(s.contents("text"), "\n"), password) }
	equal(t, "the password is there at first", holdsPassword(), true)

	c, ix := s.open(), s.index(root, index.WithModel("none"))
	stats := publish(t, c, ix, "shop", "v1")
	equal(t, "files that differ", stats.Added+stats.Changed+stats.Removed, 0)
	equal(t, "the password is still there", holdsPassword(), false)
	equal(t, "documents", s.documents(), stats.Files+stats.Fragments)
	equal(t, "written by the next publish", publish(t, c, ix, "shop", "v1").Written, 0)
}
