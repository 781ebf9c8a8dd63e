package retrieve_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

var update = flag.Bool("update", false, "rewrite testdata/ranks.txt")

// questions pairs a query with the file that answers it, and some text of the right fragment.
var questions = []struct{ query, path, text string }{
	{"Uploader", "transfer/upload.go", "type Uploader"},
	{"backoffDelay", "transfer/backoff.go", "func backoffDelay"},
	{"Pool.Get", "transfer/pool.go", "Get()"},
	{"Invoice", "billing/invoice.py", "class Invoice"},
	{"sales_tax", "billing/tax.py", "def sales_tax"},
	{"ShoppingCart", "web/cart.ts", "class ShoppingCart"},
	{"LruCache::insert", "cache/src/lru.rs", "fn insert"},
	{"make_thumbnail", "native/thumbnail.c", "resample"},
	{"is_expired", "web/session.ts", "function isExpired"},
	{"where is a failed upload tried again", "transfer/upload.go", ") Upload("},
	{"how long to wait before a retry", "transfer/backoff.go", "jitter"},
	{"drop stale connections", "transfer/pool.go", "Get()"},
	{"compute the total of an invoice", "billing/invoice.py", "def total"},
	{"give a customer their money back", "billing/refund.py", "gateway"},
	{"check whether a login session has expired", "web/session.ts", "function isExpired"},
	{"add an item to the cart", "web/cart.ts", "addItem"},
	{"how are passwords stored", "accounts/PasswordHasher.java", "salted"},
	{"cache eviction", "cache/src/lru.rs", "evicts"},
	{"密码", "accounts/PasswordHasher.java", "verify"},
	{"too many open connections", "transfer/pool.go", "errors.New"},
	{"test of upload retries", "transfer/upload_test.go", "TestUploadRetries"},
	{"example of an upload", "examples/upload/main.go", "func main"},
	{"installation in the readme", "README.md", "make setup"},
	{"production database pool size", "config/production.yaml", "pool_size"},
	{"Checkout crashes\nTraceback (most recent call last):\n  File \"/srv/billing/invoice.py\", line 15, in total\n  File \"/srv/billing/tax.py\", line 6, in sales_tax\nKeyError: 'east'", "billing/tax.py", "RATES[region]"},
	{"panic: invalid argument to Int63n\n\nshop/transfer.backoffDelay(0x40)\n\t/build/transfer/backoff.go:11 +0x2c\nshop/transfer.(*Uploader).Upload(...)\n\t/build/transfer/upload.go:17", "transfer/backoff.go", "Int63n"},
	{"Refunding twice gives a server error\n\nI clicked the button a second time and saw a blank page.\nThe log says that this payment was already refunded.\nI expected a friendly message.", "billing/refund.py", "raise"},
}

// The model is the tests' own, which knows words and no meanings; `bench quality` measures real ones.
func TestRanks(t *testing.T) {
	ix := build(t, shop(t))
	modes := []retrieve.Mode{retrieve.Hybrid, retrieve.Lexical, retrieve.Semantic, retrieve.Outline}
	floors, means := []float64{0.92, 0.9, 0.5, 0.62}, make([]float64, len(modes))
	var table strings.Builder
	table.WriteString("The rank of the right fragment, or 0. To rewrite: go test ./retrieve -run Ranks -update\n\n  hybrid  lexical semantic  outline\n")
	for _, q := range questions {
		for i, mode := range modes {
			rank := 1 + slices.IndexFunc(search(t, ix, retrieve.Query{Text: q.query, Mode: mode}).Fragments, func(f retrieve.Fragment) bool {
				return f.Path == q.path && strings.Contains(f.Content, q.text)
			})
			if fmt.Fprintf(&table, "%8d ", rank); rank > 0 {
				means[i] += 1 / float64(rank*len(questions))
			}
		}
		title, _, _ := strings.Cut(q.query, "\n")
		fmt.Fprintf(&table, " %s\n", title)
	}
	for i, mean := range means {
		if fmt.Fprintf(&table, "%8.3f ", mean); mean < floors[i] {
			t.Errorf("%s: the mean reciprocal rank is %.3f, below %.2f", modes[i], mean, floors[i])
		}
	}
	table.WriteString(" mean reciprocal rank\n")
	golden := filepath.Join("testdata", "ranks.txt")
	if *update {
		testcli.Check(t, os.WriteFile(golden, []byte(table.String()), 0o644))
	}
	want, err := os.ReadFile(golden)
	testcli.Check(t, err)
	if diff := cmp.Diff(string(want), table.String()); diff != "" {
		t.Errorf("the ranks changed; if that is meant, run with -update:\n%s", diff)
	}
}
