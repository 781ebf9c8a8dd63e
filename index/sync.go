package index

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/retrieve"
)

// Stats says what a sync did. All counts are of files, unless they say otherwise.
type Stats struct {
	Root       string `json:"root"`
	MerkleRoot string `json:"merkle_root"`
	Files      int    `json:"files"`     // in the index now
	Fragments  int    `json:"fragments"` // in the index now

	Added    int `json:"added"`
	Changed  int `json:"changed"`
	Removed  int `json:"removed"`
	Parsed   int `json:"parsed"`
	Embedded int `json:"embedded"` // fragments sent to the model
	Skipped  int `json:"skipped"`  // left out of the index now; a whole directory counts once

	Model    string        `json:"model"`
	Warnings []string      `json:"warnings"`
	Elapsed  time.Duration `json:"-"`
}

// SyncOption adjusts one [Index.Sync].
type SyncOption func(*syncRequest)

type syncRequest struct {
	full, hurried bool
	paths         []string // nil for the whole tree
	// published is called once searches see the changes, which is before the upkeep.
	// Whoever sets it also fills in the missing vectors, if told that there may be some.
	published func(rules rules, read []string, fill bool)
	// long is told, after the walk, whether reading the files will take a while.
	long func(bool)
	// wait is asked while another process holds a lock, and locked is told when none does.
	wait   pool.Wait
	locked func()
}

// Full makes a sync a full reindex: it trusts no timestamp, hashes every file,
// checks every byte of the index and collects garbage. It still parses and
// embeds only what differs.
func Full() SyncOption { return func(r *syncRequest) { r.full = true } }

// Hurried makes a sync one that a search is waiting for. It reads every file, but
// leaves vectors to a later sync, with a warning, once a model that is not static
// stalls, or has had five query time-outs and ctx sets no deadline.
//
// It does not wait for another process that is suspended with the index locked,
// nor beyond two seconds for a busy one if few files have changed. Its Stats then
// hold only a warning, and until the next sync each search cuts the changed files in memory.
func Hurried() SyncOption { return func(r *syncRequest) { r.hurried = true } }

// Sync brings the index up to date with the disk. Searches go on meanwhile, on
// the version before. If ctx ends, Sync publishes the files that it has
// finished and returns the context's error; the next one resumes.
func (ix *Index) Sync(ctx context.Context, options ...SyncOption) (Stats, error) {
	ctx, done, err := ix.calls.begin(ctx)
	if err != nil {
		return Stats{}, err
	}
	defer done()
	var request syncRequest
	for _, option := range options {
		option(&request)
	}
	return ix.sync(ctx, request)
}

// Prefer has the files that are likely to answer a query read first, by the
// sync in progress or else the next, so that a search with a deadline finds
// them in an unfinished index. It costs that sync a scan of its remaining files.
func (ix *Index) Prefer(query string) {
	if query = query[:min(len(query), retrieve.MaxQueryBytes)]; query != "" {
		ix.wanted.Store(&query)
	}
}

func (ix *Index) sync(ctx context.Context, request syncRequest) (Stats, error) {
	start := time.Now()
	if request.full {
		ix.engine.models.Recheck()
	}
	if request.hurried {
		request.wait = ix.waitForQuery(ctx)
	} else if request.wait == nil {
		request.wait = ix.waitAloud()
	}
	s := &syncer{Index: ix, syncRequest: request, stats: Stats{Root: ix.root, Warnings: []string{}}}
	err := s.filesAndVectors(ctx)
	if errors.Is(err, ErrDamaged) && !s.checkBytes {
		s.checkBytes = true
		err = s.filesAndVectors(ctx)
	}
	s.stats.Elapsed = time.Since(start)
	if holder, heldUp := errors.AsType[pool.Holder](err); heldUp && request.hurried {
		ix.heldUpBy.Store(&holder)
		s.warn("%s", heldUpWarning(ix.root, holder))
		return s.stats, nil
	}
	ix.noteOutcome(ctx, err)
	return s.stats, ix.explain(err)
}

func (s *syncer) filesAndVectors(ctx context.Context) error {
	if err := s.files(ctx); err != nil || s.published != nil {
		return err
	}
	if !s.fills {
		s.fillWarnings.Store(nil)
		return nil
	}
	return s.fillNow(ctx, s.hurried && s.costly, &s.stats)
}

func (s *syncer) files(ctx context.Context) error {
	unlock, err := s.lockRoot(ctx, s.report, s.wait)
	if err != nil {
		return err
	}
	defer unlock()
	if err = s.run(ctx); err == nil {
		s.heldUpBy.Store(nil)
		s.upkeep(ctx)
	}
	if !errors.Is(err, ErrDamaged) {
		s.wanted.Store(nil)
	}
	s.shareWarnings()
	return err
}

func (ix *Index) noteOutcome(ctx context.Context, err error) {
	if err == nil {
		ix.failure.Store(nil)
	} else if ctx.Err() == nil {
		ix.failure.Store(&err)
	}
}

func (ix *Index) report(progress retrieve.Progress) { ix.show(&ix.progress, progress) }

// show passes progress on, and keeps it in latest for [Index.Status].
func (ix *Index) show(latest *atomic.Pointer[retrieve.Progress], progress retrieve.Progress) {
	if progress.Phase != retrieve.Done {
		latest.Store(&progress)
	} else if latest.Swap(nil) == nil {
		return
	}
	if ix.engine.report != nil {
		ix.engine.report(ix.root, progress)
	}
}

func counted(phase retrieve.Phase, done, total int64) retrieve.Progress {
	return retrieve.Progress{Phase: phase, Done: done, Total: total, Fraction: min(1, float64(done)/float64(max(total, 1)))}
}
