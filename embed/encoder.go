package embed

import (
	"fmt"
	"math"

	"github.com/codeindex-go/indexer/embed/internal/tokenizer"
)

// An Encoder embeds texts without allocating. It holds about 2 MB of buffers
// and recent words, and is for one goroutine at a time.
type Encoder struct {
	model   *Static
	scanner *tokenizer.Scanner
	counts  []uint64 // by token; all zero between calls
	tokens  []int32  // the distinct tokens of a text
	terms   []term
	sum     []float32
}

// NewEncoder returns an Encoder for one goroutine.
func (m *Static) NewEncoder() *Encoder {
	n := len(m.table.tokens)
	return &Encoder{
		model:   m,
		scanner: m.tokenizer.NewScanner(),
		counts:  make([]uint64, n),
		tokens:  make([]int32, n+1),
		sum:     make([]float32, m.table.stride),
	}
}

// Encode writes the unit vector of a document to dst, whose length must be the
// model's dimension. If the text has no known token, it zeroes dst and returns
// false.
func (e *Encoder) Encode(dst []float32, text []byte) bool {
	if len(dst) != e.model.info.Dimension {
		panic(fmt.Sprintf("embed: dst has length %d, the model has %d dimensions", len(dst), e.model.info.Dimension))
	}
	ok, err := e.encode(dst, text, false)
	if err != nil {
		panic(err)
	}
	return ok
}

func (e *Encoder) encode(dst []float32, text []byte, isQuery bool) (bool, error) {
	m := e.model
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.closed {
		return false, errClosed
	}
	sumRows(e.sum, m.table.rows, e.weigh(e.scanner.Tokenize(text, m.maxTokens), isQuery))
	return normalize(dst, e.sum), nil
}

// once is what one occurrence adds to a token's count, which has eight binary places.
const once = 1 << 8

// weigh returns one term for each distinct token, so that no row is read twice.
func (e *Encoder) weigh(ids []int32, isQuery bool) []term {
	counts, distinct, n := e.counts, e.tokens, 0
	for _, id := range ids {
		count := counts[id]
		counts[id] = count + once
		distinct[n] = id
		n += int((count - 1) >> 63) // 1 for a new token, without a branch to mispredict
	}
	terms, tokens, squareRoot := e.terms[:0], e.model.table.tokens, e.model.pooling.SquareRoot
	if isQuery {
		tokens = e.model.table.queryTokens
	} else {
		e.countLead(ids)
	}
	for _, id := range distinct[:n] {
		t, count := tokens[id], float32(int64(counts[id]))/once
		counts[id] = 0
		if squareRoot {
			count = float32(math.Sqrt(float64(count)))
		}
		if t.weight *= count; t.weight != 0 {
			terms = append(terms, t)
		}
	}
	e.terms = terms
	return terms
}

// countLead adds to the counts of a document's first known tokens.
func (e *Encoder) countLead(ids []int32) {
	p, unknown := e.model.pooling, e.model.tokenizer.Unknown
	step := once * p.LeadWeight / float32(max(p.LeadTokens, 1))
	for i, left := 0, p.LeadTokens; i < len(ids) && left > 0; i++ {
		if ids[i] != unknown {
			e.counts[ids[i]] += uint64(int64(step * float32(left)))
			left--
		}
	}
}

// normalize writes the start of sum, whose length is a multiple of four, to dst at unit length.
func normalize(dst, sum []float32) bool {
	var a, b, c, d float64
	for s := sum; len(s) >= 4; s = s[4:] {
		a += float64(s[0]) * float64(s[0])
		b += float64(s[1]) * float64(s[1])
		c += float64(s[2]) * float64(s[2])
		d += float64(s[3]) * float64(s[3])
	}
	scale := float32(1 / math.Sqrt(a+b+c+d))
	if !(scale > 0 && scale <= math.MaxFloat32) {
		clear(dst)
		return false
	}
	for i, x := range sum[:len(dst)] {
		dst[i] = x * scale
	}
	return true
}
