package publish

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
)

// longestPause is how long a claim may stay pending, and how long a void one
// stays hidden. A publisher checks its claim before each request, so it would have to
// pause this long between the check and the request to leave a stray document visible.
const longestPause = 24 * time.Hour

func olderThan(events []heads.Event, age time.Duration) []heads.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e heads.Event) bool { return age > 0 && time.Since(e.At) < age })
}

// Collect deletes a repository's documents of void claims, and those replaced longer ago than grace.
func Collect(ctx context.Context, store schema.Store, head *heads.Head, grace time.Duration) (deleted int, err error) {
	if len(olderThan(head.Dead, grace))+len(olderThan(head.Pending, longestPause))+len(head.Void) == 0 {
		return 0, nil
	}
	// Raising the floor first tells a reader that is still under way to start again.
	var dead []heads.Event
	head, err = heads.Change(ctx, store, head.Name, head.ID, func(head *heads.Head) (*heads.Head, error) {
		dead = olderThan(head.Dead, grace)
		stale := olderThan(head.Pending, longestPause)
		for _, event := range dead {
			head.Floor = max(head.Floor, event.Generation)
		}
		for _, event := range stale {
			head.Abandon(event.Generation)
		}
		if len(dead)+len(stale) == 0 {
			return nil, nil
		}
		return head, nil
	})
	if err == nil {
		forgotten := olderThan(head.Void, longestPause)
		deleted, err = deleteAll(ctx, store, head.ID, rest.Any([]any{
			rest.Terms("died", append([]string{}, head.Stamps(dead)...)), rest.Terms("stamp", append([]string{}, head.Stamps(head.Void)...)),
		}))
		if err == nil && len(dead)+len(forgotten) > 0 {
			_, err = heads.Change(ctx, store, head.Name, head.ID, func(head *heads.Head) (*heads.Head, error) {
				head.Dead = heads.Without(head.Dead, dead)
				head.Void = slices.DeleteFunc(head.Void, func(e heads.Event) bool { return slices.Contains(forgotten, e) })
				return head, nil
			})
		}
	}
	if errors.Is(err, heads.ErrGone) {
		return deleted, nil
	}
	return deleted, err
}

func deleteAll(ctx context.Context, store schema.Store, repo string, query rest.Object) (deleted int, err error) {
	// A killed publisher never refreshed what it wrote.
	if err := store.Refresh(ctx, store.Files, store.Fragments); err != nil {
		return 0, err
	}
	for _, index := range []string{store.Fragments, store.Files} {
		n, err := store.Delete(ctx, index, repo, rest.All(rest.Term("repo", repo), query))
		if deleted += n; err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

func deleteRepo(ctx context.Context, store schema.Store, repo string) (int, error) {
	return deleteAll(ctx, store, repo, rest.Object{"match_all": rest.Object{}})
}

// Remove hides a repository at once, and then deletes its documents.
func Remove(ctx context.Context, store schema.Store, name string) (deleted int, err error) {
	head, err := heads.Delete(ctx, store, name)
	if err != nil {
		return 0, err
	}
	return deleteRepo(ctx, store, head.ID)
}

// CollectAll collects in every repository, and deletes the documents that have no head.
func CollectAll(ctx context.Context, store schema.Store, grace time.Duration) (deleted int, err error) {
	// A head is written before its documents, so one that is missing afterwards was removed.
	orphans, err := reposWithDocuments(ctx, store)
	if err == nil {
		err = store.Refresh(ctx, store.Heads)
	}
	if rest.Is(err, rest.NoIndex) {
		return 0, store.OtherFormat(ctx)
	}
	if err != nil {
		return 0, err
	}
	all, err := heads.All(ctx, store)
	if err != nil {
		return 0, err
	}
	for _, head := range all {
		delete(orphans, head.ID)
		n, err := Collect(ctx, store, head, grace)
		if deleted += n; err != nil {
			return deleted, err
		}
	}
	for repo := range orphans {
		n, err := deleteRepo(ctx, store, repo)
		if deleted += n; err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

func reposWithDocuments(ctx context.Context, store schema.Store) (map[string]bool, error) {
	if err := store.Refresh(ctx, store.Files, store.Fragments); err != nil {
		return nil, err
	}
	repos := map[string]bool{}
	composite := rest.Object{"size": pageSize, "sources": []any{rest.Object{"repo": rest.Object{"terms": rest.Object{"field": "repo"}}}}}
	for {
		found, err := rest.One[struct{}](ctx, store.Client, rest.Search{
			Index: store.Files + "," + store.Fragments, Body: rest.Object{"size": 0, "aggs": rest.Object{"repos": rest.Object{"composite": composite}}},
		})
		buckets := found.Aggregations["repos"].Buckets
		for _, bucket := range buckets {
			repos[bucket.Key["repo"]], composite["after"] = true, bucket.Key
		}
		if err != nil || len(buckets) < pageSize {
			return repos, err
		}
	}
}
