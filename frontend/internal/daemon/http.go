package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/internal/wire"
	"github.com/codeindex-go/indexer/retrieve"
)

// gate bounds the requests that run at once, and their time.
type gate struct {
	slots          chan struct{}
	queue, timeout time.Duration
}

func newGate(slots int, queue, timeout time.Duration) *gate {
	return &gate{slots: make(chan struct{}, slots), queue: queue, timeout: timeout}
}

func (g *gate) enter(ctx context.Context) error {
	select {
	case g.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(g.queue):
		return fmt.Errorf("%w: it runs %d such requests at once, and no turn came in %s; try again", wire.ErrBusy, cap(g.slots), g.queue)
	}
}

func (g *gate) leave() { <-g.slots }

// withTimeout takes 0 for none.
func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}

type route struct {
	method string
	gate   *gate
	run    func(ctx context.Context, body []byte) (any, error)
}

func get[Out any](g *gate, run func(context.Context) (Out, error)) route {
	return route{http.MethodGet, g, func(ctx context.Context, _ []byte) (any, error) { return run(ctx) }}
}

func post[In, Out any](g *gate, run func(context.Context, In) (Out, error)) route {
	return route{http.MethodPost, g, func(ctx context.Context, body []byte) (any, error) {
		var in In
		if err := decode(body, &in); err != nil {
			return nil, err
		}
		return run(ctx, in)
	}}
}

func decode(body []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields() // a filter that is misspelt, or newer than the daemon, must not be ignored
	err := decoder.Decode(into)
	if err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		err = errors.New("more follows the first value")
	}
	if err != nil {
		return fmt.Errorf("%w: the body is not this route's JSON object: %w; see docs/daemon.md", retrieve.ErrInvalid, err)
	}
	return nil
}

// refusal is an invalid request that has a status of its own.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

type router struct {
	*api
	routes          map[string]route
	bodies, answers *budget
}

func (r router) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	start := time.Now()
	var encoded bytes.Buffer
	answer, err := r.answer(w, request)
	if err == nil {
		err = encode(&encoded, answer)
	}
	unsent := charge{budget: r.answers}
	defer unsent.release()
	if err == nil {
		err = unsent.grow(encoded.Len())
	}
	status, level := http.StatusOK, slog.LevelDebug
	attrs := []any{"route", request.URL.Path}
	if err != nil {
		var failure wire.Failure
		failure, status = r.describe(err)
		encoded, attrs = bytes.Buffer{}, append(attrs, "error", failure.Message)
		_ = encode(&encoded, failure) // two strings
		if request.Context().Err() == nil && (status == http.StatusInternalServerError || status == http.StatusTooManyRequests) {
			level = slog.LevelWarn
		}
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if _, err := encoded.WriteTo(w); err != nil {
		attrs = append(attrs, "unsent", err)
	}
	r.log.Log(request.Context(), level, "request", append(attrs, "status", status, "elapsed_ms", float64(time.Since(start).Microseconds())/1000)...)
}

func encode(w io.Writer, answer any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer)
}

func (r router) answer(w http.ResponseWriter, request *http.Request) (_ any, err error) {
	path := request.URL.Path
	defer func() { // net/http would only hang up, which a client takes for a daemon that has gone
		if cause := recover(); cause != nil {
			r.log.Error("panic", "route", path, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in indexer ended the request: %v; please report it with the daemon's log", cause)
		}
	}()
	route, ok := r.routes[path]
	switch {
	case !ok && !strings.HasPrefix(path, fmt.Sprintf("/v%d/", wire.Version)):
		return nil, fmt.Errorf("%w: it serves only routes under /v%d/; use a client of the same release, or restart the daemon from the client's", wire.ErrVersion, wire.Version)
	case !ok:
		return nil, refusal{http.StatusNotFound, fmt.Sprintf("there is no route %s; see docs/daemon.md", path)}
	case request.Method != route.method:
		w.Header().Set("Allow", route.method)
		return nil, refusal{http.StatusMethodNotAllowed, fmt.Sprintf("%s takes %s, not %s", path, route.method, request.Method)}
	}
	// Neither a body nor an answer holds a turn while it travels, as the client sets that pace.
	received := charge{budget: r.bodies}
	defer received.release()
	body, err := readBody(w, request, &received)
	if err != nil {
		return nil, err
	}
	if err := route.gate.enter(request.Context()); err != nil {
		return nil, err
	}
	defer route.gate.leave()
	ctx, cancel := withTimeout(request.Context(), route.gate.timeout)
	defer cancel()
	return route.run(ctx, body)
}

func readBody(w http.ResponseWriter, request *http.Request, received *charge) ([]byte, error) {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(readTimeout))
	body, err := io.ReadAll(chargedReader{http.MaxBytesReader(w, request.Body, wire.MaxBody), received})
	if errors.Is(err, wire.ErrBusy) {
		return nil, err
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is over %d bytes; send fewer buffers", wire.MaxBody)}
	}
	if err != nil {
		return nil, refusal{http.StatusBadRequest, "the request's body did not arrive: " + err.Error()}
	}
	_ = connection.SetReadDeadline(time.Time{}) // else it would end a long wait
	return body, nil
}

func (r router) describe(err error) (wire.Failure, int) {
	if refused, ok := errors.AsType[refusal](err); ok {
		return wire.Failure{Kind: wire.KindInvalid, Message: refused.message}, refused.status
	}
	if errors.Is(err, retrieve.ErrInvalid) {
		return wire.Failure{Kind: wire.KindInvalid, Message: err.Error()}, http.StatusBadRequest
	}
	if r.life.Err() != nil && errors.Is(err, context.Canceled) {
		err = fmt.Errorf("%w: it is stopping", wire.ErrNoDaemon)
	}
	kind, status := wire.KindOf(err)
	return wire.Failure{Kind: kind, Message: err.Error()}, status
}
