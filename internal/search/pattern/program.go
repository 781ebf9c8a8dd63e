package pattern

import (
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// kind is what the conditions of a program ask about the character on one side of a place.
type kind byte

const (
	edge kind = iota // of the line
	word
	other
)

func kindOf(r rune) kind {
	switch {
	case r == '\n':
		return edge
	case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r >= utf8.RuneSelf && unicode.In(r, unicode.M, unicode.Nl, unicode.Pc):
		return word
	}
	return other
}

// conditions returns those that hold between two characters.
func conditions(before, after kind) (met syntax.EmptyOp) {
	for _, c := range [...]struct {
		op    syntax.EmptyOp
		holds bool
	}{
		{syntax.EmptyBeginLine, before == edge}, {syntax.EmptyEndLine, after == edge},
		{noWordBefore, before != word}, {noWordAfter, after != word},
		{syntax.EmptyWordBoundary, (before == word) != (after == word)}, {syntax.EmptyNoWordBoundary, (before == word) == (after == word)},
	} {
		if c.holds {
			met |= c.op
		}
	}
	return met
}

func takes(inst *syntax.Inst, r rune) bool {
	switch inst.Op {
	case syntax.InstRune, syntax.InstRune1:
		return inst.MatchRune(r)
	case syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
		return true
	}
	return false
}

// thread is a place in the program, and where in the line its match began.
type thread struct {
	pc    uint32
	start int
}

// stepper runs a program one character at a time.
type stepper struct {
	prog  *syntax.Prog
	seen  []uint64 // the step that last reached each instruction
	steps uint64
	stack []uint32
}

// step appends to next the threads that take r, in order of preference. If one is a match before r,
// it drops those that are less preferred, and returns where that match began. Otherwise it returns -1.
func (s *stepper) step(next, threads []thread, before kind, r rune) (_ []thread, matchStart int) {
	met := conditions(before, kindOf(r))
	s.steps++
	for _, t := range threads {
		for s.stack = append(s.stack[:0], t.pc); len(s.stack) > 0; {
			pc := s.stack[len(s.stack)-1]
			if s.stack = s.stack[:len(s.stack)-1]; s.seen[pc] == s.steps {
				continue
			}
			s.seen[pc] = s.steps
			switch inst := &s.prog.Inst[pc]; inst.Op {
			case syntax.InstMatch:
				return next, t.start
			case syntax.InstAlt, syntax.InstAltMatch:
				s.stack = append(s.stack, inst.Arg, inst.Out)
			case syntax.InstCapture, syntax.InstNop:
				s.stack = append(s.stack, inst.Out)
			case syntax.InstEmptyWidth:
				if syntax.EmptyOp(inst.Arg)&^met == 0 {
					s.stack = append(s.stack, inst.Out)
				}
			default:
				if r != '\n' && takes(inst, r) {
					next = append(next, thread{inst.Out, t.start})
				}
			}
		}
	}
	return next, -1
}

// Spans returns where each match in a line starts and ends, leftmost first. It stops after the first if only that is
// wanted. A pattern can have each search read to the end of the line, so it also stops after 64 readings' worth.
func (m *Matcher) Spans(line []byte, onlyFirst bool) (spans [][2]int) {
	threads, next, allowance := m.threads[0], m.threads[1], 64*(len(line)+1)
	defer func() { m.threads = [2][]thread{threads, next} }()
	for from := 0; from <= len(line) && allowance > 0; {
		span, before := [2]int{-1, -1}, edge
		if r, size := utf8.DecodeLastRune(line[:from]); size > 0 {
			before = kindOf(r)
		}
		threads = threads[:0]
		for at := from; at <= len(line) && (span[0] < 0 || len(threads) > 0); allowance-- {
			r, size := '\n', 1
			if at < len(line) {
				r, size = utf8.DecodeRune(line[at:])
			}
			if span[0] < 0 {
				threads = append(threads, thread{uint32(m.prog.Start), at})
			}
			var start int
			if next, start = m.step(next[:0], threads, before, r); start >= 0 {
				span = [2]int{start, at}
			}
			threads, next, before, at = next, threads, kindOf(r), at+size
		}
		if span[0] < 0 {
			break
		}
		if span[1] > from || len(spans) == 0 || spans[len(spans)-1][1] < from { // not an empty match right after another
			spans = append(spans, span)
		}
		if from = span[1]; onlyFirst {
			break
		}
		if span[0] == span[1] {
			_, size := utf8.DecodeRune(line[from:])
			from += max(size, 1)
		}
	}
	return spans
}
