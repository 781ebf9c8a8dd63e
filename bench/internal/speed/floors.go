package speed

import (
	"context"
	"crypto/sha256"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/bench/internal/vectors"
	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/embed"
)

func (r *run) floors(ctx context.Context) error {
	hash, err := harness.Timed(func() error {
		return harness.Parallel(ctx, len(r.Files), func(_, i int) error {
			data, err := os.ReadFile(r.Files[i].In(r.Tree))
			sha256.Sum256(data)
			return err
		})
	})
	if err != nil {
		return err
	}
	first := harness.Time(FirstIndex, r.First.Wall)
	r.Add(first.Beside("read and hash", hash.Seconds()))

	files := slices.DeleteFunc(slices.Clone(r.Files), func(f harness.File) bool {
		return f.Size > 1<<20 || harness.Grammars[f.Language] == nil || r.floorLanguages != nil && !slices.Contains(r.floorLanguages, f.Language)
	})
	if len(files) == 0 {
		r.Add(first.Beside("parse only", 0).Noting("no file to parse"))
		return nil
	}
	var gaveUp atomic.Int64
	parse, err := harness.Timed(func() error { return parseAll(ctx, r.Tree, files, &gaveUp) })
	if err == nil {
		r.Add(first.Beside("parse only", parse.Seconds()).RatioAtMost(0.45).
			Noting("%d files, %s; %d timed out", len(files), harness.Bytes.Format(float64(harness.Size(files))), gaveUp.Load()))
	}
	return err
}

// parseAll reads and parses files with plain tree-sitter, and does nothing with the trees.
func parseAll(ctx context.Context, root string, files []harness.File, gaveUp *atomic.Int64) error {
	const timeoutMicros = 10_000_000
	parsers := make([]*sitter.Parser, harness.Workers())
	for i := range parsers {
		parsers[i] = sitter.NewParser()
		parsers[i].SetOperationLimit(timeoutMicros)
		defer parsers[i].Close()
	}
	var lua sync.Mutex // its scanner has global state
	return harness.Parallel(ctx, len(files), func(worker, i int) error {
		src, err := os.ReadFile(files[i].In(root))
		if err != nil {
			return err
		}
		if files[i].Language == "lua" {
			lua.Lock()
			defer lua.Unlock()
		}
		parser := parsers[worker]
		parser.SetLanguage(harness.Grammars[files[i].Language]())
		tree, err := parser.ParseCtx(context.Background(), nil, src) // cancelling can break a parser for good
		if errors.Is(err, sitter.ErrOperationLimit) {
			gaveUp.Add(1)
			parser.Reset()
			return nil
		}
		if err == nil {
			tree.Close()
		}
		return err
	})
}

func (r *run) vectors(ctx context.Context) error {
	if !r.HasModel() {
		return nil
	}
	model, err := embed.Load(ctx, r.Model, embed.Options{CacheDir: r.Models()})
	if err != nil {
		return err
	}
	defer model.Close()
	corpus, err := r.embedSample(ctx, model)
	if err != nil {
		return err
	}
	queries, err := model.Documents(ctx, r.queries[:min(len(r.queries), 100)])
	if err != nil {
		return err
	}
	report, err := vectors.Measure(ctx, corpus, queries)
	if err == nil {
		search := harness.Time("Vector search", report.Flat)
		r.Add(harness.Figure("Vector recall@10", report.Recall, harness.Share).AtLeast(0.95).
			Noting("%d vectors of %d dimensions, %d queries", report.Rows, report.Dimension, report.Queries),
			search.Beside("chromem-go", report.Chromem.Seconds()).RatioAtMost(1.0/20),
			search.Beside("reading a bit a dimension", report.Floor.Seconds()))
	}
	return err
}

// embedSample returns the vectors of the fragments of a seeded sample of files.
func (r *run) embedSample(ctx context.Context, model *embed.Static) (corpus [][]float32, err error) {
	cutters := make([]*chunker.Chunker, harness.Workers())
	for i := range cutters {
		cutters[i] = chunker.New()
		defer cutters[i].Close()
	}
	for files := range slices.Chunk(harness.Sample(r.Files, len(r.Files), r.Seed), 256) {
		byFile := make([][][]float32, len(files))
		err := harness.Parallel(ctx, len(files), func(worker, i int) error {
			src, err := files[i].Text(r.Source)
			if err != nil {
				return err
			}
			var texts []string
			for _, fragment := range cutters[worker].Chunk(files[i].Language, src).Fragments {
				texts = append(texts, string(src[fragment.StartByte:fragment.EndByte]))
			}
			byFile[i], err = model.Documents(ctx, texts)
			return err
		})
		if err != nil {
			return nil, err
		}
		if corpus = append(corpus, slices.Concat(byFile...)...); r.vectorRows > 0 && len(corpus) >= r.vectorRows {
			return corpus[:r.vectorRows], nil
		}
	}
	return corpus, nil
}
