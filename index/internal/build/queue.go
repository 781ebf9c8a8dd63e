package build

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/codeindex-go/indexer/index/internal/tree"
)

// leastToTriage is the backlog, in bytes, from which reordering it beats just getting on with it.
const leastToTriage = 4 << 20

// queue hands a job's files to its workers, and lets a query reorder the rest.
type queue struct {
	mu    sync.Mutex
	files []Pending
	bytes int64
}

func newQueue(files []Pending) *queue {
	return &queue{files: slices.Clone(files), bytes: totalSize(files)}
}

func totalSize(files []Pending) (bytes int64) {
	for _, file := range files {
		bytes += file.Size
	}
	return bytes
}

func (q *queue) take() (file Pending, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.files) == 0 {
		return file, false
	}
	file, q.files = q.files[0], q.files[1:]
	q.bytes -= file.Size
	return file, true
}

// mostPreferred is how many files go to the front. The others stay in order of
// path, in which neighbours share their terms and so take less space.
const mostPreferred = 6000

// prefer moves the files most likely to answer a query to the front. The other workers wait meanwhile.
func (q *queue) prefer(ctx context.Context, files *tree.Tree, query string, workers int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes < leastToTriage {
		return false
	}
	scores := triage(ctx, files, q.files, query, workers)
	order := make([]int, len(q.files))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	slices.Sort(order[min(mostPreferred, len(order)):])
	ordered := make([]Pending, len(order))
	for i, from := range order {
		ordered[i] = q.files[from]
	}
	q.files = ordered
	return true
}
