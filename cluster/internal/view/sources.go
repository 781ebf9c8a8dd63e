package view

import (
	"context"
	"fmt"
	"slices"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/retrieve"
)

// source is the [retrieve.Source] over repositories that one query vector fits.
type source struct {
	*View
	members []*heads.Head
	vector  []float32 // nil to go by words
	word    func(string) []float32
}

func usesVectors(mode retrieve.Mode) bool {
	return mode != retrieve.Lexical && mode != retrieve.Outline
}

// Sources groups the repositories by model. Those whose model is unavailable form one group, searched by words alone.
func (v *View) Sources(ctx context.Context, q retrieve.Query) (sources []retrieve.Source, err error) {
	var groups []*source
	for _, head := range v.heads {
		i := slices.IndexFunc(groups, func(s *source) bool { return s.members[0].Model.Same(head.Model) })
		if i < 0 {
			i, groups = len(groups), append(groups, &source{View: v})
		}
		groups[i].members = append(groups[i].members, head)
	}
	words := &source{View: v}
	for _, s := range groups {
		if !usesVectors(q.Mode) || q.Mode != retrieve.Semantic && v.Models.off() {
			words.members = append(words.members, s.members...)
			continue
		}
		switch err := s.embed(ctx, query.Parse(q.Text).Gist); {
		case err == nil:
			sources = append(sources, s)
		case q.Mode == retrieve.Semantic || ctx.Err() != nil:
			return nil, fmt.Errorf("a semantic search of %s needs vectors: %w", some(s.members), err)
		default:
			words.members = append(words.members, s.members...)
			v.note("only words and symbols were searched in %s: %v", some(s.members), err)
		}
	}
	if len(words.members) > 0 {
		sources = append(sources, words)
	}
	return sources, nil
}

func (s *source) embed(ctx context.Context, text string) error {
	model, err := s.Models.get(ctx, s.members[0].Version)
	if err != nil {
		return err
	}
	if static, ok := model.(*embed.Static); ok {
		s.word = s.Models.Words(static)
	} else {
		text, _ = secrets.Mask("", text) // it may be a fragment, or a pasted log
	}
	if s.vector, err = model.Query(ctx, text); err == nil && len(s.vector) != s.members[0].Model.Dimension {
		err = fmt.Errorf("the model gave %d dimensions, not %d", len(s.vector), s.members[0].Model.Dimension)
	}
	return err
}
