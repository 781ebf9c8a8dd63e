package build

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/index/internal/store"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/index/internal/wait"
	"github.com/codeindex-go/indexer/internal/files/charset"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/merkle"
)

// Fault is a way in which an index is wrong. Path is empty for damage to the index itself.
type Fault struct{ Path, Problem string }

// Verify checks every byte of the index, and the index against the files. It
// leaves a note for the next sync if only one that checks everything would mend a fault.
func (b *Builder) Verify(ctx context.Context) ([]Fault, error) {
	unlock, err := b.Root.Lock(ctx, wait.Forever(b.Root.Log, b.Root.Path), &b.Tracker)
	if err != nil {
		return nil, err
	}
	defer unlock()
	v := verifier{root: b.Root, files: b.Files}
	if err = v.run(ctx); errors.Is(err, blockfile.ErrDamaged) {
		v.damage(err)
		err = nil
	}
	if v.repair {
		b.Root.Dir.NoteDamage()
	}
	return v.faults, b.Root.Explain(err)
}

type verifier struct {
	root   *store.Root
	files  *tree.Loader
	faults []Fault
	repair bool // a sync that goes by timestamps would not notice
}

func (v *verifier) damage(err error) {
	v.faults, v.repair = append(v.faults, Fault{Problem: err.Error()}), true
}

func (v *verifier) run(ctx context.Context) (err error) {
	defer blockfile.Guard(&err)()
	m, err := v.root.LoadManifest(nil)
	if err != nil {
		return err
	}
	for _, id := range m.Segments {
		damage, err := v.root.Pool.Verify(id, m.Model.ID)
		if errors.Is(err, blockfile.ErrNewer) || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		} else if err != nil {
			v.damage(err)
		}
		for _, path := range slices.Sorted(maps.Keys(damage)) {
			v.damage(damage[path])
		}
	}
	if err := m.VerifyTree(); err != nil || v.repair {
		return err
	}
	snap, err := snapshot.Open(v.root.Pool, m)
	if err != nil {
		return err
	}
	defer snap.Release()
	if missing := snap.MissingVectors(); missing > 0 {
		v.faults = append(v.faults, Fault{Problem: fmt.Sprintf("%d of %d fragments have no vectors", missing, snap.Fragments)})
	}
	return v.compareFiles(ctx, snap)
}

func (v *verifier) compareFiles(ctx context.Context, snap *snapshot.Snapshot) error {
	t, err := v.files.Load()
	if err != nil {
		return err
	}
	for _, part := range snap.Parts {
		if part.Grams == nil && snap.Recipe == recipeOf(t) { // the first release wrote none
			v.damage(fmt.Errorf("segment %016x has no n-grams", part.ID))
		}
	}
	plan, err := Diff{Tree: t, Manifest: snap.Manifest, Rehash: true}.Plan(ctx)
	if err != nil {
		return err
	}
	for _, change := range plan.Changes {
		if snap.Lookup(change.Path).Indexed() {
			v.faults = append(v.faults, Fault{change.Path, "indexed, but now deleted or left out"})
		}
	}
	for _, pending := range plan.Read {
		if err := ctx.Err(); err != nil {
			return err
		}
		if problem := v.compareFile(snap, t, pending.Path); problem != "" {
			v.faults = append(v.faults, Fault{pending.Path, problem})
		}
	}
	return nil
}

func (v *verifier) compareFile(snap *snapshot.Snapshot, t *tree.Tree, path string) (problem string) {
	file := snap.Lookup(path)
	var raw, src []byte
	source, err := t.Open(path)
	if err == nil {
		defer source.Done()
		raw, err = source.ReadAll(nil)
	}
	skip := "unreadable"
	if err == nil {
		src, skip = text.Source(path, raw, t.MaxFileSize)
	}
	switch {
	case !file.Indexed() && skip == "":
		return "not indexed"
	case !file.Indexed():
		return ""
	case snap.Recipe.Chunker != chunker.Version && !charset.IsUTF8(raw) && merkle.Sum(raw) == file.Hash && !entryMatches(snap, file, src):
		return "indexed in another charset by an earlier release"
	case skip != "" || merkle.Sum(raw) != file.Hash:
		v.repair = v.repair || source.Stat == file.Stat && !file.Racy
		return "changed since it was indexed"
	case !entryMatches(snap, file, src):
		v.repair = true
		return "its fragments do not match its text"
	}
	return ""
}

func entryMatches(snap *snapshot.Snapshot, file manifest.File, src []byte) bool {
	seg := snap.Part(file.Segment).Segment
	row, end := seg.RowsOf(file.Entry)
	current := snap.Recipe.Chunker == chunker.Version && snap.Recipe.Terms == terms.Version
	if end-row != file.Fragments || current && seg.Key(file.Entry) != keyOf(file) {
		return false
	}
	for ; row < end; row++ {
		if _, ok := tree.Cut(src, seg.Fragment(row), seg.Hash(row)); !ok {
			return false
		}
	}
	return true
}
