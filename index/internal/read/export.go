package read

import (
	"context"
	"fmt"
	"strings"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/export"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/index/internal/watch"
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// Export lends the latest synced version of a repository, with its secrets masked, to use.
func (r *Reader) Export(ctx context.Context, repo *watch.Repo, use func(context.Context, export.Version) error) error {
	v, err := newView(repo, watch.Lag{})
	if err != nil {
		return err
	}
	defer v.release()
	snap := v.View
	if why := whyIncomplete(repo, snap.Meta); why != "" {
		return fmt.Errorf("only a whole version can be published, and %s", why)
	}
	if snap.Recipe.Chunker < chunker.Version { // its fragments may not match the text as it is decoded now
		return fmt.Errorf("the way that the files of %s are cut has %w; sync again", snap.Root, export.ErrChanged)
	}
	hashes, err := snap.Manifest.Tree()
	if err != nil {
		return err
	}
	return use(ctx, export.Version{
		Tree: hashes, Chunker: snap.Recipe.Chunker, Languages: string(snap.Recipe.Languages), Loadable: r.Models.CheckLoadable(snap.Model) == nil,
		Model: embed.Info(snap.Model),
		Read: func(path string) (export.File, error) {
			file, err := exportFile(snap, path)
			if err == nil {
				masked := maskFile(&file, path)
				r.embedAgain(ctx, snap, file, masked)
			}
			return file, err
		},
	})
}

// embedAgain replaces the vectors of masked fragments, which may have been made
// from the secrets. If the model cannot be had, those fragments go without: the
// publisher warns of that, and adds the vectors the next time.
func (r *Reader) embedAgain(ctx context.Context, snap snapshot.View, file export.File, masked []int) {
	var rows []int
	var texts []string
	for _, row := range masked {
		if f := file.Fragments[row]; len(file.Vectors[row]) > 0 {
			rows, texts = append(rows, row), append(texts, string(file.Text[f.StartByte:f.EndByte]))
			file.Vectors[row] = nil
		}
	}
	if len(rows) == 0 || !r.Models.Enabled() {
		return
	}
	model, err := r.Models.ForQueries(ctx, snap.Meta)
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

func exportFile(snap snapshot.View, path string) (out export.File, err error) {
	defer blockfile.Guard(&err)()
	id, ok := snap.Find(path)
	if !ok || !snap.File(id).Indexed() {
		return out, fmt.Errorf("%s is not indexed", path)
	}
	if out.Text, ok = snap.Text(id); !ok {
		return out, fmt.Errorf("%s has %w; sync again", path, export.ErrChanged)
	}
	file := snap.File(id)
	part := snap.Part(file.Segment)
	out.Language, out.Symbols = file.Language, part.Segment.Symbols(file.Entry)
	for row, end := part.Segment.RowsOf(file.Entry); row < end; row++ {
		fragment := part.Segment.Fragment(row)
		if _, ok := tree.Cut(out.Text, fragment, part.Segment.Hash(row)); !ok {
			part.Segment.Malformed("a fragment differs from its file")
		}
		var vector []float32
		if part.Vectors != nil {
			if vector, err = part.Vectors.Vector(nil, row); err != nil {
				return out, err
			}
		}
		out.Fragments, out.Vectors = append(out.Fragments, export.Fragment(fragment)), append(out.Vectors, vector)
	}
	return out, nil
}

// maskFile masks the secrets in the file's text and in the names of its symbols,
// and returns the fragments that changed. Their vectors are left as they are.
func maskFile(f *export.File, path string) (changed []int) {
	original := string(f.Text)
	mask := secrets.Fragments(path, original)
	text := make([]byte, 0, len(f.Text))
	var hiddenNames []string // each followed by the marker, for a Replacer
	symbols, done := f.Symbols, 0
	for row := range f.Fragments {
		fragment := &f.Fragments[row]
		before := original[fragment.StartByte:fragment.EndByte]
		after, found := mask(fragment.StartByte, fragment.EndByte)
		if found {
			changed = append(changed, row)
		}
		// A heading or a key can have a secret in its name.
		for ; len(symbols) > 0 && symbols[0].StartLine <= fragment.EndLine; symbols = symbols[1:] {
			if name := symbols[0].Name; found && !strings.Contains(after, name) && (strings.Contains(before, name) || len(name) > 16) {
				hiddenNames = append(hiddenNames, name, secrets.Marker)
			}
		}
		// Only the length of what lies between fragments is published.
		text = append(text, original[min(done, fragment.StartByte):fragment.StartByte]...)
		done, fragment.StartByte = fragment.EndByte, len(text)
		text = append(text, after...)
		fragment.EndByte = len(text)
	}
	text = append(text, original[done:]...)
	f.Text = text
	if hiddenNames != nil {
		renameSymbols(f, strings.NewReplacer(hiddenNames...))
	}
	return changed
}

func renameSymbols(f *export.File, names *strings.Replacer) {
	for i := range f.Symbols {
		symbol := &f.Symbols[i]
		symbol.Name, symbol.Parent = names.Replace(symbol.Name), names.Replace(symbol.Parent)
	}
	for i := range f.Fragments {
		f.Fragments[i].Symbol = names.Replace(f.Fragments[i].Symbol)
	}
}
