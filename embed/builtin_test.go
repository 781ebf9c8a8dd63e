package embed_test

import (
	"os"
	"slices"
	"testing"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/internal/model/hub/hubtest"
)

func TestDefaultNeedsNoNetworkAndNoFile(t *testing.T) {
	server := hubtest.Start(t)
	opts, warnings := options(t)
	first := load(t, "", opts)
	want := query(t, first, "open a file")
	check(t, first.Close())

	named := load(t, embed.Builtin, opts)
	if named.Info() != first.Info() || named.Info().Name != embed.Builtin || !slices.Equal(query(t, named, "open a file"), want) {
		t.Errorf("the default is %+v, and the built-in model %+v", first.Info(), named.Info())
	}
	written, err := os.ReadDir(opts.CacheDir)
	if err != nil || len(written) > 0 || server.Requests() > 0 || len(*warnings) > 0 {
		t.Errorf("wrote %v, made %d requests and warned %q: %v", written, server.Requests(), *warnings, err)
	}
}

func TestBuiltinIsSoundAndSmall(t *testing.T) {
	if size, err := embed.CheckBuiltin(); err != nil || size > 16e6 {
		t.Errorf("%d bytes: %v", size, err)
	}
}

func TestBuiltinFindsCodeByOtherWords(t *testing.T) {
	questions := []string{
		"make the picture smaller",
		"try again after it goes wrong",
		"check who is signing in",
		"throw away old saved copies",
		"how much does the customer owe",
	}
	code := []string{
		"def resize_image(img, width, height):\n    return img.thumbnail((width, height))",
		"func withRetry(op func() error) { for attempt := 0; op() != nil; attempt++ { backoff(attempt) } }",
		"boolean authenticate(String username, String password) { return bcrypt.verify(password, hashes.get(username)); }",
		"fn prune_backups(retention: Duration) { snapshots.retain(|s| !s.expired(retention)) }",
		"function invoiceTotal(items) { return items.reduce((sum, item) => sum + item.price, 0) }",
	}
	m := load(t, "", embed.Options{})
	vectors, err := m.Documents(t.Context(), code)
	check(t, err)
	for i, question := range questions {
		asked := query(t, m, question)
		for j, vector := range vectors {
			if dot(asked, vector) > dot(asked, vectors[i]) {
				t.Errorf("%q is nearer to %q than to its answer", question, code[j])
			}
		}
	}
}
