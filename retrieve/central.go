package retrieve

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

const (
	mostWeighed   = 3000 // symbols whose users are counted
	workWeight    = 0.5
	longSymbol    = 100 // lines
	sameFileDecay = 0.9 // so that a map covers more files
	sameNameDecay = 0.5 // and does not list one name for each platform
	outsideClaim  = 0.3 // of a namesake outside the files that are mapped
)

// rankedSymbol is a symbol of a file, with how central it is.
type rankedSymbol struct {
	Symbol
	file          File
	path, bare    string
	weight, score float64
}

// centralSymbols returns the symbols of some files, those that most other files
// use first, and how many symbols there are. Of very many it returns the best.
func centralSymbols(ctx context.Context, corpus Corpus, files []File, l *links) (ranked []rankedSymbol, total int, err error) {
	if ranked, total, err = likelyCentral(ctx, corpus, files, l); err != nil {
		return nil, 0, err
	}
	usage, err := corpus.Usage(ctx, files, namesOf(ranked), false)
	if err != nil {
		return nil, 0, err
	}
	claims := map[string]float64{}
	for _, item := range ranked {
		claims[item.bare] += item.claim()
	}
	for i := range ranked {
		item := &ranked[i]
		share := item.claim() / (claims[item.bare] + outsideClaim*usage[i].Namesakes)
		item.score = item.weight * math.Log(1+l.usersOf(*item, usage[i].Users, share))
		if l.isWhole() {
			// What a program does is in code that is long and draws on much else, though few files may use it.
			item.score += item.weight * workWeight * math.Log(1+l.out[item.path]) * math.Log(1+float64(item.EndLine-item.StartLine)/longSymbol)
		}
	}
	ranked = best(ranked)
	ofFile, ofName := map[string]float64{}, map[string]float64{}
	for i := range ranked {
		item := &ranked[i]
		item.score *= math.Pow(sameFileDecay, ofFile[item.path]) * math.Pow(sameNameDecay, ofName[item.bare])
		ofFile[item.path]++
		ofName[item.bare]++
	}
	return best(ranked), total, ctx.Err()
}

// likelyCentral chooses the symbols that are worth an exact count, by a rough one.
func likelyCentral(ctx context.Context, corpus Corpus, files []File, l *links) (ranked []rankedSymbol, total int, err error) {
	scored := 0
	for i, file := range files {
		path, defined := pathOf(file), symbols.Outlined(file.Symbols())
		fileRole := filekind.Of(path)
		total += len(defined)
		for _, symbol := range defined {
			if !symbol.IsMajor() && len(files) > mostWeighed {
				continue
			}
			bare := segment.BareName(symbol.Name)
			if _, ok := symbols.Spelling(bare); ok {
				ranked = append(ranked, rankedSymbol{Symbol: symbol, file: file, path: path, bare: bare, weight: symbols.Weight(symbol, fileRole)})
			}
		}
		if len(ranked) <= 8*mostWeighed && i < len(files)-1 {
			continue
		}
		usage, err := corpus.Usage(ctx, files, namesOf(ranked[scored:]), true)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, 0, err
		}
		for j, u := range usage {
			item := &ranked[scored+j]
			item.score = item.weight * (math.Log(2+u.Users) + math.Log(1+l.usersOf(*item, 0, 0)) + math.Log(1+float64(item.EndLine-item.StartLine)/longSymbol))
		}
		ranked = best(ranked)
		scored = len(ranked)
	}
	return ranked, total, nil
}

func namesOf(ranked []rankedSymbol) []string {
	names := make([]string, len(ranked))
	for i, item := range ranked {
		names[i] = item.bare
	}
	return names
}

// best sorts symbols by score, and keeps mostWeighed of them.
func best(ranked []rankedSymbol) []rankedSymbol {
	slices.SortFunc(ranked, func(a, b rankedSymbol) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(cmp.Compare(a.path, b.path), a.StartLine-b.StartLine, cmp.Compare(a.Name, b.Name))
	})
	return ranked[:min(len(ranked), mostWeighed)]
}

// claim is how likely a use of the name is to mean this symbol, against the claims of its namesakes.
func (s rankedSymbol) claim() float64 {
	claim := s.weight * s.weight
	if terms.Whole(strings.TrimSuffix(path.Base(s.path), path.Ext(s.path))) == terms.Whole(s.bare) {
		claim *= 3
	}
	return claim * 2 / float64(2+strings.Count(s.path, "/"))
}
