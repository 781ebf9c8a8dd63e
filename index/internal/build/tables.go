package build

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/index/internal/build/quarantine"
	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/merkle"
)

// mostTablesAtOnce bounds the memory of cutting them.
const mostTablesAtOnce = 4

// table is one file of [OverlayTables], in a part of its own.
type table struct {
	file    manifest.File
	part    snapshot.Part // has no segment if the file is left out
	src     []byte
	warning string
}

// OverlayTables returns a snapshot that also holds files which a sync left out
// as [text.SkipTable], for one query and without vectors. Nothing is written.
// base may be an overlay itself. The caller releases the result.
//
// Given names, only the fragments that hold one, in that case, and the definitions so named are
// put in, which is several times faster.
func OverlayTables(ctx context.Context, base snapshot.View, files map[string][]byte, suspects *quarantine.Record,
	names ...string,
) (snapshot.View, report.Warnings, error) {
	tables := make([]table, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostTablesAtOnce))
	for i, path := range slices.Sorted(maps.Keys(files)) {
		group.Go(func() (err error) {
			tables[i], err = cutTable(ctx, path, files[path], suspects, names)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return snapshot.View{}, nil, err
	}

	var warnings report.Warnings
	snap, texts := base.Retain(), map[string][]byte{}
	for _, t := range tables {
		warnings.Add(t.warning)
		if t.part.Segment == nil {
			continue
		}
		t.part.ID = overlayID(snap)
		t.file.Segment, texts[t.file.Path] = t.part.ID, t.src
		next := snap.Overlay([]manifest.File{t.file}, t.part)
		snap.Release()
		snap = next
	}
	return snapshot.View{Snapshot: snap, Tree: base.Tree.WithBuffers(texts)}, warnings, nil
}

func cutTable(ctx context.Context, path string, raw []byte, suspects *quarantine.Record, names []string) (table, error) {
	if err := ctx.Err(); err != nil {
		return table{}, err
	}
	src, skip := text.Source(path, raw, text.DefaultSourceSize)
	if skip != "" {
		return table{warning: fmt.Sprintf("%s is not searched: %s", path, skip)}, nil
	}
	cutter := cutter{suspects: suspects, only: names}
	defer cutter.close()
	file := manifest.File{Path: path, Hash: merkle.Sum(raw), Language: chunker.Detect(path, src)}
	entry, warning, err := cutter.entry(ctx, file, src)
	if err != nil {
		return table{}, err
	}
	var builder segment.Builder
	file.Entry, file.Fragments = builder.Add(entry), len(entry.Fragments)
	part, err := partOf(0, &builder)
	return table{file, part, src, warning}, err
}

// holding keeps the fragments that hold one of the names or lie in its definition, and the symbols that touch those.
func holding(cut chunker.File, src []byte, names []string) chunker.File {
	named := slices.DeleteFunc(slices.Clone(cut.Symbols), func(s chunker.Symbol) bool { return !slices.Contains(names, segment.BareName(s.Name)) })
	cut.Fragments = slices.DeleteFunc(cut.Fragments, func(f chunker.Fragment) bool {
		holds := func(name string) bool { return bytes.Contains(src[f.StartByte:f.EndByte], []byte(name)) }
		encloses := func(s chunker.Symbol) bool { return s.StartLine <= f.EndLine && f.StartLine <= s.EndLine }
		return !slices.ContainsFunc(names, holds) && !slices.ContainsFunc(named, encloses)
	})
	cut.Symbols = slices.DeleteFunc(cut.Symbols, func(s chunker.Symbol) bool {
		next := sort.Search(len(cut.Fragments), func(i int) bool { return cut.Fragments[i].EndLine >= s.StartLine })
		return next == len(cut.Fragments) || cut.Fragments[next].StartLine > s.EndLine
	})
	return cut
}
