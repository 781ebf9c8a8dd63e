package postings_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/blockfile/blocktest"
	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/search/terms"
	_ "github.com/codeindex-go/indexer/internal/testutil/testseed"
)

var format = blockfile.Format{Kind: "test", Version: 1}

func encode(b *postings.Builder) []byte {
	var out bytes.Buffer
	buckets, lists := b.Encode()
	_, _ = blockfile.Write(&out, format, buckets, lists)
	return out.Bytes()
}

func TestTableHoldsWhatWasAdded(t *testing.T) {
	var builder postings.Builder // reused, as by a writer of many segments
	anyTerm := rapid.Uint64Range(0, 1<<terms.Bits-1)
	rapid.Check(t, func(t *rapid.T) {
		want := map[terms.Term][]postings.Posting{}
		documents := rapid.SliceOfDistinct(rapid.IntRange(0, postings.MaxDocuments-1), rapid.ID).Draw(t, "documents")
		slices.Sort(documents)
		for _, document := range documents {
			for _, term := range rapid.SliceOfNDistinct(anyTerm, 0, 200, rapid.ID).Draw(t, "terms") {
				posting := postings.Of(document, postings.Use(rapid.Byte().Draw(t, "use")))
				builder.Add(terms.Term(term), posting)
				want[terms.Term(term)] = append(want[terms.Term(term)], posting)
			}
		}
		file, err := blockfile.FromBytes("table", encode(&builder), format)
		if err != nil {
			t.Fatal(err)
		}
		table := postings.NewTable(file, 0, 1, postings.MaxDocuments)
		var listed []terms.Term
		table.Each(func(term terms.Term, _ postings.List) { listed = append(listed, term) })
		if !slices.Equal(listed, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("Each lists %v", listed)
		}
		for _, term := range append(listed, terms.Term(anyTerm.Draw(t, "other"))) {
			if got := table.Decode(nil, table.Find(term)); !slices.Equal(got, want[term]) {
				t.Fatalf("term %d has %v, want %v", term, got, want[term])
			}
		}
	})
}

func TestCounter(t *testing.T) {
	var counter postings.Counter
	for _, distinct := range []int{3, 5000, 2} {
		want := map[terms.Term]postings.Use{1 << 30: postings.Names}
		counter.Flag(postings.Names, 1<<30)
		for i := range distinct {
			term, count := terms.Term(i<<8), 1+i%40
			counter.Count(slices.Repeat([]terms.Term{term}, count))
			counter.Flag(postings.InName, term)
			want[term] = min(postings.Use(count), postings.MaxCount) | postings.InName
		}
		got := map[terms.Term]postings.Use{}
		uses := counter.Drain(nil)
		for _, use := range uses {
			got[use.Term()] = use.Use()
		}
		if len(uses) != len(want) || !maps.Equal(got, want) {
			t.Errorf("a document of %d terms is miscounted", distinct)
		}
	}
}

func FuzzTable(f *testing.F) {
	const documents = 400
	var builder postings.Builder
	var added []terms.Term
	for i := range 20 {
		added = append(added, terms.Whole(string(rune('a'+i))))
		for document := i; document < documents; document += 20 + 10*i {
			builder.Add(added[i], postings.Of(document, postings.Use(1+document%5)))
		}
	}
	blocktest.Fuzz(f, encode(&builder), func(t *testing.T, data []byte) error {
		file, err := blockfile.FromBytes("table", data, format)
		if err != nil {
			return err
		}
		table := postings.NewTable(file, 0, 1, documents)
		decode := func(_ terms.Term, list postings.List) {
			for _, posting := range table.Decode(nil, list) {
				if posting.Document() >= documents {
					t.Fatalf("document %d", posting.Document())
				}
			}
		}
		for _, term := range added {
			decode(term, table.Find(term))
		}
		table.Each(decode)
		return nil
	})
}
