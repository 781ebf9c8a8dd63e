package daemon_test

import (
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/client"
	"github.com/codeindex-go/indexer/contextlib"
	"github.com/codeindex-go/indexer/contextlib/adapter"
	"github.com/codeindex-go/indexer/contextlib/codebase"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
)

func TestContextLeavesOutWhatTheDaemonWatchesForOthers(t *testing.T) {
	m, shop, bank := testcli.NewMachine(t), testcli.Repo(t, "shop"), testcli.Repo(t, "bank")
	m.Dir = shop
	m.Daemon(shop, bank)
	c, err := client.Dial(t.Context(), client.WithHome(m.Home))
	testcli.Check(t, err)
	defer c.Close()
	testcli.Check(t, c.Await(t.Context()))

	for _, named := range []bool{false, true} {
		args, index := []string{"context", "retry an upload", "--format", "openai"}, codebase.Index(c)
		if named {
			args, index = append(args, "--codebase", "bank"), codebase.Related(c, "bank")
		}
		index = struct{ codebase.Index }{index} // as a host may wrap it
		session, err := contextlib.New(contextlib.Config{Dir: shop, Home: t.TempDir(), Index: index})
		testcli.Check(t, err)
		request, err := session.Ask(t.Context(), "retry an upload")
		testcli.Check(t, err)
		body, err := adapter.OpenAI(request, adapter.Options{Model: "any"})
		testcli.Check(t, err)
		for _, sent := range []string{string(body), m.Start(args...).Expect(0).Stdout.String()} {
			if !strings.Contains(sent, "func RetryUpload") || strings.Contains(sent, "codebase: bank") != named {
				t.Errorf("named is %v, and this was sent: %s", named, sent)
			}
		}
	}
}
