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
	chosen *choice
	scorer *vectorfile.Scorer
	rows   []bm25.Match
	out    []rerank.Candidate
}

func (s *scan) examine(ctx context.Context, chosen *choice) ([]rerank.Candidate, error) {
	examiners := make([]examiner, s.workers())
	var scorer *vectorfile.Scorer
	if s.Vector != nil {
		scorer = vectorfile.NewScorer(s.Vector)
	}
	for i := range examiners {
		examiners[i] = examiner{scan: s, chosen: chosen, scorer: scorer}
	}
	examiners[0].out = make([]rerank.Candidate, 0, 3*len(chosen.files))
	err := s.each(ctx, len(chosen.files), func(worker, i int) error { return examiners[worker].examine(chosen.files[i]) })
	for _, other := range examiners[1:] {
		examiners[0].out = append(examiners[0].out, other.out...)
	}
	return examiners[0].out, err
}

func (e *examiner) examine(file *chosenFile) error {
	first, end := file.part.Segment.RowsOf(file.entry)
	if first == end {
		return nil
	}
	e.rows = slices.Grow(e.rows[:0], end-first)[:end-first]
	clear(e.rows)
	evidence := rerank.Evidence{Fragments: end - first}
	if file.part.matches != nil {
		evidence.File = rerank.Match(e.Match(e.rows, file.part.Segment, file.entry, file.part.of))
	}
	stride := 1 + (end-first)/mostCompared
	var err error
	if evidence.File.Similarity, err = e.compareVectors(file.part, first, stride); err != nil {
		return err
	}
	for _, row := range e.rows {
		evidence.Best = evidence.Best.Highest(rerank.Match(row))
	}

	holders := e.holders(file)
	for _, row := range e.bestRows(file, first) {
		evidence.Match = rerank.Match(e.rows[row-first])
		if (row-first)%stride != 0 {
			if evidence.Similarity, err = e.similarity(file.part, row); err != nil {
				return err
			}
		}
		fragment := file.part.Segment.Fragment(row)
		for _, holder := range holders {
			c := Candidate(file.part.snapshot, holder.id, holder.ref, fragment, file.part.Segment.Hash(row))
			c.Position, c.Evidence = row-first, evidence
			e.out = append(e.out, c)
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

// bestRows returns the rows of a file that become candidates.
func (e *examiner) bestRows(file *chosenFile, first int) []int {
	rows := e.chosen.AppendPromising(file.rows, e.rows, first, len(file.named) > 0)
	slices.Sort(rows)
	return slices.Compact(rows)
}

type holder struct {
	id  int
	ref *FileRef
}

// holders returns the paths under which a file's content is offered: the shortest, and any that were asked for.
func (e *examiner) holders(file *chosenFile) []holder {
	snap := file.part.snapshot
	ids := slices.DeleteFunc(snap.AppendHolders(nil, file.part.ID, file.entry), func(id int) bool {
		return !e.Filter.Admits(snap.Path(id), snap.Language(id))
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
