package vectorfile

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

var format = blockfile.Format{Kind: "vect", Version: 1}

const (
	sectionShape   = iota // dimension and rows
	sectionPresent        // bitmap of rows with a vector
	sectionNonzero        // bitmap of rows that can match
	sectionSigns
	sectionDetail
)

// Writer collects the rows of one shard in memory.
type Writer struct {
	dim, rows        int
	present, nonzero []uint64
	signs, detail    []byte
	err              error
}

// NewWriter returns an empty writer for vectors of dim dimensions, from 1 to 4096.
func NewWriter(dim int) *Writer {
	return &Writer{dim: dim, err: checkDimension(dim)}
}

// Add appends a row, copying its code from [Quantize] or [Shard.Code]. An empty
// code adds a row with no vector yet. One of the wrong size makes WriteTo fail.
func (w *Writer) Add(code []byte) {
	row := w.rows
	w.rows++
	if size := CodeSize(w.dim); w.err == nil && len(code) != 0 && len(code) != size {
		w.err = fmt.Errorf("the code of row %d has %d bytes, but %d dimensions take %d: quantize a vector of the writer's dimension",
			row, len(code), w.dim, size)
	}
	if w.err != nil {
		return
	}
	if row%WordRows == 0 {
		w.present, w.nonzero = append(w.present, 0), append(w.nonzero, 0)
	}
	sh := shapeOf(w.dim)
	if len(code) == 0 {
		w.signs = append(w.signs, make([]byte, sh.signSize())...)
		w.detail = append(w.detail, make([]byte, sh.detailSize())...)
		return
	}
	w.signs = append(w.signs, code[:sh.signSize()]...)
	w.detail = append(w.detail, code[sh.signSize():]...)
	w.present[row/WordRows] |= 1 << (row % WordRows)
	if scaleOf(code) != 0 {
		w.nonzero[row/WordRows] |= 1 << (row % WordRows)
	}
}

// Len returns the number of rows added.
func (w *Writer) Len() int { return w.rows }

// WriteTo writes the rows as a shard. The writer keeps them.
func (w *Writer) WriteTo(out io.Writer) (int64, error) {
	if w.err != nil {
		return 0, w.err
	}
	header := binary.LittleEndian.AppendUint32(nil, uint32(w.dim))
	header = binary.LittleEndian.AppendUint32(header, uint32(w.rows))
	return blockfile.Write(out, format, header, blockfile.Bytes(w.present), blockfile.Bytes(w.nonzero), w.signs, w.detail)
}

// Reset empties the writer, and keeps its memory for the next shard.
func (w *Writer) Reset() {
	w.rows, w.err = 0, checkDimension(w.dim)
	w.present, w.nonzero, w.signs, w.detail = w.present[:0], w.nonzero[:0], w.signs[:0], w.detail[:0]
}
