package index_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/model/hub/hubtest"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestDefaultModelIsBuiltInAndRenamesEmbedNothing(t *testing.T) {
	t.Setenv("INDEXER_MODEL", "")
	hub, root := hubtest.Start(t), tree(t, project(1, 5))
	ix := open(t, root)
	stats := mustSync(t, ix)
	equal(t, "model", stats.Model, embed.Builtin)
	equal(t, "embedded, warnings and requests", []int{stats.Embedded, len(stats.Warnings), hub.Requests()}, []int{15, 0, 0})

	check(t, os.Rename(filepath.Join(root, "pkg0", "file0.go"), filepath.Join(root, "moved.go")))
	equal(t, "embedded after a rename", mustSync(t, ix).Embedded, 0)
	likeFresh(t, ix, index.WithModel(embed.Builtin))
}

// releasedWith unpacks the released index, as it would be had the hub given its model under a name.
func releasedWith(t *testing.T, name string) (root, home string) {
	t.Setenv("INDEXER_MODEL", "")
	hubtest.Start(t).PutDir(t, name, model)
	root, home = unpack(t, "testdata/released/format-1")
	ix := open(t, root, index.WithHome(home), index.WithModel(name))
	mustSync(t, ix)
	check(t, ix.Close())
	check(t, os.RemoveAll(filepath.Join(home, "models", "loaded-v1"))) // The release noted no origins.
	t.Setenv("HF_HUB_OFFLINE", "1")
	return root, home
}

func TestReleasedDefaultsAnswerUntilASyncMovesToTheBuiltinModel(t *testing.T) {
	for _, name := range []string{"minishlab/potion-code-16M-v2", "sentence-transformers/all-MiniLM-L6-v2"} {
		root, home := releasedWith(t, name)
		ix := open(t, root, index.WithHome(home))
		answersWith := func(want string) {
			t.Helper()
			result := search(t, ix, retrieve.Query{Text: "circle area", Mode: retrieve.Semantic, Limit: 1})
			equal(t, "model, path and warnings", append(append([]string{result.Model}, paths(result)...), result.Warnings...), []string{want, "circle.py"})
		}
		answersWith(name)
		stats := mustSync(t, ix)
		equal(t, "parsed, and warnings", []int{stats.Parsed, len(stats.Warnings)}, []int{0, 0})
		answersWith(embed.Builtin)
		likeFresh(t, ix, index.WithModel(embed.Builtin))
	}
}

func TestReleasedDefaultThatIsGoneDoesNotStopTheMove(t *testing.T) {
	root, home := releasedWith(t, "minishlab/potion-code-16M-v2")
	check(t, os.RemoveAll(os.Getenv("HF_HOME")))
	stats := mustSync(t, open(t, root, index.WithHome(home)))
	equal(t, "model and warnings", append([]string{stats.Model}, stats.Warnings...), []string{embed.Builtin})
}

func TestReleasedIndexKeepsAModelThatWasAskedFor(t *testing.T) {
	root, home := releasedWith(t, "acme/small")
	equal(t, "a model that was no default", mustSync(t, open(t, root, index.WithHome(home))).Model, "acme/small")

	const oldDefault = "minishlab/potion-code-16M-v2"
	root, home = releasedWith(t, oldDefault)
	mustSync(t, open(t, root, index.WithHome(home), index.WithModel(oldDefault)))
	equal(t, "an old default that was named once", mustSync(t, open(t, root, index.WithHome(home))).Model, oldDefault)
}
