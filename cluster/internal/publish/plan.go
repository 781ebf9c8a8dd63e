package publish

import (
	"context"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/merkle"
)

const pageSize = 5000

// task is a file to write or to remove.
type task struct {
	path   string
	hash   merkle.Hash
	remove bool
	stored bool // the cluster has it
	// unembedded is the number of missing vectors, if those are the only reason to write the file.
	unembedded int
}

func (a *attempt) baseScope() *heads.Scope { return heads.NewScope([]*heads.Head{a.base}, nil, nil) }

// plan compares the Merkle tree of the cluster's files with the version's.
func (a *attempt) plan(ctx context.Context) (work []task, err error) {
	stored, unembedded, err := a.list(ctx)
	if err != nil {
		return nil, err
	}
	differs := map[string]bool{}
	for _, change := range merkle.Diff(stored, a.Tree) {
		differs[change.Path] = true
		work = append(work, task{path: change.Path, hash: change.New, remove: change.Kind == merkle.Removed, stored: change.Kind != merkle.Added})
		*map[merkle.ChangeKind]*int{merkle.Added: &a.Added, merkle.Changed: &a.Changed, merkle.Removed: &a.Removed}[change.Kind]++
	}
	for path, hash := range a.Tree.All() {
		switch {
		case differs[path]:
		case !a.sameRecipe(a.base):
			work = append(work, task{path: path, hash: hash, stored: true})
		case unembedded[path] > 0 && a.Model.ID != "":
			work = append(work, task{path: path, hash: hash, stored: true, unembedded: unembedded[path]})
		}
	}
	return work, nil
}

// list reads the path and hash of every file, and checks them against the head's root.
func (a *attempt) list(ctx context.Context) (tree merkle.Tree, unembedded map[string]int, err error) {
	if a.base.Generation == 0 {
		return tree, nil, nil
	}
	var edits []merkle.Edit
	scope, unembedded := a.baseScope(), map[string]int{}
	body := schema.Select(scope.Filter(), pageSize, "path", "hash", "unembedded")
	for body["sort"] = "path"; ; {
		found, err := rest.One[schema.Hit](ctx, a.Store.Client, scope.Search(a.Store.Files, body))
		if err != nil {
			return tree, nil, err
		}
		for _, hit := range found.Hits.Hits {
			edit := merkle.Edit{Path: schema.Unescape(hit.Fields.Path.Get())}
			copy(edit.Hash[:], hit.Fields.Hash.Get())
			if edits = append(edits, edit); hit.Fields.Unembedded.Get() > 0 {
				unembedded[edit.Path] = int(hit.Fields.Unembedded.Get())
			}
			body["search_after"] = hit.Fields.Path
		}
		if len(found.Hits.Hits) < pageSize {
			break
		}
	}
	if tree, err = tree.Update(edits); err != nil || tree.Root().String() != a.base.MerkleRoot {
		return tree, nil, schema.Damaged("the %d files of %s do not add up to its root hash", len(edits), a.Name)
	}
	return tree, unembedded, nil
}

// olds fetches the records of the files that the cluster has, by path.
func (a *attempt) olds(ctx context.Context, tasks []task) (map[string]*schema.Old, error) {
	var keys []int64
	for _, t := range tasks {
		if t.stored {
			keys = append(keys, schema.FileKey(a.base.ID, t.path))
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	scope, olds := a.baseScope(), map[string]*schema.Old{}
	body := schema.Select(rest.All(rest.Terms("file", keys), scope.Filter()), len(keys), "record")
	found, err := rest.One[schema.Hit](ctx, a.Store.Client, scope.Search(a.Store.Files, body))
	if err != nil {
		return nil, err
	}
	for _, hit := range found.Hits.Hits {
		record, err := schema.DecodeRecord(hit.Fields.Record.Get())
		if err != nil {
			return nil, err
		}
		olds[record.Path] = &schema.Old{Record: record, Generation: hit.Fields.Born.Get()}
	}
	if len(olds) != len(keys) {
		return nil, schema.Damaged("files of %s are missing", a.Name)
	}
	return olds, nil
}
