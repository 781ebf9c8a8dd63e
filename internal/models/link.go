package models

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/internal/model/endpoint"
	"github.com/codeindex-go/indexer/internal/settings"
)

// rest is how many time-outs long searches do without a server that ran into one.
const rest = 5

// Link is a lasting connection to a remote model. It outlives outages, and
// changes of the model on the server. It is safe for concurrent use.
type Link struct {
	config   embed.Endpoint
	options  embed.Options
	patience time.Duration // of a query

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

// NewLink returns a link that connects when it is first used. Close it after use.
func NewLink(config embed.Endpoint, patience time.Duration, options embed.Options) *Link {
	l := &Link{config: config, options: options, patience: patience}
	l.life, l.end = context.WithCancel(context.Background())
	return l
}

// Close ends the requests that queries have left behind.
func (l *Link) Close() error {
	l.mu.Lock()
	l.end()
	l.mu.Unlock()
	l.running.Wait()
	if l.attempt != nil && l.attempt.model != nil {
		return l.attempt.model.Close()
	}
	return nil
}

// Connect returns the model that the server had when it was last asked. Callers
// share one attempt, which goes on if they leave.
func (l *Link) Connect(ctx context.Context) (*embed.Remote, error) {
	a, err := l.latest()
	if err != nil {
		return nil, err
	}
	select {
	case <-a.done:
		return a.model, Explain(a.err)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// ConnectSoon is Connect for a search. It waits until the attempt is as old as the query time-out.
func (l *Link) ConnectSoon(ctx context.Context) (*embed.Remote, error) {
	a, err := l.latest()
	if err != nil {
		return nil, err
	}
	select {
	case <-a.done:
	case <-time.After(max(l.patience-time.Since(a.began), time.Millisecond)):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case <-a.done:
		return a.model, Explain(a.err)
	default:
		return nil, l.late()
	}
}

// Recheck has the next call ask the server anew which model it has.
func (l *Link) Recheck() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.attempt != nil && l.attempt.model != nil {
		_ = l.attempt.model.Close() // it only drops connections
		l.attempt = nil
	}
}

var errClosed = errors.New("the connection to the model is closed")

func (l *Link) latest() (*attempt, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return nil, errClosed
	}
	if a := l.attempt; a != nil && (a.err == nil || time.Since(a.ended) < RetryAfter(a.err)) {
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

// RetryAfter returns the pause that a server asked for with an error, if any.
func RetryAfter(err error) time.Duration {
	if failure, ok := errors.AsType[*endpoint.Error](err); ok {
		return failure.RetryAfter
	}
	return 0
}

// Explain adds the cure to an error that a key would mend.
func Explain(err error) error {
	if endpoint.KindOf(err) == endpoint.Denied {
		return fmt.Errorf("%w in %s", err, settings.EmbedKey)
	}
	return err
}

// Drop has the next call connect anew, after model has failed with [embed.ErrChanged].
func (l *Link) Drop(model *embed.Remote) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.attempt != nil && l.attempt.model == model {
		l.attempt = nil
	}
	_ = model.Close()
}

// serving returns the model if it is the one with an ID.
func (l *Link) serving(ctx context.Context, id string) (*embed.Remote, error) {
	model, err := l.Connect(ctx)
	if err == nil && !embed.SameModel(model.Info().ID, id) {
		l.Drop(model) // the right one may come back
		return nil, changedError{Changed(l.config.Model)}
	}
	return model, err
}

type changedError struct{ error }

func (changedError) Is(target error) bool { return target == embed.ErrChanged }

// Query returns a query's vector by the model with an ID, or gives up soon. The
// request then goes on, as Ollama stops loading a model for a client that left.
func (l *Link) Query(ctx context.Context, id, text string) ([]float32, error) {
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
func (l *Link) start(work func()) (wait time.Duration, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return 0, errClosed
	}
	if wait = l.patience; l.attempt != nil && l.attempt.ended.IsZero() {
		wait -= time.Since(l.attempt.began)
	}
	if wait <= 0 || time.Since(l.lateAt) < rest*l.patience {
		return 0, l.late()
	}
	l.running.Go(work)
	return wait, nil
}

func (l *Link) query(id, text string) ([]float32, error) {
	model, err := l.serving(l.life, id)
	if err != nil {
		return nil, err
	}
	vector, err := model.Query(l.life, text)
	if endpoint.KindOf(err) != endpoint.Slow {
		l.setLate(time.Time{})
	}
	if errors.Is(err, embed.ErrChanged) {
		l.Drop(model)
		err = changedError{Changed(l.config.Model)}
	}
	return vector, Explain(err)
}

func (l *Link) setLate(at time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lateAt = at
}

func (l *Link) late() error { return Late(endpoint.Shown(l.config.URL), l.patience) }

// Late is the error of a model that keeps a search waiting.
func Late(who string, patience time.Duration) error {
	return fmt.Errorf("%s did not answer in %v; if it is just slow, raise query_timeout", who, patience)
}
