// Package endpoint posts JSON to a model's server, and says what its failures
// mean. No error that it returns holds the key.
package endpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	connectTimeout = 5 * time.Second
	largestReply   = 256 << 20 // 2,048 vectors of 4,096 dimensions, as text
)

// Client posts to one route. It is safe for concurrent use.
type Client struct {
	url, shown, key string
	http            http.Client
}

// Parse checks a base URL. Its errors do not quote it, as it may hold a secret.
func Parse(base string) (*url.URL, error) {
	u, err := url.Parse(base)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New(`it is not an HTTP address; write one such as "http://127.0.0.1:11434/v1"`)
	case u.User != nil:
		return nil, errors.New("it holds a user name or a password; leave them out, and give the key in its own variable")
	}
	return u, nil
}

// Shown returns a URL as messages may show it: without its query, which may hold a secret.
func Shown(base string) string {
	u, err := Parse(base)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host + strings.TrimRight(u.Path, "/")
}

// New returns a client of a route below base, which may end in that route already.
func New(base, route, key string) (*Client, error) {
	u, err := Parse(base)
	if err != nil {
		return nil, fmt.Errorf("bad endpoint URL: %w", err)
	}
	if key = strings.TrimSpace(key); strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, errors.New("the key holds a line break or a character that is not ASCII; copy it again")
	}
	u.Path, u.RawPath = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/"+route)+"/"+route, ""
	return &Client{url: u.String(), shown: Shown(u.String()), key: key, http: http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: 2 * connectTimeout,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     3 * time.Second, // llama.cpp and vLLM hang up after 5
		},
		// The key and the code go only where the user said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// String returns the route's URL, for messages.
func (c *Client) String() string { return c.shown }

// Close drops the idle connections. The client can still be used.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Post sends request, and decodes the answer into reply. The error is ctx's if that has ended, and else an [*Error].
func (c *Client) Post(ctx context.Context, timeout time.Duration, request, reply any) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer, err := c.exchange(limited, request)
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil && limited.Err() != nil:
		return c.Overdue(timeout)
	case err != nil:
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // without the URL's query
		}
		return c.Errorf(Unreachable, "cannot be reached (%s); check that its server is running", c.quote(err.Error()))
	case answer.status != http.StatusOK:
		return c.statusError(answer)
	}
	if err := json.Unmarshal(answer.body, reply); err != nil {
		return c.Errorf(Failed, "did not answer in the expected JSON (%s); check the URL", c.quote(err.Error()))
	}
	return nil
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (c *Client) exchange(ctx context.Context, request any) (answer, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return answer{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "indexer")
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(req)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, largestReply))
	return answer{response.StatusCode, response.Header, body}, err
}
