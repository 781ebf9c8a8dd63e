package pool

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/ngram"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

// Writer adds segments to the pool, one after another.
type Writer struct {
	pool    *Pool
	id      uint64
	builder segment.Builder
	rows    int
	filters []ngram.Filter // for each entry
	vectors map[Sidecar]*vectorfile.Writer
}

// NewWriter returns a writer. The caller holds [Pool.Share] while it is in use.
func (p *Pool) NewWriter() *Writer {
	return &Writer{pool: p, id: newID(), vectors: map[Sidecar]*vectorfile.Writer{}}
}

func newID() uint64 { return rand.Uint64() | 1 }

// Add appends an entry, and returns where it will lie after the next Flush.
// codes holds each fragment's vector code for the model, or is empty.
func (w *Writer) Add(e *segment.Entry, filter ngram.Filter, model string, dimension int, codes []byte) Place {
	if len(codes) > 0 {
		vectors := w.vectorsAtEnd(model, dimension)
		for code := range slices.Chunk(codes, vectorfile.CodeSize(dimension)) {
			vectors.Add(code)
		}
	}
	w.rows, w.filters = w.rows+len(e.Fragments), append(w.filters, filter)
	return Place{w.id, w.builder.Add(e)}
}

// vectorsAtEnd returns a model's writer, with a row for each fragment so far.
func (w *Writer) vectorsAtEnd(model string, dimension int) *vectorfile.Writer {
	sidecar := VectorsOf(model)
	if w.vectors[sidecar] == nil {
		w.vectors[sidecar] = vectorfile.NewWriter(dimension)
	}
	return w.padded(w.vectors[sidecar])
}

func (w *Writer) padded(vectors *vectorfile.Writer) *vectorfile.Writer {
	for vectors.Len() < w.rows {
		vectors.Add(nil)
	}
	return vectors
}

// Full reports whether it is time to Flush.
func (w *Writer) Full() bool { return w.builder.Full() || w.rows >= w.pool.fullRows }

// Flush writes what was added as one segment. After an error the writer is spent.
func (w *Writer) Flush() error {
	if w.builder.Entries() == 0 {
		return nil
	}
	if err := w.write(); err != nil {
		// Each retry on a full disk would leave more sidecars behind. A segment
		// that did appear may be another root's by now.
		if _, statErr := os.Stat(w.pool.segmentPath(w.id)); statErr != nil {
			_ = w.pool.delete(w.id, slices.Values(append(slices.Collect(maps.Keys(w.vectors)), grams)))
		}
		return err
	}
	w.id, w.rows, w.filters = newID(), 0, nil
	return nil
}

func (w *Writer) write() error {
	if !w.pool.pin(w.id) {
		return fmt.Errorf("cannot make a lock file in %s; free some space, or set INDEXER_HOME to a writable directory", w.pool.lockPath(""))
	}
	// Sidecars first, so that whoever finds the segment finds them too.
	for sidecar, vectors := range w.vectors {
		if vectors.Len() == 0 {
			continue
		}
		if err := w.pool.Disk.Write(w.pool.sidecarPath(w.id, sidecar), w.padded(vectors)); err != nil {
			return err
		}
		vectors.Reset()
	}
	// Where a filter is lacking there is no sidecar, so that a full reindex sees to it.
	if !slices.ContainsFunc(w.filters, func(filter ngram.Filter) bool { return len(filter) == 0 }) {
		if err := w.pool.WriteGrams(w.id, w.filters); err != nil {
			return err
		}
	}
	return w.pool.Disk.Write(w.pool.segmentPath(w.id), &w.builder)
}

// Selection is some entries of one segment, in rising order.
type Selection struct {
	Segment uint64
	Entries []int
}

// Merge copies entries, with their vectors for every model, into as few new
// segments as will hold them, and says where each went.
func (p *Pool) Merge(ctx context.Context, selections []Selection) (map[Place]Place, error) {
	list, err := p.List()
	if err != nil {
		return nil, err
	}
	w, moved := p.NewWriter(), map[Place]Place{}
	for _, selection := range selections {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := w.copy(selection, list[selection.Segment], moved); err != nil {
			return nil, err
		}
	}
	return moved, w.Flush()
}

func (w *Writer) copy(selection Selection, stored Stored, moved map[Place]Place) (err error) {
	defer blockfile.Guard(&err)()
	ref, err := w.pool.Segment(selection.Segment)
	if err != nil {
		return err
	}
	defer ref.Release()
	var rows []int
	for _, entry := range selection.Entries {
		for row, end := ref.Value.RowsOf(entry); row < end; row++ {
			rows = append(rows, row)
		}
	}
	if w.Full() || !w.builder.Fits(len(selection.Entries), len(rows)) {
		if err := w.Flush(); err != nil {
			return err
		}
	}
	for sidecar := range stored.Sidecars {
		if sidecar.Kind != vectorsKind {
			continue
		}
		if err := w.copyVectors(selection.Segment, sidecar.Name, rows); err != nil {
			return err
		}
	}
	filters := make([]ngram.Filter, len(selection.Entries))
	if err := w.pool.readFilters(filters, selection); unlessDamage(err) != nil {
		return err
	}
	w.filters = append(w.filters, filters...)
	for i, entry := range selection.Entries {
		moved[Place{selection.Segment, entry}] = Place{w.id, w.builder.Entries() + i}
	}
	w.builder.Copy(ref.Value, selection.Entries)
	w.rows += len(rows)
	return nil
}

func (p *Pool) readFilters(filters []ngram.Filter, selection Selection) (err error) {
	defer blockfile.Guard(&err)()
	ref, err := p.Grams(selection.Segment)
	if ref == nil {
		return err
	}
	defer ref.Release()
	for i, entry := range selection.Entries {
		filters[i] = ref.Value.Filter(entry)
	}
	return nil
}

// copyVectors leaves damaged rows out; the next sync that wants them embeds them again.
func (w *Writer) copyVectors(id uint64, model string, rows []int) error {
	ref, err := w.pool.Vectors(id, model)
	if ref == nil {
		return unlessDamage(err)
	}
	defer ref.Release()
	vectors := w.vectorsAtEnd(model, ref.Value.Dimension())
	var code []byte
	for _, row := range rows {
		if code, err = ref.Value.Code(code[:0], row); err != nil {
			return unlessDamage(err)
		}
		vectors.Add(code)
	}
	return nil
}

func unlessDamage(err error) error {
	if errors.Is(err, blockfile.ErrDamaged) {
		return nil
	}
	return err
}

// AddVectors rewrites a segment's sidecar with more rows. codes has a slot for
// every row; an empty one keeps what the sidecar has.
func (p *Pool) AddVectors(ctx context.Context, id uint64, model string, dimension int, codes [][]byte) error {
	unlock, err := p.Lock(ctx, vectorsLock, UnlessStalled) // another root may be filling the same sidecar
	if err != nil {
		return err
	}
	defer unlock()
	old, err := p.Vectors(id, model)
	if unlessDamage(err) != nil {
		return err
	}
	defer old.Release()
	vectors := vectorfile.NewWriter(dimension)
	var kept []byte
	for row, code := range codes {
		if len(code) == 0 && old != nil {
			if kept, err = old.Value.Code(kept[:0], row); err == nil {
				code = kept
			}
		}
		vectors.Add(code)
	}
	return p.Disk.Write(p.sidecarPath(id, VectorsOf(model)), vectors)
}
