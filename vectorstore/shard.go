package vectorstore

import (
	"io"

	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

// Shard is an immutable run of rows, each with at most one vector. It is safe for concurrent use.
type Shard vectorfile.Shard

func (s *Shard) file() *vectorfile.Shard { return (*vectorfile.Shard)(s) }

// FromBytes reads what a [Writer] wrote, in place. The caller must not change data afterwards.
func FromBytes(data []byte) (*Shard, error) {
	s, err := vectorfile.FromBytes(data)
	return (*Shard)(s), err
}

// Len returns the number of rows, with or without a vector.
func (s *Shard) Len() int { return s.file().Len() }

// Dimension returns the length of the vectors.
func (s *Shard) Dimension() int { return s.file().Dimension() }

// Vector appends a row's unit vector to dst: zeros for a zero vector, and nothing
// for a row with no vector.
func (s *Shard) Vector(dst []float32, row int) ([]float32, error) { return s.file().Vector(dst, row) }

// Quantize appends to dst the code of a vector, which keeps only its direction.
// The code of a vector that is zero or not finite never matches.
func Quantize(dst []byte, vector []float32) []byte { return vectorfile.Quantize(dst, vector) }

// Writer collects the rows of one shard in memory.
type Writer vectorfile.Writer

// NewWriter returns an empty writer for vectors of dim dimensions, from 1 to 4096.
func NewWriter(dim int) *Writer { return (*Writer)(vectorfile.NewWriter(dim)) }

// Add appends a row with a code from [Quantize]. An empty code adds a row with no
// vector. One of the wrong size makes WriteTo fail.
func (w *Writer) Add(code []byte) { (*vectorfile.Writer)(w).Add(code) }

// WriteTo writes the rows as a shard.
func (w *Writer) WriteTo(out io.Writer) (int64, error) { return (*vectorfile.Writer)(w).WriteTo(out) }
