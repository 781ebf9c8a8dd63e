package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/codeindex-go/indexer/client"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

func Example() {
	home, repo, stop := startExampleDaemon() // in practice, `indexer watch` is running
	defer stop()

	ctx := context.Background()
	c, err := client.Dial(ctx, client.WithHome(home))
	if err != nil {
		fmt.Println(err)
		return
	}
	defer c.Close()

	if _, err = c.Add(ctx, repo); err == nil {
		err = c.Await(ctx, repo)
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	result, err := c.Search(ctx, retrieve.Query{Text: "where are failed uploads retried", Limit: 1})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, f := range result.Fragments {
		fmt.Println(f.Path, f.StartLine, f.EndLine, f.Symbol)
	}
	// Output: upload.py 1 3 retry_upload
}

func startExampleDaemon() (home, repo string, stop func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	home, repo = filepath.Join(dir, "data"), filepath.Join(dir, "shop")
	source := "def retry_upload(file):\n    \"\"\"Send a failed upload again.\"\"\"\n    return send(file)\n"
	if err := errors.Join(os.Mkdir(repo, 0o700), os.WriteFile(filepath.Join(repo, "upload.py"), []byte(source), 0o600)); err != nil {
		log.Fatal(err)
	}
	daemon := testcli.Machine{Home: home, Model: "none", Dir: dir}.Command("watch", "--all")
	if err := daemon.Start(); err != nil {
		log.Fatal(err)
	}
	for giveUp := time.Now().Add(testcli.Patience); time.Now().Before(giveUp); time.Sleep(10 * time.Millisecond) {
		if c, err := client.Dial(context.Background(), client.WithHome(home)); err == nil {
			_ = c.Close()
			break
		}
	}
	return home, repo, func() {
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
		_ = os.RemoveAll(dir)
	}
}
