package build

import (
	"bytes"
	"context"
	"maps"
	"slices"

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
		cutter    = cutter{suspects: suspects}
		id        = overlayID(base.Snapshot)
		builder   segment.Builder
		changes   []manifest.File
		fragments []string
	)
	defer cutter.close()
	texts := map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := ctx.Err(); err != nil {
			return none, nil, err
		}
		src, skip := text.Source(path, files[path], maxFileSize)
		if builder.Full() {
			skip = "too much unsaved text for one query"
		}
		if files[path] == nil || skip != "" {
			if skip != "" {
				warnings.Addf("%s is not searched: %s", path, skip)
			}
			changes = append(changes, manifest.File{Path: path, Removed: true})
			continue
		}
		file := manifest.File{Path: path, Hash: merkle.Sum(files[path]), Language: chunker.Detect(path, src), Segment: id}
		entry, warning, err := cutter.entry(ctx, file, src)
		if err != nil {
			return none, nil, err
		}
		warnings.Add(warning)
		file.Entry, file.Fragments = builder.Add(entry), len(entry.Fragments)
		changes, texts[path] = append(changes, file), src
		for _, f := range entry.Fragments {
			fragments = append(fragments, string(src[f.StartByte:f.EndByte]))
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
