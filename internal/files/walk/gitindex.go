package walk

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sort"
)

var errIndexDamaged = errors.New("the git index is damaged")

// maxPathGrowth bounds what prefix compression may expand an index to.
const maxPathGrowth = 32

// A pathSet holds paths end to end, which keeps a large index out of the
// garbage collector's way. Lookups need them sorted.
type pathSet struct {
	data []byte
	ends []int
}

func (s *pathSet) at(i int) []byte {
	if i == 0 {
		return s.data[:s.ends[0]]
	}
	return s.data[s.ends[i-1]:s.ends[i]]
}

// ceiling returns the first path that is not less than key, or nil.
func (s *pathSet) ceiling(key string) []byte {
	i := sort.Search(len(s.ends), func(i int) bool { return string(s.at(i)) >= key })
	if i == len(s.ends) {
		return nil
	}
	return s.at(i)
}

func (s *pathSet) has(path string) bool { return string(s.ceiling(path)) == path }

func (s *pathSet) hasPrefix(prefix string) bool {
	path := s.ceiling(prefix)
	return len(path) >= len(prefix) && string(path[:len(prefix)]) == prefix
}

func (s *pathSet) list() [][]byte {
	paths := make([][]byte, len(s.ends))
	for i := range paths {
		paths[i] = s.at(i)
	}
	return paths
}

func sortedSet(paths [][]byte) *pathSet {
	slices.SortFunc(paths, bytes.Compare)
	set := &pathSet{ends: make([]int, 0, len(paths))}
	for _, path := range paths {
		set.data = append(set.data, path...)
		set.ends = append(set.ends, len(set.data))
	}
	return set
}

// A gitIndex is what we need of the file that gitformat-index(5) describes. A
// sparse index has "dir/" for a directory that is not checked out, which counts
// as having tracked files below it but names none.
type gitIndex struct {
	paths *pathSet
	// A split index amends the shared index of this name, less the entries
	// whose bits are set in deleted.
	shared  string
	deleted []byte
}

func parseIndex(data []byte, hashSize int) (gitIndex, error) {
	const headerSize, statSize, extendedFlag = 12, 40, 0x4000
	if len(data) < headerSize+hashSize || string(data[:4]) != "DIRC" {
		return gitIndex{}, errIndexDamaged
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return gitIndex{}, fmt.Errorf("git index version %d is not supported", version)
	}
	rest, fixedSize := data[headerSize:len(data)-hashSize], statSize+hashSize+2
	if uint64(count)*uint64(fixedSize) > uint64(len(rest)) {
		return gitIndex{}, errIndexDamaged
	}
	paths := &pathSet{data: make([]byte, 0, len(rest)-int(count)*fixedSize), ends: make([]int, 0, count)}
	var previous []byte
	for range count {
		if len(rest) < fixedSize+2 {
			return gitIndex{}, errIndexDamaged
		}
		nameAt, start := fixedSize, len(paths.data)
		if binary.BigEndian.Uint16(rest[fixedSize-2:])&extendedFlag != 0 {
			nameAt += 2
		}
		if version == 4 {
			dropped, size := offsetVarint(rest[nameAt:])
			if size == 0 || dropped > len(previous) || start/maxPathGrowth > len(data) {
				return gitIndex{}, errIndexDamaged
			}
			paths.data = append(paths.data, previous[:len(previous)-dropped]...)
			nameAt += size
		}
		length := bytes.IndexByte(rest[nameAt:], 0)
		end := nameAt + length + 1
		if version < 4 {
			end = (end + 7) &^ 7
		}
		if length < 0 || end > len(rest) {
			return gitIndex{}, errIndexDamaged
		}
		paths.data = append(paths.data, rest[nameAt:nameAt+length]...)
		paths.ends = append(paths.ends, len(paths.data))
		previous, rest = paths.data[start:], rest[end:]
	}
	index := gitIndex{paths: paths}
	err := index.parseExtensions(rest, hashSize)
	return index, err
}

func (x *gitIndex) parseExtensions(rest []byte, hashSize int) error {
	for len(rest) > 0 {
		if len(rest) < 8 || uint64(binary.BigEndian.Uint32(rest[4:])) > uint64(len(rest)-8) {
			return errIndexDamaged
		}
		name, body := string(rest[:4]), rest[8:8+binary.BigEndian.Uint32(rest[4:])]
		rest = rest[8+len(body):]
		if name != "link" {
			continue
		}
		if len(body) < hashSize {
			return errIndexDamaged
		}
		if hash := body[:hashSize]; bytes.Count(hash, []byte{0}) < hashSize {
			x.shared, x.deleted = "sharedindex."+hex.EncodeToString(hash), body[hashSize:]
		}
	}
	return nil
}

// offsetVarint decodes git's big-endian varint, in which each continuation also
// adds one. The size is 0 if b holds none that could be a path's length.
func offsetVarint(b []byte) (value, size int) {
	for i, c := range b[:min(len(b), 4)] {
		value |= int(c & 0x7f)
		if c < 0x80 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}

// merge returns the paths of a split index. Its entries that replace shared
// ones have empty paths, which match nothing.
func (x *gitIndex) merge(shared *pathSet) (*pathSet, error) {
	paths := shared.list()
	if err := forEachBit(x.deleted, len(paths), func(i int) { paths[i] = nil }); err != nil {
		return nil, err
	}
	return sortedSet(append(paths, x.paths.list()...)), nil
}

// forEachBit visits the bits below limit that are set in an EWAH bitmap.
func forEachBit(bitmap []byte, limit int, visit func(int)) error {
	if len(bitmap) == 0 {
		return nil
	}
	if len(bitmap) < 8 || uint64(binary.BigEndian.Uint32(bitmap[4:]))*8 > uint64(len(bitmap)-8) {
		return errIndexDamaged
	}
	words := bitmap[8 : 8+int(binary.BigEndian.Uint32(bitmap[4:]))*8]
	var literals uint64
	for at := 0; len(words) > 0 && at < limit; words = words[8:] {
		word := binary.BigEndian.Uint64(words)
		if literals > 0 {
			literals--
			for end := min(at+64, limit); at < end; at, word = at+1, word>>1 {
				if word&1 != 0 {
					visit(at)
				}
			}
			continue
		}
		// A marker: one bit, how many words repeat it, how many literal words follow.
		run := int(min(word>>1&(1<<32-1)*64, uint64(limit-at)))
		for i := 0; word&1 != 0 && i < run; i++ {
			visit(at + i)
		}
		at, literals = at+run, word>>33
	}
	return nil
}
