package quality

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/learned"
	"github.com/codeindex-go/indexer/retrieve"
)

// recording is a query's first stage with every text loaded, so that any model can rank it again.
type recording struct {
	*labelled
	found   *retrieve.Retrieved // shared with the same query for files
	short   []rerank.Candidate
	lessons map[learned.Stage]*lesson
}

func (l *labelled) request(mode retrieve.Mode) retrieve.Query {
	return retrieve.Query{Text: l.query[:min(len(l.query), retrieve.MaxQueryBytes)], Mode: mode, Limit: cutoff, Files: l.files}
}

// record asks each query in some modes. Those after the first get only a third of the mined queries.
func (w *workspace) record(ctx context.Context, corpora []*corpus, modes ...retrieve.Mode) (map[retrieve.Mode][]*recording, error) {
	recordings := map[retrieve.Mode][]*recording{}
	texts := map[string]string{} // most are candidates of many queries
	for _, c := range corpora {
		if err := w.withIndex(ctx, c, func(ix *index.Index) (err error) {
			for _, mode := range modes {
				var found *retrieve.Retrieved
				for i, l := range c.cases {
					if mode != modes[0] && l.isMined() && i/2%3 > 0 {
						continue
					}
					if !l.files { // the same query for files comes next
						if found, err = loadCandidates(ctx, ix, l.request(mode), texts); err != nil {
							return err
						}
					}
					recordings[mode] = append(recordings[mode], &recording{labelled: l, found: found})
				}
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return recordings, nil
}

// loadCandidates returns candidates that outlive their index. Equal texts share their memory through texts.
func loadCandidates(ctx context.Context, ix *index.Index, query retrieve.Query, texts map[string]string) (*retrieve.Retrieved, error) {
	found, err := ix.Candidates(ctx, query)
	if err != nil {
		return nil, err
	}
	found.Candidates, _, err = ix.Load(ctx, found.Candidates)
	for i := range found.Candidates {
		c := &found.Candidates[i]
		if _, known := texts[c.Content]; !known {
			texts[c.Content] = c.Content
		}
		c.Content, c.Path, c.Ref = texts[c.Content], strings.Clone(c.Path), nil
	}
	return &found, err
}

func (r *recording) against() rerank.Query {
	return rerank.Query{Text: r.request(r.found.Mode).Text, Mode: r.found.Mode, Files: r.files, Rarity: r.found.Rarity, Embed: r.found.Embed}
}

// replay ranks the shortlist as the product does, with another model.
func (r *recording) replay(ctx context.Context, model *learned.Model) (retrieve.Result, error) {
	request, found := r.request(r.found.Mode), *r.found
	found.Candidates = slices.Clone(r.short)
	ranked, err := retrieve.Rank(ctx, model, request, found)
	return retrieve.Fragments(request, ranked), err
}

// answer names what a candidate counts as: a target, its function, or its file where labels have no lines.
func (r *recording) answer(c *rerank.Candidate) (name any, right bool) {
	targets := r.targets
	if len(r.functions) > 0 { // the imports that a fix also changes are not what is looked for
		targets = r.functions
	}
	for _, t := range targets {
		if t.hitBy(c.Path, c.StartLine, c.EndLine) {
			return t, true
		}
	}
	if r.files || r.targets[0].EndLine == 0 {
		return c.Path, false
	}
	return target{Path: c.Path, StartLine: cmp.Or(c.Function, c.StartLine)}, false
}

// search asks the product itself, with another reranker if that is not nil.
func (w *workspace) search(ctx context.Context, name string, corpora []*corpus, mode retrieve.Mode, reranker rerank.Reranker) (system, error) {
	found := system{name: name, answers: answers{}}
	for _, c := range corpora {
		if err := w.withIndex(ctx, c, func(ix *index.Index) error {
			search := ix.Search
			if reranker != nil {
				search = func(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
					return retrieve.Search(ctx, ix, reranker, query)
				}
			}
			for _, l := range c.cases {
				start := time.Now()
				result, err := search(ctx, l.request(mode))
				found.answers[l], found.times = result, append(found.times, time.Since(start))
				if err := cmp.Or(err, failedServer(result.Warnings)); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return system{}, err
		}
	}
	return found, nil
}
