package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	"github.com/codeindex-go/indexer/internal/search/bm25"
	"github.com/codeindex-go/indexer/rerank"
)

const (
	mostCopies   = 4   // paths with the same content
	mostCompared = 256 // vectors in one file; of a larger one, a sample
)

// examiner turns one chosen file at a time into candidates, with the scores that ranking needs.
type examiner struct {
	*scan
	leaders bm25.Leaders
	scorer  *vectorfile.Scorer
	rows    []bm25.Match
}

func (s *scan) examine(ctx context.Context, chosen *choice) ([]rerank.Candidate, error) {
	examiners := make([]examiner, s.workers())
	var scorer *vectorfile.Scorer
	if s.Vector != nil {
		scorer = vectorfile.NewScorer(s.Vector)
	}
	for i := range examiners {
		examiners[i] = examiner{scan: s, leaders: chosen.Leaders, scorer: scorer}
	}
	if err := s.each(ctx, len(chosen.files), func(worker, i int) error { return examiners[worker].examine(chosen.files[i]) }); err != nil {
		return nil, err
	}
	files, count := make([]*bm25.File, len(chosen.files)), 0
	for i, file := range chosen.files {
		files[i] = &file.File
	}
	bm25.KeepBest(files, s.depth())
	for _, file := range chosen.files {
		file.holders, file.at = s.holders(file), count
		count += len(file.holders) * len(file.Offers)
	}
	candidates := make([]rerank.Candidate, count)
	return candidates, s.each(ctx, len(chosen.files), func(worker, i int) error {
		return examiners[worker].describe(chosen.files[i], candidates[chosen.files[i].at:])
	})
}

func (e *examiner) examine(file *chosenFile) (err error) {
	first, end := file.part.Segment.RowsOf(file.entry)
	if first == end {
		return nil
	}
	e.rows = slices.Grow(e.rows[:0], end-first)[:end-first]
	clear(e.rows)
	file.Segment, file.Entry, file.Postings, file.Prior = file.part.Segment, file.entry, file.part.of, e.prior(file.part, file.entry)
	if file.Whole.Similarity, err = e.compareVectors(file.part, first, strideOf(end-first)); err != nil {
		return err
	}
	e.Examine(&file.File, e.rows, e.leaders, len(file.named) > 0)
	file.evidence = rerank.Evidence{File: rerank.Match(file.Whole), Best: rerank.Match(file.Best), Fragments: end - first}
	return nil
}

func strideOf(rows int) int { return 1 + rows/mostCompared }

// describe makes a file's offers into candidates, at the start of out.
func (e *examiner) describe(file *chosenFile, out []rerank.Candidate) (err error) {
	first, end := file.part.Segment.RowsOf(file.entry)
	for _, offer := range file.Offers {
		if (offer.Row-first)%strideOf(end-first) != 0 {
			if offer.Similarity, err = e.similarity(file.part, offer.Row); err != nil {
				return err
			}
		}
		fragment := file.Segment.Fragment(offer.Row)
		part := e.PartOf(&file.File, offer.Row, fragment)
		for _, holder := range file.holders {
			c := &out[0]
			*c, out = Candidate(file.part.snapshot, holder.id, holder.ref, fragment, file.Segment.Hash(offer.Row)), out[1:]
			c.Position, c.Function, c.Adjoins, c.Evidence = offer.Row-first, part.Start, part.Adjoins, file.evidence
			c.Evidence.Match, c.Evidence.Whole, c.Evidence.Lines = rerank.Match(offer.Match), rerank.Match(part.Whole), part.End-part.Start
		}
	}
	return nil
}

// Candidate describes a fragment of a snapshot's file, with no evidence yet.
func Candidate(snap snapshot.View, id int, file *FileRef, fragment segment.Fragment, hash uint64) rerank.Candidate {
	return rerank.Candidate{
		Repo: snap.Root, Path: snap.Path(id), Language: snap.Language(id),
		Symbol: fragment.Symbol, Kind: fragment.Kind, StartLine: fragment.StartLine, EndLine: fragment.EndLine,
		Ref: &Ref{Piece: Piece{fragment.StartByte, fragment.EndByte, hash}, File: file},
	}
}

// compareVectors sets the similarity of every stride-th row, and returns their mean.
func (e *examiner) compareVectors(p *part, first, stride int) (mean float32, err error) {
	count := 0
	for i := 0; i < len(e.rows); i, count = i+stride, count+1 {
		if e.rows[i].Similarity, err = e.similarity(p, first+i); err != nil {
			return 0, err
		}
		mean += e.rows[i].Similarity
	}
	return mean / float32(count), nil
}

func (e *examiner) similarity(p *part, row int) (float32, error) {
	if e.scorer == nil || p.Vectors == nil {
		return 0, nil
	}
	return e.scorer.Score(p.Vectors, row)
}

type holder struct {
	id  int
	ref *FileRef
}

// holders returns the paths under which a file's content is offered: the shortest, and any that were asked for.
func (s *scan) holders(file *chosenFile) []holder {
	snap := file.part.snapshot
	ids := slices.DeleteFunc(snap.AppendHolders(nil, file.part.ID, file.entry), func(id int) bool {
		return !s.Filter.Admits(snap.Path(id), snap.Language(id))
	})
	slices.SortFunc(ids, func(a, b int) int {
		return cmp.Or(cmp.Compare(len(snap.Path(a)), len(snap.Path(b))), cmp.Compare(snap.Path(a), snap.Path(b)))
	})
	var holders []holder
	for i, id := range ids {
		if i < mostCopies || slices.Contains(file.named, id) {
			holders = append(holders, holder{id, NewFileRef(snap, id)})
		}
	}
	return holders
}
