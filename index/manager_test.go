package index_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/retrieve"
)

func add(t *testing.T, m *index.Manager, content files) *index.Index {
	t.Helper()
	ix, err := m.Add(t.Context(), tree(t, content))
	check(t, err)
	return ix
}

func states(t *testing.T, m *index.Manager) map[string]retrieve.State {
	t.Helper()
	repos, err := m.Repos(t.Context())
	check(t, err)
	byRoot := map[string]retrieve.State{}
	for _, repo := range repos {
		byRoot[repo.Root] = repo.State
	}
	return byRoot
}

func TestManagerStatesAndProgress(t *testing.T) {
	var m *index.Manager
	var phases []retrieve.Phase
	var midway retrieve.Repo
	var good *index.Index
	home := t.TempDir()
	m = newManager(t, index.WithHome(home), index.WithProgress(func(root string, p retrieve.Progress) {
		if root == good.Root() {
			if phases = append(phases, p.Phase); p.Done == 5 {
				midway = status(t, good)
			}
		}
	}))
	bad := add(t, m, project(2, 2))
	good = add(t, m, project(1, 10))
	equal(t, "at first", states(t, m), map[string]retrieve.State{good.Root(): retrieve.NeverSynced, bad.Root(): retrieve.NeverSynced})

	write(t, bad.Root(), files{".indexer.toml": "not toml"})
	stats, err := m.Sync(t.Context())
	failsWith(t, err, ".indexer.toml")
	equal(t, "synced", len(stats), 1)
	equal(t, "then", states(t, m), map[string]retrieve.State{good.Root(): retrieve.Ready, bad.Root(): retrieve.Failed})
	warns(t, []string{status(t, bad).Error}, ".indexer.toml")
	equal(t, "phases", slices.Compact(phases), []retrieve.Phase{retrieve.Waiting, retrieve.Scanning, retrieve.Indexing, retrieve.Done})
	if p := midway.Progress; midway.State != retrieve.Syncing || p.Done != 5 || p.Total != 10 || p.Fraction < 0.4 || p.Fraction > 0.6 {
		t.Errorf("midway the state was %s, with %+v", midway.State, p)
	}
	result := search(t, m, probes[0])
	warns(t, result.Warnings, bad.Root()+" is not indexed yet")
	equal(t, "files found", len(paths(result)), 10)

	next := newManager(t, index.WithHome(home))
	warnings, err := next.AddStored(t.Context())
	check(t, err)
	equal(t, "warnings", warnings, nil)
	equal(t, "stored", states(t, next), map[string]retrieve.State{good.Root(): retrieve.Ready})
}

func TestManagerAddsAndRemovesWhileWatching(t *testing.T) {
	home := t.TempDir()
	m := newManager(t, index.WithHome(home))
	first := add(t, m, files{"a.go": marker("First")})
	stop := background(t, m.Watch)
	eventually(t, "watching", func() bool { return status(t, first).Watching })
	failsWith(t, m.Watch(t.Context()), "already")

	second := add(t, m, files{"b.go": marker("Second")})
	eventually(t, "a sync, unasked", func() bool { return status(t, second).State == retrieve.Ready })
	again, err := m.Add(t.Context(), second.Root())
	check(t, err)
	equal(t, "the same index", again == second, true)
	write(t, second.Root(), files{"c.go": marker("Third")})
	settle(t, first)
	settle(t, second)
	equal(t, "in the first", holders(t, m, "First"), []string{"a.go"})
	equal(t, "in the second", holders(t, m, "Third"), []string{"c.go"})

	equal(t, "removed, twice", []bool{m.Remove(first.Root()), m.Remove(first.Root())}, []bool{true, false})
	equal(t, "after its removal", holders(t, m, "First"), nil)
	if left := status(t, open(t, first.Root(), index.WithHome(home))); left.Watching || left.State != retrieve.Ready {
		t.Errorf("the removed index is left as %+v", left)
	}
	_, err = m.Search(t.Context(), retrieve.Query{Text: "First", Repos: []string{first.Root()}})
	failsWith(t, err, "unknown repository", second.Root())

	stop()
	equal(t, "watching", status(t, second).Watching, false)
	check(t, m.Close())
	_, addErr := m.Add(t.Context(), first.Root())
	_, searchErr := m.Search(t.Context(), probes[0])
	for _, err := range []error{addErr, searchErr, m.Watch(t.Context()), m.Forget(t.Context(), first.Root())} {
		equal(t, fmt.Sprint(err), errors.Is(err, index.ErrClosed), true)
	}
}

func TestManagerCloseWaitsForAnIndexThatIsBeingRemoved(t *testing.T) {
	inside, proceed := make(chan struct{}), make(chan struct{})
	m := newManager(t, cancelAt(1, sync.OnceFunc(func() { close(inside); <-proceed })))
	ix := add(t, m, project(1, 50))
	var callers sync.WaitGroup
	callers.Go(func() { _, _ = ix.Sync(t.Context()) })
	<-inside
	callers.Go(func() { m.Remove(ix.Root()) })
	eventually(t, "the removal", func() bool { all, _ := m.Indexes(); return len(all) == 0 })
	closed := make(chan error, 1)
	callers.Go(func() { closed <- m.Close() })
	select {
	case err := <-closed:
		t.Errorf("the model was closed under a running sync: %v", err)
	case <-time.After(50 * time.Millisecond):
	}
	close(proceed)
	callers.Wait()
}

func TestSmallRepositoryDoesNotCrowdOutALargeOne(t *testing.T) {
	m := newManager(t)
	content := project(1, 100)
	for i := range 5 {
		content[fmt.Sprintf("net/send%d.go", i)] = fmt.Sprintf("// retry a request on a stale connection\nfunc send%d() {}\n", i)
	}
	large := add(t, m, content)
	add(t, m, files{"a.go": "// print the request\nfunc show() {}\n", "b.go": "// compute the area of a circle\nfunc area() {}\n"})
	_, err := m.Sync(t.Context())
	check(t, err)
	for _, mode := range []retrieve.Mode{retrieve.Hybrid, retrieve.Lexical, retrieve.Semantic} {
		result := search(t, m, retrieve.Query{Text: "retry a request on a stale connection", Limit: 5, Mode: mode})
		equal(t, "warnings", result.Warnings, nil)
		equal(t, "results", len(result.Fragments), 5)
		for _, f := range result.Fragments {
			equal(t, string(mode), []string{f.Repo, filepath.Dir(f.Path)}, []string{large.Root(), "net"})
		}
	}
}

func TestDifferentModelsMergeByRank(t *testing.T) {
	home := t.TempDir()
	a := build(t, project(1, 10), index.WithHome(home))
	b := build(t, project(2, 10), index.WithHome(home), index.WithModel(testmodel.DirWith(t, 128, 2)))
	m := newManager(t, index.WithHome(home))
	_, err := m.AddStored(t.Context())
	check(t, err)
	query := retrieve.Query{Text: "upload", Limit: 6}
	merged := search(t, m, query)
	warns(t, merged.Warnings, "merged by rank")
	own := [][]retrieve.Fragment{search(t, a, query).Fragments, search(t, b, query).Fragments}
	if own[1][0].Score > own[0][0].Score {
		own[0], own[1] = own[1], own[0]
	}
	equal(t, "results", len(merged.Fragments), 6)
	for i, f := range merged.Fragments {
		equal(t, fmt.Sprint("result ", i), f.Content, own[i%2][i/2].Content)
	}
	query.Mode = retrieve.Lexical
	equal(t, "warnings without vectors", search(t, m, query).Warnings, nil)
}

func TestForgetGivesDiskBack(t *testing.T) {
	home := t.TempDir()
	m := newManager(t, index.WithHome(home))
	kept, twin := add(t, m, project(1, 10)), add(t, m, project(1, 10))
	mustSync(t, kept)
	size := poolBytes(t, home)
	mustSync(t, twin)
	equal(t, "with a twin", poolBytes(t, home), size)
	other := add(t, m, project(2, 10))
	mustSync(t, other)

	remove(t, other.Root(), ".")
	for _, ix := range []*index.Index{other, twin} {
		check(t, m.Forget(t.Context(), ix.Root()))
		equal(t, "after forgetting", poolBytes(t, home), size)
		equal(t, "forgetting again", errors.Is(m.Forget(t.Context(), ix.Root()), index.ErrNoIndex), true)
	}
	likeFresh(t, kept)
	check(t, m.Forget(t.Context(), kept.Root()))
	equal(t, "what is left", slices.Concat(stored(t, home, "pool/*"), stored(t, home, "roots/*")), nil)
}

func TestDataOfAGoneRootIsCollected(t *testing.T) {
	home := t.TempDir()
	kept := build(t, project(1, 10), index.WithHome(home))
	size := poolBytes(t, home)
	gone, unmounted := build(t, project(2, 10), index.WithHome(home)), build(t, project(1, 10), index.WithHome(home))
	check(t, errors.Join(gone.Close(), unmounted.Close()))
	remove(t, gone.Root(), ".")
	remove(t, unmounted.Root(), "..")

	mustSync(t, kept, index.Full())
	equal(t, "roots", len(stored(t, home, "roots/*")), 2)
	equal(t, "kept for a while", poolBytes(t, home) > size, true)

	lastMonth := time.Now().AddDate(0, -1, 0)
	for _, path := range slices.Concat(stored(t, home, "pool/*"), stored(t, home, "roots/*")) {
		check(t, os.Chtimes(path, lastMonth, lastMonth))
	}
	mustSync(t, kept, index.Full())
	equal(t, "roots a month on", len(stored(t, home, "roots/*")), 1)
	equal(t, "bytes a month on", poolBytes(t, home), size)
	likeFresh(t, kept)
}

func TestStorageIsBoundedOverManySaves(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	for _, limit := range []int64{30 << 10, 1 << 30} {
		t.Setenv("INDEXER_CACHE_LIMIT", fmt.Sprint(limit))
		home := t.TempDir()
		ix := build(t, project(1, 40), index.WithHome(home))
		var mostSegments int
		var mostUnused int64
		for i := range 250 {
			write(t, ix.Root(), files{fmt.Sprintf("pkg%d/file%d.go", i*7%40%4, i*7%40): goFile(3*i, 3*i+1, 3*i+2)})
			mustSync(t, ix)
			manifest, err := os.Stat(stored(t, home, "roots/*/head")[0])
			check(t, err)
			mostSegments = max(mostSegments, len(stored(t, home, "pool/*.seg")))
			mostUnused = max(mostUnused, poolBytes(t, home)+manifest.Size()-status(t, ix).Bytes)
		}
		// The second limit shows that the first is what bounds the bytes.
		if mostSegments > 24 || mostUnused > limit || limit == 1<<30 && mostUnused < 60<<10 {
			t.Errorf("with a limit of %d there were up to %d segments and %d unused bytes", limit, mostSegments, mostUnused)
		}
		likeFresh(t, ix)
	}
}

func TestFindRoot(t *testing.T) {
	top, home := tree(t, files{".git/HEAD": "", "app/src/a.go": "", "lib/b.go": "", "app/wt/.git": "gitdir: ../../.git/worktrees/wt\n"}), t.TempDir()
	mustSync(t, open(t, filepath.Join(top, "app"), index.WithHome(home)))
	for dir, want := range map[string]string{"lib": ".", "app/src": ".", "app/wt": "app/wt"} {
		root, err := index.FindRoot(filepath.Join(top, dir), index.WithHome(home))
		check(t, err)
		equal(t, dir, root, filepath.Join(top, want))
	}
	_, err := index.FindRoot(os.Getenv("HOME"))
	failsWith(t, err, "too wide")
}
