package postings

import "github.com/codeindex-go/indexer/internal/search/terms"

// TermUse packs a term in the high bits and a Use in the low byte.
type TermUse uint64

// Term returns the term.
func (t TermUse) Term() terms.Term { return terms.Term(t >> 8) }

// Use returns how the term is used.
func (t TermUse) Use() Use { return Use(t) }

// Counter gathers the terms of one document at a time. The zero value is ready.
type Counter struct {
	slots []uint32 // open addressing: an index into found, from 1
	found []TermUse
	taken []uint32 // the slots in use, so that Drain clears only those
}

// Count adds one occurrence of each term.
func (c *Counter) Count(occurrences []terms.Term) {
	for _, term := range occurrences {
		if use := c.find(term); use.Use()&MaxCount < MaxCount {
			*use++
		}
	}
}

// Flag sets flags on terms without counting them.
func (c *Counter) Flag(flags Use, flagged ...terms.Term) {
	for _, term := range flagged {
		*c.find(term) |= TermUse(flags)
	}
}

// Drain appends the document's terms to dst and starts the next document.
func (c *Counter) Drain(dst []TermUse) []TermUse {
	dst = append(dst, c.found...)
	for _, i := range c.taken {
		c.slots[i] = 0
	}
	c.found, c.taken = c.found[:0], c.taken[:0]
	return dst
}

func (c *Counter) find(term terms.Term) *TermUse {
	if 4*len(c.found) >= len(c.slots) {
		c.grow()
	}
	mask := uint32(len(c.slots) - 1)
	for i := uint32(term) & mask; ; i = (i + 1) & mask {
		if c.slots[i] == 0 {
			c.found, c.taken = append(c.found, TermUse(term)<<8), append(c.taken, i)
			c.slots[i] = uint32(len(c.found))
		}
		if use := &c.found[c.slots[i]-1]; use.Term() == term {
			return use
		}
	}
}

func (c *Counter) grow() {
	old := c.found
	c.slots, c.found, c.taken = make([]uint32, max(2048, 2*len(c.slots))), nil, nil
	for _, use := range old {
		*c.find(use.Term()) = use
	}
}
