package index

import (
	"context"
	"fmt"

	"github.com/codeindex-go/indexer/index/internal/ingest"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/merkle"
)

// allowance is how much more one query may cut in memory.
type allowance struct {
	files int
	bytes int64
}

// fullAllowance is what a sync reads without counting as long.
func fullAllowance() allowance { return allowance{longFiles, longBytes} }

// smallAllowance is for changes that a sync is reading too, and faster.
func smallAllowance() allowance { return allowance{256, 2 << 20} }

// spend lets the last file overdraw, so that one of any size fits.
func (a *allowance) spend(size int64) bool {
	if a.files < 1 || a.bytes < 1 {
		return false
	}
	a.files, a.bytes = a.files-1, a.bytes-size
	return true
}

// survey compares paths, or with nil the whole tree, with a manifest. It takes no lock and reads no file.
func survey(ctx context.Context, rules rules, m *manifest.Manifest, paths []string) (ingest.Plan, error) {
	return ingest.Survey{Walker: rules.walker, Manifest: m, Paths: paths, MaxFileSize: rules.maxFileSize}.Plan(ctx)
}

// hasFewChanges reports whether the index is whole, but for what a query can cut in memory.
func (ix *Index) hasFewChanges(ctx context.Context) bool {
	rules, err := ix.loadRules()
	if err != nil {
		return false
	}
	snap, err := ix.acquire()
	if err != nil {
		return false
	}
	defer snap.Release()
	if snap.Generation == 0 || snap.Pending > 0 {
		return false
	}
	plan, err := survey(ctx, rules, snap.Manifest, nil)
	room := fullAllowance()
	for _, file := range plan.Read {
		if !room.spend(file.Size) {
			return false
		}
	}
	return err == nil
}

// unsynced is how a tree differs from its index.
type unsynced struct {
	texts  map[string][]byte // nil for a file that is gone or left out
	unread []string          // may have changed too, and did not fit the allowance
}

// findUnsynced reads the files at or below paths that differ from a manifest, by the
// rules of a sync. It passes over those in known, and trusts no timestamp if distrust is set.
func findUnsynced(ctx context.Context, rules rules, m *manifest.Manifest, paths []string, distrust bool, known map[string][]byte, room *allowance) (unsynced, error) {
	plan, err := survey(ctx, rules, m, paths)
	if err != nil {
		return unsynced{}, err
	}
	if distrust {
		plan.Read = withUnchanged(plan, m, paths)
	}
	u := unsynced{texts: map[string][]byte{}}
	for _, change := range plan.Changes {
		if _, ok := known[change.Path]; !ok && recordOf(m, change.Path).Indexed() {
			u.texts[change.Path] = nil
		}
	}
	for _, file := range plan.Read {
		if _, ok := known[file.Path]; ok {
			continue
		}
		if !room.spend(file.Size) {
			u.unread = append(u.unread, file.Path)
			continue
		}
		raw, old := readSource(m.Root, file.Path, rules), recordOf(m, file.Path)
		if raw == nil && old.Indexed() || raw != nil && (distrust || merkle.Sum(raw) != old.Hash) {
			u.texts[file.Path] = raw
		}
	}
	return u, ctx.Err()
}

func recordOf(m *manifest.Manifest, path string) manifest.File {
	if id, ok := m.Find(path); ok {
		return m.File(id)
	}
	return manifest.File{}
}

// readSource returns nil for a file that a sync would leave out.
func readSource(root, path string, rules rules) []byte {
	source, err := ingest.Open(root, path)
	if err != nil {
		return nil
	}
	defer source.Done()
	if source.Stat.Size > text.ReadLimit(path, rules.maxFileSize) {
		return nil
	}
	raw, err := source.ReadAll([]byte{})
	if _, skip := text.Source(path, raw, rules.maxFileSize); err != nil || skip != "" {
		return nil
	}
	return raw
}

// withUnchanged returns a plan's files to read, and those of paths whose timestamps show no
// change. A write by mmap to a page that is already dirty leaves them as they were.
func withUnchanged(plan ingest.Plan, m *manifest.Manifest, paths []string) []ingest.Pending {
	if len(paths) == 0 {
		return plan.Read
	}
	planned := map[string]bool{}
	for _, file := range plan.Read {
		planned[file.Path] = true
	}
	for _, change := range plan.Changes {
		planned[change.Path] = true
	}
	read := plan.Read
	for _, path := range paths {
		if old := recordOf(m, path); old.Indexed() && !planned[path] {
			read, planned[path] = append(read, ingest.Pending{Path: path, Size: old.Stat.Size}), true
		}
	}
	return read
}

func unreadWarning(root string, unread []string) string {
	return fmt.Sprintf("%d new or changed files of %s, such as %s, are too many to search before they are synced", len(unread), root, unread[0])
}
