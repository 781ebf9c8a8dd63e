package blockfile

import (
	"encoding/binary"
	"unsafe"
)

// Number is an element of a column. Columns are read in place, so files are
// little-endian, as is every platform that the product runs on.
type Number interface {
	uint8 | uint16 | uint32 | uint64
}

// Column returns a whole section as numbers, checked.
func Column[T Number](f *File, section int) []T {
	data := f.Section(section)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(T(0))))
}

// At returns one number of a column, checking only its block.
func At[T Number](f *File, section, i int) T {
	size := int(unsafe.Sizeof(T(0)))
	return *(*T)(unsafe.Pointer(&f.Slice(section, i*size, size)[0]))
}

// Bytes returns a column as the section that stores it, without copying.
func Bytes[T Number](column []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(column))), len(column)*int(unsafe.Sizeof(T(0))))
}

// Cursor reads variable-length values from part of a file.
type Cursor struct {
	File *File
	Data []byte
}

// Uint reads a uvarint.
func (c *Cursor) Uint() uint64 {
	v, n := binary.Uvarint(c.Data)
	if n <= 0 {
		c.File.Malformed("bad varint")
	}
	c.Data = c.Data[n:]
	return v
}

// Int reads a uvarint that must fit 31 bits.
func (c *Cursor) Int() int {
	v := c.Uint()
	if v >= 1<<31 {
		c.File.Malformed("number out of range")
	}
	return int(v)
}

// Take reads the next n bytes, without copying.
func (c *Cursor) Take(n int) []byte {
	if n > len(c.Data) {
		c.File.Malformed("value runs past its end")
	}
	taken := c.Data[:n]
	c.Data = c.Data[n:]
	return taken
}

// Text reads a string written by [AppendText].
func (c *Cursor) Text() string { return string(c.Take(c.Int())) }

// AppendText appends the length of s, and then s.
func AppendText(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}
