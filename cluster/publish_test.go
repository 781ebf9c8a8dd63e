package cluster_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/codeindex-go/indexer/cluster"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestSendsOnlyTheDifference(t *testing.T) {
	s, root := newSite(t), testcli.Repo(t, "shop")
	long := func(last string) (text string) {
		for i := range 10 {
			text += fmt.Sprintf("def step%d():\n%s\n", i, strings.Repeat(fmt.Sprintf("    call(one, two, %d)\n", i), 50))
		}
		return text + "def last():\n    " + last + "()\n"
	}
	testcli.Write(t, root, "long.py", long("apricot"))
	c, ix := s.open(), s.index(root)
	first := publish(t, c, ix, "shop", "c1")
	equal(t, "first", []int{first.Added, first.Written, s.documents()}, []int{5, first.Files + first.Fragments, first.Written})
	again := publish(t, c, ix, "shop", "c1")
	equal(t, "unchanged", []int64{int64(again.Written), again.Generation}, []int64{0, first.Generation})

	testcli.Write(t, root, "long.py", "\n\n"+long("banana"))
	edit := publish(t, c, ix, "shop", "c2")
	if edit.Changed != 1 || edit.Written > 3 || edit.Retired != edit.Written {
		t.Errorf("two fragments of a file changed: %+v", edit)
	}
	for _, text := range []string{"apricot", "banana", "step5"} {
		query := retrieve.Query{Text: text, Mode: retrieve.Lexical, Limit: 1}
		equal(t, text, places(search(t, c, query)), places(search(t, ix, query)))
	}

	check(t, os.Remove(filepath.Join(root, "invoice.py")))
	last := publish(t, c, ix, "shop", "c3")
	equal(t, "removed", []int{last.Removed, last.Written, last.Retired}, []int{1, 0, 2})
	equal(t, "hits in it", places(search(t, c, retrieve.Query{Text: "invoice", Mode: retrieve.Lexical})), nil)

	deleted, err := c.Collect(t.Context())
	equal(t, "within the grace", []any{deleted, err}, []any{0, nil})
	deleted, err = s.open(cluster.WithGrace(0)).Collect(t.Context())
	equal(t, "past it", []any{deleted, err, s.documents()}, []any{edit.Retired + last.Retired, nil, last.Files + last.Fragments})
	deleted, err = c.Remove(t.Context(), "shop")
	equal(t, "forgotten", []any{deleted, err, s.documents()}, []any{last.Files + last.Fragments, nil, 0})
}

func TestRivalPublishersNeverShowAMix(t *testing.T) {
	s := newSite(t)
	var versions []*index.Index
	for i := range 4 {
		versions = append(versions, s.index(writeVersion(t, i)))
	}
	c := s.open(cluster.WithGrace(0))
	publish(t, c, versions[0], "shop", "v0")
	var publishers, readers sync.WaitGroup
	var finished atomic.Bool
	for i, ix := range versions {
		publishers.Go(func() {
			for range 4 {
				if _, err := c.Publish(t.Context(), ix, cluster.Label{Name: "shop", Commit: fmt.Sprint("v", i)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	readers.Go(func() {
		for last := false; !last; {
			last = finished.Load()
			if _, err := versionSeen(t, c, "shop"); err != nil {
				t.Error(err)
			}
		}
	})
	publishers.Wait()
	finished.Store(true)
	readers.Wait()
	stats := publish(t, c, versions[1], "shop", "v1")
	s.expectVersion(c, "v1")
	equal(t, "documents", s.documents(), stats.Files+stats.Fragments)
}

func TestThePublisherThatBeganLaterPrevails(t *testing.T) {
	s := newSite(t)
	c, later := s.open(), s.index(writeVersion(t, 2))
	overtake := sync.OnceFunc(func() {
		if _, err := c.Publish(t.Context(), later, cluster.Label{Name: "shop", Commit: "v2"}); err != nil {
			t.Error(err)
		}
	})
	slow := s.through(func(e exchange) {
		if e.isBulk() {
			overtake()
		}
		e.forward()
	}).open()
	stats := publish(t, slow, s.index(writeVersion(t, 1)), "shop", "v1")
	equal(t, "superseded, and warnings", []any{stats.Superseded, len(stats.Warnings)}, []any{true, 1})
	s.expectVersion(c, "v2")
}

func TestAKilledPublisherLeavesAWholeVersion(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	s := newSite(t)
	c, old, root := s.open(cluster.WithGrace(0)), s.index(writeVersion(t, 1)), writeVersion(t, 2)
	seen := map[string]int{}
	for fatal, killed := int32(1), true; killed; fatal++ {
		stats := publish(t, c, old, "shop", "v1")
		equal(t, "documents after the next publish", s.documents(), stats.Files+stats.Fragments)

		// The node performs the fatal write, and the publisher never hears of it.
		var writes atomic.Int32
		reached := make(chan struct{})
		gate := s.through(func(e exchange) {
			if !e.writes() || writes.Add(1) != fatal {
				e.forward()
				return
			}
			e.pass(httptest.NewRecorder(), e.body)
			close(reached)
			<-e.Context().Done()
		})
		p := s.Start("publish", root, "--to", gate.url, "--name", "shop", "--commit", "v2", "--grace", "0s")
		select {
		case <-reached:
			check(t, p.Kill())
			<-p.Exited
		case <-p.Exited:
			p.Expect(0)
			killed = false
		}
		version, err := versionSeen(t, c, "shop")
		check(t, err)
		seen[version]++
	}
	if seen["v1"] < 3 || seen["v2"] < 2 {
		t.Errorf("too few deaths before and after the swap: %v", seen)
	}
}

func TestALostReplyDoesNoHarm(t *testing.T) {
	s := newSite(t)
	var writes atomic.Int32
	c := s.through(func(e exchange) {
		if !e.writes() || writes.Add(1)%3 != 0 {
			e.forward()
			return
		}
		e.pass(httptest.NewRecorder(), e.body)
		e.WriteHeader(http.StatusBadGateway)
	}).open(cluster.WithGrace(0))
	for i := range int32(3) {
		writes.Store(i) // so that each write's reply is lost once
		stats := publish(t, c, s.index(writeVersion(t, int(i))), "shop", fmt.Sprint("v", i))
		s.expectVersion(c, fmt.Sprint("v", i))
		equal(t, "documents", s.documents(), stats.Files+stats.Fragments)
	}
}

// refuseFirstItem lets the node perform all of a bulk request but its first action.
func refuseFirstItem(e exchange, status int, kind string) {
	items := `]}`
	if rest := strings.SplitN(e.body, "\n", 3)[2]; rest != "" {
		reply := httptest.NewRecorder()
		e.pass(reply, rest)
		items = "," + strings.TrimPrefix(reply.Body.String(), `{"items":[`)
	}
	fmt.Fprintf(e.ResponseWriter, `{"items":[{"index":{"status":%d,"error":{"type":%q}}}%s`, status, kind, items)
}

func TestChecksEachItemOfABulkReply(t *testing.T) {
	s := newSite(t)
	var bulks atomic.Int32
	busy := s.through(func(e exchange) {
		switch {
		case !e.isBulk():
			e.forward()
		case bulks.Add(1) == 1:
			e.WriteHeader(http.StatusTooManyRequests)
		case strings.Count(e.body, "\n") > 12:
			e.WriteHeader(http.StatusRequestEntityTooLarge)
		case strings.Count(e.body, "\n") > 2:
			refuseFirstItem(e, http.StatusTooManyRequests, "rejected_execution_exception")
		default:
			e.forward()
		}
	})
	publish(t, busy.open(), s.index(writeVersion(t, 1)), "shop", "v1")
	s.expectVersion(s.open(), "v1")

	for status, want := range map[int]string{http.StatusBadRequest: "mapper_parsing_exception", http.StatusCreated: "would have"} {
		_, err := s.through(func(e exchange) {
			if e.isBulk() {
				refuseFirstItem(e, status, "mapper_parsing_exception")
			} else {
				e.forward()
			}
		}).open().Publish(t.Context(), s.index(writeVersion(t, 2)), cluster.Label{Name: "shop", Commit: "v2"})
		fails(t, err, want)
		s.expectVersion(s.open(), "v1")
	}
}
