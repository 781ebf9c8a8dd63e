package retry_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codeindex-go/indexer/internal/model/retry"
)

var (
	errBusy = errors.New("busy")
	policy  = retry.Policy{First: time.Second, Longest: 4 * time.Second, Attempts: 3}
)

func TestDoStopsAndReturnsTheBareError(t *testing.T) {
	for name, c := range map[string]struct {
		results []error
		want    error
	}{
		"success":           {[]error{errBusy, nil}, nil},
		"attempts used up":  {[]error{errBusy, errBusy, errBusy}, errBusy},
		"permanent":         {[]error{retry.Permanent(errBusy)}, errBusy},
		"permanent at last": {[]error{errBusy, errBusy, retry.Permanent(errBusy)}, errBusy},
		"delayed at last":   {[]error{errBusy, errBusy, retry.After(time.Hour, errBusy)}, errBusy},
	} {
		synctest.Test(t, func(t *testing.T) {
			calls := 0
			err := policy.Do(t.Context(), func() error { calls++; return c.results[calls-1] })
			if !errors.Is(err, c.want) || errors.Unwrap(err) != nil || calls != len(c.results) {
				t.Errorf("%s: got %#v after %d calls, want %v after %d", name, err, calls, c.want, len(c.results))
			}
		})
	}
}

func TestDoPausesForTheLongerOfItsOwnTimeAndTheServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		results := []error{errBusy, retry.After(time.Hour, errBusy), retry.After(time.Millisecond, errBusy), errBusy, nil}
		var at []time.Time
		err := retry.Policy{First: time.Second, Longest: 4 * time.Second}.Do(t.Context(), func() error {
			at = append(at, time.Now())
			return results[len(at)-1]
		})
		if err != nil {
			t.Fatal(err)
		}
		for i, seconds := range [][2]float64{{0.5, 1.5}, {3600, 3600}, {2, 6}, {2, 6}} {
			if got := at[i+1].Sub(at[i]).Seconds(); got < seconds[0] || got > seconds[1] {
				t.Errorf("pause %d is %v s, want within %v", i, got, seconds)
			}
		}
	})
}

func TestDoEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, errors.New("a cause"))
		defer cancel()
		start := time.Now()
		err := policy.Do(ctx, func() error { return retry.After(time.Hour, errBusy) })
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Minute {
			t.Errorf("got %v after %v, want the deadline after a minute", err, time.Since(start))
		}
	})
}

func TestScheduleDoublesAndStartsOver(t *testing.T) {
	s := policy.Schedule()
	got := []time.Duration{s.NextBackOff(), s.NextBackOff(), s.NextBackOff(), s.NextBackOff()}
	s.Reset()
	got = append(got, s.NextBackOff())
	if want := []time.Duration{1e9, 2e9, 4e9, 4e9, 1e9}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestServerPause(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-3": 0, "NaN": 0, "2": 2 * time.Second, "0.5": time.Second / 2, "1e300": 24 * time.Hour,
		"Mon, 02 Jan 2006 15:04:35 GMT": 30 * time.Second, "Mon, 02 Jan 2006 15:00:00 GMT": 0,
	} {
		header := http.Header{"Retry-After": {value}, "Date": {"Mon, 02 Jan 2006 15:04:05 GMT"}}
		if got := retry.ServerPause(header); got != want {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}
