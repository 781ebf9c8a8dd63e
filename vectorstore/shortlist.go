package vectorstore

// candidate is a row with the estimate that its signs gave it.
type candidate struct {
	part, row uint32
	estimate  uint16
}

// shortlist is one worker's candidates. It holds the best estimates, as many as it
// wants, and all that tie with the last: keeping ties makes the outcome independent
// of the order of the rows and of the scheduler. It may hold worse ones too.
type shortlist struct {
	want   int
	floor  int     // a lower estimate is not worth adding
	under  int     // how many in the list are under the floor
	counts []int32 // by estimate; complete from the floor up
	list   []candidate
	padded []byte // the scan's copy of a partial word of signs

	_ [64]byte // keeps workers off each other's cache lines
}

func (l *shortlist) reset(want, maxEstimate int) {
	l.want, l.floor, l.under, l.list = want, 0, 0, l.list[:0]
	l.counts = append(l.counts[:0], make([]int32, maxEstimate+1)...)
}

// add takes a candidate whose estimate is the floor or more.
func (l *shortlist) add(c candidate) {
	l.list = append(l.list, c)
	l.counts[c.estimate]++
}

// raiseFloor drops each candidate that is worse than at least want others.
func (l *shortlist) raiseFloor() {
	for len(l.list)-l.under-int(l.counts[l.floor]) >= l.want {
		l.under += int(l.counts[l.floor])
		l.floor++
	}
	if l.under <= len(l.list)/2 {
		return
	}
	list, kept := l.list, int32(0)
	for _, c := range list {
		list[kept] = c
		kept += reaches(c, l.floor)
	}
	l.list, l.under = list[:kept], 0
}

// reaches returns 1 if the estimate is floor or more, and otherwise 0, without a branch.
func reaches(c candidate, floor int) int32 { return int32(uint32(floor-1-int(c.estimate)) >> 31) }
