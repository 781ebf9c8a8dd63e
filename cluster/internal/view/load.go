package view

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/rerank"
)

// ref is what it takes to load a candidate's text and check it.
type ref struct {
	head   *heads.Head
	pieces []piece
}

// piece is the document of one fragment.
type piece struct {
	id     string
	hash   uint64
	breaks int // line breaks since the piece before; spaces on blank lines are not stored
}

// Load fails if a text is missing. [Reader.Read] then finds out whether it was collected meanwhile.
func (v *View) Load(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error) {
	loaded, missing, err := v.load(ctx, candidates)
	if err == nil && len(missing) > 0 {
		err = schema.Damaged("a fragment of %s in %s is missing or altered", missing[0].Path, missing[0].Repo)
	}
	return loaded, nil, err
}

// LoadLate loads candidates of a view that may have been collected since.
func (r *Reader) LoadLate(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error) {
	loaded, missing, err := r.load(ctx, candidates)
	if len(missing) > 0 {
		warnings = []string{fmt.Sprintf("left out, as no longer in the cluster: %d fragments, such as %s:%d; search again", len(missing), missing[0].Path, missing[0].StartLine)}
	}
	for i := range loaded { // older data may hold secrets
		loaded[i].Content, _ = secrets.MaskPart(loaded[i].Path, loaded[i].Content, nil)
		loaded[i].Symbol, _ = secrets.Mask("", loaded[i].Symbol)
	}
	return loaded, warnings, err
}

func (r *Reader) load(ctx context.Context, candidates []rerank.Candidate) (loaded, missing []rerank.Candidate, err error) {
	owners := map[string]*heads.Head{}
	for _, c := range candidates {
		at, ok := c.Ref.(*ref)
		if !ok {
			return nil, nil, fmt.Errorf("the candidate at %s:%d did not come from a cluster", c.Path, c.StartLine)
		}
		for _, p := range at.pieces {
			owners[p.id] = at.head
		}
	}
	texts, err := r.texts(ctx, owners)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range candidates {
		var text strings.Builder
		whole := true
		for _, p := range c.Ref.(*ref).pieces {
			whole = whole && segment.TextHash([]byte(texts[p.id])) == p.hash
			text.WriteString(strings.Repeat("\n", p.breaks) + texts[p.id])
		}
		c.Content = text.String()
		if whole {
			loaded = append(loaded, c)
		} else {
			missing = append(missing, c)
		}
	}
	return loaded, missing, nil
}

// texts fetches fragments' documents by their IDs.
func (r *Reader) texts(ctx context.Context, owners map[string]*heads.Head) (map[string]string, error) {
	const atOnce = 1000
	texts := map[string]string{}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(owners)), atOnce) {
		repos := map[*heads.Head]bool{}
		for _, id := range ids {
			repos[owners[id]] = true
		}
		found, err := rest.One[schema.Hit](ctx, r.Store.Client, heads.NewScope(byName(repos), nil, nil).Search(r.Store.Fragments, rest.Object{
			"query": rest.Object{"ids": rest.Object{"values": ids}}, "size": len(ids), "_source": "text", "track_total_hits": false,
		}))
		if err != nil {
			return nil, err
		}
		for _, hit := range found.Hits.Hits {
			texts[hit.ID] = schema.Unescape(hit.Source.Text)
		}
	}
	return texts, nil
}
