package schema

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/export"
	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/bm25"
	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/merkle"
)

// Writer makes the bulk actions of one generation, for one goroutine.
type Writer struct {
	Store
	Repo       string // the head's ID
	Generation int64
	Model      embed.Info

	// Actions grows with each call. Written and Retired count them, also after they are taken.
	Actions          [][]byte
	Written, Retired int

	analyzer segment.Analyzer
	counter  postings.Counter
}

// tokens is the fields terms and marks of a document.
type tokens struct{ terms, marks []byte }

func (t *tokens) add(term terms.Term, frequency int, use postings.Use) {
	if frequency > 0 {
		if t.terms = strconv.AppendUint(t.terms, uint64(term), 32); frequency > 1 {
			t.terms = strconv.AppendInt(append(t.terms, '|'), int64(frequency), 10)
		}
		t.terms = append(t.terms, ' ')
	}
	t.mark(use&postings.InName != 0, InSymbol, term)
	t.mark(use&postings.Major != 0, DefinesMajor, term)
	t.mark(use&(postings.Names|postings.Major) == postings.Names, DefinesMinor, term)
}

func (t *tokens) mark(holds bool, mark Mark, term terms.Term) {
	if holds {
		t.marks = append(strconv.AppendUint(append(t.marks, mark...), uint64(term), 32), ' ')
	}
}

func tokensOf(seg *segment.Segment) (file tokens, rows []tokens) {
	rows = make([]tokens, seg.Rows())
	var list []postings.Posting
	seg.Postings.Each(func(term terms.Term, encoded postings.List) {
		list = seg.Postings.Decode(list[:0], encoded)
		total, uses := 0, postings.Use(0)
		for _, p := range list {
			frequency := int(bm25.Frequency[p.Use()])
			rows[p.Document()].add(term, frequency, p.Use())
			total, uses = total+frequency, uses|p.Use()
		}
		file.add(term, total, uses)
	})
	return file, rows
}

func (w *Writer) markPath(t *tokens, file string) {
	bm25.CountPath(&w.counter, nil, file)
	for _, found := range w.counter.Drain(nil) {
		t.mark(found.Use()&postings.InName == 0, InDirectory, found.Term())
		t.mark(found.Use()&postings.InName != 0, InFileName, found.Term())
		t.mark(found.Use()&postings.Names != 0, IsFileName, found.Term())
	}
	t.marks = append(t.marks, strings.Join(Tails(strings.TrimSuffix(file, path.Ext(file))), " ")...)
}

// Old is a file's document in the generation before.
type Old struct {
	*Record
	Generation int64 // in which it was born
}

// Put writes a file, and those of its fragments that old, which may be nil, does not have. It retires the rest of old.
func (w *Writer) Put(name string, hash merkle.Hash, file export.File, old *Old) error {
	var builder segment.Builder
	var encoded bytes.Buffer
	fragments := make([]segment.Fragment, len(file.Fragments))
	for i, f := range file.Fragments {
		fragments[i] = segment.Fragment(f)
	}
	builder.Add(w.analyzer.Entry(segment.Key{}, file.Text, fragments, file.Symbols))
	if _, err := builder.WriteTo(&encoded); err != nil {
		return err
	}
	seg, err := segment.FromBytes(encoded.Bytes())
	if err != nil {
		return err
	}
	fileTokens, rowTokens := tokensOf(seg)
	w.markPath(&fileTokens, name)

	kept, present := map[uint64]uint64{}, map[uint64]bool{}
	if old != nil {
		for row, key := range old.Keys {
			kept[key] = old.Born[row]
		}
	}
	record, fileKey := &Record{Path: name, Language: file.Language}, FileKey(w.Repo, name)
	common := fmt.Appendf(nil, `{"repo":"%s","born":%d,"stamp":"%s","file":%d,"path":%s,"language":%s`,
		w.Repo, w.Generation, Stamp(w.Repo, w.Generation), fileKey, quoted(name), quoted(file.Language))
	var vectors []byte
	unembedded := 0
	for row, f := range file.Fragments {
		vectors = AppendVector(vectors, file.Vectors[row])
		vector := vectors[row*w.Model.Dimension:]
		if len(vector) == 0 {
			vectors, unembedded = append(vectors, make([]byte, w.Model.Dimension)...), unembedded+1
		}
		key := w.keyOf(seg.Hash(row), rowTokens[row], file.Language, len(vector) > 0)
		born, known := kept[key]
		if !known {
			born, kept[key] = uint64(w.Generation), uint64(w.Generation)
			action := w.start(w.Fragments, FragmentID(w.Repo, w.Generation, fileKey, int64(key)), common, rowTokens[row])
			if slices.ContainsFunc(vector, func(x byte) bool { return x != 0 }) {
				action = AppendNumbers(fmt.Appendf(action, `,"%s":`, VectorField(len(vector))), vector)
			}
			w.Actions = append(w.Actions, fmt.Appendf(action, `,"key":%d,"text":%s}`+"\n", key, quoted(string(file.Text[f.StartByte:f.EndByte]))))
		}
		record.Keys, record.Born, present[key] = append(record.Keys, key), append(record.Born, born), true
	}

	blob, err := record.encode(encoded.Bytes())
	if err != nil {
		return err
	}
	fields := object{
		"hash": hash[:], "record": blob, "role": filekind.Of(name), "cost": bm25.PathCost(name), "bytes": len(file.Text), "symbols": len(symbols.Outlined(file.Symbols)),
		"rows": seg.Rows(), "documents": len(present), "unembedded": unembedded, "length": seg.EntryLengths()[0],
	}
	if unembedded < seg.Rows() {
		fields["vectors"] = vectors
	}
	rest, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	action := w.start(w.Files, FileID(w.Repo, w.Generation, fileKey), common, fileTokens)
	w.Actions = append(w.Actions, append(append(append(action, ','), rest[1:]...), '\n'))
	if old != nil {
		w.retire(old, present)
	}
	return nil
}

// keyOf hashes all that a fragment's document holds, but for its file.
func (w *Writer) keyOf(text uint64, t tokens, language string, embedded bool) uint64 {
	data := append(append(binary.LittleEndian.AppendUint64(nil, text), t.marks...), language...)
	if embedded {
		data = append(append(data, '/'), w.Model.ID...)
	}
	return xxh3.Hash(data) >> 1
}

func (w *Writer) start(index, id string, common []byte, t tokens) []byte {
	w.Written++
	return fmt.Appendf(make([]byte, 0, 4096), `{"index":{"_index":"%s","_id":"%s","routing":"%s"}}`+"\n"+`%s,"terms":"%s","marks":"%s"`,
		index, id, w.Repo, common, t.terms, t.marks)
}

func quoted(text string) []byte {
	data, _ := json.Marshal(Escape(text)) // a string cannot fail
	return data
}

// Remove retires a file and all its fragments.
func (w *Writer) Remove(old *Old) { w.retire(old, map[uint64]bool{}) }

// retire marks documents as dead, except those in spared, to which it adds them.
func (w *Writer) retire(old *Old, spared map[uint64]bool) {
	w.stampDead(w.Files, FileID(w.Repo, old.Generation, FileKey(w.Repo, old.Path)))
	for row, key := range old.Keys {
		if !spared[key] {
			spared[key] = true
			w.stampDead(w.Fragments, old.FragmentID(w.Repo, row))
		}
	}
}

// addDeath appends a stamp to a document's field died. It never removes one, so concurrent
// publishers cannot undo each other. Readers ignore the stamps of uncommitted generations.
const addDeath = "if (ctx._source.died == null) { ctx._source.died = [] } " +
	"if (ctx._source.died.contains(params.stamp)) { ctx.op = 'noop' } else { ctx._source.died.add(params.stamp) }"

func (w *Writer) stampDead(index, id string) {
	w.Retired++
	w.Actions = append(w.Actions, fmt.Appendf(nil,
		`{"update":{"_index":"%s","_id":"%s","routing":"%s","retry_on_conflict":3}}`+"\n"+`{"script":{"source":"%s","params":{"stamp":"%s"}}}`+"\n",
		index, id, w.Repo, addDeath, Stamp(w.Repo, w.Generation)))
}
