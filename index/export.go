package index

import (
	"context"
	"fmt"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/export"
	"github.com/codeindex-go/indexer/index/internal/ingest"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// Export lends the latest synced version, with its secrets masked, to use. It is there
// for the package cluster, which publishes it; the version's type is not part of the API.
func (ix *Index) Export(ctx context.Context, use func(context.Context, export.Version) error) error {
	ctx, done, err := ix.calls.begin(ctx)
	if err != nil {
		return err
	}
	defer done()
	snap, err := ix.acquire()
	if err != nil {
		return ix.explain(err)
	}
	defer snap.Release()
	if why := ix.incompleteness(snap); why != "" {
		return fmt.Errorf("only a whole version can be published, and %s", why)
	}
	tree, err := snap.Tree()
	if err != nil {
		return ix.explain(err)
	}
	return ix.explain(use(ctx, export.Version{
		Tree: tree, Chunker: snap.Recipe.Chunker, Loadable: ix.engine.checkLoadable(snap.Model) == nil,
		Model: embed.Info{Name: snap.Model.Name, ID: snap.Model.ID, Dimension: snap.Model.Dimension},
		Read: func(path string) (export.File, error) {
			file, err := exportFile(snap, path)
			if err == nil {
				masked := file.Mask(path)
				ix.embedAgain(ctx, snap, file, masked)
			}
			return file, err
		},
	}))
}

// embedAgain replaces the vectors of masked fragments, which may have been made
// from the secrets. If the model cannot be had, those fragments go without: the
// publisher warns of that, and adds the vectors the next time.
func (ix *Index) embedAgain(ctx context.Context, snap *snapshot.Snapshot, file export.File, masked []int) {
	var rows []int
	var texts []string
	for _, row := range masked {
		if f := file.Fragments[row]; len(file.Vectors[row]) > 0 {
			rows, texts = append(rows, row), append(texts, string(file.Text[f.StartByte:f.EndByte]))
			file.Vectors[row] = nil
		}
	}
	if len(rows) == 0 || !ix.engine.wantsVectors() {
		return
	}
	model, err := ix.engine.queryModel(ctx, snap.Meta)
	if err != nil {
		return
	}
	vectors, err := model.Documents(ctx, texts)
	if err != nil || len(vectors) != len(rows) {
		return
	}
	for i, row := range rows {
		if len(vectors[i]) == snap.Model.Dimension {
			file.Vectors[row] = vectors[i]
		}
	}
}

func exportFile(snap *snapshot.Snapshot, path string) (out export.File, err error) {
	defer blockfile.Guard(&err)()
	id, ok := snap.Find(path)
	if !ok || !snap.File(id).Indexed() {
		return out, fmt.Errorf("%s is not indexed", path)
	}
	file := snap.File(id)
	if out.Text, ok = ingest.Text(snap.Root, path, file.Stat.Size, file.Hash); !ok {
		return out, fmt.Errorf("%s has %w; sync again", path, export.ErrChanged)
	}
	part := snap.Part(file.Segment)
	out.Language, out.Symbols = file.Language, part.Segment.Symbols(file.Entry)
	for row, end := part.Segment.RowsOf(file.Entry); row < end; row++ {
		fragment := part.Segment.Fragment(row)
		if _, ok := ingest.Cut(out.Text, fragment, part.Segment.Hash(row)); !ok {
			part.Segment.Malformed("a fragment differs from its file")
		}
		var vector []float32
		if part.Vectors != nil {
			if vector, err = part.Vectors.Vector(nil, row); err != nil {
				return out, err
			}
		}
		out.Fragments, out.Vectors = append(out.Fragments, fragment), append(out.Vectors, vector)
	}
	return out, nil
}
