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
	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/build/quarantine"
	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	"github.com/codeindex-go/indexer/merkle"
)

// overlayID returns an ID for one more part. It is no pool segment's, since theirs are odd.
func overlayID(base *snapshot.Snapshot) uint64 { return 2 * uint64(len(base.Parts)+1) }

// Overlay returns a snapshot in which files have other content, for one query.
// Nil content removes a file. Nothing is written. Without a model, as a
// query must neither wait nor pay for a remote one, only unchanged fragments have vectors.
func Overlay(ctx context.Context, base snapshot.View, files map[string][]byte, maxFileSize int64, model *embed.Static,
	suspects *quarantine.Record,
) (none snapshot.View, warnings report.Warnings, err error) {
	var (
		cutter    = cutter{suspects: suspects, languages: base.Tree.Languages}
		id        = overlayID(base.Snapshot)
		builder   segment.Builder
		changes   []manifest.File
		fragments []string
	)
	defer cutter.close()
	texts := map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		cut, err := cutter.addTo(ctx, &builder, path, files[path], maxFileSize)
		if err != nil {
			return none, nil, err
		}
		warnings.Add(cut.warning)
		if !cut.file.Removed {
			cut.file.Segment, texts[path] = id, cut.src
		}
		changes = append(changes, cut.file)
		for _, f := range cut.fragments {
			fragments = append(fragments, string(cut.src[f.StartByte:f.EndByte]))
		}
	}
	part, err := partOf(id, &builder)
	if err != nil {
		return none, nil, err
	}
	if base.Model.ID != "" && len(fragments) > 0 {
		// Without vectors the text is still found by its terms, and the search warns of the gap.
		if part.Vectors, err = shardOf(ctx, base.Snapshot, model, fragments); err != nil {
			return none, nil, err
		}
	}
	return snapshot.View{Snapshot: base.Overlay(changes, part), Tree: base.Tree.WithBuffers(texts)}, warnings, nil
}

// cutFile is a file that was cut for one query. It counts as removed if it is gone or left out.
type cutFile struct {
	file      manifest.File
	src       []byte
	fragments []segment.Fragment
	warning   string
}

// addTo cuts a file's bytes, or nil for one that is gone, into a segment in memory.
func (c *cutter) addTo(ctx context.Context, builder *segment.Builder, path string, raw []byte, maxFileSize int64) (cutFile, error) {
	src, skip := text.Source(path, raw, maxFileSize)
	if builder.Full() {
		skip = "too much unsaved text for one query"
	}
	if raw == nil || skip != "" || ctx.Err() != nil {
		cut := cutFile{file: manifest.File{Path: path, Removed: true}}
		if skip != "" {
			cut.warning = fmt.Sprintf("%s is not searched: %s", path, skip)
		}
		return cut, ctx.Err()
	}
	file := manifest.File{Path: path, Hash: merkle.Sum(raw), Language: c.languages.Detect(path, src)}
	entry, warning, err := c.entry(ctx, file, src)
	if err != nil {
		return cutFile{}, err
	}
	file.Entry, file.Fragments = builder.Add(entry), len(entry.Fragments)
	return cutFile{file, src, entry.Fragments, warning}, nil
}

func partOf(id uint64, builder *segment.Builder) (snapshot.Part, error) {
	var encoded bytes.Buffer
	if _, err := builder.WriteTo(&encoded); err != nil {
		return snapshot.Part{}, err
	}
	seg, err := segment.FromBytes(encoded.Bytes())
	return snapshot.Part{ID: id, Segment: seg}, err
}

func shardOf(ctx context.Context, base *snapshot.Snapshot, model *embed.Static, texts []string) (*vectorfile.Shard, error) {
	vectors := vectorfile.NewWriter(base.Model.Dimension)
	for _, text := range texts {
		code, err := codeOf(ctx, base, model, text)
		if err != nil {
			return nil, err
		}
		vectors.Add(code)
	}
	var encoded bytes.Buffer
	if _, err := vectors.WriteTo(&encoded); err != nil {
		return nil, err
	}
	return vectorfile.FromBytes(encoded.Bytes())
}

func codeOf(ctx context.Context, base *snapshot.Snapshot, model *embed.Static, text string) ([]byte, error) {
	if model != nil {
		vector, err := model.Query(ctx, text)
		return vectorfile.Quantize(nil, vector), err
	}
	hash := segment.TextHash([]byte(text))
	for _, part := range base.Parts {
		if row, ok := part.Segment.FindRow(hash); ok && part.Vectors != nil {
			if code, err := part.Vectors.Code(nil, row); len(code) > 0 || err != nil {
				return code, err
			}
		}
	}
	return nil, nil
}

// mostTablesAtOnce bounds the memory of cutting them.
const mostTablesAtOnce = 4

// OverlayTables returns a snapshot that also holds files which a sync left out
// as [text.SkipTable], for one query and without vectors. Nothing is written.
// base may be an overlay itself. The caller releases the result.
//
// Given names, only the fragments that hold one, in that case, and the definitions so named are
// put in, which is several times faster.
func OverlayTables(ctx context.Context, base snapshot.View, files map[string][]byte, suspects *quarantine.Record,
	names ...string,
) (snapshot.View, report.Warnings, error) {
	tables, parts := make([]cutFile, len(files)), make([]snapshot.Part, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostTablesAtOnce))
	for i, path := range slices.Sorted(maps.Keys(files)) {
		group.Go(func() (err error) {
			cutter, builder := cutter{suspects: suspects, languages: base.Tree.Languages, only: names}, new(segment.Builder)
			defer cutter.close()
			if tables[i], err = cutter.addTo(ctx, builder, path, files[path], text.DefaultSourceSize); err == nil {
				parts[i], err = partOf(0, builder)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return snapshot.View{}, nil, err
	}

	var warnings report.Warnings
	snap, texts := base.Retain(), map[string][]byte{}
	for i, t := range tables {
		warnings.Add(t.warning)
		if t.file.Removed {
			continue
		}
		parts[i].ID = overlayID(snap)
		t.file.Segment, texts[t.file.Path] = parts[i].ID, t.src
		next := snap.Overlay([]manifest.File{t.file}, parts[i])
		snap.Release()
		snap = next
	}
	return snapshot.View{Snapshot: snap, Tree: base.Tree.WithBuffers(texts)}, warnings, nil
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
