package modelcache

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/internal/model/endpoint"
	"github.com/codeindex-go/indexer/internal/model/modelid"
	"github.com/codeindex-go/indexer/internal/settings"
)

// pauseAfterTimeout is how long, in time-outs, searches leave alone a server that timed out.
const pauseAfterTimeout = 5

// link is a lasting connection to a remote model. It outlives outages, and
// changes of the model on the server. It is safe for concurrent use.
type link struct {
	config  embed.Endpoint
	options embed.Options
	timeout time.Duration // of a query

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	attempt *attempt  // the latest to connect
	lateAt  time.Time // when a query last gave up; zero once the server has answered
}

type attempt struct {
	began, ended time.Time
	done         chan struct{}
	model        *embed.Remote
	err          error
}

// newLink returns a link that connects when it is first used. Close it after use.
func newLink(config embed.Endpoint, timeout time.Duration, options embed.Options) *link {
	l := &link{config: config, options: options, timeout: timeout}
	l.life, l.end = context.WithCancel(context.Background())
	return l
}

// close ends the requests that queries have left behind.
func (l *link) close() error {
	l.mu.Lock()
	l.end()
	l.mu.Unlock()
	l.running.Wait()
	if l.attempt != nil && l.attempt.model != nil {
		return l.attempt.model.Close()
	}
	return nil
}

// connect waits for the attempt that all callers share.
func (l *link) connect(ctx context.Context) (*embed.Remote, error) {
	a, err := l.latest()
	if err != nil {
		return nil, err
	}
	select {
	case <-a.done:
		return a.model, withKeyHint(a.err)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// connectSoon is connect for a search. It waits until the attempt is as old as the query time-out.
func (l *link) connectSoon(ctx context.Context) (*embed.Remote, error) {
	a, err := l.latest()
	if err != nil {
		return nil, err
	}
	select {
	case <-a.done:
	case <-time.After(max(l.timeout-time.Since(a.began), time.Millisecond)):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case <-a.done:
		return a.model, withKeyHint(a.err)
	default:
		return nil, l.late()
	}
}

// recheck has the next call ask the server anew which model it has.
func (l *link) recheck() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.attempt != nil && l.attempt.model != nil {
		_ = l.attempt.model.Close() // it only drops connections
		l.attempt = nil
	}
}

var errClosed = errors.New("the connection to the model is closed")

func (l *link) latest() (*attempt, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return nil, errClosed
	}
	if a := l.attempt; a != nil && (a.err == nil || time.Since(a.ended) < endpoint.RetryAfter(a.err)) {
		return a, nil
	}
	a := &attempt{began: time.Now(), done: make(chan struct{})}
	l.attempt = a
	l.running.Go(func() {
		model, err := embed.Connect(l.life, l.config, l.options)
		l.mu.Lock()
		defer l.mu.Unlock()
		a.model, a.err, a.ended, l.lateAt = model, err, time.Now(), time.Time{}
		close(a.done)
	})
	return a, nil
}

// withKeyHint names the key's variable in the error of a server that wants another key.
func withKeyHint(err error) error {
	if endpoint.KindOf(err) == endpoint.Denied {
		return fmt.Errorf("%w in %s", err, settings.EmbedKey)
	}
	return err
}

// drop has the next call connect anew, after model has failed with [embed.ErrChanged].
func (l *link) drop(model *embed.Remote) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.attempt != nil && l.attempt.model == model {
		l.attempt = nil
	}
	_ = model.Close()
}

// serving returns the model if it is the one with an ID.
func (l *link) serving(ctx context.Context, id string) (*embed.Remote, error) {
	model, err := l.connect(ctx)
	if err == nil && !modelid.Same(model.Info().ID, id) {
		l.drop(model) // the right one may come back
		return nil, changedError{changed(l.config.Model)}
	}
	return model, err
}

type changedError struct{ error }

func (changedError) Is(target error) bool { return target == embed.ErrChanged }

// queryInTime returns a query's vector by the model with an ID, or gives up soon. The
// request then goes on, as Ollama stops loading a model for a client that left.
func (l *link) queryInTime(ctx context.Context, id, text string) ([]float32, error) {
	type outcome struct {
		vector []float32
		err    error
	}
	answered := make(chan outcome, 1)
	wait, err := l.start(func() {
		vector, err := l.query(id, text)
		answered <- outcome{vector, err}
	})
	if err != nil {
		return nil, err
	}
	select {
	case o := <-answered:
		return o.vector, o.err
	case <-time.After(wait):
		l.setLate(time.Now())
		return nil, l.late()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// start runs a query's work unless the server is known to be late, and returns how long to wait for it.
func (l *link) start(work func()) (wait time.Duration, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return 0, errClosed
	}
	if wait = l.timeout; l.attempt != nil && l.attempt.ended.IsZero() {
		wait -= time.Since(l.attempt.began)
	}
	if wait <= 0 || time.Since(l.lateAt) < pauseAfterTimeout*l.timeout {
		return 0, l.late()
	}
	l.running.Go(work)
	return wait, nil
}

func (l *link) query(id, text string) ([]float32, error) {
	model, err := l.serving(l.life, id)
	if err != nil {
		return nil, err
	}
	vector, err := model.Query(l.life, text)
	if endpoint.KindOf(err) != endpoint.Slow {
		l.setLate(time.Time{})
	}
	if errors.Is(err, embed.ErrChanged) {
		l.drop(model)
		err = changedError{changed(l.config.Model)}
	}
	return vector, withKeyHint(err)
}

func (l *link) setLate(at time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lateAt = at
}

func (l *link) late() error { return endpoint.Late(endpoint.Shown(l.config.URL), l.timeout) }

// queryEmbedder is a link as the embedder of stored vectors.
type queryEmbedder struct {
	link   *link
	stored embed.Info
}

func (e queryEmbedder) Info() embed.Info { return e.stored }

func (e queryEmbedder) Query(ctx context.Context, text string) ([]float32, error) {
	return e.link.queryInTime(ctx, e.stored.ID, text)
}

func (e queryEmbedder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	model, err := e.link.serving(ctx, e.stored.ID)
	if err != nil {
		return nil, err
	}
	return model.Documents(ctx, texts)
}
