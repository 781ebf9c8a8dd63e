package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/ingest"
	"github.com/codeindex-go/indexer/index/internal/quarantine"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/merkle"
	"github.com/codeindex-go/indexer/retrieve"
)

// syncer is one sync, with the root's lock held.
type syncer struct {
	*Index
	syncRequest
	stats      Stats
	checkBytes bool // of the index itself

	m       *manifest.Manifest // the latest version
	unsaved bool               // m must be written, even with no change to a file
	wrote   bool
	read    []string // the files that it looked into, for a watcher

	static *embed.Static // embeds while the text is at hand
	fills  bool          // there is a model to fill vectors with
	costly bool          // it is not static
}

func (s *syncer) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.stats.Warnings, warning) {
		s.stats.Warnings = append(s.stats.Warnings, warning)
	}
}

// shareWarnings lets Status show them, which is how a watcher's reach the user.
func (s *syncer) shareWarnings() {
	warnings := slices.Clone(s.stats.Warnings)
	s.warnings.Store(&warnings)
}

func (s *syncer) run(ctx context.Context) error {
	rules, err := s.loadRules()
	if err != nil {
		return err
	}
	unshare, err := s.engine.pool.Share(ctx, s.wait)
	if err != nil {
		return err
	}
	defer unshare()
	if s.locked != nil {
		s.locked()
	}

	s.report(retrieve.Progress{Phase: retrieve.Scanning})
	before, err := s.begin(ctx)
	if err != nil {
		return err
	}
	if err := s.chooseModel(ctx); err != nil {
		return err
	}
	err = s.readFiles(ctx, rules)
	for _, warning := range slices.Concat(rules.warnings, rules.walker.Warnings()) {
		s.warn("%s", warning)
	}
	if err == nil && s.m.Files == 0 {
		s.warn("%s", whyEmpty(s.m))
	}
	if err == nil {
		err = s.reuseVectors(ctx, before)
	}
	if s.shareWarnings(); err == nil && s.published != nil {
		s.published(rules, s.read, s.fills)
	}
	if err == nil {
		if s.checkBytes { // else a note is of damage that a search has met meanwhile
			s.dir.NoteRepair()
		}
		s.dir.NoteSync()
	}
	return errors.Join(err, s.count(before))
}

// chooseModel decides on the model. An endpoint is not asked yet: files must not wait for it.
func (s *syncer) chooseModel(ctx context.Context) error {
	if s.engine.wantsRemote(s.m.Meta) {
		s.static, s.fills, s.costly = s.engine.staticOf(ctx, s.m.Meta), true, true // the model that answers meanwhile
		return nil
	}
	embedder, err := s.engine.syncModel(ctx, s.m.Model, embed.Options{
		Progress: func(_ string, done, total int64) { s.report(counted(retrieve.Downloading, done, total)) },
		Warn:     func(warning string) { s.warn("%s", warning) },
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		s.warn("new code gets no vectors, and is found by its words and symbols until a later sync adds them: %v", err)
		return nil
	}
	s.static, _ = embedder.(*embed.Static)
	s.fills, s.costly = embedder != nil, s.static == nil
	return s.changeModel(ctx, modelOf(embedder, s.m.Meta), false)
}

func (s *syncer) readFiles(ctx context.Context, rules rules) error {
	recipe := manifest.Recipe{Chunker: chunker.Version, Terms: terms.Version, MaxFileSize: rules.maxFileSize}
	building, newRecipe := s.m.Generation == 0 || s.m.Pending > 0, s.m.Recipe != recipe
	survey := ingest.Survey{Walker: rules.walker, Manifest: s.m, Distrust: s.checkBytes || newRecipe, MaxFileSize: rules.maxFileSize}
	if !building && !survey.Distrust {
		survey.Paths = s.paths
	}
	s.report(retrieve.Progress{Phase: retrieve.Scanning})
	plan, err := survey.Plan(ctx)
	if err != nil {
		return err
	}
	plan.Read = withUnchanged(plan, s.m, survey.Paths)
	if s.published != nil && !survey.Distrust {
		for _, file := range plan.Read {
			s.read = append(s.read, file.Path)
		}
	}
	settle := func(changes []manifest.File, remaining int) error {
		// Under a new recipe, files that are not yet read hold entries of the old.
		done := remaining == 0 || s.m.Files == 0
		if len(changes)+len(plan.Changes) == 0 && !s.unsaved && remaining == s.m.Pending && (!done || s.m.Recipe == recipe) {
			return nil
		}
		next := s.m.With(slices.Concat(plan.Changes, changes))
		if plan.Changes, next.Pending = nil, remaining; done {
			next.Recipe = recipe
		} else if next.Recipe != recipe {
			next.Recipe.Chunker = 0 // a mixture, which is no release's recipe
		}
		return s.publish(next)
	}

	job := s.newJob(plan.Read, rules.maxFileSize)
	job.NewRecipe, job.Eager, job.Suspects = newRecipe, building, quarantine.Open(s.dir.Suspects())
	var nextCheckpoint time.Time
	job.Flushed = func(changes []manifest.File, remaining int) (bool, error) {
		// A first build shows what it has so far, in at most a twentieth of its time.
		start := time.Now()
		if !building || start.Before(nextCheckpoint) {
			return false, nil
		}
		err := settle(changes, remaining)
		nextCheckpoint = start.Add(20 * time.Since(start))
		return true, err
	}
	outcome, err := job.Run(ctx, plan.Read)
	job.Suspects.Close(err == nil && outcome.Remaining == 0 && survey.Paths == nil)
	s.stats.Parsed, s.stats.Embedded = s.stats.Parsed+outcome.Parsed, s.stats.Embedded+outcome.Embedded
	s.stats.Warnings = append(s.stats.Warnings, outcome.Warnings...)
	if err != nil {
		return err
	}
	interrupted := outcome.Remaining > 0
	if interrupted && s.checkBytes && !s.unsaved && !building && !newRecipe {
		outcome.Remaining = 0 // those files were only due for a second look
	}
	if err := settle(outcome.Changes, outcome.Remaining); err != nil || !interrupted {
		return err
	}
	return ctx.Err()
}

// A sync with more than this to read will outlast a search's patience.
const (
	longFiles = 2000
	longBytes = 8 << 20
)

func (s *syncer) newJob(files []ingest.Pending, maxFileSize int64) ingest.Job {
	var total int64
	for _, file := range files {
		total += file.Size
	}
	job := ingest.Job{Pool: s.engine.pool, Manifest: s.m, MaxFileSize: maxFileSize, Slots: s.engine.slots, Wanted: &s.wanted}
	job.Model = s.static
	if s.long != nil {
		s.long(len(files) > longFiles || total > longBytes)
	}
	job.Progress = func(done int, bytes int64) {
		s.report(retrieve.Progress{
			Phase: retrieve.Indexing, Done: int64(done), Total: int64(len(files)), Fraction: float64(bytes) / float64(max(total, 1)),
		})
	}
	return job
}

// publish makes next the version that all processes see.
func (s *syncer) publish(next *manifest.Manifest) error {
	saved, err := next.Save(s.engine.pool.Disk, string(s.dir), s.engine.largestDelta)
	if err != nil {
		return err
	}
	for _, id := range s.m.Segments {
		if _, kept := slices.BinarySearch(saved.Segments, id); !kept {
			s.engine.pool.Touch(id)
		}
	}
	s.m, s.unsaved, s.wrote = saved, false, true
	snap, err := snapshot.Open(s.engine.pool, saved)
	if err == nil {
		s.install(snap)
	}
	return err
}

// reuseVectors gives the unchanged fragments of changed files their vectors, where
// reading them did not. It also finds out whether there is anything left to fill.
func (s *syncer) reuseVectors(ctx context.Context, before *manifest.Manifest) error {
	snap, err := s.acquire()
	if err != nil {
		return err
	}
	defer snap.Release()
	if s.fills && !s.costly && s.m.Model.ID == s.static.Info().ID {
		gaps, err := ingest.FindGaps(s.engine.pool, snap, s.m.Model.ID)
		s.fills = gaps.Rows > 0 || gaps.Unseen
		return err
	}
	for _, id := range []string{s.m.NextModel, s.m.Model.ID} {
		if id == "" || !s.wrote {
			continue
		}
		placed, err := ingest.Reuse(ctx, s.engine.pool, snap, id, before.Segments)
		if errors.As(err, new(pool.Holder)) {
			s.warn(lacksVectors, err)
			return nil
		}
		if err == nil && placed > 0 && id == s.m.Model.ID {
			err = s.publish(s.m.With(nil))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// count fills in the statistics, from the difference of the Merkle trees.
func (s *syncer) count(before *manifest.Manifest) error {
	m, stats := s.m, &s.stats
	stats.MerkleRoot, stats.Files, stats.Fragments, stats.Skipped, stats.Model = m.MerkleRoot, m.Files, m.Fragments, m.Skipped, m.Model.Name
	if m.MerkleRoot == before.MerkleRoot {
		return nil
	}
	from, err := before.Tree()
	if err != nil {
		return err
	}
	to, err := m.Tree()
	counts := map[merkle.ChangeKind]*int{merkle.Added: &stats.Added, merkle.Changed: &stats.Changed, merkle.Removed: &stats.Removed}
	for _, change := range merkle.Diff(from, to) {
		*counts[change.Kind]++
	}
	return err
}

// whyEmpty names the rule that left out the most.
func whyEmpty(m *manifest.Manifest) string {
	counts, commonest := map[string]int{}, ""
	for id := range m.WithPrefix("") {
		reason := m.File(id).Skip
		if counts[reason]++; counts[reason] > counts[commonest] {
			commonest = reason
		}
	}
	if commonest == "" {
		return fmt.Sprintf("nothing is indexed: %s has no files", m.Root)
	}
	return fmt.Sprintf("nothing is indexed: everything in %s is left out, mostly as: %s; `indexer status --skipped` lists it", m.Root, commonest)
}
