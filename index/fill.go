package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/ingest"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/model/linger"
	"github.com/codeindex-go/indexer/retrieve"
)

const (
	// Each round's vectors are published. Rounds grow from the first length to the last.
	firstRound = time.Second
	fullRound  = 5 * time.Second
	// turnPause lets a process that is waiting take the model's lock.
	turnPause = 20 * time.Millisecond

	fillLock = ".fill" // shared by those who embed for a root, for status to see
)

// filler is the second half of a sync: it adds the vectors that are missing.
// It holds the root's lock only to publish, so files are synced meanwhile.
type filler struct {
	*Index
	effort  *effort
	hurried bool
	stopAt  time.Time // no round starts after it, unless it is zero

	ingest.Fill
	model       manifest.Model
	done, total int
	warnings    []string
	failure     error // of the model, which is only a warning
}

// run returns nil also if the model fails.
func (f *filler) run(ctx context.Context) error {
	defer f.showProgress(retrieve.Progress{Phase: retrieve.Done})
	f.Slots, f.Progress = f.engine.slots, func(done int) {
		f.effort.advance()
		f.done += done
		f.showProgress(counted(retrieve.Embedding, int64(min(f.done, f.total)), int64(f.total)))
	}
	err := f.fill(ctx)
	if errors.Is(err, embed.ErrChanged) && f.engine.embedder == nil {
		err = f.fill(ctx)
	}
	if (errors.As(err, new(ingest.Failure)) || errors.As(err, new(pool.Holder))) && ctx.Err() == nil {
		f.failure, err = err, nil
	}
	f.sumUp()
	return err
}

func (f *filler) warn(format string, args ...any) {
	f.warnings = append(f.warnings, fmt.Sprintf(format, args...))
}

const lacksVectors = "some code has no vectors, and is found by its words and symbols until a later sync adds them: %v"

func (f *filler) sumUp() {
	if f.failure == nil && f.Bad.Count > 0 {
		f.failure = fmt.Errorf("for %d fragments, such as %s, %w", f.Bad.Count, f.Bad.Place, f.Bad.Err)
	}
	if f.failure != nil {
		f.warn(lacksVectors, f.failure)
	}
	if f.Refused.Count > 0 {
		f.warn("the model refused %d fragments, such as %s, so they are found only by their words and symbols: %v", f.Refused.Count, f.Refused.Place, f.Refused.Err)
	}
	if f.Cut > 0 {
		f.warn("%d fragments are too long for the model, so their vectors are of their beginnings", f.Cut)
	}
}

func (f *filler) showProgress(progress retrieve.Progress) { f.show(&f.fillProgress, progress) }

// fill runs rounds with the model as it is now.
func (f *filler) fill(ctx context.Context) error {
	recorded, err := f.meta()
	if err != nil {
		return err
	}
	if f.Embedder, err = f.engine.fillModel(ctx, recorded, f.hurried); err != nil || f.Embedder == nil {
		return asEmbedders(ctx, err)
	}
	f.model = modelOf(f.Embedder, recorded)
	f.effort.connected(recorded.Model.ID != "" && recorded.Model.ID != f.model.ID)
	needed, err := f.needed()
	if err != nil {
		return err
	}
	if !needed {
		return f.adopt(ctx, f.model)
	}
	for _, lock := range []string{fillLock, pool.UsesLock + f.model.ID} {
		unlock, err := f.engine.pool.LockShared(ctx, f.dir.ID()+lock, pool.UnlessStalled)
		if err != nil {
			return err
		}
		defer unlock()
	}
	for length := firstRound; ; length = min(2*length, fullRound) {
		finished, err := f.round(ctx, length)
		if finished || err != nil {
			return f.engine.models.Failed(f.Embedder, err)
		}
		if !f.stopAt.IsZero() && time.Now().After(f.stopAt) {
			return ingest.Failure{Err: errHurried}
		}
		time.Sleep(turnPause)
	}
}

var errHurried = errors.New("embedding takes longer than a search should wait; run `indexer index` or `indexer watch`")

// asEmbedders blames an error on the model, unless ctx has ended.
func asEmbedders(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return ingest.Failure{Err: err}
}

func (ix *Index) meta() (manifest.Meta, error) {
	snap, err := ix.acquire()
	if err != nil {
		return manifest.Meta{}, err
	}
	defer snap.Release()
	return snap.Meta, nil
}

// withGaps calls use with the latest version, and what it lacks.
func (f *filler) withGaps(use func(*snapshot.Snapshot, ingest.Gaps) error) error {
	snap, err := f.acquire()
	if err != nil {
		return err
	}
	defer snap.Release()
	gaps, err := ingest.FindGaps(f.engine.pool, snap, f.model.ID)
	if err != nil {
		return err
	}
	return use(snap, gaps)
}

func (f *filler) needed() (needed bool, err error) {
	err = f.withGaps(func(snap *snapshot.Snapshot, gaps ingest.Gaps) error {
		needed = gaps.Rows > 0 || gaps.Unseen || snap.Model != f.model || f.nextBeside(snap.Meta, f.model) != snap.NextModel
		if f.total = f.done + gaps.Rows; gaps.Rows > 0 {
			f.Progress(0)
		}
		return nil
	})
	return needed, err
}

// round embeds for a while, and publishes what it got.
func (f *filler) round(ctx context.Context, length time.Duration) (finished bool, err error) {
	journal := &pool.Journal{}
	if _, free := f.Embedder.(*embed.Static); !free {
		if journal, err = f.engine.pool.OpenJournal(ctx, f.model.ID, f.model.Dimension); err != nil {
			return false, err
		}
	}
	defer journal.Close()
	err = f.withGaps(func(snap *snapshot.Snapshot, gaps ingest.Gaps) error {
		until := time.Now().Add(length)
		if !f.stopAt.IsZero() && f.stopAt.Before(until) {
			until = f.stopAt
		}
		f.total = f.done + gaps.Rows
		through, stopped := f.Round(ctx, snap, gaps, journal, until)
		if finished, err = f.commit(ctx, snap, gaps, journal, through); err != nil {
			return err
		}
		return stopped
	})
	return finished, err
}

// commit moves a round's vectors to sidecars, and publishes them. Files may have been synced and moved since snap.
func (f *filler) commit(ctx context.Context, snap *snapshot.Snapshot, gaps ingest.Gaps, journal *pool.Journal, through bool) (finished bool, err error) {
	lockCtx, cancel := linger.After(ctx, longestWait) // without the lock, the journal has them
	defer cancel()
	unlock, err := f.lockRoot(lockCtx, func(retrieve.Progress) {}, pool.UnlessStalled)
	if err != nil {
		return false, cmp.Or(ctx.Err(), err)
	}
	defer unlock()
	s := &syncer{Index: f.Index}
	if finished, err = f.place(context.WithoutCancel(ctx), s, snap, gaps, journal, through); err != nil {
		return false, err
	}
	if finished {
		s.upkeep(ctx)
		f.warnings = append(f.warnings, s.stats.Warnings...)
	}
	return finished, nil
}

func (f *filler) place(ctx context.Context, s *syncer, snap *snapshot.Snapshot, gaps ingest.Gaps, journal *pool.Journal, through bool) (finished bool, err error) {
	unshare, err := f.engine.pool.Share(ctx, pool.UnlessStalled)
	if err != nil {
		return false, err
	}
	defer unshare()
	// What was saved over meanwhile keeps its vectors too, for an undo.
	if _, err := gaps.Place(ctx, f.model.Dimension, journal.Code); err != nil {
		return false, err
	}
	err = f.withGaps(func(latest *snapshot.Snapshot, gaps ingest.Gaps) error {
		if s.m = latest.Manifest; s.m.Generation == 0 { // forgotten meanwhile
			finished = true
			return nil
		}
		placed, err := gaps.Place(ctx, f.model.Dimension, journal.Code)
		if err != nil {
			return err
		}
		finished = placed == gaps.Rows || through && latest.MerkleRoot == snap.MerkleRoot
		// A few vectors that the server always spoils must not hold a model back for ever.
		whole := finished && f.Bad.Count <= max(latest.Fragments/100, 1)
		if err := s.changeModel(ctx, f.model, whole); err != nil {
			return err
		}
		if s.unsaved || s.m.Model == f.model && (placed > 0 || gaps.Unseen) { // a new generation makes readers open the new sidecars
			return s.publish(s.m.With(nil))
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	return finished, journal.Settle()
}
