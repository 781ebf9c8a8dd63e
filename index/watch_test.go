package index_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/retrieve"
)

// eventually waits for something that must come. Its deadline only keeps a failure from hanging.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about: %s", what)
		}
	}
}

// background runs a Watch until stop is called or the test ends.
func background(t testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		check(t, <-ended)
	})
	t.Cleanup(stop)
	return stop
}

// watch returns once ix is watched and up to date.
func watch(t testing.TB, ix *index.Index) (stop func()) {
	t.Helper()
	stop = background(t, ix.Watch)
	eventually(t, "watching", func() bool { return status(t, ix).Watching })
	settle(t, ix)
	return stop
}

// settle also waits for the second look that a watcher may take, so that only an event can reveal what follows.
func settle(t testing.TB, ix *index.Index) {
	t.Helper()
	check(t, ix.Await(t.Context()))
	check(t, ix.Await(t.Context()))
}

func caughtUp(t testing.TB, ix *index.Index) {
	t.Helper()
	check(t, ix.Await(t.Context()))
	likeFresh(t, ix)
	settle(t, ix)
}

func TestWatchFollowsTheTree(t *testing.T) {
	root := tree(t, files{"lib/a.go": goFile(1), "lib/sub/b.go": goFile(2), "lib2/c.go": goFile(3), "lib2/sub/d.go": goFile(4)})
	write(t, root, files{"../full/one/two/e.go": goFile(5), "../second/f.go": goFile(6)})
	ix := open(t, root, index.WithSmallStorage())
	watch(t, ix)
	n := 10
	for _, step := range []struct {
		name   string
		change func()
		dirs   []string // that must be watched afterwards
	}{
		{"new directories", func() { write(t, root, files{"new/er/est/a.go": goFile(7)}) }, []string{"new/er/est"}},
		{"moved in", func() { rename(t, root, "../full", "full") }, []string{"full/one/two"}},
		{"moved", func() { rename(t, root, "full", "new/full") }, []string{"new/full/one/two"}},
		{"swapped", func() {
			rename(t, root, "lib", "swap")
			rename(t, root, "lib2", "lib")
			rename(t, root, "swap", "lib2")
		}, []string{"lib/sub", "lib2/sub"}},
		{"deleted and made again", func() {
			remove(t, root, "lib")
			write(t, root, files{"lib/sub/z.go": goFile(8)})
		}, []string{"lib/sub", "lib2/sub"}},
		{"ignored", func() { write(t, root, files{".gitignore": "lib/\n"}) }, []string{"lib2/sub"}},
		{"no longer ignored", func() { remove(t, root, ".gitignore") }, []string{"lib/sub"}},
		{"ignored further down", func() { write(t, root, files{"lib/.indexerignore": "sub\n"}) }, []string{"lib", "lib2/sub"}},
		{"moved out", func() { rename(t, root, "lib", "../out") }, []string{"lib2/sub", "../out"}},
		{"saved by rename, twice", func() {
			for i := range 2 {
				write(t, root, files{"lib2/.a.go.swp": goFile(1, 9+i)})
				rename(t, root, "lib2/.a.go.swp", "lib2/a.go")
			}
		}, []string{"lib2"}},
		{"a directory becomes a file", func() {
			remove(t, root, "new")
			write(t, root, files{"new": "upload\n"})
		}, []string{"."}},
		{"settings", func() { write(t, root, files{".indexer.toml": `ignore = ["sub"]`}) }, []string{"lib2"}},
		{"the parent is touched", func() { check(t, os.Chmod(filepath.Dir(root), 0o750)) }, []string{"."}},
	} {
		t.Log(step.name)
		step.change()
		caughtUp(t, ix)
		for _, dir := range step.dirs {
			n++
			write(t, root, files{dir + "/probe.go": goFile(n)})
		}
		caughtUp(t, ix)
	}
}

func TestWatchFollowsGitsRules(t *testing.T) {
	top := tree(t, files{"src/a.go": marker("Excluded"), "src/out/b.go": marker("Forced"), ".gitignore": "out/\n"})
	git(t, top, "init", "-q", "--template=")
	for _, root := range []string{top, filepath.Join(top, "src")} {
		ix := open(t, root)
		stop := watch(t, ix)
		for _, step := range []struct {
			change func()
			word   string
			found  int
		}{
			{func() { write(t, top, files{".git/info/exclude": "a.go\n"}) }, "Excluded", 0},
			{func() { write(t, top, files{".git/info/exclude": ""}) }, "Excluded", 1},
			{func() { git(t, top, "add", "-f", "src/out/b.go") }, "Forced", 1},
			{func() { git(t, top, "rm", "-q", "--cached", "src/out/b.go") }, "Forced", 0},
			{func() { write(t, top, files{".gitignore": ""}) }, "Forced", 1},
			{func() { write(t, top, files{".gitignore": "out/\n"}) }, "Forced", 0},
			{func() { check(t, os.Chmod(top, 0o750)) }, "Excluded", 1},
			{func() { remove(t, top, ".git/info") }, "Excluded", 1},
		} {
			step.change()
			caughtUp(t, ix)
			equal(t, step.word, len(holders(t, ix, step.word)), step.found)
		}
		stop()
	}
}

func TestWatchSeesARuleChangedDuringTheFirstBuild(t *testing.T) {
	root := tree(t, files{"a.go": marker("Excluded"), "b.go": marker("Kept")})
	git(t, root, "init", "-q")
	exclude := sync.OnceFunc(func() { write(t, root, files{".git/info/exclude": "a.go\n"}) })
	ix := open(t, root, cancelAt(1, exclude))
	watch(t, ix)
	equal(t, "holders", holders(t, ix, "Excluded"), nil)
}

func TestWatchSurvivesASwapDuringAWalk(t *testing.T) {
	root := tree(t, files{"a/sub/a.go": goFile(1), "b/sub/b.go": goFile(2), "z.go": goFile(3)})
	var armed atomic.Bool
	ix := open(t, root, index.WithProgress(func(_ string, p retrieve.Progress) {
		if p.Phase == retrieve.Scanning && armed.Swap(false) {
			rename(t, root, "a", "swap")
			rename(t, root, "b", "a")
			rename(t, root, "swap", "b")
		}
	}))
	watch(t, ix)
	armed.Store(true)
	write(t, root, files{".indexer.toml": ""})
	settle(t, ix)
	write(t, root, files{"a/sub/c.go": goFile(4), "b/sub/d.go": goFile(5)})
	caughtUp(t, ix)
}

func TestWatchFollowsACheckout(t *testing.T) {
	const count = 2200 // more than are worth marking one by one
	edition := func(word string) files {
		content := files{}
		for i := range count {
			content[fmt.Sprintf("d%d/f%d.txt", i%40, i)] = fmt.Sprintln(word, i%300)
		}
		return content
	}
	root := tree(t, edition("upload"))
	git(t, root, "init", "-q", "-b", "first")
	git(t, root, "add", ".")
	git(t, root, "commit", "-qm", "first")
	git(t, root, "checkout", "-qb", "second")
	write(t, root, edition("invoice"))
	remove(t, root, "d7")
	git(t, root, "commit", "-qam", "second")
	ix := open(t, root)
	watch(t, ix)
	git(t, root, "checkout", "-q", "first")
	caughtUp(t, ix)
	equal(t, "files", status(t, ix).Files, count)
}

func TestWatchOutlivesItsRoot(t *testing.T) {
	root := tree(t, files{"lib/a.go": marker("First")})
	ix := open(t, root)
	watch(t, ix)
	for name, vanish := range map[string]func(){
		"deleted": func() { remove(t, root, ".") },
		"moved":   func() { rename(t, root, ".", "../away") },
	} {
		vanish()
		failsWith(t, ix.Await(t.Context()), "does not exist")
		eventually(t, "a failed state", func() bool { return status(t, ix).State == retrieve.Failed })
		result := search(t, ix, retrieve.Query{Text: "func"})
		equal(t, "results", paths(result), nil)
		warns(t, result.Warnings, root)

		write(t, root, files{"lib/" + name + ".go": marker("Returned")})
		eventually(t, "a sync, unasked", func() bool { return status(t, ix).State == retrieve.Ready })
		settle(t, ix)
		write(t, root, files{"lib/later.go": marker("Later")})
		caughtUp(t, ix)
	}
}

func TestWatchRebuildsADeletedDataDirectory(t *testing.T) {
	home := t.TempDir()
	ix := open(t, tree(t, project(1, 5)), index.WithHome(home))
	watch(t, ix)
	eventually(t, "rest", func() bool { return status(t, ix).State == retrieve.Ready })
	rename(t, home, ".", "../deleted")
	caughtUp(t, ix)
}

func TestIgnoredDirectoriesAreNotWatched(t *testing.T) {
	root := tree(t, files{".gitignore": "out/\n", "out/deep/a.go": "", "node_modules/x/a.js": "", "src/a.go": ""})
	var mu sync.Mutex
	var watched []string
	ix := open(t, root, index.WithWatchFaults(func(dir string) error {
		mu.Lock()
		defer mu.Unlock()
		if rel, inside := strings.CutPrefix(filepath.ToSlash(dir), filepath.ToSlash(root)+"/"); inside {
			watched = append(watched, rel)
		}
		return nil
	}))
	stop := watch(t, ix)
	write(t, root, files{"src/out/deep/a.go": "", "src/new/a.go": ""})
	settle(t, ix)
	stop()
	slices.Sort(watched)
	equal(t, "watched", slices.Compact(watched), []string{"src", "src/new"})
}

func TestWatchPollsWhenWatchesRunOut(t *testing.T) {
	for cause, cure := range map[error]string{syscall.ENOSPC: "max_user_watches", syscall.EMFILE: "ulimit"} {
		t.Run(cure, func(t *testing.T) {
			t.Parallel()
			root, home := tree(t, files{"a.go": goFile(1)}), t.TempDir()
			ix := open(t, root, index.WithHome(home), index.WithWatchFaults(func(dir string) error {
				if filepath.Base(dir) == "late" {
					return cause
				}
				return nil
			}))
			stop := watch(t, ix)
			equal(t, "polling", status(t, ix).Polling, "")
			write(t, root, files{"late/b.go": goFile(2)})
			caughtUp(t, ix)
			warns(t, []string{status(t, ix).Polling}, cure)
			elsewhere := open(t, root, index.WithHome(home))
			if repo := status(t, elsewhere); !repo.Watching || repo.Polling == "" {
				t.Errorf("another index sees %+v", repo)
			}

			write(t, root, files{"late/c.go": goFile(3)})
			eventually(t, "a poll", func() bool { return status(t, ix).Files == 3 })
			write(t, root, files{"late/d.go": goFile(4)})
			caughtUp(t, ix)
			stop()
			equal(t, "watching", status(t, elsewhere).Watching, false)
		})
	}
}

func TestSearchReadsItsWrites(t *testing.T) {
	for name, option := range map[string]index.Option{"events": index.WithPoll(0), "polling": index.WithPoll(time.Hour)} {
		t.Run(name, func(t *testing.T) {
			root := tree(t, nil)
			ix := open(t, root, index.WithDebounce(time.Hour), option)
			watch(t, ix)
			for i := range 30 {
				word, path := fmt.Sprintf("Saved%c%c", 'a'+i%26, 'a'+i/26), fmt.Sprintf("d%d/e/f%d.go", i/3, i%2)
				write(t, root, files{path: marker(word)})
				result := search(t, ix, retrieve.Query{Text: word, Mode: retrieve.Lexical, Limit: 1})
				equal(t, word, paths(result), []string{path})
			}
		})
	}
}

func TestSearchDoesNotWaitForASlowSync(t *testing.T) {
	var stuck sync.RWMutex
	root := tree(t, files{"a.go": marker("Old")})
	ix := open(t, root, index.WithDiskFaults(func(string, string) error {
		stuck.RLock()
		defer stuck.RUnlock()
		return nil
	}))
	watch(t, ix)
	stuck.Lock()
	write(t, root, files{"b.go": marker("New")})
	result, err := ix.Search(t.Context(), retrieve.Query{Text: "New", Mode: retrieve.Lexical})
	stuck.Unlock()
	check(t, err)
	equal(t, "results", paths(result), []string{"b.go"})
	equal(t, "warnings", result.Warnings, nil)
}

func TestWatchSyncsUnaskedAndRetries(t *testing.T) {
	var full atomic.Bool
	root := tree(t, nil)
	ix := open(t, root, index.WithDiskFaults(func(string, string) error {
		if full.Load() {
			return syscall.ENOSPC
		}
		return nil
	}))
	watch(t, ix)
	failsWith(t, ix.Watch(t.Context()), "already being watched")
	write(t, root, files{"a.go": goFile(1)})
	eventually(t, "a sync", func() bool { return status(t, ix).Files == 1 })
	full.Store(true)
	write(t, root, files{"b.go": goFile(2)})
	eventually(t, "a failure", func() bool { return strings.Contains(status(t, ix).Error, "free some space") })
	full.Store(false)
	eventually(t, "a retry", func() bool { repo := status(t, ix); return repo.Files == 2 && repo.State == retrieve.Ready })
	check(t, ix.Close()) // which ends Watch with no error
}

func TestFullReindexRepairsWhatEventsMiss(t *testing.T) {
	root := tree(t, files{"a.go": marker("Before")})
	write(t, root, files{"../elsewhere/keep": ""})
	ix := open(t, root, index.WithFullInterval(100*time.Millisecond))
	watch(t, ix)
	if err := os.Link(filepath.Join(root, "a.go"), filepath.Join(root, "../elsewhere/link")); err != nil {
		t.Skip(err)
	}
	before := status(t, ix).MerkleRoot
	write(t, root, files{"../elsewhere/link": marker("After")})
	eventually(t, "a full reindex", func() bool { return status(t, ix).MerkleRoot != before })
}

func TestWatchedHistoryLeavesNoTrace(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		e := editor{random, t, tree(t, nil)}
		ix := open(t, e.root, index.WithSmallStorage(), index.WithDebounce(time.Duration(random.IntN(2))*time.Millisecond))
		watch(t, ix)
		for range 8 {
			for range 1 + random.IntN(20) {
				e.edit()
				time.Sleep(time.Duration(random.IntN(3)) * time.Millisecond) // so that edits land inside syncs
			}
			check(t, ix.Await(t.Context()))
			likeFresh(t, ix)
		}
		equal(t, "polling", status(t, ix).Polling, "")
	})
}
