//go:build linux

package index_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestWatchFollowsTheUsersRules(t *testing.T) {
	const config, pattern = `ignore = ["secret.go"]`, "secret.go\n"
	link := func(t *testing.T, home, target, name string) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		check(t, os.Symlink(filepath.Join(home, target), filepath.Join(home, "link")))
		rename(t, home, "link", name)
	}
	for name, c := range map[string]struct {
		before, exclude, undo files
		links                 [3]string // a name, and its target before and while it excludes
	}{
		"new settings":      {exclude: files{".config/indexer/config.toml": config}, undo: files{".config/indexer/config.toml": ""}},
		"new global ignore": {exclude: files{".config/git/ignore": pattern}, undo: files{".config/git/ignore": ""}},
		"new git config":    {exclude: files{".gitconfig": "[core]\nexcludesFile = ~/a/b/ignore\n", "a/b/ignore": pattern}, undo: files{"a/b/ignore": ""}},
		"edited behind a link": {
			before: files{"dot/ignore": ""}, exclude: files{"dot/ignore": pattern}, undo: files{"dot/ignore": ""},
			links: [3]string{".config/git/ignore", "dot/ignore", "dot/ignore"},
		},
		"directory linked anew": {before: files{"one/indexer/config.toml": "", "two/indexer/config.toml": config}, links: [3]string{".config", "one", "two"}},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			t.Setenv("HOME", home)
			change := func(content files, target string) {
				if write(t, home, content); target != "" {
					link(t, home, target, c.links[0])
				}
			}
			change(c.before, c.links[1])
			root := tree(t, files{"secret.go": marker("Wanted"), "open.go": marker("Wanted") + "\n"})
			git(t, root, "init", "-q")
			ix := open(t, root)
			watch(t, ix)
			change(c.exclude, c.links[2])
			equal(t, "excluded", holders(t, ix, "Wanted"), []string{"open.go"})
			settle(t, ix)
			change(c.undo, c.links[1])
			eventually(t, "a sync, unasked", func() bool { return status(t, ix).Files == 2 })
			equal(t, "back", len(holders(t, ix, "Wanted")), 2)
		})
	}
}

func TestExclusionDoesNotWaitForALongSync(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	root := tree(t, files{"secret.go": marker("WantedSecret"), "open.go": marker("WantedOpen"), "edited.go": marker("Wanted")})
	var armed atomic.Bool
	inside, proceed := make(chan struct{}), make(chan struct{})
	ix := open(t, root, index.WithModel("none"), index.WithProgress(func(_ string, p retrieve.Progress) {
		if p.Phase == retrieve.Indexing && armed.Swap(false) {
			close(inside)
			<-proceed
		}
	}))
	watch(t, ix)
	defer close(proceed)
	many := files{}
	for i := range 2100 {
		many[fmt.Sprintf("../many/%d.txt", i)] = "upload\n"
	}
	write(t, root, many)
	armed.Store(true)
	rename(t, root, "../many", "many")
	<-inside
	write(t, home, files{".config/indexer/config.toml": `ignore = ["secret.go"]`})
	write(t, root, files{"edited.go": "\n\n" + marker("Wanted")})
	result := search(t, ix, retrieve.Query{Text: "Wanted", Mode: retrieve.Lexical})
	equal(t, "files", slices.Sorted(slices.Values(paths(result))), []string{"edited.go", "open.go"})
	warns(t, result.Warnings, "still being synced")
}

// In these tests another file answers too, so that no miss has the tree walked.
func TestSaveThroughAHardLinkIsSeen(t *testing.T) {
	root := tree(t, files{"decoy.go": marker("Wanted") + "\n", "a.go": marker("Before"), "b.go": marker("Other")})
	check(t, os.Link(filepath.Join(root, "a.go"), filepath.Join(root, "../outside")))
	ix := open(t, root)
	watch(t, ix)
	write(t, root, files{"../outside": marker("Wanted")})
	equal(t, "from outside", len(holders(t, ix, "Wanted")), 2)

	check(t, os.Link(filepath.Join(root, "b.go"), filepath.Join(root, "c.go")))
	settle(t, ix)
	write(t, root, files{"c.go": marker("Wanted") + "\n\n"})
	caughtUp(t, ix)
}

func TestManyHardLinksAreComparedInTurn(t *testing.T) {
	root := tree(t, project(1, 300))
	for path := range project(1, 300) {
		check(t, os.Link(filepath.Join(root, path), filepath.Join(root, "..", filepath.Base(path))))
	}
	ix := open(t, root, index.WithModel("none"))
	watch(t, ix)
	before := status(t, ix).MerkleRoot
	write(t, root, files{"../file299.go": marker("Wanted")})
	eventually(t, "a sync, unasked", func() bool { return status(t, ix).MerkleRoot != before })
}

func TestMissFindsASaveThatRaisedNoEvent(t *testing.T) {
	root := tree(t, files{"a.go": marker("Before")})
	ix := open(t, root)
	watch(t, ix)
	before := status(t, ix).MerkleRoot
	check(t, os.Link(filepath.Join(root, "a.go"), filepath.Join(root, "../outside")))
	write(t, root, files{"../outside": marker("Wanted")})
	result, err := ix.Definitions(t.Context(), retrieve.Query{Text: "Wanted"})
	check(t, err)
	equal(t, "definitions", paths(result), []string{"a.go"})
	eventually(t, "a sync", func() bool { return status(t, ix).MerkleRoot != before })
}

func TestSaveByMmapIsSeen(t *testing.T) {
	root := tree(t, files{"decoy.go": marker("Wanted") + "\n", "a.go": marker("Before")})
	ix := open(t, root)
	watch(t, ix)
	file, err := os.OpenFile(filepath.Join(root, "a.go"), os.O_RDWR, 0)
	check(t, err)
	data, err := syscall.Mmap(int(file.Fd()), 0, len(marker("Before")), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	check(t, err)
	copy(data, marker("Middle"))
	time.Sleep(50 * time.Millisecond) // so that its timestamps come to be trusted
	mustSync(t, ix, index.Full())
	copy(data, marker("Wanted")) // the page is dirty already, so they do not move
	check(t, errors.Join(syscall.Munmap(data), file.Close()))
	equal(t, "holders", len(holders(t, ix, "Wanted")), 2)
}

func TestHotFileIsSyncedRarelyAndFoundFresh(t *testing.T) {
	root := tree(t, files{"app.log": strings.Repeat("a request was served in good time\n", 15_000), "decoy.go": marker("Newest")})
	ix := open(t, root, index.WithModel("none"), index.WithDebounce(0))
	watch(t, ix)
	log, err := os.OpenFile(filepath.Join(root, "app.log"), os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	defer log.Close()
	// Each line comes with an ordinary save, which is synced unasked, and would take the log along.
	logged := func() int {
		repo := status(t, ix)
		return repo.Fragments - repo.Files
	}
	synced := 0
	for i := range 30 {
		before := logged()
		_, err = log.WriteString(strings.Repeat(fmt.Sprintln("request", i, "was served late"), 300))
		check(t, err)
		write(t, root, files{fmt.Sprint(i, ".txt"): fmt.Sprintln("note", i)})
		eventually(t, "the ordinary save", func() bool { return status(t, ix).Files == 3+i })
		if logged() != before {
			synced++
		}
	}
	if synced < 1 || synced > 12 { // five in a row, and some more while its timestamp is too recent to trust
		t.Errorf("the log was synced after %d of 30 writes", synced)
	}
	_, err = log.WriteString("Newest\n")
	check(t, err)
	equal(t, "holders", len(holders(t, ix, "Newest")), 2)
}

func TestSaveBehindAFollowedLinkIsSeen(t *testing.T) {
	t.Setenv("INDEXER_FOLLOW_LINKS", "true")
	root := tree(t, files{"decoy.go": marker("Wanted") + "\n", "../outside.go": marker("Before")})
	check(t, os.Symlink("../outside.go", filepath.Join(root, "a.go")))
	ix := open(t, root)
	watch(t, ix)
	write(t, root, files{"../outside.go": marker("Wanted")})
	equal(t, "holders", len(holders(t, ix, "Wanted")), 2)
}
