package rest_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/cluster/internal/rest"
)

func TestRetriesOnlyTransientFailures(t *testing.T) {
	for name, c := range map[string]struct {
		status          int
		retryAfter      string
		failures, calls int32
		least           time.Duration
	}{
		"recovers":            {http.StatusServiceUnavailable, "", 2, 3, 0},
		"stays down":          {http.StatusServiceUnavailable, "", 99, 5, 0},
		"refuses":             {http.StatusBadRequest, "", 99, 1, 0},
		"asks for a pause":    {http.StatusTooManyRequests, "1", 1, 2, time.Second},
		"asks for a long one": {http.StatusTooManyRequests, "600", 99, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/index" && calls.Add(1) <= c.failures {
					w.Header().Set("Retry-After", c.retryAfter)
					w.WriteHeader(c.status)
				}
			}))
			defer server.Close()
			client, err := rest.New(rest.Config{URLs: server.URL})
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			start := time.Now()
			err = client.Do(t.Context(), http.MethodGet, "/index", nil, nil)
			failure, failed := errors.AsType[*rest.Error](err)
			if c.calls > c.failures && err != nil || c.calls <= c.failures && (!failed || failure.Status != c.status) {
				t.Errorf("got the error %v", err)
			}
			if calls.Load() != c.calls || time.Since(start) < c.least {
				t.Errorf("%d requests in %v, want %d in at least %v", calls.Load(), time.Since(start), c.calls, c.least)
			}
		})
	}
}
