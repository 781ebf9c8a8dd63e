package segment

import (
	"math/bits"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// A hash table on disk is a column of slots: a row number, from 1, above the
// low byte of its hash. That byte settles most misses without reading the row.

func buildTable(rows int, hashOf func(row int) uint64) []byte {
	slots := make([]uint32, rows+rows/2+1)
	for row := range rows {
		hash := hashOf(row)
		i := home(hash, len(slots))
		// One row stands for its repeats, which would otherwise form one long chain.
		for slots[i] != 0 && hashOf(int(slots[i]>>8)-1) != hash {
			i = (i + 1) % len(slots)
		}
		slots[i] = uint32(row+1)<<8 | uint32(uint8(hash))
	}
	return blockfile.Bytes(slots)
}

func findInTable(file *blockfile.File, section int, hash uint64, matches func(row int) bool) (int, bool) {
	size := file.Len(section) / 4
	i := home(hash, size)
	for range size {
		slot := blockfile.At[uint32](file, section, i)
		if slot == 0 {
			break
		}
		if row := int(slot>>8) - 1; uint8(slot) == uint8(hash) && matches(row) {
			return row, true
		}
		if i++; i == size {
			i = 0
		}
	}
	return 0, false
}

func home(hash uint64, size int) int {
	i, _ := bits.Mul64(hash, uint64(size))
	return int(i)
}
