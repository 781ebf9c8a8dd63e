package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"time"

	"github.com/codeindex-go/indexer/internal/wire"
	"github.com/codeindex-go/indexer/retrieve"
)

func newTransport(socket string) *http.Transport {
	return &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return wire.Dial(ctx, socket) },
		DisableCompression:  true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     time.Minute,
	}
}

// remoteError is an error that the daemon reported.
type remoteError struct{ wire.Failure }

func (e remoteError) Error() string { return e.Message }

func (e remoteError) Unwrap() error {
	if e.Kind == wire.KindInvalid {
		return retrieve.ErrInvalid
	}
	return wire.ErrOf(e.Kind)
}

func call[T any](ctx context.Context, c *Client, route string, body any) (answer T, err error) {
	err = c.call(ctx, route, body, &answer)
	return answer, err
}

// call posts the body, or gets if it is nil, and decodes the answer.
// It gives up on a daemon that is suspended.
func (c *Client) call(ctx context.Context, route string, body, answer any) error {
	callCtx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer time.AfterFunc(patience, func() { giveUp(c.untilSilent(callCtx)) }).Stop()
	err := c.exchange(callCtx, route, body, answer)
	if err != nil && ctx.Err() == nil && callCtx.Err() != nil {
		err = context.Cause(callCtx)
	}
	return err
}

// patience is how long a call goes unanswered before the daemon is asked for a sign of life, and how long that may take.
const patience = 3 * time.Second

// untilSilent returns once ctx ends or the daemon stops answering.
func (c *Client) untilSilent(ctx context.Context) error {
	for ctx.Err() == nil {
		askCtx, cancel := context.WithTimeout(ctx, patience)
		err := c.exchange(askCtx, wire.RouteInfo, nil, new(wire.Info))
		<-askCtx.Done()
		if cancel(); errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return fmt.Errorf("%w: it did not answer in %s, and may be suspended; resume or restart `indexer watch`", ErrBusy, patience)
		}
	}
	return ctx.Err()
}

func (c *Client) exchange(ctx context.Context, route string, body, answer any) error {
	request, err := newRequest(ctx, route, body)
	if err != nil {
		return err
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return cmp.Or(ctx.Err(), c.unreachable(err))
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return cmp.Or(ctx.Err(), c.unreachable(err))
	}
	var failure remoteError
	switch {
	case response.StatusCode == http.StatusOK && json.Unmarshal(data, answer) == nil:
		return nil
	case response.StatusCode != http.StatusOK && json.Unmarshal(data, &failure.Failure) == nil && failure.Message != "":
		return failure
	}
	return fmt.Errorf("%w: its answer to %s (%s) is not of version %d; restart `indexer watch` from the same release",
		ErrVersion, route, response.Status, wire.Version)
}

func newRequest(ctx context.Context, route string, body any) (*http.Request, error) {
	url := "http://indexer" + route
	if body == nil {
		return http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return nil, err
	}
	if data.Len() > wire.MaxBody {
		return nil, fmt.Errorf("%w: the request has %d bytes and the daemon takes %d; send fewer buffers", retrieve.ErrInvalid, data.Len(), wire.MaxBody)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, &data)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	// Every route is safe to repeat. This unsent header lets the transport do so on a connection that a restart closed.
	request.Header["Idempotency-Key"] = nil
	return request, nil
}

func (c *Client) unreachable(err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("the daemon's socket is another user's: %w; set INDEXER_HOME to a directory of your own", err)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w at %s; start one with `indexer watch`", ErrNoDaemon, c.socket)
	}
	return fmt.Errorf("%w at %s (%s); start one with `indexer watch`", ErrNoDaemon, c.socket, err.Error())
}
