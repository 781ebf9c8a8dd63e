package vectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/format/bitmap"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

// mostCodes bounds the memory of a round.
const mostCodes = 1 << 16

// modelError is an error of the embedder, after which the rest of a sync still counts.
type modelError struct{ error }

func (e modelError) Unwrap() error { return e.error }

// tally counts the fragments that went wrong in one way, and names the first.
type tally struct {
	count int
	place string
	err   error
}

func (t *tally) note(text asked, err error) {
	if t.count++; t.count == 1 {
		t.place, t.err = fmt.Sprintf("%s:%d", text.path, text.line), err
	}
}

// asked is a text that went to the embedder.
type asked struct {
	hash uint64
	path string
	line int
}

// round is some seconds of a fill.
type round struct {
	*fill
	snap   snapshot.View
	finder *pool.Finder
	over   func() bool

	mu       sync.Mutex // guards what follows, and the fill, while batches run
	journal  *pool.Journal
	asked    []asked
	underWay map[uint64]bool
	diskErr  error
}

// embedGaps puts codes for gaps into a journal: from the pool where it has them,
// else from the embedder. It starts no batch after until, and reports whether it
// got through them all. Whatever stops it, finished batches are kept.
func (f *fill) embedGaps(ctx context.Context, g gaps, journal *pool.Journal, until time.Time) (through bool, err error) {
	r := &round{fill: f, snap: snapshot.View{Snapshot: g.Snapshot, Tree: f.Files.Latest()}, journal: journal, underWay: map[uint64]bool{}}
	if r.finder, err = g.pool.NewFinder(g.modelID, g.Segments); err != nil {
		return false, err
	}
	defer r.finder.Close()
	inherited := journal.Len()
	r.over = func() bool {
		got := journal.Len() - inherited + len(r.underWay)
		return ctx.Err() != nil || got >= mostCodes || got > 0 && time.Now().After(until)
	}
	var damage error
	err = stream(ctx, f.embedder, f.Workers, func(yield func(string) bool) {
		defer blockfile.Guard(&damage)()
		for _, part := range g.parts {
			if !r.yieldTexts(part, yield) {
				return
			}
		}
		through = true
	}, r.keep)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case r.diskErr != nil:
		err = r.diskErr
	case err != nil:
		err = modelError{err}
	}
	return through && err == nil, errors.Join(err, damage)
}

// yieldTexts yields the texts of a part that nobody has a vector for. It returns false once the round is over.
func (r *round) yieldTexts(part gap, yield func(string) bool) (more bool) {
	more = true
	visited := bitmap.New(part.Segment.Entries())
	r.snap.EachHolder(part.ID, func(id, entry int) {
		if !more || visited.Has(entry) {
			return
		}
		read := sync.OnceValues(func() ([]byte, bool) { return r.snap.Text(id) })
		var mask func(start, end int) (string, bool)
		for row, end := part.Segment.RowsOf(entry); row < end && more; row++ {
			if !part.rows.Has(row) {
				continue
			}
			hash := part.Segment.Hash(row)
			var wanted bool
			if wanted, more = r.wants(hash); !wanted {
				continue
			}
			src, _ := read()
			fragment := part.Segment.Fragment(row)
			text, ok := tree.Cut(src, fragment, hash)
			if !ok {
				return // changed since the walk; a copy of it may serve, or else the next sync
			}
			r.mu.Lock()
			r.asked, r.underWay[hash] = append(r.asked, asked{hash, r.snap.Path(id), fragment.StartLine}), true
			r.mu.Unlock()
			if _, inProcess := r.embedder.(*embed.Static); inProcess {
				more = yield(string(text))
				continue
			}
			if mask == nil {
				mask = secrets.Fragments(r.snap.Path(id), string(src))
			}
			masked, _ := mask(fragment.StartByte, fragment.EndByte)
			more = yield(masked)
		}
		visited.Add(entry)
	})
	return more
}

// wants reports whether a text must be embedded, and whether the round goes on.
func (r *round) wants(hash uint64) (wanted, more bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.over() {
		return false, false
	}
	if !r.underWay[hash] && !r.invalidTexts[hash] && r.journal.Code(hash) == nil {
		code, known := r.finder.Code(nil, hash)
		if !known {
			return true, true
		}
		r.journal.Hold(hash, code)
	}
	r.advance(1)
	return false, true
}

func (r *round) keep(answers []embed.Answer) error {
	codes := make([][]byte, len(answers))
	for i, answer := range answers {
		codes[i] = vectorfile.Quantize(nil, answer.Vector)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	byHash := make(map[uint64][]byte, len(answers))
	for i, answer := range answers {
		text := r.asked[answer.Index]
		delete(r.underWay, text.hash)
		switch {
		case answer.Vector == nil:
			r.invalidTexts[text.hash] = true
			r.invalid.note(text, answer.Err)
			continue
		case answer.Err != nil: // its zero vector is kept, so that it is not sent at every sync
			r.refused.note(text, answer.Err)
		case answer.Cut:
			r.truncated++
		}
		byHash[text.hash] = codes[i]
	}
	r.Embedded += len(answers)
	r.advance(len(answers))
	r.diskErr = cmp.Or(r.diskErr, r.journal.Add(byHash))
	return r.diskErr
}

// batchSize is how many fragments go to a plain embedder at once.
const batchSize = 256

// stream embeds texts as [embed.Remote.Stream] does, with any embedder. Calls of keep may overlap.
func stream(ctx context.Context, embedder embed.Embedder, workers int, texts iter.Seq[string], keep func([]embed.Answer) error) error {
	if remote, ok := embedder.(*embed.Remote); ok {
		return remote.Stream(ctx, texts, keep)
	}
	var batches errgroup.Group // a failure cancels no other batch, which may be paid for
	batches.SetLimit(workers)
	var failed atomic.Bool
	var batch []string
	drawn := 0
	send := func() {
		batch, first := slices.Clone(batch), drawn-len(batch)
		batches.Go(func() error {
			if len(batch) == 0 || failed.Load() {
				return nil
			}
			answers, err := answersOf(ctx, embedder, batch, first)
			if err == nil {
				err = keep(answers)
			}
			if err != nil {
				failed.Store(true)
			}
			return err
		})
	}
	for text := range texts {
		if batch, drawn = append(batch, text), drawn+1; len(batch) == batchSize {
			send()
			batch = batch[:0]
		}
		if failed.Load() {
			break
		}
	}
	send()
	return batches.Wait()
}

func answersOf(ctx context.Context, embedder embed.Embedder, texts []string, first int) ([]embed.Answer, error) {
	vectors, err := embedder.Documents(ctx, texts)
	if err != nil {
		return nil, err
	}
	model := embedder.Info()
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != model.Dimension }) {
		return nil, fmt.Errorf("%s did not return one vector of %d dimensions for each text", model.Name, model.Dimension)
	}
	answers := make([]embed.Answer, len(vectors))
	for i, vector := range vectors {
		answers[i] = embed.Answer{Index: first + i, Vector: vector}
	}
	return answers, nil
}
