// Package blockfile is the container of every file in an index: numbered
// sections behind a header, with a checksum for each block.
//
// The header is checked when a file is opened and a block when it is first
// read, so opening costs the same at any size. Accessors report damage by
// panicking; [Guard] turns that, and a fault in mapped memory, into an error.
package blockfile

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"
)

const (
	magic       = "IDXR"
	fixedSize   = 24 // magic, kind, version, section count, body size
	blockShift  = 14
	blockSize   = 1 << blockShift
	alignment   = 64 // sections start on a cache line
	maxSections = 255
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Format names one kind of file and the layout version that this program writes.
type Format struct {
	Kind    string // four bytes
	Version uint32
}

type span struct{ start, size int }

// File is an open container. It is safe for concurrent use, except for Close.
type File struct {
	name     string
	data     []byte
	body     []byte
	sums     []byte
	sections []span
	checked  []atomic.Uint64 // a bit for each block
	pending  atomic.Int64    // blocks not yet checked
	version  uint32
	mapping  mmap.MMap
}

// Open maps the file at path and checks its header.
func Open(path string, format Format) (*File, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = handle.Close() }() // the mapping outlives the descriptor
	info, err := handle.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() < fixedSize {
		return nil, &Error{Path: path, Cause: ErrTruncated}
	}
	mapping, err := mmap.Map(handle, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("map %s: %w", path, err)
	}
	f, err := FromBytes(path, mapping, format)
	if err != nil {
		_ = mapping.Unmap()
		return nil, err
	}
	f.mapping = mapping
	mapped.add(f)
	return f, nil
}

// FromBytes reads a container that is already in memory; name labels its errors.
func FromBytes(name string, data []byte, format Format) (_ *File, err error) {
	defer Guard(&err)()
	fail := func(cause error) error { return &Error{Path: name, Cause: cause} }
	if len(data) < fixedSize {
		return nil, fail(ErrTruncated)
	}
	if string(data[:4]) != magic || string(data[4:8]) != format.Kind {
		return nil, fail(ErrMagic)
	}
	count, bodySize := binary.LittleEndian.Uint32(data[12:]), binary.LittleEndian.Uint64(data[16:])
	if count > maxSections || bodySize > uint64(len(data)) {
		return nil, fail(ErrTruncated)
	}
	blocks := blockCount(int(bodySize))
	head := headerSize(int(count), blocks)
	if head+int(bodySize) != len(data) {
		return nil, fail(ErrTruncated)
	}
	if crc32.Checksum(data[:head-4], castagnoli) != binary.LittleEndian.Uint32(data[head-4:]) {
		return nil, fail(ErrChecksum)
	}
	// After the checksum, so that a flipped bit is not taken for a newer release.
	version := binary.LittleEndian.Uint32(data[8:])
	if version > format.Version {
		return nil, fail(fmt.Errorf("%w (format %d; this program reads up to %d)", ErrNewer, version, format.Version))
	}
	f := &File{name: name, data: data, body: data[head:], version: version, sections: make([]span, count)}
	table := data[fixedSize:]
	for i := range f.sections {
		start, size := binary.LittleEndian.Uint64(table[16*i:]), binary.LittleEndian.Uint64(table[16*i+8:])
		if start > bodySize || size > bodySize-start || start%alignment != 0 {
			return nil, fail(ErrMalformed)
		}
		f.sections[i] = span{int(start), int(size)}
	}
	f.sums = table[16*count:][:4*blocks]
	f.checked = make([]atomic.Uint64, (blocks+63)/64)
	f.pending.Store(int64(blocks))
	return f, nil
}

func blockCount(bodySize int) int { return (bodySize + blockSize - 1) >> blockShift }

func headerSize(sections, blocks int) int { return aligned(fixedSize + 16*sections + 4*blocks + 4) }

func aligned(n int) int { return (n + alignment - 1) &^ (alignment - 1) }

// Name returns the path or label that the file was opened with.
func (f *File) Name() string { return f.name }

// Version returns the layout version that the file was written in.
func (f *File) Version() uint32 { return f.version }

// Size returns the length of the whole file.
func (f *File) Size() int64 { return int64(len(f.data)) }

// Len returns the length of a section, without reading it.
func (f *File) Len(section int) int { return f.span(section).size }

// Sections returns the number of sections.
func (f *File) Sections() int { return len(f.sections) }

// Section returns a whole section, checked. The bytes are valid until Close.
func (f *File) Section(section int) []byte { return f.Slice(section, 0, f.Len(section)) }

// Slice returns size bytes at offset in a section, checking only their blocks.
func (f *File) Slice(section, offset, size int) []byte {
	s := f.span(section)
	if offset < 0 || size < 0 || offset > s.size || size > s.size-offset {
		f.Malformed("reference past the end of a section")
	}
	start := s.start + offset
	if size > 0 && f.pending.Load() > 0 {
		for block := start >> blockShift; block <= (start+size-1)>>blockShift; block++ {
			if f.checked[block>>6].Load()&(1<<(block&63)) == 0 {
				f.check(block)
			}
		}
	}
	return f.body[start : start+size : start+size]
}

func (f *File) span(section int) span {
	if section >= len(f.sections) {
		f.Malformed("missing section")
	}
	return f.sections[section]
}

func (f *File) check(block int) {
	start := block << blockShift
	content := f.body[start:min(start+blockSize, len(f.body))]
	if crc32.Checksum(content, castagnoli) != binary.LittleEndian.Uint32(f.sums[4*block:]) {
		panic(&Error{Path: f.name, Cause: ErrChecksum})
	}
	bit := uint64(1) << (block & 63)
	if f.checked[block>>6].Or(bit)&bit == 0 {
		f.pending.Add(-1)
	}
}

// Malformed reports content that passed its checksum but makes no sense.
// It panics, for [Guard] to catch.
func (f *File) Malformed(what string) {
	panic(&Error{Path: f.name, Cause: fmt.Errorf("%w: %s", ErrMalformed, what)})
}

// Verify checks every byte again, also those that passed before.
func (f *File) Verify() (err error) {
	defer Guard(&err)()
	head := len(f.data) - len(f.body)
	if crc32.Checksum(f.data[:head-4], castagnoli) != binary.LittleEndian.Uint32(f.data[head-4:]) {
		return &Error{Path: f.name, Cause: ErrChecksum}
	}
	for block := range blockCount(len(f.body)) {
		f.check(block)
	}
	return nil
}

// Close unmaps the file. No slice of it may be used afterwards.
func (f *File) Close() error {
	if f.mapping == nil {
		return nil
	}
	mapped.remove(f)
	return f.mapping.Unmap()
}
