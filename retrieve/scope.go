package retrieve

import (
	"fmt"
	"slices"

	"github.com/codeindex-go/indexer/internal/search/filter"
)

// MaxDepth is the most steps that a query follows.
const MaxDepth = 20

// Scope says where a query looks, and for how long. The fields are those of [Query].
type Scope struct {
	Repos      []string          `json:"repos,omitempty"`
	Paths      []string          `json:"paths,omitempty"`
	Exclude    []string          `json:"exclude,omitempty"`
	Languages  []string          `json:"languages,omitempty"`
	DeadlineMS int               `json:"deadline_ms,omitempty"`
	Buffers    map[string]string `json:"buffers,omitempty"`
}

func (s Scope) scope() Query {
	return Query{Repos: s.Repos, Paths: s.Paths, Exclude: s.Exclude, Languages: s.Languages, DeadlineMS: s.DeadlineMS, Buffers: s.Buffers}.withDefaults()
}

// validate checks the scope, and the fields that its queries share.
func (s Scope) validate(text string, limit, depth int) error {
	if depth < 0 || depth > MaxDepth {
		return fmt.Errorf("%w: the depth is %d; give 1 to %d", ErrInvalid, depth, MaxDepth)
	}
	q := s.scope()
	q.Text, q.Limit = text, limit
	return q.Validate()
}

// filterAmong compiles the filters for some files. A name such as [slug] is literal if one of them has it.
func (s Scope) filterAmong(paths []string) (*filter.Filter, error) {
	exists := func(probe filter.Probe) bool { return slices.ContainsFunc(paths, probe.Matches) }
	f, err := filter.New(filter.Resolve(s.Paths, exists), filter.Resolve(s.Exclude, exists), s.scope().Languages)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return f, nil
}
