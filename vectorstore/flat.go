package vectorstore

import (
	"context"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

// Flat is the default [Store]. It searches shards in place and holds no state.
//
// It scores a few thousand rows outright. Among more, it estimates each row from its
// signs, and scores them from the best estimate down until the results stop improving. Which
// rows are scored depends on the allowed vectors alone, not on their order or shards.
type Flat struct{}

const (
	exactRows = 4096 // up to this many rows are all scored

	// The depth is how many of the best estimates are scored before deepening may
	// stop: a multiple of k, and in a large index no less than minDepth.
	depthPerK  = 4
	minDepth   = 1024
	depthShare = 16 // a small index starts with one row in this many

	// A scan lists this many times what is wanted, so that deepening seldom scans again.
	headroom = 4

	// A band is the rows scored in one round, and the head is the best headRows rows.
	// Deepening stops when the last band brought in no row of the head, and at most
	// one in settledShare of all k. Past headOnlyFrom times the depth, only the head counts.
	headOnlyFrom = 8
	headRows     = 16
	settledShare = 10

	taskWords     = 128     // the unit of work that goroutines share, and of cancellation
	rowsPerWorker = 1 << 15 // fewer take less time than waking a thread
	maxWorkers    = 8       // more only wait for memory
)

// Search implements [Store].
func (Flat) Search(ctx context.Context, query []float32, parts []Part, k int) ([]Hit, error) {
	s := searches.Get().(*search)
	defer s.release()
	if err := s.plan(query, parts); err != nil {
		return nil, err
	}
	if k = min(k, s.rows); k <= 0 || s.scorer.IsZero() {
		return nil, ctx.Err()
	}
	top := newBest(k)
	var err error
	if depth := max(depthPerK*k, min(minDepth, s.rows/depthShare)); s.rows <= max(exactRows, 2*depth) {
		s.listAll()
		err = s.scoreBand(ctx, s.order, top)
	} else {
		err = s.deepen(ctx, top, depth)
	}
	if err != nil {
		return nil, err
	}
	return top.sorted(), nil
}

// task is a run of bitmap words in one part.
type task struct{ part, from, to int }

// search is the state of one call. Its buffers are reused by later ones.
type search struct {
	scorer  *vectorfile.Scorer
	parts   []Part
	rows    int // those that are allowed and can match
	workers int
	tasks   []task
	lists   [maxWorkers]shortlist
	order   []candidate // the rows to score
	scores  []float32   // of the last band of them
}

var searches = sync.Pool{New: func() any { return new(search) }}

func (s *search) release() {
	s.scorer, s.parts, s.rows, s.tasks, s.order = nil, nil, 0, s.tasks[:0], s.order[:0]
	searches.Put(s)
}

// live returns one word of the bitmap of rows that are allowed and can match.
func (p Part) live(word int) uint64 {
	if p.Allowed == nil {
		return p.Shard.file().Nonzero()[word]
	}
	return p.Shard.file().Nonzero()[word] & p.Allowed[word]
}

// plan checks the query against the parts, and cuts their live rows into tasks.
func (s *search) plan(query []float32, parts []Part) error {
	s.scorer, s.parts = vectorfile.NewScorer(query), parts
	for i, p := range parts {
		if p.Shard == nil {
			continue
		}
		if err := s.scorer.Check(p.Shard.file()); err != nil {
			return err
		}
		if err := p.Shard.file().CheckOpen(); err != nil {
			return err
		}
		words := len(p.Shard.file().Nonzero())
		if p.Allowed != nil {
			words = min(words, len(p.Allowed))
		}
		for from := 0; from < words; from += taskWords {
			t, rows := task{i, from, min(from+taskWords, words)}, 0
			for word := t.from; word < t.to; word++ {
				rows += bits.OnesCount64(p.live(word))
			}
			if rows > 0 {
				s.tasks, s.rows = append(s.tasks, t), s.rows+rows
			}
		}
	}
	s.workers = 1
	if s.rows >= 2*rowsPerWorker {
		s.workers = min(s.rows/rowsPerWorker, runtime.GOMAXPROCS(0), maxWorkers)
	}
	return s.scorer.Err()
}

// deepen scores rows in the order of their estimates, in bands that each double the total.
// The depth follows the data: a shared mean or a crowd of near-duplicates blurs the
// estimates, and then later bands keep bringing in good rows.
func (s *search) deepen(ctx context.Context, top *best, depth int) error {
	tables := s.scorer.SignTables()
	head := newBest(headRows)
	for scored, want := 0, (depth+1)/2; scored < s.rows; want = max(2*want, scored+scored/2) {
		end := min(want, s.rows)
		if end > len(s.order) {
			// Bands end between estimates, so a new list starts with the rows already scored.
			if err := s.scanAll(ctx, tables, headroom*max(want, depth)); err != nil {
				return err
			}
		}
		for end < len(s.order) && s.order[end].estimate == s.order[end-1].estimate {
			end++
		}
		if err := s.scoreBand(ctx, s.order[scored:end], top, head); err != nil {
			return err
		}
		scored = end
		settled := want >= headOnlyFrom*depth || s.beating(top.floor) <= top.k/settledShare
		if want >= depth && settled && s.beating(head.floor) == 0 {
			break
		}
	}
	return nil
}

// beating counts the rows of the band that score more than floor.
func (s *search) beating(floor float32) int {
	n := 0
	for _, score := range s.scores {
		if score > floor {
			n++
		}
	}
	return n
}

// each shares the items 0 to n-1 among the workers, of which the caller is the first.
// It turns a damaged shard into an error, and stops when ctx ends.
func (s *search) each(ctx context.Context, n int, do func(worker, item int)) error {
	var next atomic.Int64
	work := func(worker int) (err error) {
		defer blockfile.Guard(&err)()
		for item := int(next.Add(1)) - 1; item < n; item = int(next.Add(1)) - 1 {
			if err := ctx.Err(); err != nil {
				return err
			}
			do(worker, item)
		}
		return nil
	}
	var errs [maxWorkers]error
	var wg sync.WaitGroup
	for worker := 1; worker < min(s.workers, n); worker++ {
		wg.Go(func() { errs[worker] = work(worker) })
	}
	errs[0] = work(0)
	wg.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
