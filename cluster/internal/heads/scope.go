package heads

import (
	"fmt"
	"strings"

	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
)

// Scope selects the documents of the current versions of some repositories.
//
// Its filter has no clause for each repository, of which OpenSearch allows a
// thousand. So with several, it may admit a document that was written after the
// heads were read. Every hit must therefore pass [Scope.Owner].
type Scope struct {
	Heads []*Head
	// Others is all other heads, if they are known and fewer. The filter then names those instead.
	Others []*Head
	// Suspects is the repositories that returned a document newer than their head.
	Suspects []string

	byID map[string]*Head
}

// NewScope takes heads that have a generation. all is every head that there is, or nil.
func NewScope(heads, all []*Head, suspects []string) *Scope {
	s := &Scope{Heads: heads, Suspects: suspects, byID: make(map[string]*Head, len(heads))}
	for _, head := range heads {
		s.byID[head.ID] = head
	}
	if len(heads) > mostRouted && 2*len(heads) > len(all) && all != nil {
		s.Others = []*Head{}
		for _, head := range all {
			if s.byID[head.ID] == nil {
				s.Others = append(s.Others, head)
			}
		}
	}
	return s
}

// mostRouted is the most repositories for which a search is routed to their shards alone.
const mostRouted = 32

// Wide reports whether the scope has so many repositories that it stands for the whole cluster.
func (s *Scope) Wide() bool { return len(s.Heads) > mostRouted }

func idsOf(heads []*Head) []string {
	ids := make([]string, len(heads))
	for i, head := range heads {
		ids[i] = head.ID
	}
	return ids
}

// Search returns a search of the scope's shards.
func (s *Scope) Search(index string, body rest.Object) rest.Search {
	search := rest.Search{Index: index, Body: body}
	if !s.Wide() {
		search.Routing = strings.Join(idsOf(s.Heads), ",")
	}
	return search
}

// Filter returns the query for the scope's documents.
func (s *Scope) Filter() rest.Object {
	var newest int64
	var unborn, dead []string
	for _, head := range s.Heads {
		newest = max(newest, head.Generation)
		unborn, dead = append(unborn, head.Stamps(head.Pending, head.Void)...), append(dead, head.Stamps(head.Dead)...)
	}
	within, without := []any{rest.Range("born", "lte", newest)}, appendTerms(appendTerms([]any{}, "stamp", unborn), "died", dead)
	if s.Others != nil {
		without = appendTerms(without, "repo", idsOf(s.Others))
	} else {
		within = append(within, rest.Any(appendTerms(nil, "repo", idsOf(s.Heads))))
	}
	for _, id := range s.Suspects {
		var current int64
		if head := s.byID[id]; head != nil {
			current = head.Generation
		}
		without = append(without, rest.All(rest.Term("repo", id), rest.Range("born", "gt", current)))
	}
	return rest.Object{"bool": rest.Object{"filter": within, "must_not": without}}
}

// appendTerms keeps within the default of index.max_terms_count.
func appendTerms(clauses []any, field string, values []string) []any {
	for ; len(values) > 0; values = values[min(len(values), 1<<16):] {
		clauses = append(clauses, rest.Terms(field, values[:min(len(values), 1<<16)]))
	}
	return clauses
}

// TooNew is the error for a hit that was written after the heads were read. The
// caller adds Repo to the suspects, which the filter treats exactly, and searches again.
type TooNew struct{ Repo string }

func (e TooNew) Error() string {
	return fmt.Sprintf("the repository with the ID %s kept changing during the search; try again", e.Repo)
}

// Owner returns the head of a hit's repository, or fails with [TooNew].
func (s *Scope) Owner(hit *schema.Hit) (*Head, error) {
	head := s.byID[hit.Fields.Repo.Get()]
	if head == nil || hit.Fields.Born.Get() > head.Generation {
		return nil, TooNew{hit.Fields.Repo.Get()}
	}
	return head, nil
}
