package facts

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/zeebo/xxh3"
)

const (
	magic      = "FACT"
	headerSize = len(magic) + 4 + 8
)

// ErrUnreadable is returned for data that is damaged, or of another [Version].
var ErrUnreadable = errors.New("the stored facts are damaged or of another version")

// Encode returns the facts as docs/format.md describes them.
func (f *File) Encode() []byte {
	names := strings.Join(f.Names, "\x00")
	c := codec{data: binary.AppendUvarint(nil, uint64(len(names)))}
	c.data = append(c.data, names...)
	c.file(f)
	return append(header(c.data), c.data...)
}

func header(body []byte) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32([]byte(magic), Version), xxh3.Hash(body))
}

// Decode is the reverse of [File.Encode].
func Decode(data []byte) (*File, error) {
	if len(data) < headerSize || !bytes.Equal(data[:headerSize], header(data[headerSize:])) {
		return nil, ErrUnreadable
	}
	size, n := binary.Uvarint(data[headerSize:])
	body := data[headerSize+n:]
	f := &File{Names: strings.Split(string(body[:size]), "\x00")}
	c := codec{data: body[size:], reading: true}
	c.file(f)
	f.index()
	return f, nil
}

// codec reads or writes, so that the layout is stated once.
type codec struct {
	data    []byte
	reading bool
}

func (c *codec) file(f *File) {
	number(c, &f.Package)
	number(c, &f.Exports)
	for i := range length(c, &f.Scopes) {
		s := &f.Scopes[i]
		number(c, &s.Kind)
		number(c, &s.Parent)
		number(c, &s.Def)
	}
	for i := range length(c, &f.Defs) {
		c.def(&f.Defs[i])
	}
	for i := range length(c, &f.Exprs) {
		c.expr(&f.Exprs[i])
	}
	for i := range length(c, &f.Lists) {
		number(c, &f.Lists[i])
	}
}

func (c *codec) def(d *Def) {
	number(c, &d.Name)
	number(c, &d.Kind)
	number(c, &d.Flags)
	for _, scope := range [...]*ScopeID{&d.Scope, &d.Block, &d.Body} {
		number(c, scope)
	}
	for _, n := range [...]*int32{&d.Line, &d.Column, &d.StartLine, &d.EndLine, &d.Required} {
		number(c, n)
	}
	for _, id := range [...]*ID{&d.After, &d.Value, &d.Owner} {
		number(c, id)
	}
	for _, list := range [...]*List{&d.Bases, &d.TypeParams, &d.Params} {
		number(c, list)
	}
}

func (c *codec) expr(x *Expr) {
	role := x.Role << 1
	if x.InType {
		role++
	}
	number(c, &x.Op)
	if number(c, &role); c.reading {
		x.Role, x.InType = role>>1, role&1 != 0
	}
	number(c, &x.Name)
	number(c, &x.X)
	number(c, &x.N)
	number(c, &x.Scope)
	number(c, &x.Line)
	number(c, &x.Column)
}

func number[T ~int32 | ~uint8 | ~uint16](c *codec, n *T) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(uint32(*n)))
		return
	}
	value, size := binary.Uvarint(c.data)
	*n, c.data = T(value), c.data[size:]
}

func length[T any](c *codec, items *[]T) int32 {
	n := int32(len(*items))
	if number(c, &n); c.reading {
		*items = make([]T, n)
	}
	return n
}
