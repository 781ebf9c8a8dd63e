package retrieve_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
)

func TestMain(m *testing.M) { testcli.Main(m, nil) }

// build returns the synced index of some files.
func build(t *testing.T, files map[string]string) *index.Index {
	t.Helper()
	root := t.TempDir()
	for path, text := range files {
		testcli.Write(t, root, path, text)
	}
	ix, err := index.Open(t.Context(), root, index.WithHome(t.TempDir()), index.WithModel(testmodel.Dir(t)))
	testcli.Check(t, err)
	t.Cleanup(func() { testcli.Check(t, ix.Close()) })
	_, err = ix.Sync(t.Context())
	testcli.Check(t, err)
	return ix
}

func shop(t *testing.T) map[string]string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "shop.txtar"))
	testcli.Check(t, err)
	files := map[string]string{}
	for _, file := range txtar.Parse(data).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}
