package speed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/bench/internal/harness"
)

func (r *run) zoekt(ctx context.Context) error {
	indexer, ok := r.onPath("zoekt-index")
	if !ok {
		return nil
	}
	dir := cmp.Or(r.zoektIndex, r.Temp("zoekt"))
	_, usage, err := harness.Run(ctx, r.capped(nil, indexer, "-index", dir, "-disable_ctags", "-parallelism", strconv.Itoa(harness.Workers()), r.Tree))
	if err != nil {
		return r.overCap(harness.Time(FirstIndex, r.First.Wall), "zoekt", usage, err)
	}
	took, memory, disk := r.buildRows("zoekt", usage, dir)
	r.Add(took, memory, disk.RatioAtMost(1.0/3))

	webserver, ok := r.onPath("zoekt-webserver")
	if !ok {
		return nil
	}
	ours, err := r.lexical()
	if err != nil {
		return err
	}
	address, err := freeLoopbackAddress()
	if err != nil {
		return err
	}
	server, err := harness.Start(ctx, r.capped(nil, webserver, "-index", dir, "-listen", address, "-rpc", "-html=false"))
	if err != nil {
		return err
	}
	err = r.zoektQueries(ctx, server, address, ours, usage.Wall)
	if stopped := server.Stop(); errors.Is(stopped, harness.ErrCap) {
		r.Add(harness.Time("Warm lexical query, p50", ours.Median()).Beside("zoekt", 0).Noting("%v", stopped))
		return nil
	}
	return err
}

func (r *run) zoektQueries(ctx context.Context, server *harness.Process, address string, ours harness.Times, build time.Duration) error {
	if err := awaitZoekt(server, address); err != nil {
		return err
	}
	for _, anyWord := range []bool{true, false} {
		theirs, err := harness.Warm(len(r.queries), r.budget, func(i int) (time.Duration, error) {
			return askZoekt(ctx, address, r.queries[i], anyWord)
		})
		if err != nil {
			return err
		}
		name := map[bool]string{true: "zoekt, BM25 of any word", false: "zoekt, all words"}[anyWord]
		median := percentileRow("Warm lexical query", 50, ours, name, theirs)
		if anyWord {
			median = median.RatioAtMost(1)
			if err := r.firstAnswer("zoekt", build+theirs.Median()); err != nil {
				return err
			}
		}
		r.Add(median, percentileRow("Warm lexical query", 99, ours, name, theirs))
	}
	return nil
}

// awaitZoekt waits while the server loads its shards. Meanwhile it refuses connections, or counts a crash.
func awaitZoekt(server *harness.Process, address string) error {
	return harness.Until(server.Ended, 50*time.Millisecond, func() (bool, error) {
		_, err := askZoekt(server.Ended, address, harness.Marker(), false)
		return err == nil, nil
	})
}

// askZoekt returns the time that the server says the search took, which leaves out HTTP.
func askZoekt(ctx context.Context, address, query string, anyWord bool) (time.Duration, error) {
	words := keywords(query)
	for i, word := range words {
		words[i] = strconv.Quote(regexp.QuoteMeta(word))
	}
	query = "case:no (" + strings.Join(words, map[bool]string{true: " or ", false: " "}[anyWord]) + " )"
	return postToZoekt(ctx, address, query, map[string]any{"MaxDocDisplayCount": 10, "UseBM25Scoring": anyWord})
}

func postToZoekt(ctx context.Context, address, query string, options map[string]any) (time.Duration, error) {
	body, err := json.Marshal(map[string]any{"Q": query, "Opts": options})
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/api/search", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	var reply struct {
		Error  string
		Result struct {
			Duration time.Duration
			Crashes  int
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return 0, err
	}
	if reply.Error != "" || reply.Result.Crashes > 0 || reply.Result.Duration == 0 {
		return 0, fmt.Errorf("no whole answer to %q: %+v", query, reply)
	}
	return reply.Result.Duration, nil
}

func freeLoopbackAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
