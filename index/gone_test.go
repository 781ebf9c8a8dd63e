package index_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/model/hub/hubtest"
	"github.com/codeindex-go/indexer/retrieve"
)

func age(t *testing.T, home string, days int, patterns ...string) {
	then := time.Now().AddDate(0, 0, -days)
	for _, pattern := range patterns {
		for _, path := range stored(t, home, pattern) {
			check(t, os.Chtimes(path, then, then))
		}
	}
}

func TestDeletedWorktreesLeaveNothing(t *testing.T) {
	home := t.TempDir()
	kept := build(t, project(1, 3), index.WithHome(home))
	locks := stored(t, home, "locks/*")
	var roots []string
	for range 6 {
		ix := open(t, tree(t, project(1, 3)), index.WithHome(home))
		watch(t, ix)()
		check(t, ix.Close())
		roots = append(roots, ix.Root())
	}
	for _, dir := range stored(t, home, "roots/*") { // as a killed watcher leaves them
		if id := filepath.Base(dir); !slices.Contains(locks, filepath.Join(home, "locks", id)) {
			write(t, home, files{"suspects/" + id: "", "cookies/" + id + ".1/1": "", "locks/" + id + ".holder": ""})
		}
	}
	addStored := func() []string {
		m := newManager(t, index.WithHome(home))
		warnings, err := m.AddStored(t.Context())
		check(t, err)
		equal(t, "states", states(t, m), map[string]retrieve.State{kept.Root(): retrieve.Ready})
		return warnings
	}
	for i, root := range roots {
		remove(t, root, []string{".", ".."}[i%2])
	}
	warnings := addStored()
	equal(t, "warnings and indexes", []int{len(warnings), len(stored(t, home, "roots/*"))}, []int{1, 4})
	warns(t, warnings, "3 indexed repositories")

	age(t, home, 8, "roots/*")
	equal(t, "warnings a week on", addStored(), nil)
	equal(t, "locks", stored(t, home, "locks/*"), locks)
	equal(t, "leftovers", slices.Concat(stored(t, home, "suspects/*"), stored(t, home, "cookies/*")), nil)
	likeFresh(t, kept)
}

// renamed is a program's own embedder.
type renamed struct {
	embed.Embedder
	name, id string
}

func (r renamed) Info() embed.Info {
	return embed.Info{Name: r.name, ID: r.id, Dimension: r.Embedder.Info().Dimension}
}

func TestPaidVectorsOutliveTheirRoot(t *testing.T) {
	t.Setenv("INDEXER_CACHE_LIMIT", "0")
	for _, away := range []string{".", ".."} { // moved, and on a disk that is not mounted
		home, own := t.TempDir(), index.WithEmbedder(renamed{newFlaky(t, model, 1000), "paid", "paid-1"})
		ix := build(t, project(1, 5), index.WithHome(home), own)
		moved := filepath.Join(t.TempDir(), "moved")
		check(t, os.Rename(filepath.Join(ix.Root(), away), moved))
		age(t, home, 200, "roots/*", "pool/*")
		m := newManager(t, index.WithHome(home))
		other := add(t, m, project(2, 5))
		mustSync(t, other)
		check(t, m.Forget(t.Context(), other.Root()))

		again := open(t, moved, index.WithHome(home), own)
		equal(t, "embedded again", mustSync(t, again).Embedded, 0)
		age(t, home, 91, "roots/*/missing")
		mustSync(t, again, index.Full())
		equal(t, "indexes after 91 days", len(stored(t, home, "roots/*")), 1)
	}
}

func TestOwnEmbedderIsNeverLookedUp(t *testing.T) {
	t.Setenv("INDEXER_MODEL", "")
	t.Setenv("INDEXER_CACHE_LIMIT", "0")
	hub := hubtest.Start(t)
	for i, id := range []string{"private-1", "0123456789abcdef"} {
		for _, byRelease := range []bool{false, true} {
			home, own := t.TempDir(), index.WithEmbedder(renamed{newFlaky(t, model, 1000), "acme/private", id})
			program := build(t, project(1, 5), index.WithHome(home), own)
			if byRelease {
				remove(t, home, "models")
			}
			command := open(t, program.Root(), index.WithHome(home))
			write(t, program.Root(), files{"new.go": goFile(7)})
			warns(t, mustSync(t, command, index.Full()).Warnings, "own embedder")
			stop := watch(t, command)
			result := search(t, command, retrieve.Query{Text: "return", Buffers: files{"b.go": goFile(8)}})
			stop()
			warns(t, result.Warnings, "own embedder")
			equal(t, "results", len(result.Fragments) > 0, true)
			equal(t, fmt.Sprint("requests to the hub ", i, byRelease), hub.Requests(), 0)
			equal(t, "embedded by the program", mustSync(t, program).Embedded, 1)

			mustSync(t, open(t, program.Root(), index.WithHome(home), index.WithModel(model)), index.Full())
			equal(t, "after another model was chosen", mustSync(t, program).Embedded, 0)
		}
	}
}

func TestHubModelOfTheFirstReleaseIsLoaded(t *testing.T) {
	t.Setenv("INDEXER_MODEL", "")
	hub, home := hubtest.Start(t), t.TempDir()
	hub.PutDir(t, "acme/small", model)
	ix := build(t, project(1, 5), index.WithHome(home), index.WithModel("acme/small"))
	remove(t, home, "models/loaded-v1")
	equal(t, "model", search(t, open(t, ix.Root(), index.WithHome(home)), probes[0]).Model, "acme/small")
}
