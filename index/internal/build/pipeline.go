package build

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/build/quarantine"
	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/retrieve"
)

// queueLength lets the workers go on while a full segment is written.
const queueLength = 256

// A syntax tree takes tens of times its text, so large files take turns, however many workers there are.
const (
	largeFile      = 1 << 20
	mostLargeBytes = 16 << 20
)

// A first build flushes small segments this often, for searches to see, during its first seconds and those after a query was wanted.
const (
	eagerFlush = 2 * time.Second
	eagerFor   = 10 * time.Second
)

// Job reads files into the pool.
type Job struct {
	Pool      *pool.Pool
	Tree      *tree.Tree
	Manifest  *manifest.Manifest
	NewRecipe bool          // an unchanged file may need another entry
	Model     *embed.Static // embeds while the text is at hand; may be nil
	Slots     *Slots
	Suspects  *quarantine.Record
	Tracker   *report.Tracker

	// Wanted holds a query whose likely answers should be read first. The job takes it.
	Wanted *atomic.Pointer[string]

	checkpoints *publisher // set for a first build, which publishes as it goes
}

// Outcome is what a job got done.
type Outcome struct {
	Changes          []manifest.File // not yet published
	Remaining        int             // files not read, if the context ended
	Parsed, Embedded int
	Warnings         []string
}

type run struct {
	Job
	model      embed.Info
	finder     func() (*pool.Finder, error)
	claimed    sync.Map // keys that a worker is making an entry for
	queue      *queue
	large      *semaphore.Weighted // bytes of large files that are being cut
	eagerSince atomic.Pointer[time.Time]
}

// Run reads files in the order given. When ctx ends it stops early, and still
// writes and returns what is finished, with no error.
func (j Job) Run(ctx context.Context, files []Pending) (Outcome, error) {
	start := time.Now()
	r := &run{Job: j, queue: newQueue(files), large: semaphore.NewWeighted(mostLargeBytes)}
	r.eagerSince.Store(&start)
	if j.Model != nil {
		r.model = j.Model.Info()
	}
	var finder *pool.Finder
	r.finder = sync.OnceValues(func() (_ *pool.Finder, err error) {
		finder, err = j.Pool.NewFinder(r.model.ID, j.Manifest.Segments)
		return finder, err
	})
	defer func() {
		if finder != nil {
			finder.Close()
		}
	}()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	workers, ctx := errgroup.WithContext(ctx)
	results := make(chan result, min(queueLength, len(files)))
	for range min(j.Slots.Size(), len(files)) {
		workers.Go(func() error { return r.work(ctx, results) })
	}
	var workErr error
	go func() {
		workErr = workers.Wait()
		close(results)
	}()

	c := collector{run: r, writer: j.Pool.NewWriter(), placed: map[segment.Key]placed{}, waiting: map[segment.Key][]manifest.File{}}
	c.Remaining, c.totalFiles, c.totalBytes, c.lastFlush = len(files), int64(len(files)), totalSize(files), start
	var err error
	for result := range results {
		if err == nil {
			if err = c.collect(result); err != nil {
				stop()
			}
		}
	}
	if err == nil {
		err = workErr
	}
	if err == nil {
		err = c.writer.Flush()
	}
	return c.Outcome, err
}

func (r *run) work(ctx context.Context, results chan<- result) error {
	w := worker{run: r, cutter: cutter{suspects: r.Suspects}}
	defer w.close()
	for {
		if query := r.Wanted.Swap(nil); query != nil && r.queue.prefer(ctx, r.Tree, *query, r.Slots.Size()) {
			now := time.Now()
			r.eagerSince.Store(&now)
		}
		file, ok := r.queue.take()
		if !ok || !r.Slots.Take(ctx) {
			return nil
		}
		result, err := w.process(ctx, file)
		r.Slots.Return()
		if err != nil && errors.Is(err, ctx.Err()) {
			return nil
		} else if err != nil {
			return err
		}
		results <- result
	}
}

// collector is the one goroutine that writes.
type collector struct {
	*run
	Outcome
	writer  *pool.Writer
	placed  map[segment.Key]placed
	waiting map[segment.Key][]manifest.File // for the copy that brings their entry

	files, totalFiles         int64
	bytes, totalBytes         int64
	lastFlush, nextCheckpoint time.Time
}

type placed struct {
	pool.Place
	fragments int
}

func (c *collector) collect(r result) error {
	c.files, c.bytes = c.files+1, c.bytes+r.size
	c.Tracker.Set(retrieve.Progress{Phase: retrieve.Indexing, Done: c.files, Total: c.totalFiles, Fraction: float64(c.bytes) / float64(max(c.totalBytes, 1))})
	switch {
	case r.same:
		c.Remaining--
	case r.file.Indexed() || r.file.Removed || r.file.Skip != "":
		c.record(r.file)
	default:
		c.place(r)
	}
	due := c.checkpoints != nil && time.Since(c.lastFlush) > eagerFlush && time.Since(*c.eagerSince.Load()) < eagerFor
	if !due && !c.writer.Full() {
		return nil
	}
	c.lastFlush = time.Now()
	if err := c.writer.Flush(); err != nil {
		return err
	}
	start := time.Now()
	if c.checkpoints == nil || start.Before(c.nextCheckpoint) {
		return nil
	}
	err := c.checkpoints.publish(c.Changes, c.Remaining)
	c.Changes, c.nextCheckpoint = nil, start.Add(20*time.Since(start)) // at most a twentieth of the build's time
	return err
}

func (c *collector) place(r result) {
	key := keyOf(r.file)
	if r.entry != nil {
		c.placed[key] = placed{c.writer.Add(r.entry, r.filter, c.model.ID, c.model.Dimension, r.codes), len(r.entry.Fragments)}
		c.Parsed, c.Embedded = c.Parsed+1, c.Embedded+r.embedded
		if r.warning != "" {
			c.Warnings = append(c.Warnings, r.warning)
		}
	}
	at, ok := c.placed[key]
	if !ok {
		c.waiting[key] = append(c.waiting[key], r.file)
		return
	}
	defer delete(c.waiting, key)
	for _, file := range append(c.waiting[key], r.file) {
		file.Segment, file.Entry, file.Fragments = at.Segment, at.Entry, at.fragments
		c.record(file)
	}
}

func (c *collector) record(file manifest.File) {
	c.Changes = append(c.Changes, file)
	c.Remaining--
}
