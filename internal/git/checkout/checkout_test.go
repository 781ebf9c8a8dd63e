package checkout_test

import (
	"testing"

	"github.com/codeindex-go/indexer/internal/git/checkout"
)

func TestNameOf(t *testing.T) {
	for want, origins := range map[string][]string{
		"example.com/acme/api": {
			"https://example.com/acme/api", "https://Example.com/acme/api.git/\n", "git@example.com:acme/api.git", "example.com:/acme/api",
			"ssh://git@example.com:2222/acme/api.git", "https://ci:p@ss/word@example.com/acme/api.git", "https://example.com/acme/api?token=secret",
		},
		"": {"", "/srv/git/api.git", "../api", `C:\git\api`, "file:///srv/git/api.git"},
	} {
		for _, origin := range origins {
			if got := checkout.NameOf(origin); got != want {
				t.Errorf("%q: got %q, want %q", origin, got, want)
			}
		}
	}
}
