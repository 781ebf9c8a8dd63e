package index

import (
	"context"
	"errors"
	"fmt"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/index/internal/ingest"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/merkle"
)

// Fault is something wrong that [Index.Verify] found. The next sync mends it.
type Fault struct {
	// Path is the repository's file that the index does not match. It is empty
	// for damage to the index itself.
	Path    string `json:"path"`
	Problem string `json:"problem"`
}

// Verify checks every byte of the index against its checksums, and the index
// against the files. It waits for a sync in progress, and runs none.
func (ix *Index) Verify(ctx context.Context) ([]Fault, error) {
	ctx, done, err := ix.calls.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	if !ix.dir.Exists() {
		return nil, fmt.Errorf("%s has no index to verify; run `indexer index %s`", ix.root, ix.root)
	}
	unlock, err := ix.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()

	v := verifier{Index: ix, faults: []Fault{}}
	if err = v.run(ctx); errors.Is(err, ErrDamaged) {
		v.damage(err)
		err = nil
	}
	if v.repair {
		ix.dir.NoteDamage()
	}
	return v.faults, ix.explain(err)
}

type verifier struct {
	*Index
	faults []Fault
	repair bool // a delta sync would not notice
}

func (v *verifier) damage(err error) {
	v.faults, v.repair = append(v.faults, Fault{Problem: err.Error()}), true
}

func (v *verifier) run(ctx context.Context) (err error) {
	defer blockfile.Guard(&err)()
	m, err := v.loadManifest(nil)
	if err != nil {
		return err
	}
	for _, id := range m.Segments {
		segmentErr, vectorsErr := v.engine.pool.Verify(id, m.Model.ID)
		for _, err := range []error{segmentErr, vectorsErr, ctx.Err()} {
			if errors.Is(err, ErrNewer) || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			} else if err != nil {
				v.damage(err)
			}
		}
	}
	if err := m.VerifyTree(); err != nil || v.repair {
		return err
	}
	snap, err := snapshot.Open(v.engine.pool, m)
	if err != nil {
		return err
	}
	defer snap.Release()
	v.countVectors(snap)
	return v.compareFiles(ctx, snap)
}

func (v *verifier) countVectors(snap *snapshot.Snapshot) {
	if missing := snap.MissingVectors(); missing > 0 {
		v.faults = append(v.faults, Fault{Problem: fmt.Sprintf("%d of %d fragments have no vectors", missing, snap.Fragments)})
	}
}

func (v *verifier) compareFiles(ctx context.Context, snap *snapshot.Snapshot) error {
	rules, err := v.loadRules()
	if err != nil {
		return err
	}
	plan, err := ingest.Survey{Walker: rules.walker, Manifest: snap.Manifest, Distrust: true, MaxFileSize: rules.maxFileSize}.Plan(ctx)
	if err != nil {
		return err
	}
	for _, change := range plan.Changes {
		if id, ok := snap.Find(change.Path); ok && snap.File(id).Indexed() {
			v.faults = append(v.faults, Fault{change.Path, "indexed, but now deleted or left out"})
		}
	}
	for _, pending := range plan.Read {
		if err := ctx.Err(); err != nil {
			return err
		}
		if problem := v.compareFile(snap, pending.Path, rules.maxFileSize); problem != "" {
			v.faults = append(v.faults, Fault{pending.Path, problem})
		}
	}
	return nil
}

func (v *verifier) compareFile(snap *snapshot.Snapshot, path string, maxFileSize int64) (problem string) {
	var file manifest.File
	if id, ok := snap.Find(path); ok {
		file = snap.File(id)
	}
	var raw, src []byte
	source, err := ingest.Open(v.root, path)
	if err == nil {
		defer source.Done()
		raw, err = source.ReadAll(nil)
	}
	skip := "unreadable"
	if err == nil {
		src, skip = text.Source(path, raw, maxFileSize)
	}
	switch {
	case !file.Indexed() && skip == "":
		return "not indexed"
	case !file.Indexed():
		return ""
	case snap.Recipe.Chunker != chunker.Version && !text.IsUTF8(raw) && merkle.Sum(raw) == file.Hash && !entryMatches(snap, file, src):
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
	if end-row != file.Fragments || current && seg.Key(file.Entry) != ingest.KeyOf(file) {
		return false
	}
	for ; row < end; row++ {
		if _, ok := ingest.Cut(src, seg.Fragment(row), seg.Hash(row)); !ok {
			return false
		}
	}
	return true
}
