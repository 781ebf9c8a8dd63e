package merkle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
)

var (
	// errCorrupt reports an encoded tree that is damaged, or is no tree at all.
	errCorrupt = errors.New("merkle: damaged tree")
	// errVersion reports a tree encoded in a version that this code cannot read.
	errVersion = errors.New("merkle: unknown encoding version")
)

// Decode reads what Encode wrote. It checks the whole structure, but takes the
// hashes on trust; Verify checks those.
//
// A directory is unpacked only when it is first used, so the tree and every
// tree updated from it keep data: the caller must neither change nor unmap it.
func Decode(data []byte) (Tree, error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(rest) == 0 {
		return Tree{}, corrupt("the header is missing")
	}
	if rest[0] != version {
		return Tree{}, fmt.Errorf("%w: found %d, want %d", errVersion, rest[0], version)
	}
	if rest = rest[1:]; len(rest) < hashSize {
		return Tree{}, corrupt("the header is cut short")
	}
	hash := Hash(rest)
	files, entries, rest, ok := cutContent(rest[hashSize:])
	if !ok || len(rest) > 0 {
		return Tree{}, corrupt("its length differs from the header's")
	}
	if err := checkEntries(entries, files, 1); err != nil {
		return Tree{}, err
	}
	if files > 0 {
		return Tree{&dir{hash: hash, files: files, size: len(entries), encoded: entries}}, nil
	}
	if hash != Sum(nil) {
		return Tree{}, corrupt("it is empty, but its hash is not the empty tree's")
	}
	return Tree{}, nil
}

func corrupt(cause string) error { return fmt.Errorf("%w: %s", errCorrupt, cause) }

// checkEntries checks a directory that claims to hold the given number of files.
func checkEntries(data []byte, files, depth int) error {
	if depth > maxDepth {
		return corrupt("directories nest too deep")
	}
	var prev []byte
	for len(data) > 0 {
		name, rest, ok := cutHead(data)
		if !ok {
			return corrupt("an entry is cut short")
		}
		if bytes.Compare(prev, name) >= 0 {
			return corrupt("names are out of order")
		}
		if n := len(prev); n > 0 && n < len(name) && name[n] <= '/' && hasDir(data, prev) {
			return corrupt("a name is both a file and a directory")
		}
		prev, data = name, rest

		if isDir(name) {
			name = name[:len(name)-1]
			subFiles, entries, rest, ok := cutContent(data)
			if !ok || subFiles == 0 {
				return corrupt("a directory is empty or cut short")
			}
			if err := checkEntries(entries, subFiles, depth+1); err != nil {
				return err
			}
			files, data = files-subFiles, rest
		} else {
			files--
		}
		if !validName(name) || bytes.IndexByte(name, '/') >= 0 {
			return corrupt("a name is invalid")
		}
	}
	if files != 0 {
		return corrupt("a count of files is wrong")
	}
	return nil
}

// hasDir reports whether the entries that follow a file hold a directory of its
// name. Names such as "a.go" sort between "a" and "a/".
func hasDir(data, file []byte) bool {
	for n := len(file); ; {
		name, rest, ok := cutEntry(data)
		if !ok || len(name) <= n || name[n] > '/' || !bytes.HasPrefix(name, file) {
			return false
		}
		if name[n] == '/' {
			return true
		}
		data = rest
	}
}

// decodeEntries unpacks one level of a directory that checkEntries accepted.
func decodeEntries(data []byte) []entry {
	var count, dirCount, nameBytes int
	for name, rest, ok := cutEntry(data); ok; name, rest, ok = cutEntry(rest) {
		count++
		nameBytes += len(name)
		if isDir(name) {
			dirCount++
		}
	}
	entries := make([]entry, count)
	dirs := make([]dir, dirCount)
	var names strings.Builder
	names.Grow(nameBytes)

	for i := range entries {
		name, rest, _ := cutHead(data)
		names.Write(name)
		e := &entries[i]
		e.name = names.String()[names.Len()-len(name):]
		e.hash = Hash(data[len(data)-len(rest)-hashSize:])
		if isDir(name) {
			e.dir, dirs = &dirs[0], dirs[1:]
			e.dir.files, e.dir.encoded, rest, _ = cutContent(rest)
			e.dir.hash, e.dir.size = e.hash, len(e.dir.encoded)
		}
		data = rest
	}
	return entries
}

// cutEntry steps over one entry, with its content if it is a directory.
func cutEntry(data []byte) (name, rest []byte, ok bool) {
	name, rest, ok = cutHead(data)
	if ok && isDir(name) {
		_, _, rest, ok = cutContent(rest)
	}
	return name, rest, ok
}

// cutHead steps over an entry's name, which is never empty, and its hash.
func cutHead(data []byte) (name, rest []byte, ok bool) {
	// Nearly every length fits one byte, and Decode spends its time here.
	if len(data) > 0 {
		if n := int(data[0]); 0 < n && n < 0x80 && n < len(data)-hashSize {
			return data[1 : 1+n], data[1+n+hashSize:], true
		}
	}
	n, data, ok := cutNumber(data)
	if !ok || n == 0 || n > len(data)-hashSize {
		return nil, nil, false
	}
	return data[:n], data[n+hashSize:], true
}

func cutContent(data []byte) (files int, entries, rest []byte, ok bool) {
	files, data, ok = cutNumber(data)
	if !ok {
		return 0, nil, nil, false
	}
	size, data, ok := cutNumber(data)
	if !ok || size > len(data) {
		return 0, nil, nil, false
	}
	return files, data[:size], data[size:], true
}

func cutNumber(data []byte) (n int, rest []byte, ok bool) {
	v, width := binary.Uvarint(data)
	if width <= 0 || v > math.MaxInt || width != uvarintSize(int(v)) {
		return 0, nil, false
	}
	return int(v), data[width:], true
}

// Verify recomputes every directory's hash, and returns an error
// if one differs. Only a tree from damaged data can fail.
func (t Tree) Verify() error {
	if t.root == nil {
		return nil
	}
	var listing []byte
	return t.root.verify("./", &listing)
}

func (d *dir) verify(path string, listing *[]byte) error {
	entries := d.list()
	for _, e := range entries {
		if e.dir == nil {
			continue
		}
		if err := e.dir.verify(path+e.name, listing); err != nil {
			return err
		}
	}
	*listing = appendListing((*listing)[:0], entries)
	if Sum(*listing) != d.hash {
		return corrupt(fmt.Sprintf("the hash of %q does not match its entries", path))
	}
	return nil
}
